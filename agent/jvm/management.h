/* The JVM's management beans. A runtime may lack their module, and they need room on the Java heap. */
#pragma once

#include "jvm/jvm.h"

/* Calls one of the platform's factory methods, such as getThreadMXBean. `type` is the class that it returns.
 */
jobject management_bean(JNIEnv *jni, const char *factory, const char *type);
