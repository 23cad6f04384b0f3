/* Where a null check, a cast, an index or a division fails often, the JIT throws one preallocated exception,
 * and no constructor runs. These switch that off and on again. One Java thread at a time may call them. */
#pragma once

#include "jvm/jvm.h"

/* Returns false if code that is already compiled may go on throwing so. */
bool fast_throws_suspend(JNIEnv *jni);
void fast_throws_resume(JNIEnv *jni);
