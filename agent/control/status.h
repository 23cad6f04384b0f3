/* What the agent says of itself. None of it calls into the JVM, so it answers during a pause. */
#pragma once

#include "control/commands.h"

extern const struct parameter status_reply[], telemetry_reply[], statistics_reply[];

enum http_status get_status(struct call *call);
enum http_status get_jvm_telemetry(struct call *call);
enum http_status get_internal_statistics(struct call *call);
/* Updates the "status" document. */
void status_publish(void);
