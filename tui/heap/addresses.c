#include "heap/addresses.h"

#include <string.h>

enum { ALIGNMENT_BITS = 3, WORD_BITS = 64, PAGE_WORDS = 32, PAGE_BITS = PAGE_WORDS * WORD_BITS };

/* An id that is not aligned keeps its low bits at the top, and so falls on a page of its own. */
static uint64_t position_of(uint64_t id)
{
    return id >> ALIGNMENT_BITS | id << (WORD_BITS - ALIGNMENT_BITS);
}

static uint64_t bit_of(uint64_t position)
{
    return (uint64_t)1 << position % WORD_BITS;
}

static struct address_word *word_of(const struct addresses *addresses, uint64_t position)
{
    size_t page = map_get(&addresses->pages, position / PAGE_BITS);
    return page ? &addresses->words.items[(page - 1) * PAGE_WORDS + position % PAGE_BITS / WORD_BITS] : NULL;
}

static struct address_word *add_page(struct addresses *addresses, uint64_t position)
{
    size_t count = addresses->words.count;
    if (!array_reserve(&addresses->words, count + PAGE_WORDS) ||
        !map_put(&addresses->pages, position / PAGE_BITS, count / PAGE_WORDS + 1))
        return NULL;
    memset(addresses->words.items + count, 0, PAGE_WORDS * sizeof(struct address_word));
    addresses->words.count += PAGE_WORDS;
    return word_of(addresses, position);
}

static uint32_t *entry_of(const struct addresses *addresses, uint64_t id)
{
    uint64_t position = position_of(id), bit = bit_of(position);
    const struct address_word *word = word_of(addresses, position);
    if (!word || !(word->bits & bit))
        return NULL;
    return &addresses->objects[word->before + __builtin_popcountll(word->bits & (bit - 1))];
}

bool addresses_build(struct addresses *addresses, const uint64_t *ids, uint32_t count)
{
    for (uint32_t object = 1; object < count; object++) {
        uint64_t position = position_of(ids[object]);
        struct address_word *word = word_of(addresses, position);
        if (!word && !(word = add_page(addresses, position)))
            return false;
        word->bits |= bit_of(position);
    }
    uint32_t rank = 0;
    for (size_t i = 0; i < addresses->words.count; i++) {
        addresses->words.items[i].before = rank;
        rank += __builtin_popcountll(addresses->words.items[i].bits);
    }
    if (!(addresses->objects = calloc((size_t)rank + 1, sizeof(uint32_t))))
        return false;
    for (uint32_t object = count - 1; object > 0; object--) {
        uint32_t *entry = entry_of(addresses, ids[object]);
        if (entry)
            *entry = object;
    }
    return true;
}

void addresses_release(struct addresses *addresses)
{
    map_release(&addresses->pages);
    array_release(&addresses->words);
    free(addresses->objects);
}

uint32_t addresses_find(const struct addresses *addresses, uint64_t id)
{
    const uint32_t *entry = id ? entry_of(addresses, id) : NULL;
    return entry ? *entry : 0;
}

unsigned addresses_gap(const struct addresses *addresses, uint64_t id)
{
    uint64_t position = position_of(id);
    const struct address_word *word = word_of(addresses, position);
    uint64_t later = word ? word->bits >> position % WORD_BITS >> 1 : 0;
    return later ? (__builtin_ctzll(later) + 1U) << ALIGNMENT_BITS : 0;
}
