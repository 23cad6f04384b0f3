/* What a Java thread is doing, from JVMTI and the kernel, with no safepoint. Poller thread only. */
#pragma once

#include "collect/threads.h"

#define UNKNOWN_MONITOR ((uintptr_t)1)

/* Sets the thread's poll.state, poll.cpu, and what it is blocked on. */
void thread_state_read(JNIEnv *jni, struct tracked_thread *thread, jthread object, int64_t cpu, int64_t now);
