#include "collect/tally.h"

#include "collect/entry_writer.h"

#include <string.h>

/* Fewer than a row has, so that the slots never fill. */
enum { BYTES_PER_SLOT = 64 };
_Static_assert(sizeof(struct tally_row) > BYTES_PER_SLOT, "a search must end at a free slot");

static size_t slot_count(const struct tally *tally)
{
    return tally->size / BYTES_PER_SLOT;
}

bool tally_init(struct tally *tally, size_t size)
{
    *tally = (struct tally){ malloc(size), calloc(size / BYTES_PER_SLOT, sizeof *tally->slots), size };
    if (tally->rows && tally->slots)
        return true;
    tally_release(tally);
    return false;
}

void tally_release(struct tally *tally)
{
    free(tally->rows);
    free((void *)tally->slots);
    *tally = (struct tally){ 0 };
}

size_t tally_bytes(const struct tally *tally)
{
    return tally->size + slot_count(tally) * sizeof *tally->slots;
}

uint64_t tally_key(uint64_t seed, const struct raw_frame *frames, size_t depth)
{
    uint64_t key = hash_word(seed);
    for (size_t i = 0; i < depth; i++)
        key = hash_word(key ^ (hash_word(frames[i].address) + frames[i].detail));
    return key;
}

struct tally_row *tally_find(const struct tally *tally, uint64_t key)
{
    for (size_t at = key;; at++) {
        struct tally_row *row = atomic_load(&tally->slots[at & (slot_count(tally) - 1)]);
        if (!row || row->key == key)
            return row;
    }
}

static struct tally_row *claim(struct tally *tally, size_t length)
{
    for (size_t used = atomic_load(&tally->used); used + length <= tally->size;)
        if (atomic_compare_exchange_weak(&tally->used, &used, used + length))
            return (struct tally_row *)(tally->rows + used);
    return NULL;
}

static const void *append(uint8_t **at, const void *bytes, size_t length)
{
    if (!length)
        return NULL;
    *at += length;
    return memcpy(*at - length, bytes, length);
}

struct tally_row *tally_insert(struct tally *tally, uint64_t key, struct entry entry,
                               const struct entry_parts *parts)
{
    size_t frame_bytes = entry.depth * sizeof(struct raw_frame);
    size_t thread_bytes = parts->virtual_thread ? sizeof *parts->virtual_thread : 0;
    size_t subject_bytes = strlen(parts->subject) + 1;
    size_t length = roundup(sizeof(struct tally_row) + frame_bytes + thread_bytes + subject_bytes, 8);
    struct tally_row *row = claim(tally, length);
    if (!row)
        return NULL;
    entry.thread_id = entry.thread ? atomic_load(&entry.thread->id) : 0;
    entry.epoch = unloading_epoch();
    *row = (struct tally_row){ .key = key, .length = length, .entry = entry };
    uint8_t *tail = (uint8_t *)(row + 1);
    row->parts.frames = append(&tail, parts->frames, frame_bytes);
    row->parts.virtual_thread = append(&tail, parts->virtual_thread, thread_bytes);
    row->parts.subject = append(&tail, parts->subject, subject_bytes);
    for (size_t at = key;; at++) {
        struct tally_row *other = NULL;
        if (atomic_compare_exchange_strong(&tally->slots[at & (slot_count(tally) - 1)], &other, row))
            return row;
        if (other->key == key)
            return other;
    }
}

struct tally_row *tally_next(const struct tally *tally, const struct tally_row *row)
{
    size_t at = row ? (size_t)((const uint8_t *)row - tally->rows) + row->length : 0;
    while (at < atomic_load(&tally->used)) {
        struct tally_row *next = (struct tally_row *)(tally->rows + at);
        if (atomic_load(&next->count))
            return next;
        at += next->length;
    }
    return NULL;
}

uint32_t tally_write(const struct tally_row *row)
{
    struct entry entry = row->entry;
    entry.weight = atomic_load(&row->weight);
    entry.value = atomic_load(&row->count);
    return entry_write_sample(&entry, &row->parts);
}

void tally_clear(struct tally *tally)
{
    if (atomic_exchange(&tally->used, 0))
        memset((void *)tally->slots, 0, slot_count(tally) * sizeof *tally->slots);
}
