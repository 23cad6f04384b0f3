/* The slow series: memory, collections, classes and the agent's own cost. They have a thread of their own, as
 * asking the JVM for them can wait for a whole collection. */
#pragma once

#include "base/json.h"
#include "jvm/jvm.h"

bool telemetry_start(struct error *error);
/* So that it sees that the JVM is exiting. */
void telemetry_wake(void);
void telemetry_set_period(int64_t period);
/* On a Java thread: takes a point of each series now, unless one is being taken. */
void telemetry_sample(JNIEnv *jni);
/* The latest value of each series, by name. */
json_object *telemetry_latest(void);

struct heap_size {
    int64_t used;
    int64_t committed;
    int64_t max; /* 0 for no limit */
};

/* Allocates nothing on the Java heap. */
struct heap_size telemetry_heap(JNIEnv *jni);
