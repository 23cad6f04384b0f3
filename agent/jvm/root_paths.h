/* Finds how objects are reached from the garbage collector's roots, by a walk of the heap that pauses the
 * JVM. */
#pragma once

#include "base/json.h"
#include "jvm/jvm.h"

struct root_question {
    const jweak *objects;
    size_t count;
    /* The answer, which is the caller's: the way that leads to most of the objects, as docs/format.md
     * describes it. NULL if none was reached by strong references. */
    json_object *path;
};

/* Stops as soon as it has met all the objects, or at the deadline, which is in recording time. */
void root_paths_find(JNIEnv *jni, struct root_question *questions, size_t count, int64_t deadline);
