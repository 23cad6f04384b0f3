/* A hash map from 64-bit keys to non-zero 32-bit values. A zeroed map is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint64_t key;
    uint32_t value; /* 0 marks a free slot */
} __attribute__((packed, aligned(4)));

struct map {
    struct map_slot *slots;
    size_t capacity; /* a power of two, or 0 */
    size_t count;
};

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t hash_word(uint64_t word)
{
    word *= 0x9e3779b97f4a7c15;
    return word ^ word >> 32;
}

uint64_t hash_bytes(const void *bytes, size_t length);

/* Returns 0 if the key is absent. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    if (!map->capacity)
        return 0;
    for (size_t at = hash_word(key);; at++) {
        const struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value || slot->key == key)
            return slot->value;
    }
}

/* Starts fetching a key's slot. Look-ups in a cold table then wait for memory together, not one after
 * another. */
static inline void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->capacity)
        __builtin_prefetch(&map->slots[hash_word(key) & (map->capacity - 1)]);
}

/* Adds or replaces. Returns false when memory runs out. */
bool map_put(struct map *map, uint64_t key, uint32_t value);
void map_remove(struct map *map, uint64_t key);
void map_release(struct map *map);

static inline size_t map_bytes(const struct map *map)
{
    return map->capacity * sizeof(struct map_slot);
}
