/* What threads did over a range, and where they were at a moment. */
#pragma once

#include "analysis/query.h"
#include "analysis/series.h"
#include "analysis/stacks.h"

struct thread_row {
    uint32_t thread; /* index into the recording's threads, which has the name, role, ids, start and end */
    uint32_t pool;   /* index into the table's pools */
    bool alive;      /* at the range's end, as are the next three */
    enum thread_state state; /* STATE_GONE if it ended or its state is not watched, as a GC thread's is not */
    struct stack stack;
    int64_t frozen_since; /* 0 unless it is frozen */
    int64_t cpu;          /* CPU time in the range */
    int64_t allocated;    /* bytes in the range */
    int64_t time_in[THREAD_STATES];
};

struct thread_totals;

/* By thread: what segments held that the recording no longer has. */
struct thread_sums {
    struct thread_totals *items;
    size_t count;
    size_t capacity;
};

/* Adds the part of a segment that lies in the range. Returns false when memory runs out. */
bool threads_sum(const struct recording *recording, const struct segment *segment, struct range range,
                 struct thread_sums *sums);

struct segment_totals {
    uint64_t version;
    struct thread_totals *threads;
    size_t count;
};

struct thread_pool {
    char name[POOL_NAME_SIZE];
    size_t first_row; /* its rows lie together */
    size_t threads;
    size_t alive;
    size_t frozen;
    size_t in_state[THREAD_STATES];
    int64_t cpu;
    int64_t allocated;
};

/* Pools come busiest first, and so do the rows within each. A thread on its own is a pool of one. */
struct thread_table {
    struct range range; /* the recorded part of the query's: divide by its length for rates */
    ARRAY(struct thread_row) rows;
    ARRAY(struct thread_pool) pools;
    ARRAY(struct segment_totals) cache;
    const struct thread_sums *earlier; /* counted too, unless NULL */
};

/* The threads that lived in the query's range and pass its filters on threads and state. Zero the table
 * before first use; filling it again from the same recording is quicker. Returns false when memory runs out.
 */
bool threads_list(const struct recording *recording, const struct query *query, struct thread_table *table);
void threads_release(struct thread_table *table);

/* Fills count * grid.columns cells, a row for each of `threads`, with the enum thread_state in which the
 * thread spent most of that column. STATE_GONE where unknown. */
void threads_timeline(const struct recording *recording, const uint32_t *threads, size_t count,
                      struct grid grid, uint8_t *cells);

/* The thread's state and stack as last read at or before `time`. STATE_GONE if there is none. */
enum thread_state thread_at(const struct recording *recording, uint32_t thread, int64_t time,
                            struct stack *stack);

/* Threads in the same state with the same stack. */
struct stack_group {
    enum thread_state state;
    struct stack stack;
    const uint32_t *threads;
    size_t count;
    size_t frozen;
};

struct stack_groups {
    ARRAY(struct stack_group) groups; /* frozen ones first, then the largest */
    ARRAY(uint32_t) threads;
};

/* Groups the table's living threads. Zero `groups` before first use. */
bool threads_group(const struct thread_table *table, struct stack_groups *groups);
void stack_groups_release(struct stack_groups *groups);
