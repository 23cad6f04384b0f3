/* Triggers on OutOfMemoryError. Their actions run on the thread that is about to get the error, so the heap
 * is still as it was. */
#pragma once

#include "control/triggers/trigger.h"

/* On a Java thread, one at a time: listens for as long as one of the set is such a trigger. */
void out_of_memory_watch(JNIEnv *jni, const struct trigger_set *set);
