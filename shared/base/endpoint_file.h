/*
 * How an agent tells its own user where it listens and how to get in. The file is JSON in a memfd, which a
 * client reads through /proc/PID/fd: so it needs no writable folder, cannot outlive the process, and is found
 * across mount namespaces.
 */
#pragma once

#include "base/credentials.h"
#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* While the agent starts, `port` is 0 and `error` is empty. */
struct endpoint_file {
    int pid; /* as the JVM sees it */
    int port;
    char address[48]; /* numeric, and reachable from the JVM's network namespace */
    char token[TOKEN_SIZE];
    char fingerprint[FINGERPRINT_SIZE];
    char version[32];
    struct error error; /* why there is no server */
};

/* Returns the descriptor that keeps the file in being, or -1. */
int endpoint_file_publish(const struct endpoint_file *file, struct error *error);

/* Sets *found, and fills `file` if so. Fails if we may not look at the process. */
bool endpoint_file_read(pid_t pid, struct endpoint_file *file, bool *found, struct error *error);
