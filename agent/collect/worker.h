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

/* Starts a detached thread. Its name begins with "jspike-". */
bool worker_start(const char *name, void (*run)(void *argument), void *argument, struct error *error);
