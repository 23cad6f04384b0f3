/* Internal. The one aggregation: a segment's stacks, seen through a lens and merged into a tree of labels.
 * A slice refers to nothing in its segment, and never changes, so caches and profiles share it. */
#pragma once

#include "analysis/lens.h"

/* What one sample adds to the hot spot that it is charged to. */
struct slice_use {
    int64_t weight;
    uint32_t thread;
    uint32_t line;
    uint32_t library; /* a string among the labels' names */
    uint32_t subject; /* a string of the recording */
};

struct slice_spot {
    uint32_t label;
    int64_t self_samples;
    int64_t total_samples;
    uint32_t first_use;
    uint32_t use_count;
    int64_t self;
    int64_t total;
};

struct slice {
    unsigned references;
    uint64_t version;   /* its segment's */
    struct range range; /* as it was asked for */
    size_t bytes;

    /* Nodes lie in preorder with the root first, so a subtree is the nodes from i up to ends[i], and its
     * weight is the difference of two running sums. */
    uint32_t count;
    uint32_t *labels;
    uint32_t *parents;
    uint32_t *ends;
    int64_t *samples_before; /* these two have count + 1 entries */
    int64_t *weight_before;

    ARRAY(struct slice_spot) spots; /* sorted by label */
    struct slice_use *uses;
};

/* Working memory, kept between slices. */
struct slicer;
struct digest;

struct slicer *slicer_new(void);
void slicer_free(struct slicer *slicer);

/* NULL when memory runs out. */
struct slice *slice_new(struct slicer *slicer, struct lens *lens, const struct segment *segment,
                        struct range range);
struct slice *slice_of_digest(struct slicer *slicer, struct lens *lens, const struct digest *digest);
/* slice_new in steps of a millisecond or two. Go on only while the segment keeps its version. A step returns
 * false when it was the last, and then *finished is the slice, or NULL if memory ran out. */
bool slicer_begin(struct slicer *slicer, struct lens *lens, const struct segment *segment,
                  struct range range);
bool slicer_step(struct slicer *slicer, struct slice **finished);
void slice_unref(struct slice *slice);
/* NULL if the label is nowhere in the slice. */
const struct slice_spot *slice_spot(const struct slice *slice, uint32_t label);
