#include "heap/ranking.h"

#include <string.h>

static int by_retained(const void *left, const void *right, void *retained)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int64_t *sizes = retained;
    return sizes[a] != sizes[b] ? (sizes[a] < sizes[b] ? 1 : -1) : (a > b) - (a < b);
}

void ranking_finish(struct ranking *ranking)
{
    if (!ranking->objects.count)
        return;
    qsort_r(ranking->objects.items, ranking->objects.count, sizeof(uint32_t), by_retained,
            ranking->heap->retained);
    if (ranking->objects.count > ranking->most) {
        ranking->objects.count = ranking->most;
        ranking->too_small = ranking->heap->retained[ranking->objects.items[ranking->most - 1]];
    }
}

void ranking_offer(struct ranking *ranking, uint32_t object)
{
    int64_t retained = ranking->heap->retained[object];
    ranking->all.count++;
    ranking->all.retained += retained;
    if (retained > ranking->too_small && array_push(&ranking->objects, object) &&
        ranking->objects.count / 2 > ranking->most)
        ranking_finish(ranking);
}

struct ranking ranking_of_dominated(const struct heap *heap, uint32_t object, size_t most)
{
    struct ranking ranking = { heap, most };
    for (uint32_t child = heap->first_child[object]; child; child = heap->next_sibling[child])
        ranking_offer(&ranking, child);
    ranking_finish(&ranking);
    return ranking;
}

struct ranking ranking_of_instances(const struct heap *heap, const char *class_name, size_t most)
{
    struct ranking ranking = { heap, most };
    bool *wanted = calloc(heap->types.count, sizeof *wanted);
    for (size_t i = 0; wanted && i < heap->types.count; i++)
        wanted[i] = strcmp(heap->types.items[i].name, class_name) == 0;
    for (uint32_t object = 1; wanted && object < heap->count; object++)
        if (wanted[heap->type[object]] && heap_reaches(heap, object))
            ranking_offer(&ranking, object);
    free(wanted);
    ranking_finish(&ranking);
    return ranking;
}

struct ranking ranking_of_referrers(const struct heap *heap, uint32_t object, size_t most)
{
    struct ranking ranking = { heap, most };
    uint32_t from = 0, last = 0;
    for (size_t edge = 0; edge < heap->edges.count; edge++) {
        if (heap->edges.items[edge] != object)
            continue;
        while (heap->first_edge[from + 1] <= edge)
            from++;
        if (from != last && heap_reaches(heap, from))
            ranking_offer(&ranking, last = from);
    }
    ranking_finish(&ranking);
    return ranking;
}
