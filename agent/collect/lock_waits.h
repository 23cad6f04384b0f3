/* Monitor profiling. About a hundred times a second, the thread poller looks who waits for a lock and who
 * holds it, and charges the time since its last look to both their stacks. So a wait counts while it lasts,
 * and application threads run no code of ours. */
#pragma once

#include "collect/worker.h"
#include "jvm/jvm.h"

/* These three are for our own Java threads. A start clears earlier data, unless it is on already. */
bool lock_waits_start(JNIEnv *jni, struct error *error);
void lock_waits_stop(JNIEnv *jni);
void lock_waits_clear(void);
/* Any thread. The mean time between looks, or 0 while it is off. */
int64_t lock_waits_period(void);

/* The poller's sleep: returns at `until`, or once the bell's count differs from `seen`. */
void lock_waits_watch(JNIEnv *jni, struct bell *bell, unsigned seen, int64_t until);
