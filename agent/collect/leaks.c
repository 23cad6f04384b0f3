/* The origins that pass the leak test, fastest first, and what holds their objects. */
#include "collect/liveness_private.h"

#include "analysis/labels.h"
#include "analysis/range.h"
#include "collect/leak_test.h"
#include "jvm/root_paths.h"

#include <stdio.h>

enum { LISTED_LEAKS = 20, LISTED_FRAMES = 64, TRACED_OBJECTS = 7 };

struct leak {
    uint32_t origin;
    const struct watched *objects; /* oldest first */
    struct growth growth;
    bool confirmed;
};

typedef ARRAY(struct leak) leak_list;

static uint32_t origin_of(const struct sites *sites, const struct watched *object)
{
    return sites->all.items[object->site].origin;
}

static int compare_objects(const void *left, const void *right, void *sites)
{
    const struct watched *a = left, *b = right;
    int order = DESCENDING(origin_of(sites, b), origin_of(sites, a));
    return order ? order : DESCENDING(b->born, a->born);
}

static int compare_leaks(const void *left, const void *right)
{
    const struct leak *a = left, *b = right;
    return a->confirmed != b->confirmed ? b->confirmed - a->confirmed
                                        : DESCENDING(a->growth.rate, b->growth.rate);
}

/* A young collection takes every old object for live, so a cache whose entries were promoted seems to leak
 * until the old generation is collected too. Without that, only an origin is suspected that loses next to
 * none of its survivors. */
static bool judge(const struct liveness *liveness, struct leak *leak, size_t count)
{
    const struct origin *origin = &liveness->sites.origins.items[leak->origin];
    int64_t end = liveness->to ? liveness->to : INT64_MAX;
    int64_t verified = MIN(liveness->collections.full_time, end),
            examined = MIN(liveness->collections.time, end);
    leak->confirmed = leak_test(origin, leak->objects, count, verified, &leak->growth);
    return leak->confirmed ||
           (examined > verified && leak_test(origin, leak->objects, count, examined, &leak->growth) &&
            origin->late_deaths * 10 <= leak->growth.volume.bytes);
}

static leak_list find_leaks(struct liveness *liveness)
{
    struct sites *sites = &liveness->sites;
    struct watched *objects = liveness->lists[SURVIVORS].objects.items;
    size_t count = liveness->lists[SURVIVORS].objects.count;
    leak_list leaks = { 0 };
    if (count)
        qsort_r(objects, count, sizeof *objects, compare_objects, sites);
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct leak leak = { origin_of(sites, &objects[first]), objects + first };
        while (end < count && origin_of(sites, &objects[end]) == leak.origin)
            end++;
        if (leak.origin && judge(liveness, &leak, end - first))
            (void)array_push(&leaks, leak);
    }
    if (leaks.count)
        qsort(leaks.items, leaks.count, sizeof *leaks.items, compare_leaks);
    leaks.count = MIN(leaks.count, LISTED_LEAKS);
    return leaks;
}

/* Those born in the first two thirds of its time. The newest may be of the kind that goes again. */
static size_t count_old(const struct leak *leak)
{
    int64_t newest = leak->objects[leak->growth.samples - 1].born;
    size_t count = 1;
    while (count < leak->growth.samples &&
           leak->objects[count].born <= leak->growth.since + (newest - leak->growth.since) * 2 / 3)
        count++;
    return count;
}

static uint32_t commonest_site(const struct leak *leak)
{
    struct map counts = { 0 };
    uint32_t best = leak->objects[0].site;
    for (size_t i = count_old(leak); i-- > 0;) {
        uint32_t site = leak->objects[i].site, count = map_get(&counts, site) + 1;
        best = count > map_get(&counts, best) ? site : best;
        map_put(&counts, site, count);
    }
    map_release(&counts);
    return best;
}

static void describe_stack(const struct sites *sites, uint32_t site, json_object *list)
{
    const struct symbols *symbols = writer_symbols(sites->stacks);
    const struct stack_node *nodes = writer_nodes(sites->stacks);
    struct buffer name = { 0 };
    for (uint32_t node = sites->all.items[site].stack; node && json_length(list) < LISTED_FRAMES;
         node = nodes[node].parent) {
        struct frame frame = symbols->frames.items[nodes[node].frame];
        buffer_clear(&name);
        method_append_name(&name, symbols, frame.method, frame.line);
        json_append(list, json_object_new_string(buffer_text(&name)));
    }
    buffer_release(&name);
}

static struct figure path_key(const struct leak *leak)
{
    struct figure key;
    snprintf(key.text, sizeof key.text, "%u", leak->origin);
    return key;
}

static void describe_leak(const struct liveness *liveness, const struct leak *leak, json_object *row)
{
    const struct sites *sites = &liveness->sites;
    const struct origin *origin = &sites->origins.items[leak->origin];
    json_put_text(row, "class", strings_text(&sites->class_names, origin->class));
    json_put_text(row, "site", strings_text(&sites->places, origin->place));
    json_put_int(row, "rate", leak->growth.rate);
    json_put_int(row, "rateError", (int64_t)((double)leak->growth.rate * leak->growth.margin));
    json_put_int(row, "bytes", leak->growth.volume.bytes);
    json_put_int(row, "objects", (int64_t)(leak->growth.volume.objects + 0.5));
    json_put_int(row, "samples", (int64_t)leak->growth.samples);
    json_put_int(row, "since", leak->growth.since);
    json_put_bool(row, "confirmed", leak->confirmed);
    describe_stack(sites, commonest_site(leak), json_put(row, "stack", json_object_new_array()));
    json_object *path = json_get(liveness->paths, path_key(leak).text);
    if (path)
        json_put(row, "path", json_object_get(path));
}

void leaks_describe(struct liveness *liveness, json_object *document)
{
    json_object *list = json_put(document, "leaks", json_object_new_array());
    leak_list leaks = find_leaks(liveness);
    for (size_t i = 0; i < leaks.count; i++)
        describe_leak(liveness, &leaks.items[i], json_append(list, json_object_new_object()));
    array_release(&leaks);
}

void leaks_trace(struct liveness *liveness, JNIEnv *jni, int64_t deadline)
{
    leak_list leaks = find_leaks(liveness);
    struct root_question questions[LISTED_LEAKS] = { 0 };
    jweak objects[LISTED_LEAKS][TRACED_OBJECTS];
    for (size_t i = 0; i < leaks.count; i++) {
        size_t old = count_old(&leaks.items[i]);
        questions[i] = (struct root_question){ objects[i], MIN(old, TRACED_OBJECTS) };
        for (size_t k = 0; k < questions[i].count; k++)
            objects[i][k] = leaks.items[i].objects[k * old / questions[i].count].reference;
    }
    if (leaks.count)
        root_paths_find(jni, questions, leaks.count, deadline);
    for (size_t i = 0; i < leaks.count; i++)
        if (questions[i].path)
            json_put(liveness->paths, path_key(&leaks.items[i]).text, questions[i].path);
    array_release(&leaks);
}
