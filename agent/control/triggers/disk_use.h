/* The cap on what the triggers' snapshots take on disk together. It counts the files that are still there, so
 * removing one makes room, and it never removes an earlier one itself. */
#pragma once

#include "control/triggers/trigger.h"

/* On a Java thread. With 0 the cap stays, or at first becomes twice the heap's limit, and at least 1 GB. */
void disk_use_set_limit(JNIEnv *jni, int64_t bytes);
/* Adds "diskUsed" and "diskLimit". */
void disk_use_describe(json_object *reply);
/* On a Java thread: runs a capture command, unless its file would pass the cap. *reply is the caller's, as
 * with command_run. */
bool disk_use_capture(JNIEnv *jni, const struct trigger_action *action, json_object *parameters,
                      json_object **reply);
