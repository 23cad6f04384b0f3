/* A thread of the agent's own, which sleeps until a deadline or until it is woken. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* Counts events, and lets threads wait for the next. */
struct bell {
    atomic_uint rung;
};

/* Safe in a signal handler. */
void bell_ring(struct bell *bell);
/* Returns once the count differs from `seen`, or after `timeout`, and perhaps sooner. */
void bell_wait(struct bell *bell, unsigned seen, int64_t timeout);
/* Waits, for `patience` at most, until a count has reached `wanted`. The bell rings when it changes. */
void bell_wait_for(struct bell *bell, const atomic_uint *count, unsigned wanted, int64_t patience);

/* Starts a detached thread. Its name begins with "jspike-". */
bool worker_start(const char *name, void (*run)(void *argument), void *argument, struct error *error);

/* While the agent is detached, its lasting threads wait in worker_rest. */
void workers_set_resting(bool resting);
bool workers_resting(void);
void worker_rest(void);
