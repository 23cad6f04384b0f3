/* The JVM's own sampler of allocations, which JDK 11 brought. Only one agent can have it, so it is held only
 * from start to stop. Both run on one of our Java threads, never at the same time. */
#pragma once

#include "jvm/jvm.h"

/* Runs on the allocating thread. Never for one of the agent's. */
typedef void heap_sample_handler(JNIEnv *jni, jthread thread, jobject object, jclass class, int64_t size);

/* `interval` is the mean number of bytes between samples. With 0, every object from now on is one, and the
 * start takes a collection. Leaves a warning in the error if running threads will be late to comply. */
bool heap_sampler_start(JNIEnv *jni, int32_t interval, heap_sample_handler *handler, struct error *error);
void heap_sampler_stop(void);
/* The interval to ask the JVM for, when its samples can be thinned out to `wanted`. */
int64_t heap_sampler_fine_interval(int64_t wanted);
/* The chance that an object of this size is sampled. */
double heap_sampler_chance(int64_t size, int64_t interval);
