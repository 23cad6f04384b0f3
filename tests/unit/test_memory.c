/* The statistics behind allocations, leaks and lock waits, and their views on recordings made to order. */
#include "support/stage.h"
#include "support/synthetic.h"

#include "analysis/liveness.h"
#include "analysis/locks.h"
#include "base/random.h"
#include "collect/leak_test.h"
#include "jvm/heap_sampler.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { KB = 1024, INTERVAL = 128 * KB, TRIALS = 400 };

#define FOREVER (1000 * HOUR)

static uint64_t seed;

static double exponential(double mean)
{
    return -mean * log((double)(random_below(&seed, 1 << 30) + 1) / (1 << 30));
}

static void the_chance_of_a_sample_follows_the_exponential(void **state)
{
    (void)state;
    for (int64_t size = 16; size < (int64_t)1 << 34; size += size / 3) {
        assert_float_equal(heap_sampler_chance(size, INTERVAL) / -expm1(-(double)size / INTERVAL), 1, 1e-6);
        assert_float_equal(heap_sampler_chance(size, INT32_MAX) / -expm1(-(double)size / INT32_MAX), 1, 1e-6);
    }
}

static size_t deleted;

static void JNICALL count_deletion(JNIEnv *jni, jweak reference)
{
    (void)jni;
    (void)reference;
    deleted++;
}

static void a_full_watch_list_keeps_each_sites_weight(void **state)
{
    (void)state;
    enum { OBJECTS = 300000, LIMIT = 16384 };
    static const int64_t sizes[] = { 24, 100, 4000 };
    JNIEnv jni = &(struct JNINativeInterface_){ .DeleteWeakGlobalRef = count_deletion };
    struct watch_list list = { .limit = LIMIT };
    for (uint32_t i = 0; i < OBJECTS; i++) {
        uint32_t site = i % 100 ? i % 2 : 2;
        watch_list_add(&list, &jni, (struct watched){ .weight = sizes[site], .count = 1, .site = site });
        assert_true(list.objects.count <= LIMIT);
    }
    struct volume sums[COUNT_OF(sizes)] = { 0 };
    for (size_t i = 0; i < list.objects.count; i++)
        volume_add(&sums[list.objects.items[i].site], &list.objects.items[i]);
    const double counts[] = { OBJECTS * 0.49, OBJECTS * 0.5, OBJECTS * 0.01 };
    for (size_t site = 0; site < COUNT_OF(sizes); site++) {
        assert_float_equal(sums[site].objects / counts[site], 1, 0.08);
        assert_float_equal((double)sums[site].bytes / (counts[site] * (double)sizes[site]), 1, 0.08);
    }
    watch_list_release(&list, &jni);
    assert_int_equal(deleted, OBJECTS);
}

/* Objects that one line makes from `from` until `to`. With `random_life`, `life` is only the mean. */
struct stream {
    int64_t rate, from, to, life;
    bool random_life;
};

static int compare_births(const void *left, const void *right)
{
    return DESCENDING(((const struct watched *)right)->born, ((const struct watched *)left)->born);
}

/* The share of runs that are called a leak, when collections come every `period` and the last at `end`. */
static double share_of_leaks(struct stream first, struct stream second, int64_t period, int64_t end,
                             double *rate)
{
    int leaks = 0;
    *rate = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        ARRAY(struct watched) live = { 0 };
        struct origin origin = { .first_birth = INT64_MAX };
        const struct stream streams[] = { first, second };
        for (const struct stream *stream = streams; stream < streams + 2 && stream->rate; stream++) {
            double gap = (double)INTERVAL * SECOND / (double)stream->rate;
            for (int64_t born = stream->from; (born += (int64_t)exponential(gap)) < MIN(stream->to, end);) {
                int64_t death =
                    born + (stream->random_life ? (int64_t)exponential((double)stream->life) : stream->life);
                origin.first_birth = MIN(origin.first_birth, born);
                if (death >= end)
                    assert_true(
                        array_push(&live, (struct watched){ .born = born, .weight = INTERVAL, .count = 1 }));
                else
                    origin.longest_life = MAX(origin.longest_life, MIN(roundup(death, period), end) - born);
            }
        }
        if (live.count)
            qsort(live.items, live.count, sizeof *live.items, compare_births);
        struct growth growth;
        if (leak_test(&origin, live.items, live.count, end, &growth)) {
            leaks++;
            *rate += ((double)growth.rate - *rate) / leaks;
        }
        array_release(&live);
    }
    return (double)leaks / TRIALS;
}

static void leaks_are_told_from_caches(void **state)
{
    (void)state;
    const struct stream none = { 0 }, leak = { 50 * KB, 0, FOREVER, FOREVER };
    const struct stream cache = { 2000 * KB, 0, FOREVER, 10 * SECOND };
    const struct {
        const char *name;
        struct stream first, second;
        int64_t period, end;
        double least, most;
    } cases[] = {
        { "a leak, briefly", leak, none, FOREVER, 30 * SECOND, 0.85, 1 },
        { "a leak", leak, none, FOREVER, MINUTE, 0.95, 1 },
        { "a leak, at length", leak, none, SECOND, 10 * MINUTE, 0.98, 1 },
        { "a leak that begins late",
          { 50 * KB, 8 * MINUTE, FOREVER, FOREVER },
          { 500 * KB, 0, FOREVER, SECOND },
          SECOND,
          10 * MINUTE,
          0.95,
          1 },
        { "a leak and a cache at one line", leak, cache, 5 * SECOND, 2 * MINUTE, 0.95, 1 },
        { "a cache", cache, none, SECOND, MINUTE, 0, 0 },
        { "a cache, collected once", cache, none, FOREVER, 15 * SECOND, 0, 0 },
        { "a small cache", { 100 * KB, 0, FOREVER, 20 * SECOND }, none, FOREVER, MINUTE, 0, 0.01 },
        { "a cache that evicts at random",
          { 2000 * KB, 0, FOREVER, 10 * SECOND, true },
          none,
          SECOND,
          MINUTE,
          0,
          0.05 },
        { "a table that has filled", { 500 * KB, 0, 40 * SECOND, FOREVER }, none, SECOND, MINUTE, 0, 0.01 },
        { "a table and a cache at one line",
          { 500 * KB, 0, 10 * SECOND, FOREVER },
          cache,
          SECOND,
          MINUTE,
          0,
          0 },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double rate,
            share = share_of_leaks(cases[i].first, cases[i].second, cases[i].period, cases[i].end, &rate);
        if (share < cases[i].least || share > cases[i].most ||
            (cases[i].least > 0 && fabs(rate / (50 * KB) - 1) > 0.1))
            fail_msg("%s: a leak in %.1f%% of runs, of %.1f KB/s", cases[i].name, share * 100, rate / KB);
    }
}

static void put_sample(struct synthetic *build, const char *kind, const char *unit, int64_t time,
                       uint64_t thread, int64_t weight, const char *stack, const char *subject)
{
    struct sample sample = { time,
                             (uint64_t)weight,
                             synthetic_stack(build, stack),
                             writer_find_thread(build->writer, thread),
                             1,
                             writer_string(build->writer, subject) };
    writer_sample(build->writer, &(struct channel){ CHANNEL_SAMPLES, kind, unit, kind, "Subject" }, &sample);
}

/* For two minutes, three threads wait for a ledger while it is held across a call, and live bytes grow. */
static struct recording *recording_with(const char *liveness)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    uint64_t holder = synthetic_thread(&build, "payment-0", ROLE_JAVA, 0), waiters[3];
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        waiters[i] =
            synthetic_thread(&build, (const char *[]){ "payment-1", "payment-2", "refund" }[i], ROLE_JAVA, 0);
    for (int64_t time = 0; time < 2 * MINUTE; time += 10 * MILLISECOND) {
        if (time == MINUTE)
            synthetic_next_segment(&build, time);
        for (size_t i = 0; i < COUNT_OF(waiters); i++)
            put_sample(&build, KIND_LOCKS, UNIT_MICROSECONDS, time, waiters[i], 10 * MILLISECOND,
                       i < 2 ? "shop.Shop.pay:3;shop.Ledger.book:10" : "shop.Ledger.refund:20",
                       "shop.Ledger");
        put_sample(&build, KIND_LOCK_HOLDERS, UNIT_MICROSECONDS, time, holder, 30 * MILLISECOND,
                   "shop.Ledger.book:11;shop.Bank.call:7;java.net.Socket.read:1", "shop.Ledger");
        if (time % (10 * SECOND) == 0)
            put_sample(&build, KIND_LIVE, UNIT_BYTES, time, 0, time / SECOND * KB, "shop.Audit.remember:5",
                       "byte[]");
    }
    synthetic_document(&build, DOCUMENT_LIVENESS, liveness);
    return synthetic_finish(&build, 2 * MINUTE);
}

static void live_objects_are_those_of_the_last_census(void **state)
{
    (void)state;
    struct recording *recording = recording_with("{}");
    struct analyzer *analyzer = analyzer_new(recording);
    struct query query = QUERY_DEFAULT;
    query.kind = KIND_LIVE;
    query.range = (struct range){ 72 * SECOND, 75 * SECOND };
    struct profile *profile = profile_new(
        analyzer, &query, &(struct baseline){ analyzer, { 0, 35 * SECOND } }, &(struct error){ 0 });
    assert_int_equal(profile->all.weight, 70 * KB);
    assert_int_equal(profile_change(profile, profile->all), 40 * KB);
    profile_free(profile);
    analyzer_free(analyzer);
    recording_free(recording);
}

static void a_glance_at_the_locks_agrees_with_all_their_samples(void **state)
{
    (void)state;
    struct recording *recording = recording_with("{}");
    struct lock_table table = { 0 };
    for (int glance = 0; glance < 2; glance++) {
        assert_true(locks_list(recording, &QUERY_DEFAULT, glance ? 4000 : SIZE_MAX, &table));
        assert_int_equal(table.approximate, glance);
        assert_int_equal(table.rows.count, 1);
        const struct lock_row *lock = table.rows.items;
        assert_int_equal(lock->waited, 6 * MINUTE);
        assert_int_equal(lock->still_waiting, 3);
        assert_int_equal(lock->parties[LOCK_WAITERS].items[0].threads, 2);
        assert_float_equal((double)lock->parties[LOCK_WAITERS].items[0].waited / (4 * MINUTE), 1,
                           glance ? 0.05 : 0);
    }
    locks_release(&table);
    recording_free(recording);
}

static void expect(struct stage *stage, const char *keys, const char *text)
{
    stage_type(stage, keys);
    if (!strstr(stage_text(stage), text))
        fail_msg("\"%s\" is missing from the screen:\n%s", text, stage_text(stage));
}

#define LIVENESS                                                                                             \
    "{\"from\":0,\"watched\":true,\"collected\":9,\"classes\":[{\"name\":\"byte[]\",\"liveBytes\":2048}],"   \
    "\"packages\":[{\"name\":\"shop\",\"liveBytes\":1}],\"generations\":[{\"number\":2,\"description\":"     \
    "\"warm\\u001b\"}],"                                                                                     \
    "\"leaks\":[{\"class\":\"byte[]\",\"site\":\"shop.Audit.remember:5\",\"rate\":51200,\"confirmed\":true," \
    "\"path\":{\"holder\":\"static shop.Audit.trail\",\"steps\":[\"static shop.Audit.trail\"]}},"            \
    "{\"class\":\"shop.Page\",\"site\":\"shop.Pages.store:9\",\"rate\":2097152}]}"

static void the_tabs_name_the_field_and_the_call(void **state)
{
    (void)state;
    struct recording *recording = recording_with(LIVENESS);
    struct stage stage = { 0 };
    stage_open(&stage, recording, 80, 24);
    expect(&stage, "5", "Bank.call:7 < Ledger.book:11");
    expect(&stage, "\r", "subject shop.Ledger");
    expect(&stage, "8", "Threads queue for Ledger, held in Bank.call:7");
    expect(&stage, "\r", "Held by static shop.Audit.trail");
    expect(&stage, "j", "Only a suspect");
    expect(&stage, "\t", "2 KB");
    expect(&stage, "yy", ": warm");
    expect(&stage, "y\r", "Audit.remember:5");
    stage_close(&stage);
    recording_free(recording);
}

static void a_damaged_document_and_random_keys_break_nothing(void **state)
{
    (void)state;
    static const char keys[] = "4458\t\t\r\r\033jjkkyy<>Iuiwv,";
    static const char *const documents[] = {
        LIVENESS,
        "{\"from\":-9e99,\"to\":9e99,\"watched\":1,\"classes\":[null,7,{\"liveBytes\":-1}],\"packages\":{},"
        "\"generations\":[{\"classes\":[null]},3],\"leaks\":[null,{\"rateError\":9e99,\"since\":9e99,"
        "\"stack\":[1,null],\"path\":{\"steps\":[{}]},\"confirmed\":true}]}"
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        struct recording *recording = recording_with(documents[i]);
        struct stage stage = { 0 };
        stage_open(&stage, recording, i ? 40 : 120, i ? 10 : 30);
        for (int step = 0; step < 400; step++)
            expect(&stage, (char[]){ keys[random_below(&seed, sizeof keys - 1)], 0 }, "jspike");
        stage_close(&stage);
        recording_free(recording);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_chance_of_a_sample_follows_the_exponential),
        cmocka_unit_test(a_full_watch_list_keeps_each_sites_weight),
        cmocka_unit_test(leaks_are_told_from_caches),
        cmocka_unit_test(live_objects_are_those_of_the_last_census),
        cmocka_unit_test(a_glance_at_the_locks_agrees_with_all_their_samples),
        cmocka_unit_test(the_tabs_name_the_field_and_the_call),
        cmocka_unit_test(a_damaged_document_and_random_keys_break_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
