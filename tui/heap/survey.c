#include "heap/survey.h"

#include "heap/describe.h"
#include "heap/ranking.h"
#include "recording/mapping.h"

#include <string.h>

enum {
    MOST_RETAINERS = 200,
    DEEPEST_SPLIT = 48,
    PART_PERCENT = 5,   /* of an object's retained size, for a child to count as one of its main parts */
    SPLIT_PERCENT = 80, /* that the main parts must hold together, for them to stand in its place */
};

static bool is_main_part(const struct heap *heap, uint32_t object, uint32_t child)
{
    bool is_array = strstr(heap_type_of(heap, object)->name, "[]");
    /* The next link of a list or the branch of a tree is more of the same, and so is each of many elements.
     */
    return heap->type[child] != heap->type[object] &&
           heap->retained[child] * 100 >= heap->retained[object] * (is_array ? SPLIT_PERCENT : PART_PERCENT);
}

static bool is_collection(const struct heap *heap, uint32_t object)
{
    return object_is(heap, object, "java.util.AbstractCollection") ||
           object_is(heap, object, "java.util.AbstractMap") || object_is(heap, object, "java.lang.String");
}

/* Whether what an object retains is better told by its children. A class always is: they are its static
 * fields. */
static bool splits(const struct heap *heap, uint32_t object)
{
    if (object_as_class(heap, object))
        return heap->first_child[object];
    int64_t parts = 0;
    if (!is_collection(heap, object))
        for (uint32_t child = heap->first_child[object]; child; child = heap->next_sibling[child])
            parts += is_main_part(heap, object, child) ? heap->retained[child] : 0;
    return parts * 100 >= heap->retained[object] * SPLIT_PERCENT;
}

static void offer_children(struct ranking *ranking, uint32_t object, int depth)
{
    const struct heap *heap = ranking->heap;
    for (uint32_t child = heap->first_child[object]; child; child = heap->next_sibling[child]) {
        if (heap->retained[child] > ranking->too_small && depth < DEEPEST_SPLIT && splits(heap, child))
            offer_children(ranking, child, depth + 1);
        else
            ranking_offer(ranking, child);
    }
}

static const char *keep(struct survey *survey, const char *text)
{
    return strings_text(&survey->texts, strings_intern_text(&survey->texts, text));
}

static const char *keep_description(struct survey *survey, const struct heap *heap, uint32_t object,
                                    void (*describe)(const struct heap *, uint32_t, struct buffer *))
{
    struct buffer text = { 0 };
    describe(heap, object, &text);
    const char *kept = keep(survey, buffer_text(&text));
    buffer_release(&text);
    return kept;
}

/* `sums` has a zeroed entry for each type, and is left so. */
static void add_contents(struct survey *survey, const struct heap *heap, struct retainer *retainer,
                         struct content *sums)
{
    uint32_t top = retainer->object;
    for (uint32_t object = top; object; object = heap_next_retained(heap, top, object)) {
        int64_t retained = heap->retained[object];
        sums[heap->type[object]].count++;
        /* A shallow size is what the children do not retain. The tree has that without a look at the file. */
        sums[heap->type[object]].shallow += retained;
        if (object != top)
            sums[heap->type[heap->dominator[object]]].shallow -= retained;
        retainer->totals.count++;
    }
    for (size_t i = 0; i < RETAINER_CONTENTS; i++) {
        size_t best = 0;
        for (size_t type = 1; type < heap->types.count; type++)
            best = sums[type].shallow > sums[best].shallow ? type : best;
        retainer->contents[i] = sums[best];
        retainer->contents[i].name = best ? keep(survey, heap->types.items[best].name) : NULL;
        sums[best].shallow = 0;
    }
    memset(sums, 0, heap->types.count * sizeof *sums);
}

static uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

static bool find_retainers(struct survey *survey, const struct heap *heap, struct progress *progress,
                           struct error *error)
{
    struct ranking ranking = { heap, MOST_RETAINERS };
    progress_begin(progress, "Finding the biggest retainers", heap->reachable.count);
    offer_children(&ranking, 0, 0);
    ranking_finish(&ranking);
    struct content *sums = calloc(heap->types.count, sizeof *sums);
    bool found = (sums && array_reserve(&survey->retainers, MOST_RETAINERS)) || fail(error, HEAP_NO_MEMORY);
    for (size_t i = 0; found && i < ranking.objects.count; i++) {
        uint32_t object = ranking.objects.items[i];
        struct retainer *retainer = &survey->retainers.items[survey->retainers.count++];
        *retainer =
            (struct retainer){ object, keep_description(survey, heap, object, describe_object),
                               keep_description(survey, heap, object, describe_owner),
                               .totals = { 0, object_shallow(heap, object), heap->retained[object] } };
        retainer->key = hash_word(hash_text(retainer->owner)) ^ hash_text(heap_type_of(heap, object)->name);
        add_contents(survey, heap, retainer, sums);
        found = progress_reach(progress, progress->done + retainer->totals.count, error);
    }
    free(sums);
    array_release(&ranking.objects);
    return found;
}

static void add_totals(struct heap_totals *sum, struct heap_totals more, int sign)
{
    sum->count += sign * more.count;
    sum->shallow += sign * more.shallow;
    sum->retained += sign * more.retained;
}

/* Adds the row if `places`, which is by kept name, lacks it. NULL when memory runs out. */
static struct class_row *row_named(struct survey *survey, struct map *places, const char *name)
{
    name = keep(survey, name);
    uint32_t place = map_get(places, (uintptr_t)name);
    if (!place && array_push(&survey->classes, (struct class_row){ name }) &&
        map_put(places, (uintptr_t)name, survey->classes.count))
        place = survey->classes.count;
    return place ? &survey->classes.items[place - 1] : NULL;
}

static int descending(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

static int by_class_size(const void *left, const void *right)
{
    const struct class_row *a = left, *b = right;
    int order = descending(a->change.shallow, b->change.shallow);
    order = order ? order : descending(a->totals.shallow, b->totals.shallow);
    return order ? order : strcmp(a->name, b->name);
}

static int by_growth(const void *left, const void *right)
{
    const struct retainer *a = left, *b = right;
    int order = descending(a->change, b->change);
    return order ? order : descending(a->totals.retained, b->totals.retained);
}

static bool finish(struct survey *survey, struct map *places, bool whole, struct error *error)
{
    map_release(places);
    if (survey->classes.items)
        qsort(survey->classes.items, survey->classes.count, sizeof(struct class_row), by_class_size);
    return (whole && !survey->texts.failed) || fail(error, HEAP_NO_MEMORY);
}

bool survey_take(struct survey *survey, const struct heap *heap, struct progress *progress,
                 struct error *error)
{
    struct map places = { 0 };
    bool whole = true;
    survey->reachable = heap->reachable;
    if (!find_retainers(survey, heap, progress, error))
        return false;
    for (size_t i = 0; whole && i < heap->types.count; i++) {
        const struct heap_type *type = &heap->types.items[i];
        if (!type->totals.count)
            continue;
        struct class_row *row = row_named(survey, &places, type->name);
        if ((whole = row))
            add_totals(&row->totals, type->totals, 1);
    }
    return finish(survey, &places, whole, error);
}

/* Of several with one key, the largest meets the largest, and so on. One that the baseline lacks was smaller
 * than all that it has, and counts as new. */
static void compare_retainers(struct survey *survey, const struct survey *baseline)
{
    bool met[MOST_RETAINERS] = { 0 };
    for (size_t i = 0; i < survey->retainers.count; i++) {
        struct retainer *retainer = &survey->retainers.items[i];
        retainer->change = retainer->totals.retained;
        for (size_t k = 0; k < baseline->retainers.count; k++) {
            if (!met[k] && baseline->retainers.items[k].key == retainer->key) {
                retainer->change -= baseline->retainers.items[k].totals.retained;
                met[k] = true;
                break;
            }
        }
    }
    qsort(survey->retainers.items, survey->retainers.count, sizeof(struct retainer), by_growth);
}

bool survey_compare(struct survey *survey, const struct survey *baseline, struct error *error)
{
    struct map places = { 0 };
    bool whole = survey->compared = true;
    survey->change = survey->reachable;
    add_totals(&survey->change, baseline->reachable, -1);
    compare_retainers(survey, baseline);
    for (size_t i = 0; i < survey->classes.count; i++) {
        struct class_row *row = &survey->classes.items[i];
        row->change = row->totals;
        whole &= map_put(&places, (uintptr_t)row->name, i + 1);
    }
    for (size_t i = 0; whole && i < baseline->classes.count; i++) {
        struct class_row *row = row_named(survey, &places, baseline->classes.items[i].name);
        if ((whole = row))
            add_totals(&row->change, baseline->classes.items[i].totals, -1);
    }
    return finish(survey, &places, whole, error);
}

void survey_release(struct survey *survey)
{
    strings_release(&survey->texts);
    array_release(&survey->retainers);
    array_release(&survey->classes);
}

static const struct mapping *own_mapping, *baseline_mapping;

void survey_use_mappings(const struct mapping *own, const struct mapping *of_baseline)
{
    own_mapping = own;
    baseline_mapping = of_baseline;
}

static void restore_names(struct heap *heap, const struct mapping *mapping)
{
    for (struct heap_type *type = heap->types.items; type < heap->types.items + heap->types.count; type++) {
        if (!type->name)
            continue;
        for (uint32_t field = type->first_static; field < type->end_field; field++)
            heap->fields.items[field].name =
                mapping_field(mapping, type->name, heap->fields.items[field].name);
        type->name =
            strings_text(&heap->names, mapping_subject(mapping, &heap->names,
                                                       strings_intern_text(&heap->names, type->name)));
    }
}

static struct heap *open_and_survey(struct survey *survey, const char *path, const struct mapping *mapping,
                                    struct progress *progress, struct error *error)
{
    struct heap *heap = heap_open(path, progress, error);
    if (heap && mapping)
        restore_names(heap, mapping);
    if (heap && survey_take(survey, heap, progress, error))
        return heap;
    heap_free(heap);
    return NULL;
}

struct heap *survey_file(struct survey *survey, const char *path, const char *baseline,
                         struct progress *progress, struct error *error)
{
    struct survey before = { 0 };
    struct heap *heap =
        baseline ? open_and_survey(&before, baseline, baseline_mapping, progress, error) : NULL;
    bool ready = heap || !baseline;
    heap_free(heap);
    heap = ready ? open_and_survey(survey, path, own_mapping, progress, error) : NULL;
    ready = heap && (!baseline || survey_compare(survey, &before, error));
    survey_release(&before);
    if (!ready)
        heap_free(heap);
    return ready ? heap : NULL;
}
