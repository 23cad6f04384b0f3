/* Long work on a thread of its own, so that its owner can show progress and cancel it. */
#pragma once

#include "base/progress.h"

#include <pthread.h>

/* A zeroed task is idle. */
struct task {
    bool (*work)(void *context, struct progress *progress, struct error *error);
    void *context;
    struct progress progress;
    struct error error;
    bool running, succeeded;
    pthread_t thread;
};

/* Does the work at once if there is no thread to be had. */
void task_start(struct task *task, bool (*work)(void *, struct progress *, struct error *), void *context);
/* Returns whether it is over; the results are then the caller's to read. Microseconds; 0 only looks. */
bool task_wait(struct task *task, int64_t timeout);
/* Waits until it has stopped. */
void task_cancel(struct task *task);
