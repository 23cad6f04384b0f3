/* Gets -agentpath into the JVM that a command will start, by the quietest way that the command offers. */
#pragma once

#include "base/buffer.h"

struct injection {
    char **command; /* what to execute */
    struct buffer argument;
};

/* May change our environment, for the command to inherit. With `all_jvms`, reaches its descendants too. */
bool injection_init(struct injection *injection, char *const *command, const char *flag, bool all_jvms);
void injection_release(struct injection *injection);
