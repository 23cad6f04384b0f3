/* Asks the JVM for its deadlocks, and sorts the threads into cycles and those that are merely stuck behind
 * one. */
#pragma once

#include "base/json.h"
#include "jvm/jvm.h"

struct stuck_thread {
    int64_t java_id;
    int64_t since;
};

/* The "deadlocks" array of docs/format.md, or NULL if the JVM could not answer. Stops the world briefly. */
json_object *deadlock_report(JNIEnv *jni, const struct stuck_thread *stuck, size_t count,
                             struct error *error);
