/* Pausing all that is always on: the charts, the stacks and the thread states. */
#pragma once

#include "control/commands.h"

enum http_status start_telemetry(struct call *call);
enum http_status stop_telemetry(struct call *call);
/* Ends a pause, for the next attach after a detach. */
void telemetry_switch_reset(JNIEnv *jni);
