/* The objects that retain most, out of any number. */
#pragma once

#include "heap/heap.h"

/* Begin with { heap, most }, offer objects, then finish. */
struct ranking {
    const struct heap *heap;
    size_t most;
    ARRAY(uint32_t) objects; /* in the end the largest first; release it with array_release */
    struct heap_totals all;  /* the count and the retained sizes of all that were offered */
    int64_t too_small;
};

void ranking_offer(struct ranking *ranking, uint32_t object);
void ranking_finish(struct ranking *ranking);

/* These are finished. */
struct ranking ranking_of_dominated(const struct heap *heap, uint32_t object, size_t most);
struct ranking ranking_of_instances(const struct heap *heap, const char *class_name, size_t most);
struct ranking ranking_of_referrers(const struct heap *heap, uint32_t object, size_t most);
