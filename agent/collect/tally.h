/* Adds up samples that have the same thread, stack and subject, for sources too frequent for the inbox. Any
 * number of threads add at once, without locks. Reading and clearing are for when none does. */
#pragma once

#include "collect/inbox.h"

struct tally_row {
    _Atomic int64_t weight;
    _Atomic int64_t count;
    uint64_t key;
    size_t length;
    struct entry entry;
    struct entry_parts parts;
};

struct tally {
    uint8_t *rows;
    struct tally_row *_Atomic *slots;
    size_t size;
    atomic_size_t used;
};

/* `size` is a power of two. */
bool tally_init(struct tally *tally, size_t size);
void tally_release(struct tally *tally);
size_t tally_bytes(const struct tally *tally);

/* `seed` stands for the thread and the subject. Rows with equal keys are taken to be equal. */
uint64_t tally_key(uint64_t seed, const struct raw_frame *frames, size_t depth);
struct tally_row *tally_find(const struct tally *tally, uint64_t key);
/* Makes an empty row with copies of the parts, or returns the one that has this key. NULL if it is full. */
struct tally_row *tally_insert(struct tally *tally, uint64_t key, struct entry entry,
                               const struct entry_parts *parts);

static inline void tally_add(struct tally_row *row, int64_t weight, int64_t count)
{
    atomic_fetch_add_explicit(&row->weight, weight, memory_order_relaxed);
    atomic_fetch_add_explicit(&row->count, count, memory_order_relaxed);
}

/* The rows that something was added to, oldest first. Begin with NULL. */
struct tally_row *tally_next(const struct tally *tally, const struct tally_row *row);
/* After entry_writer_begin. Returns the stack, as the open segment numbers it. */
uint32_t tally_write(const struct tally_row *row);
void tally_clear(struct tally *tally);
