/* What the agent says of itself. None of it calls into the JVM, so it answers during a pause. */
#pragma once

#include "control/commands.h"

enum http_status get_status(struct call *call);
enum http_status get_jvm_telemetry(struct call *call);
/* Updates the "status" document. */
void status_publish(void);
