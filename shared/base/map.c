#include "base/map.h"

#include <stdlib.h>
#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (length - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, length - at);
        hash = hash_word(hash ^ word);
    }
    return hash;
}

static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
    for (size_t at = hash_word(key);; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value || slot->key == key)
            return slot;
    }
}

static bool grow(struct map *map)
{
    struct map grown = { .capacity = map->capacity ? map->capacity * 2 : 64, .count = map->count };
    grown.slots = reallocarray(NULL, grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    /* Not calloc: a fresh page that is read before it is written faults twice, and the second fault
     * interrupts every core that runs the process. */
    explicit_bzero(grown.slots, map_bytes(&grown));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *find_slot(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

bool map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 8 * 5 && !grow(map))
        return false;
    struct map_slot *slot = find_slot(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){ key, value };
    return true;
}

void map_remove(struct map *map, uint64_t key)
{
    if (!map_get(map, key))
        return;
    struct map_slot *hole = find_slot(map, key);
    hole->value = 0;
    map->count--;
    /* The rest of the run may have probed past the hole, so each of its entries is placed again. */
    for (size_t at = (size_t)(hole - map->slots) + 1; map->slots[at & (map->capacity - 1)].value; at++) {
        struct map_slot moved = map->slots[at & (map->capacity - 1)];
        map->slots[at & (map->capacity - 1)].value = 0;
        *find_slot(map, moved.key) = moved;
    }
}

void map_release(struct map *map)
{
    free(map->slots);
    *map = (struct map){ 0 };
}
