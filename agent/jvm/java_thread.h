/* What lies behind a java.lang.Thread in HotSpot. Every read is guarded, as the thread may end meanwhile. */
#pragma once

#include "jvm/jvm.h"

#include <sys/types.h>

struct java_thread {
    uintptr_t address; /* HotSpot's JavaThread; 0 for a thread that runs no Java code */
    JNIEnv *jni;
    int64_t java_id;
};

/* Once, on a Java thread. If it fails, only a thread itself can find its identity. */
bool java_thread_init(JNIEnv *jni, struct error *error);
struct java_thread java_thread_of(JNIEnv *jni, jthread thread);
/* 0 if unknown. */
pid_t java_thread_os_id(const struct java_thread *thread);
/* Bytes allocated so far, or 0 if unknown. */
int64_t java_thread_allocated(const struct java_thread *thread);
/* The monitor that it waits to enter, or 0. */
uintptr_t java_thread_pending_monitor(const struct java_thread *thread);
/* False only where HotSpot's structures show that it does not. */
bool java_thread_may_own(const struct java_thread *thread, uintptr_t monitor);
