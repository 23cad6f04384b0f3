/* Tracing and call counting. One of them runs at a time. Starts and stops come one at a time, on Java
 * threads. */
#pragma once

#include "instrument/call_settings.h"

/* Neither may be running. */
bool call_profile_start(JNIEnv *jni, const struct call_settings *settings, struct error *error);
/* Writes the last results, and restores the classes. Does nothing if neither runs. */
void call_profile_stop(JNIEnv *jni);
/* Any thread. Adds "callProfile" to the status, once there was one. */
void call_profile_describe(json_object *status);
/* Adds "methods", those that have hooks, and "roots", those that matched root=. */
void call_profile_count_methods(json_object *reply);
/* Any thread. Discards the results of both so far. */
void call_profile_clear(void);
