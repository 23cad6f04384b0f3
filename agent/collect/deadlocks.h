/* The deadlock watch. The JVM's own check stops the world, so it is asked only when blocked threads seem to
 * wait for each other. Poller thread only, but for the last two. */
#pragma once

#include "jvm/jvm.h"

/* After each poll, with the threads pinned. Returns when it wants the next. */
int64_t deadlocks_watch(int64_t now);
/* Asks the JVM, if the watch saw a reason, and publishes the "deadlocks" document. */
void deadlocks_confirm(JNIEnv *jni);
bool deadlocks_detected(void);
size_t deadlocks_cycles(void);
