/* Time spent waiting for locks, by lock, by waiter and by holder. */
#pragma once

#include "analysis/query.h"
#include "analysis/stacks.h"

/* Both weigh the time that was waited: the first has the waiters' stacks, and the second the holders'. */
#define KIND_LOCKS "locks"
#define KIND_LOCK_HOLDERS "lockholders"

enum lock_side { LOCK_WAITERS, LOCK_HOLDERS, LOCK_SIDES };

/* The waiters, or the holders, that stood at one line of the application. */
struct lock_party {
    uint32_t frame;
    int64_t waited;
    struct stack stack; /* their commonest, valid until the recording changes */
    uint32_t thread;    /* the one with the most time, or 0 */
    size_t threads;
    int64_t stack_waited, thread_waited; /* the parts of that stack, and of that thread */
};

struct lock_row {
    uint32_t name; /* a string of the recording */
    int64_t waited;
    struct range seen;                            /* from the first wait to the last */
    size_t waiters;                               /* threads */
    size_t still_waiting;                         /* of those, in the range's last half second */
    ARRAY(struct lock_party) parties[LOCK_SIDES]; /* most time first */
};

/* Most time first. */
struct lock_table {
    ARRAY(struct lock_row) rows;
    struct range range; /* the part of the query's in which waits were recorded */
    int64_t waited;
    bool approximate; /* it was worked out from some of the samples */
};

/* So many take a few milliseconds. */
enum { LOCK_SAMPLES_AT_A_GLANCE = 40000 };

static inline bool locks_recorded(const struct recording *recording)
{
    return recording_channel(recording, CHANNEL_SAMPLES, KIND_LOCKS) != NO_CHANNEL;
}

/* The query gives the range, and the waiters' threads. Of more than `most_samples`, a random part stands for
 * the rest. Zero the table before first use; it can be filled again. Returns false when memory runs out. */
bool locks_list(const struct recording *recording, const struct query *query, size_t most_samples,
                struct lock_table *table);
void locks_release(struct lock_table *table);
/* Appends the name without its packages: "Object in Ledger". */
void lock_append_brief_name(struct buffer *out, const char *name);
/* Appends "Network.call:12", and after it the application's frames that called it, `callers` at most. */
void lock_append_place(struct buffer *out, const struct recording *recording, const struct lock_party *party,
                       int callers);
/* Appends "exec-3", or "exec-3 +5" for several. */
void lock_append_threads(struct buffer *out, const struct recording *recording,
                         const struct lock_party *party);

/* How many threads waited at a time. */
static inline double lock_mean_waiters(const struct lock_table *table, const struct lock_row *lock)
{
    return (double)lock->waited / (double)MAX(range_length(table->range), 1);
}
