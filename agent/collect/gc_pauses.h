/* Collection pauses. The callbacks run while the world is stopped, where almost no call into the JVM is
 * allowed. */
#pragma once

#include "jvm/jvm.h"

#include <sys/types.h>

void JNICALL gc_pauses_on_start(jvmtiEnv *ti);
void JNICALL gc_pauses_on_finish(jvmtiEnv *ti);

/* These two are safe in a signal handler. */
uint32_t gc_pauses_begun(void);
/* The thread that is running a pause, or 0. */
pid_t gc_pauses_thread(void);
/* Totals so far, with the pause in progress: elapsed time, and the CPU time of the thread that runs them. */
int64_t gc_pauses_time(void);
int64_t gc_pauses_cpu(void);
/* The longest pause that has ended since the last call, or 0. */
int64_t gc_pauses_take_longest(void);
