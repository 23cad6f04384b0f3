/* Recordings made to order, through the real encoder and decoder. Free them with recording_free. */
#pragma once

#include "base/clock.h"
#include "recording/recording.h"
#include "recording/writer.h"

#define SYNTHETIC_EPOCH ((int64_t)1799071200 * SECOND) /* 2027-01-04T14:00:00Z */

extern const struct channel SYNTHETIC_CPU, SYNTHETIC_THREAD_CPU, SYNTHETIC_THREAD_ALLOC, SYNTHETIC_GC;

struct synthetic {
    struct writer *writer; /* the open segment's, for whatever the functions below lack */
    struct buffer bytes;   /* the snapshot so far */
    ARRAY(struct thread) threads;
    uint64_t random;
};

/* Begins a recording of pid 4711, shop.Main, at `start`. */
void synthetic_begin(struct synthetic *build, int64_t start);
/* Returns the thread's id, which is also its Java id. Its name is borrowed. */
uint64_t synthetic_thread(struct synthetic *build, const char *name, enum thread_role role, int64_t start);
void synthetic_end_thread(struct synthetic *build, uint64_t thread, int64_t end);
/* Stacks are text, outermost first: "pkg.Class.method:12;libc.so.6`read" or "[GC];libjvm.so`evacuate". */
uint32_t synthetic_stack(struct synthetic *build, const char *stack);
void synthetic_cpu(struct synthetic *build, int64_t time, uint64_t thread, int64_t weight, const char *stack);
/* A sample without a stack. */
void synthetic_gain(struct synthetic *build, const struct channel *kind, int64_t time, uint64_t thread,
                    int64_t weight);
/* Follows writer_poll(build->writer, time). */
void synthetic_state(struct synthetic *build, uint64_t thread, enum thread_state state, const char *stack);
void synthetic_point(struct synthetic *build, const char *series, const char *unit, int64_t time,
                     int64_t span, int64_t value);
void synthetic_document(struct synthetic *build, const char *name, const char *json);
/* Seals the open segment at `time`, and opens the next. */
void synthetic_next_segment(struct synthetic *build, int64_t time);
/* Seals the last segment, decodes it all, and releases the builder. */
struct recording *synthetic_finish(struct synthetic *build, int64_t end);

/*
 * Two minutes of a web shop, always the same:
 *   0-2 s      start-up, mostly JIT
 *   30.0-30.4, 75.0-75.4 and 110.0-111.8 s   spikes in shop.Coupons.validate:88, in java.util.regex
 *   50.0-50.6 s   a spike of garbage collection, with a pause of 280 ms
 *   from 90 s  back-office-1 and -2 are deadlocked, with payment-1 to -3 stuck behind them
 *   from 60 s  report-1 is frozen in FutureTask.get
 * It also has idle pools, threads that ended, native frames, marks, and names with escapes, CJK and emoji.
 * The healthy one has the start-up and none of the rest.
 */
struct recording *synthetic_shop(void);
struct recording *synthetic_healthy_shop(void);

/* An agent's history that holds the recording's segments and documents. Free it with history_free. */
struct history *synthetic_history(const struct recording *recording);

/* Stacks as deep and diverse as a compiler's: about 33 frames, and 10 new tree nodes, per sample. */
struct recording *synthetic_large(int64_t duration, size_t samples, size_t threads);

/* The same a tick at a time, into whichever writer the builder has by then. */
#define LARGE_TICK (100 * MILLISECOND)

struct large_load {
    struct synthetic *build;
    size_t threads;
    size_t samples; /* so far */
    struct strings names;
    uint32_t *frame_ids;
    uint64_t segment; /* in which they hold */
};

void large_load_begin(struct large_load *load, struct synthetic *build, size_t threads);
/* `samples` is how many there are in all by `time`. */
void large_load_tick(struct large_load *load, int64_t time, size_t samples);
void large_load_release(struct large_load *load);
