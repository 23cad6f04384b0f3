/* The agent's life: from its first load, through later attaches, to the JVM's exit. */
#pragma once

#include "control/commands.h"
#include "jvm/jvm.h"

/* For Agent_OnLoad and Agent_OnAttach. Returns at once: the work waits for the JVM's start, or runs on a
 * thread. */
void lifecycle_load(JavaVM *vm, const char *options, bool attached);
/* Puts the agent to sleep until the next attach. The library itself stays, as the JVM holds its callbacks. */
enum http_status lifecycle_detach(struct call *call);
bool lifecycle_detached(void);
bool lifecycle_recording(void);
