/* The facts about this JVM that do not change. */
#pragma once

#include "base/json.h"
#include "jvm/jvm.h"

/* On a Java thread: publishes the "info" document. `session_name` may be "", for the main class or jar. */
void jvm_info_publish(JNIEnv *jni, const char *session_name);
void jvm_info_name(char name[NAME_BYTES]);
