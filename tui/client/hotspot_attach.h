/*
 * HotSpot's attach protocol, JDK 8 to 25. The caller is a process with the JVM's user and group, and with the
 * JVM's root as its working folder.
 */
#pragma once

#include "client/process.h"

/* HotSpot drops a request that has a longer argument. */
#define ATTACH_MAX_ARGUMENT 1024

/*
 * Returns a socket to the JVM's attach listener, or -1. If there is no listener yet, wakes it with one
 * SIGQUIT, once it is certain that HotSpot will take that signal. `release` is the JDK's, or 0 if unknown.
 */
int hotspot_connect(struct process *process, int release, struct error *error);

/* Loads a library and calls its Agent_OnAttach. */
bool hotspot_load(const struct process *process, int connection, const char *library, const char *options,
                  struct error *error);
