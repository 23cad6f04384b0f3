/* The poller: reads every thread's state and stack without stopping or signalling any. A thread whose CPU
 * clock has not moved is where it was, and costs one clock read. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct poll_settings {
    int64_t period; /* between recorded states; 0 records none */
    int64_t
        series_period; /* between points of the thread counts, and of each thread's CPU time and allocation */
};

bool thread_poll_start(struct error *error);
/* So that it sees that the JVM is exiting. */
void thread_poll_wake(void);
void thread_poll_configure(struct poll_settings settings);
/* The period in effect: longer than the one asked for where polling would take over a twentieth of a core. */
int64_t thread_poll_period(void);
