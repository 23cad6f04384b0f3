/* The events that are found by looking: timers, CPU use, memory use, deadlocks and long pauses. */
#pragma once

#include "control/triggers/trigger.h"

/* Before the trigger joins the list. */
void watch_begin(struct trigger *trigger);
/* On one Java thread: fires those that are due, and returns when it wants to look again. */
int64_t watch_look(JNIEnv *jni, const struct trigger_set *set);
