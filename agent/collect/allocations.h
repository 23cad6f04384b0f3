/* Allocation recording. Application threads add their objects to a batch, and the "jspike-memory" thread
 * writes each batch to the history and hands its objects on to be watched. */
#pragma once

#include "jvm/jvm.h"

#include <stddef.h>

enum allocation_mode {
    ALLOCATION_COUNTING,
    ALLOCATION_EXACT_STACKS,
    ALLOCATION_SAMPLED_STACKS,
    ALLOCATION_HEAP_SAMPLING,
    ALLOCATION_MODES
};

struct allocation_settings {
    enum allocation_mode mode;
    int64_t size_limit;  /* an object of this size or more is always recorded; */
    int64_t record_each; /* of smaller ones, one in so many */
    int64_t interval;    /* 0 unless the mode is ALLOCATION_HEAP_SAMPLING */
};

struct allocation_state {
    bool recording;
    bool has_data;
    struct allocation_settings settings; /* of the last start */
    int64_t objects;
    int64_t bytes;
};

/* These are for our own Java threads. A start clears earlier data, and may leave a warning in the error.
 * `budget` is the agent's whole. */
bool allocations_start(JNIEnv *jni, struct allocation_settings settings, size_t budget, struct error *error);
void allocations_stop(JNIEnv *jni);
void allocations_clear(JNIEnv *jni);
/* Forgets the live objects of the classes that match, and records no more of them until the next start. */
bool allocations_drop_classes(JNIEnv *jni, const char *patterns, struct error *error);
/* Pauses the JVM: collects all garbage, and then looks until the deadline for what holds each leak. */
void allocations_check_leaks(JNIEnv *jni, int64_t deadline);

/* Any thread. It never waits for the JVM. */
struct allocation_state allocations_state(void);

/* Whether only some objects are recorded, each weighted to stand for others. */
static inline bool allocation_is_estimated(const struct allocation_settings *settings)
{
    return settings->interval || (settings->record_each > 1 && settings->size_limit > 0);
}
