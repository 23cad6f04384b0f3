/* Internal. What one query takes from any number of segments, in bounded memory. Equal samples are summed, so
 * it is exact until it is full. Then light stacks are merged at random, keeping their weight. */
#pragma once

#include "analysis/weights.h"

enum { DIGEST_NODES = 200000, DIGEST_STACKS = 100000 };

/* A zeroed digest is empty. */
struct digest {
    ARRAY(struct stack_node) nodes;
    struct weights weights;
    struct map node_numbers;   /* by parent and frame */
    struct map weight_numbers; /* by a hash of stack, thread, subject and state: an index plus one */
    int64_t least;             /* lighter stacks were merged; 0 while it is exact */
    uint64_t random;
    bool thinned;
};

/* Returns false when memory runs out. */
bool digest_add(struct digest *digest, const struct lens *lens, const struct segment *segment,
                struct range range);
/* After the last segment. */
void digest_finish(struct digest *digest);
void digest_release(struct digest *digest);
