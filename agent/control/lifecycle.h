/* The agent's life: from its first load, through later attaches, to the JVM's exit. */
#pragma once

#include "jvm/jvm.h"

/* For Agent_OnLoad and Agent_OnAttach. Returns at once: the work waits for the JVM's start, or runs on a
 * thread. */
void lifecycle_load(JavaVM *vm, const char *options, bool attached);
