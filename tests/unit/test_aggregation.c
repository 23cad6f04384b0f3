#include "analysis/profile.h"
#include "base/random.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* Checks the aggregation against the plainest way to get the same figures, on random recordings. */
enum { SAMPLES = 400, DEEPEST = 12, THREADS = 3, METHODS = 8, FIRST_JDK = 4, FIRST_NATIVE = 7, ANY = -1 };

static const char *const frames[METHODS] = { "a.A.f",          "a.A.g",           "a.B.h",
                                             "b.C.i",          "java.util.L.add", "java.util.L.get",
                                             "java.io.F.read", "libc.so`read" };
static const char *const thread_names[THREADS] = { "one", "two", "three" };

struct plain {
    int64_t time, weight;
    int thread, depth, methods[DEEPEST];
};

struct choice {
    struct query query;
    int thread, focus, ignore, fold; /* or ANY */
};

static const char *name_of(int method)
{
    return method == ANY ? NULL : method == FIRST_NATIVE ? "read" : frames[method];
}

static int method_of(const struct label *label)
{
    for (int method = 0; method < METHODS; method++)
        if (!strcmp(name_of(method), label->name))
            return method;
    return ANY;
}

static struct recording *record(struct plain *samples, uint64_t *random)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    for (int i = 0; i < THREADS; i++)
        synthetic_thread(&build, thread_names[i], ROLE_JAVA, 0);
    for (int i = 0; i < SAMPLES; i++) {
        struct plain *sample = &samples[i];
        *sample = (struct plain){ i * SECOND, 1 + (int)random_below(random, 1000),
                                  random_below(random, THREADS), random_below(random, DEEPEST + 1) };
        struct buffer stack = { 0 };
        for (int d = 0; d < sample->depth; d++) {
            sample->methods[d] = random_below(random, d < 3 ? 2 + 3 * d : METHODS);
            buffer_printf(&stack, sample->methods[d] < FIRST_NATIVE ? "%s:%d;" : "%s;",
                          frames[sample->methods[d]], 1 + (int)random_below(random, 2));
        }
        if (random_below(random, 60) == 0)
            synthetic_next_segment(&build, sample->time);
        synthetic_cpu(&build, sample->time, sample->thread + 1, sample->weight, buffer_text(&stack));
        buffer_release(&stack);
    }
    return synthetic_finish(&build, SAMPLES * SECOND);
}

static int last_place(const struct plain *sample, int method)
{
    int place = sample->depth - 1;
    while (place >= 0 && sample->methods[place] != method)
        place--;
    return place;
}

static int rank_of(int method, enum frame_mode mode)
{
    if (mode == FRAMES_ALL)
        return 1;
    return method == FIRST_NATIVE ? 0 : mode == FRAMES_APPLICATION && method < FIRST_JDK ? 2 : 1;
}

/* The sample with only the frames that hot spots know. Its weight is 0 if the query drops it. */
static struct plain as_seen(const struct plain *sample, const struct choice *choice)
{
    struct plain seen = { 0 };
    if (range_holds(choice->query.range, sample->time) &&
        (choice->thread == ANY || choice->thread == sample->thread) &&
        (choice->focus == ANY || last_place(sample, choice->focus) >= 0) &&
        last_place(sample, choice->ignore) < 0)
        seen.weight = choice->query.count ? 1 : sample->weight;
    int top = 0;
    for (int d = 0; d < sample->depth; d++)
        if (sample->methods[d] != choice->fold)
            top = MAX(top, rank_of(sample->methods[d], choice->query.frames));
    for (int d = 0; d < sample->depth; d++)
        if (sample->methods[d] != choice->fold && rank_of(sample->methods[d], choice->query.frames) == top)
            seen.methods[seen.depth++] = sample->methods[d];
    return seen;
}

static void check_hotspots(const struct profile *profile, const struct plain *seen)
{
    int64_t self[METHODS] = { 0 }, total[METHODS] = { 0 }, samples[METHODS] = { 0 }, all = 0, charged = 0;
    for (const struct plain *sample = seen; sample < seen + SAMPLES; sample++) {
        all += sample->weight;
        if (sample->depth)
            self[sample->methods[sample->depth - 1]] += sample->weight;
        for (int method = 0; method < METHODS; method++) {
            total[method] += last_place(sample, method) >= 0 ? sample->weight : 0;
            samples[method] += last_place(sample, method) >= 0 && sample->weight;
        }
    }
    for (size_t i = 0; i < profile->hotspots.count; i++) {
        struct hotspot hotspot = profile->hotspots.items[i];
        int method = method_of(hotspot.label);
        charged += hotspot.self.weight;
        if (method == ANY)
            continue;
        assert_int_equal(hotspot.self.weight, self[method]);
        assert_int_equal(hotspot.total.weight, total[method]);
        assert_int_equal(hotspot.total.samples, samples[method]);
        total[method] = 0;
    }
    assert_memory_equal(total, (int64_t[METHODS]){ 0 }, sizeof total);
    assert_int_equal(profile->all.weight, all);
    assert_int_equal(charged, all);
}

static bool passes_through(const struct plain *sample, const struct tree_node *node,
                           const struct label *callee)
{
    for (; node && node->label; node = node->parent) {
        int place = callee ? last_place(sample, method_of(callee)) - (int)node->depth : (int)node->depth - 1;
        if (place < 0 || place >= sample->depth || sample->methods[place] != method_of(node->label))
            return false;
    }
    return true;
}

/* Paths are compared where no recursion was folded. Everywhere, weights must add up. */
static void check_tree(struct tree_node *node, const struct plain *seen, const struct label *callee,
                       bool exact)
{
    if (exact && node->depth < 5 && (!node->label || method_of(node->label) != ANY)) {
        int64_t expected = 0;
        for (int i = 0; i < SAMPLES; i++)
            expected += seen[i].weight && passes_through(&seen[i], node, callee) ? seen[i].weight : 0;
        assert_int_equal(node->total.weight, expected);
    }
    size_t count;
    int64_t below = 0;
    struct tree_node *children = tree_children(node, &count);
    assert_int_equal(node->has_children, count > 0);
    for (size_t i = 0; i < count; i++) {
        assert_true(children[i].total.weight > 0 &&
                    (!i || children[i].total.weight <= children[i - 1].total.weight));
        below += children[i].total.weight;
        check_tree(&children[i], seen, callee, exact);
    }
    if (callee)
        assert_true(below <= node->total.weight);
    else
        assert_int_equal(node->self.weight + below, node->total.weight);
}

static int sometimes(uint64_t *random, int limit)
{
    return random_below(random, 4) ? ANY : (int)random_below(random, limit);
}

static struct choice choose(uint64_t *random)
{
    struct choice choice = { QUERY_DEFAULT };
    choice.thread = sometimes(random, THREADS);
    choice.query.threads = choice.thread == ANY ? NULL : thread_names[choice.thread];
    choice.query.focus = name_of(choice.focus = sometimes(random, METHODS));
    choice.query.ignore = name_of(choice.ignore = sometimes(random, METHODS));
    choice.query.fold = name_of(choice.fold = sometimes(random, METHODS));
    choice.query.frames = random_below(random, FRAME_MODES);
    choice.query.count = sometimes(random, 1) != ANY;
    return choice;
}

static void check_query(struct analyzer *analyzer, const struct plain *samples, const struct choice *choice)
{
    struct plain seen[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        seen[i] = as_seen(&samples[i], choice);
    struct error error;
    struct profile *profile = profile_new(analyzer, &choice->query, NULL, &error);
    check_hotspots(profile, seen);
    bool exact = choice->query.frames != FRAMES_APPLICATION;
    struct tree_node *root = tree_of_calls(profile);
    check_tree(root, seen, NULL, exact);
    tree_free(root);
    if (profile->hotspots.count) {
        struct hotspot top = profile->hotspots.items[0];
        root = tree_of_callers(profile, top.label);
        assert_int_equal(root->total.weight, top.total.weight);
        check_tree(root, seen, top.label, exact);
        tree_free(root);
    }
    profile_free(profile);
}

static void random_queries_agree_with_brute_force(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        uint64_t random = seed;
        struct plain samples[SAMPLES];
        struct recording *recording = record(samples, &random);
        struct analyzer *analyzer = analyzer_new(recording);
        for (int i = 0; i < 40; i++) {
            struct choice choice = choose(&random);
            while (i % 3 && (i % 3 == 1 ? analyzer_prepare : analyzer_prepare_ahead)(analyzer, &choice.query))
                continue;
            /* The later ranges are answered partly from what the earlier ones left in the cache. */
            for (int j = 0; j < 3; j++) {
                check_query(analyzer, samples, &choice);
                choice.query.range.from = (int64_t)random_below(&random, SAMPLES) * SECOND;
                choice.query.range.to =
                    choice.query.range.from + (int64_t)random_below(&random, SAMPLES) * SECOND;
            }
        }
        analyzer_free(analyzer);
        recording_free(recording);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_queries_agree_with_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
