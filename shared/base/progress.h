/* How far a long job has come, and a way to stop it. One thread works, and any other may watch. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

#define PROGRESS_CANCELLED "cancelled"

enum { PROGRESS_TURNS = 1 << 16 };

/* A zeroed one is ready. */
struct progress {
    _Atomic uint64_t done;
    _Atomic uint64_t total;    /* of this stage; 0 if unknown */
    const char *_Atomic stage; /* a constant, or NULL before the first */
    atomic_bool cancelled;
};

static inline void progress_begin(struct progress *progress, const char *stage, uint64_t total)
{
    progress->done = 0;
    progress->total = total;
    progress->stage = stage;
}

/* Fails once the job is cancelled. */
static inline bool progress_reach(struct progress *progress, uint64_t done, struct error *error)
{
    progress->done = done;
    return !progress->cancelled || fail(error, PROGRESS_CANCELLED);
}

/* The same for each turn of a tight loop. */
static inline bool progress_tick(struct progress *progress, uint64_t turn, struct error *error)
{
    return turn % PROGRESS_TURNS || progress_reach(progress, turn, error);
}

static inline double progress_fraction(const struct progress *progress)
{
    uint64_t done = progress->done, total = progress->total;
    return !total ? 0 : done >= total ? 1 : (double)done / (double)total;
}
