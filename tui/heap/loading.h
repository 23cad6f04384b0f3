/* The stages of loading a heap, in their order. Private to this folder. */
#pragma once

#include "heap/heap.h"

#include <endian.h>

struct loading {
    struct heap *heap;
    struct progress *progress;
    struct error *error;
};

/* Checks the whole dump, and finds its names, classes, roots and objects. */
bool hprof_scan(struct loading *loading);
/* Joins types to their superclasses, class objects and loaders, and gives each object its type. */
bool types_resolve(struct loading *loading);
void layout_infer(struct heap *heap);
/* Finds the edges and each object's holder. */
bool graph_build(struct loading *loading);
/* Finds the dominator tree and all sizes. */
bool dominators_find(struct loading *loading);

/* A progress_reach that also lets go of the file's pages, so that they do not pile up in our memory. */
bool loading_reach(struct loading *loading, uint64_t done);

static inline bool loading_tick(struct loading *loading, uint64_t turn)
{
    return turn % PROGRESS_TURNS || loading_reach(loading, turn);
}

/* One zeroed item for each object, and one more. */
void *loading_column(struct loading *loading, size_t item_size);

/* As in the dump; 0 for a kind that does not exist. */
static inline unsigned value_size(const struct heap *heap, uint64_t kind)
{
    static const uint8_t sizes[VALUE_KINDS] = { [VALUE_BOOLEAN] = 1, 2, 4, 8, 1, 2, 4, 8 };
    return kind == VALUE_REFERENCE ? heap->id_size : kind < VALUE_KINDS ? sizes[kind] : 0;
}

static inline uint64_t big_endian(const uint8_t *at, unsigned size)
{
    uint64_t value = 0;
    if (size == sizeof value) {
        __builtin_memcpy(&value, at, sizeof value);
        return be64toh(value);
    }
    while (size--)
        value = value << 8 | *at++;
    return value;
}

static inline uint64_t read_number(struct reader *in, unsigned size)
{
    const uint8_t *at = reader_bytes(in, size);
    return at ? big_endian(at, size) : 0;
}
