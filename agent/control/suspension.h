/* Stopping the application: its threads for a while, or its JVM for good. */
#pragma once

#include "control/commands.h"

enum http_status suspend_threads(struct call *call);
enum http_status resume_threads(struct call *call);
enum http_status terminate_jvm(struct call *call);

/* Any thread. Returns once the application runs. */
void suspension_end(void);
/* Adds "suspended" to the status, and "suspendedUntil" while that is true. */
void suspension_describe(json_object *status);
