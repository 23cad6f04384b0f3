/* Watches recorded objects through weak references, and publishes what lives, what was collected and what
 * leaks. Unless it says otherwise, a function is for a Java thread that holds the allocations' lock. */
#pragma once

#include "collect/watch_list.h"
#include "recording/writer.h"

extern const struct channel live_kind, collected_kind;

enum { GENERATION_DESCRIPTION_BYTES = 255 };

/* Forgets everything. With a budget of 0 it stays off, and without `watches` it only counts by class. */
void liveness_reset(JNIEnv *jni, size_t budget, bool watches);
/* No more objects will come. Those that are watched still are. */
void liveness_stop(void);

/* Any thread. Where objects come too fast to watch them all, one is turned away, or stands for several. */
bool liveness_admits(struct watched *object, uint64_t random);
/* Adds to a class's totals, and returns its number. */
uint32_t liveness_count(const char *class, int64_t bytes, int64_t objects);
/* With the history locked. `stack` is the open segment's. Good until liveness_update; 0 without memory. */
uint32_t liveness_site(const struct writer *open, uint32_t stack, uint32_t class);
/* Takes over the reference. */
void liveness_watch(JNIEnv *jni, struct watched object);
void liveness_forget(JNIEnv *jni, bool (*matches)(const char *class));

/* Looks whether a collection has run. The next update finds out what it left. */
void liveness_notice_collections(JNIEnv *jni);
/* For a JVM that does not count its full collections. */
void liveness_assume_full_collection(void);
/* With `publish`, what has changed reaches the history now, and not only every few seconds. */
void liveness_update(JNIEnv *jni, bool publish);
/* Pauses the JVM to find what holds each leak's objects, and publishes that. */
void liveness_trace_leaks(JNIEnv *jni, int64_t deadline);

/* Any thread. Objects that are created from now on belong to the generation whose number this returns. */
int64_t liveness_advance_generation(const char *description);
int64_t liveness_generation(void);
size_t liveness_bytes(void);
