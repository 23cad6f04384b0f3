/*
 * Finds an object by its id. Ids are addresses, so one bit for each possible address, and a count of the bits
 * before it, need neither sorting nor a table entry for each object.
 */
#pragma once

#include "base/array.h"
#include "base/map.h"

struct address_word {
    uint64_t bits;
    uint32_t before; /* the bits that are set in all earlier words */
} __attribute__((packed, aligned(4)));

/* A zeroed one is empty. */
struct addresses {
    struct map pages; /* to the page's place in `words`, from 1 */
    ARRAY(struct address_word) words;
    uint32_t *objects; /* by the rank of their bit */
};

/* Object i has ids[i]; entry 0 is no object. Of equal ids the first counts. False when memory runs out. */
bool addresses_build(struct addresses *addresses, const uint64_t *ids, uint32_t count);
void addresses_release(struct addresses *addresses);
/* 0 if no object has this id. */
uint32_t addresses_find(const struct addresses *addresses, uint64_t id);
/* The bytes from this object to the next in memory, or 0 if none is near. */
unsigned addresses_gap(const struct addresses *addresses, uint64_t id);
