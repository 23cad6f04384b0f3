#include "collect/ring.h"

#include <stdlib.h>
#include <string.h>

enum header_state { WRITING, COMMITTED, PADDING };

/* Free room is all zeros, so a header that was claimed but not yet written reads as WRITING. */
struct header {
    _Atomic uint32_t state;
    uint32_t length; /* with the header */
};

bool ring_init(struct ring *ring, size_t size)
{
    *ring = (struct ring){ .bytes = calloc(1, size), .size = size };
    return ring->bytes != NULL;
}

void ring_release(struct ring *ring)
{
    free(ring->bytes);
    ring->bytes = NULL;
}

static struct header *header_at(const struct ring *ring, uint64_t position)
{
    return (struct header *)(ring->bytes + (position & (ring->size - 1)));
}

void *ring_claim(struct ring *ring, size_t length)
{
    length = (sizeof(struct header) + length + 7) & ~(size_t)7;
    uint64_t position = 0;
    size_t padding = 0;
    do {
        uint64_t released = atomic_load_explicit(&ring->released, memory_order_acquire);
        position = atomic_load_explicit(&ring->claimed, memory_order_relaxed);
        /* A record lies in one piece, so one that would wrap leaves the rest of the ring unused. */
        size_t to_end = ring->size - (position & (ring->size - 1));
        padding = length > to_end ? to_end : 0;
        if (position + padding + length - released > ring->size)
            return NULL;
    } while (!atomic_compare_exchange_weak(&ring->claimed, &position, position + padding + length));
    if (padding) {
        header_at(ring, position)->length = (uint32_t)padding;
        atomic_store_explicit(&header_at(ring, position)->state, PADDING, memory_order_release);
    }
    struct header *header = header_at(ring, position + padding);
    header->length = (uint32_t)length;
    return header + 1;
}

void ring_commit(void *record)
{
    atomic_store_explicit(&((struct header *)record - 1)->state, COMMITTED, memory_order_release);
}

const void *ring_peek(struct ring *ring)
{
    for (;;) {
        struct header *header = header_at(ring, atomic_load_explicit(&ring->released, memory_order_relaxed));
        uint32_t state = atomic_load_explicit(&header->state, memory_order_acquire);
        if (state != PADDING)
            return state == COMMITTED ? header + 1 : NULL;
        ring_pop(ring);
    }
}

void ring_pop(struct ring *ring)
{
    uint64_t position = atomic_load_explicit(&ring->released, memory_order_relaxed);
    struct header *header = header_at(ring, position);
    size_t length = header->length;
    memset((void *)header, 0, length);
    atomic_store_explicit(&ring->released, position + length, memory_order_release);
}
