/* A program that we start, and that does not outlive us. */
#pragma once

#include "base/error.h"

#include <signal.h>

enum { INHERIT = -1 };

struct child_setup {
    int streams[3];       /* descriptors for its input, output and errors, or INHERIT */
    bool own_session;     /* keeps the terminal's signals from it */
    const sigset_t *mask; /* NULL for ours */
};

/* Searches the PATH. Returns -1 on failure, and leaves errno as exec did. Call it from the main thread. */
pid_t child_start(char *const *command, const struct child_setup *setup, struct error *error);
