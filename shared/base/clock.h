/* All of jspike counts time in microseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MILLISECOND ((int64_t)1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

/* Returns -1 if the clock is gone, as a thread's is once it has ended. Safe in a signal handler. */
static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        return -1;
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

static inline int64_t clock_monotonic(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(int64_t microseconds)
{
    return (struct timespec){ .tv_sec = microseconds / SECOND, .tv_nsec = microseconds % SECOND * 1000 };
}
