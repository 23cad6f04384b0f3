/* Triggers on a method's call. Their actions run on the calling thread, so that they keep their place before
 * and after the method's own work. */
#pragma once

#include "control/triggers/trigger.h"

/* On a Java thread. Both do nothing for a trigger of another event. */
bool method_hooks_install(JNIEnv *jni, struct trigger *trigger, struct error *error);
void method_hooks_remove(JNIEnv *jni, struct trigger *trigger);
