/* Quick pseudo-random numbers for sampling decisions. Never for secrets. */
#pragma once

#include "base/map.h"

/* Any value seeds the state. */
static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state += 0x632be59bd9b4e019;
    return limit ? hash_word(hash_word(*state)) % limit : 0;
}
