/* Internal. What an analyzer keeps, and what a profile is made of. */
#pragma once

#include "analysis/slice.h"
#include "analysis/spikes.h"
#include "analysis/threads.h"

enum { CACHED_QUERIES = 6, CACHED_EDGES = 8 };

/* The slices for one query. */
struct slice_cache {
    struct lens lens;
    ARRAY(struct slice *) slices;      /* of whole segments */
    struct slice *edges[CACHED_EDGES]; /* of those that the latest prepared ranges cut, newest first */
};

/* A slice that is made in steps, while other queries come and go. */
struct preparation {
    struct slicer *slicer;
    const struct slice_cache *cache; /* NULL if there is none */
    uint64_t version;
    struct range range;
    bool open; /* the segment is still growing */
};

struct remembered_cause {
    struct range range;
    struct spike_cause cause;
};

struct analyzer {
    const struct recording *recording;
    struct labels *labels; /* its own, or those of the analyzer that it was made beside */
    struct labels own_labels;
    struct slicer *slicer;
    struct preparation preparing;
    struct digest *digest;                      /* an excerpt's, which stands in for the segments; or NULL */
    struct slice_cache *caches[CACHED_QUERIES]; /* the latest used first */
    ARRAY(struct slice *) retired;              /* of emptied caches */
    ARRAY(struct remembered_cause) causes;
    struct thread_table threads; /* for findings, which are asked for again and again */
};

struct part {
    struct slice *slice;
    bool baseline;
};

struct profile_parts {
    struct analyzer *analyzer;
    ARRAY(struct part) all;
    ARRAY(struct hotspot_detail) details;
    struct map detail_numbers; /* by label: an index into `details`, plus one */
    size_t summed;             /* of `all` */
    bool ranked;
    bool thinned;
};

/* Adds the slices that cover the range. Returns false when memory runs out. */
bool analyzer_collect(struct analyzer *analyzer, const struct query *query, struct range range, bool baseline,
                      struct profile_parts *parts);

static inline void amount_add(struct amount *amount, bool baseline, int64_t weight, int64_t samples)
{
    if (baseline) {
        amount->baseline += weight;
    } else {
        amount->weight += weight;
        amount->samples += samples;
    }
}
