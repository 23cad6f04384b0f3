/* The deadlocks that the agent reported. Everything is borrowed until the recording changes. */
#pragma once

#include "recording/recording.h"

struct deadlock {
    int64_t since;
    size_t cycle;      /* threads 0 to cycle - 1 wait for each other */
    size_t bystanders; /* the threads after those are stuck behind them */
    json_object *json;
};

struct deadlock_thread {
    const char *name;
    uint64_t java_id;
    const char *lock;      /* what it waits for */
    const char *lock_kind; /* "monitor" or "lock" */
    const char *owner;     /* the thread that holds it */
    size_t depth;
    json_object *stack;
};

size_t deadlocks_count(const struct recording *recording);
struct deadlock deadlock_get(const struct recording *recording, size_t index);
struct deadlock_thread deadlock_thread(const struct deadlock *deadlock, size_t index);
/* "pkg.Class.method:12"; frame 0 is the innermost. */
const char *deadlock_frame(const struct deadlock_thread *thread, size_t index);
/* What the watch covers, as a sentence; "" if it has not reported. */
const char *deadlocks_checked(const struct recording *recording);
/* Whether the thread is in a cycle, or stuck behind one. */
bool deadlocks_involve(const struct recording *recording, uint64_t java_id);
