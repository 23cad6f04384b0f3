/* Triggers run commands when something happens in the JVM. They have a thread only while any is set. */
#pragma once

#include "control/commands.h"

enum http_status get_triggers(struct call *call);
enum http_status set_triggers(struct call *call);

/* These run on a Java thread. The first two fire the triggers on the JVM's start and on its exit. */
void triggers_on_start(JNIEnv *jni);
void triggers_on_exit(JNIEnv *jni);
void triggers_remove_all(JNIEnv *jni);
/* So that their thread sees that the JVM is exiting. */
void triggers_wake(void);
