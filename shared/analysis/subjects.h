/* A kind's samples by subject: which statement, path or exception class, how often, how long, and from where.
 */
#pragma once

#include "analysis/query.h"

#define KIND_EXCEPTIONS "exceptions"
#define KIND_PROBE_PREFIX "probe:"
#define SERIES_EXCEPTIONS "exceptions.rate"
#define SERIES_PROBE_PREFIX "probe."

struct subject_caller {
    uint32_t subject;
    uint32_t frame; /* the application's innermost, if there is one; 0 if no stack was taken */
    int64_t count;
    int64_t weight;
};

struct subject_row {
    uint32_t subject; /* a string of the recording */
    int64_t count;
    int64_t total;
    /* These three are of one occurrence, in a timed table. Thinning averages the first two down. */
    int64_t p99;
    int64_t longest;
    int64_t longest_end;
    size_t first_caller; /* a row's callers lie together, heaviest first; it has at least one */
    size_t callers;
};

/* Zero it before first use; it can be filled again. It borrows nothing from segments. */
struct subject_table {
    const char *heading; /* "Statement"; NULL if the recording lacks the kind */
    bool timed;          /* weights are microseconds, and else counts */
    bool thinned;
    int64_t count;
    int64_t total;
    ARRAY(struct subject_row) rows; /* heaviest first */
    ARRAY(struct subject_caller) callers;
};

/* Heeds the query's kind, range, threads, subjects, focus and ignore. Returns false when memory runs out. */
bool subjects_list(const struct recording *recording, const struct query *query, struct subject_table *table);
void subjects_release(struct subject_table *table);

static inline int64_t subject_mean(const struct subject_row *row)
{
    return row->total / MAX(row->count, 1);
}

/* Appends "Cart.total:12", or words that say that it is unknown. */
void subjects_append_caller(struct buffer *out, const struct recording *recording, uint32_t frame);
