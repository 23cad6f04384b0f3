/* Internal. Reads any kind of profile out of a segment as weighted stacks. */
#pragma once

#include "analysis/lens.h"

struct weighted {
    int64_t weight;
    uint32_t samples;
    uint32_t stack;
    uint32_t thread;
    uint32_t subject;
    enum thread_state state;
};

struct weights {
    struct weighted *items;
    size_t count;
    size_t capacity;
};

/* No real sample is heavier. With this bound, a damaged file's weights cannot overflow a sum. */
static inline int64_t sample_weight(const struct sample *sample)
{
    return (int64_t)MIN(sample->weight, (uint64_t)1 << 38);
}

/* The time in which the segment has anything of the lens's kind. */
struct range weights_extent(const struct lens *lens, const struct segment *segment);
/* Replaces the content with what lies in the range, on the lens's threads and in its state. */
bool weights_read(const struct lens *lens, const struct segment *segment, struct range range,
                  struct weights *weights);
