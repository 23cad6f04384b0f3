/*
 * The snapshots of `jspike run`. Agents write them into a private folder, where the program does not meet
 * them, and from there they move to their place when it has ended.
 */
#pragma once

#include "base/error.h"

#include <limits.h>

struct harvest {
    const char *output; /* NULL for a new name in the current folder */
    bool overwrite;
    char folder[PATH_MAX];
};

/* Fails now if `output` could not be written later. */
bool harvest_prepare(struct harvest *harvest, struct error *error);

/*
 * Moves every snapshot, prints the hot spots of the JVM that used most CPU, and says on stderr where each
 * file is. One that cannot be moved stays in the folder. Returns whether any JVM wrote one at its exit.
 */
bool harvest_collect(const struct harvest *harvest);
