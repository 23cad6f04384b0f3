/* A queue of variable-sized records from any threads, signal handlers included, to one reader. Writers never
 * wait. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring {
    uint8_t *bytes;
    size_t size;
    _Atomic uint64_t claimed; /* both count bytes, and never wrap */
    _Atomic uint64_t released;
};

/* `size` is a power of two. */
bool ring_init(struct ring *ring, size_t size);
void ring_release(struct ring *ring);

/* Returns room for a record, aligned to 8, or NULL if the ring is full. ring_commit must follow. */
void *ring_claim(struct ring *ring, size_t length);
void ring_commit(void *record);

/* The oldest record, or NULL if there is none or its writer has not finished. */
const void *ring_peek(struct ring *ring);
void ring_pop(struct ring *ring);

static inline size_t ring_used(const struct ring *ring)
{
    uint64_t released = atomic_load(&ring->released);
    return atomic_load(&ring->claimed) - released;
}
