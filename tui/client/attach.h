/* Loads the agent into a running JVM, or says why it cannot. The JVM is never the worse for a failure. */
#pragma once

#include "client/discovery.h"
#include "client/endpoint.h"

/* Returns once the agent listens. One that is there already takes the new options. `options` may be NULL. */
bool attach(const struct jvm *jvm, const char *options, struct endpoint *endpoint, struct error *error);

/* Waits until an agent that is being loaded, in whichever way, listens. Fails as soon as the process ends. */
bool attach_await(pid_t pid, struct endpoint *endpoint, struct error *error);

/* Fails for a stopped JVM, which would never answer. */
bool attach_check_running(const struct jvm *jvm, struct error *error);
