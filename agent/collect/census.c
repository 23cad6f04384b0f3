/* What the watched objects add up to: by stack for the history, and by class, package and generation. */
#include "collect/liveness_private.h"

#include "analysis/libraries.h"
#include "analysis/range.h"
#include "collect/event_tables.h"
#include "collect/liveness.h"
#include "collect/recorder.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { CENSUS_SAMPLES = 1024, LISTED_GROUPS = 200, GENERATIONS = 64, CLASSES_PER_GENERATION = 5 };

static void write_site(struct sites *sites, struct writer *open, const struct channel *kind, int64_t time,
                       uint32_t site, struct volume volume)
{
    writer_sample(open, kind,
                  &(struct sample){ time, (uint64_t)volume.bytes, sites_open_stack(sites, open, site),
                                    .count = (uint32_t)MIN(volume.objects + 0.5, UINT32_MAX),
                                    .subject = writer_string(open, site_class_name(sites, site)) });
}

size_t census_write(struct sites *sites, const struct channel *kind, const struct watched *objects,
                    size_t count)
{
    struct part {
        struct volume volume;
        size_t objects;
    } *parts = calloc(sites->all.count, sizeof *parts);
    if (!parts)
        return 0;
    /* A busy site gets several samples, as the margin of error is told from their number. */
    size_t objects_per_sample = count / CENSUS_SAMPLES + 1, samples = 0;
    static int64_t time;
    struct writer *open = history_lock(recorder_history());
    time = MAX(jvm_now(), time + MILLISECOND);
    for (const struct watched *object = objects; object < objects + count; object++) {
        struct part *part = &parts[object->site];
        volume_add(&part->volume, object);
        if (++part->objects == objects_per_sample) {
            write_site(sites, open, kind, time, object->site, part->volume);
            *part = (struct part){ 0 };
            samples++;
        }
    }
    for (uint32_t site = 0; site < sites->all.count; site++) {
        if (parts[site].objects || (!count && !site)) {
            write_site(sites, open, kind, time, site, parts[site].volume);
            samples++;
        }
    }
    history_unlock(recorder_history());
    free(parts);
    return samples;
}

static void volume_describe(json_object *object, const char *key, struct volume volume)
{
    char name[32];
    snprintf(name, sizeof name, "%sBytes", key);
    json_put_int(object, name, volume.bytes);
    snprintf(name, sizeof name, "%sObjects", key);
    json_put_int(object, name, (int64_t)(volume.objects + 0.5));
}

/* A class or a package. */
struct group {
    const char *name;
    struct class_totals totals;
    struct volume live;
    int64_t samples;
    double age_sum;
    int64_t ages; /* how many different ones */
};

static void merge(struct volume *sum, struct volume part)
{
    sum->bytes += part.bytes;
    sum->objects += part.objects;
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = DESCENDING(a->live.bytes, b->live.bytes);
    return order ? order : DESCENDING(a->totals.allocated.bytes, b->totals.allocated.bytes);
}

static int compare_allocations(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return DESCENDING(a->totals.allocated.bytes, b->totals.allocated.bytes);
}

static void describe_group(json_object *list, const struct group *group)
{
    json_object *row = json_append(list, json_object_new_object());
    json_put_text(row, "name", group->name);
    volume_describe(row, "allocated", group->totals.allocated);
    volume_describe(row, "live", group->live);
    volume_describe(row, "collected", group->totals.collected);
    json_put_int(row, "samples", group->samples);
    json_put_int(row, "ageTenths",
                 group->samples ? (int64_t)(group->age_sum * 10 / group->live.objects + 0.5) : 0);
    json_put_int(row, "survivingGenerations", group->ages);
}

/* Lists the groups with the most live bytes and those with the most allocated, and adds up the rest. */
static void list_groups(json_object *list, struct group *groups, size_t count)
{
    qsort(groups, count, sizeof *groups, compare_groups);
    if (count > LISTED_GROUPS)
        qsort(groups + LISTED_GROUPS / 2, count - LISTED_GROUPS / 2, sizeof *groups, compare_allocations);
    struct group rest = { "(the rest)" };
    for (size_t i = 0; i < count; i++) {
        if (i < LISTED_GROUPS && groups[i].totals.allocated.bytes) {
            describe_group(list, &groups[i]);
            continue;
        }
        merge(&rest.totals.allocated, groups[i].totals.allocated);
        merge(&rest.totals.collected, groups[i].totals.collected);
        merge(&rest.live, groups[i].live);
        rest.samples += groups[i].samples;
        rest.age_sum += groups[i].age_sum;
    }
    if (rest.totals.allocated.bytes)
        describe_group(list, &rest);
}

static uint32_t package_of(struct strings *names, const char *class)
{
    size_t length = class_package_length(class);
    return length ? strings_intern(names, class, length) : strings_intern_text(names, "(no package)");
}

static void describe_groups(const struct liveness *liveness, json_object *list, bool by_package)
{
    const struct sites *sites = &liveness->sites;
    struct group *groups = calloc(sites->classes.count, sizeof *groups);
    uint32_t *group_of = calloc(sites->classes.count, sizeof *group_of);
    struct strings packages = { 0 };
    struct map ages = { 0 };
    if (groups && group_of) {
        for (uint32_t class = 1; class < sites->classes.count; class ++) {
            const char *name = strings_text(&sites->class_names, class);
            struct group *group = &groups[group_of[class] = by_package ? package_of(&packages, name) : class];
            group->name = by_package ? strings_text(&packages, group_of[class]) : name;
            merge(&group->totals.allocated, sites->classes.items[class].allocated);
            merge(&group->totals.collected, sites->classes.items[class].collected);
        }
        const struct watch_list *survivors = &liveness->lists[SURVIVORS];
        for (size_t i = 0; i < survivors->objects.count; i++) {
            const struct watched *object = &survivors->objects.items[i];
            uint32_t id = group_of[sites->all.items[object->site].class];
            uint32_t age = liveness->collections.count - object->collections;
            volume_add(&groups[id].live, object);
            groups[id].samples++;
            groups[id].age_sum += (double)age * object->count;
            groups[id].ages += !map_get(&ages, map_pair(id, age)) && map_put(&ages, map_pair(id, age), 1);
        }
        list_groups(list, groups + 1, sites->classes.count - 1);
    }
    map_release(&ages);
    strings_release(&packages);
    free(group_of);
    free(groups);
}

void census_describe(const struct liveness *liveness, json_object *document)
{
    describe_groups(liveness, json_put(document, "classes", json_object_new_array()), false);
    describe_groups(liveness, json_put(document, "packages", json_object_new_array()), true);
}

/* The latest ones, by number modulo their count. */
static struct generation {
    int64_t from;
    char description[GENERATION_DESCRIPTION_BYTES + 1];
} generations[GENERATIONS] = { [1] = { 0, "JVM start" } };
static _Atomic int64_t generation = 1;
static pthread_mutex_t generations_lock = PTHREAD_MUTEX_INITIALIZER;

int64_t liveness_advance_generation(const char *description)
{
    pthread_mutex_lock(&generations_lock);
    int64_t number = ++generation;
    struct generation *next = &generations[number % GENERATIONS];
    next->from = jvm_now();
    snprintf(next->description, sizeof next->description, "%s", description);
    pthread_mutex_unlock(&generations_lock);
    char text[GENERATION_DESCRIPTION_BYTES + 64];
    snprintf(text, sizeof text, "generation %" PRId64 "%s%s", number, *description ? ": " : "", description);
    event_mark("mode", text);
    return number;
}

int64_t liveness_generation(void)
{
    return generation;
}

static void describe_generation(const struct liveness *liveness, json_object *row, struct range births)
{
    const struct sites *sites = &liveness->sites;
    const struct watch_list *survivors = &liveness->lists[SURVIVORS];
    struct group *classes = calloc(sites->classes.count, sizeof *classes);
    struct volume live = { 0 };
    for (size_t i = 0; classes && i < survivors->objects.count; i++) {
        const struct watched *object = &survivors->objects.items[i];
        if (range_holds(births, object->born)) {
            struct group *class = &classes[sites->all.items[object->site].class];
            class->name = site_class_name(sites, object->site);
            volume_add(&class->live, object);
            volume_add(&live, object);
        }
    }
    volume_describe(row, "live", live);
    json_object *list = json_put(row, "classes", json_object_new_array());
    if (live.bytes)
        qsort(classes, sites->classes.count, sizeof *classes, compare_groups);
    for (size_t i = 0; live.bytes && i < MIN(sites->classes.count, CLASSES_PER_GENERATION) && classes[i].name;
         i++) {
        json_object *class = json_append(list, json_object_new_object());
        json_put_text(class, "name", classes[i].name);
        volume_describe(class, "live", classes[i].live);
    }
    free(classes);
}

void generations_describe(const struct liveness *liveness, json_object *document)
{
    json_object *list = json_put(document, "generations", json_object_new_array());
    pthread_mutex_lock(&generations_lock);
    int64_t first = MAX(generation - GENERATIONS + 1, 1);
    for (int64_t number = first; number <= generation; number++) {
        const struct generation *entry = &generations[number % GENERATIONS];
        /* The first that is listed takes in any before it. */
        struct range births = { number == first ? 0 : entry->from,
                                number < generation ? generations[(number + 1) % GENERATIONS].from
                                                    : INT64_MAX };
        if (births.to <= liveness->from)
            continue;
        json_object *row = json_append(list, json_object_new_object());
        json_put_int(row, "number", number);
        json_put_text(row, "description", entry->description);
        json_put_int(row, "from", entry->from);
        describe_generation(liveness, row, births);
    }
    pthread_mutex_unlock(&generations_lock);
}
