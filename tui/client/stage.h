/*
 * Puts an embedded file where a JVM can load it. The name holds a hash of the content, and the file appears
 * by rename in a folder that only our user can write: so no JVM ever sees it change, and nobody else chooses
 * what the JVM runs. JSPIKE_STAGING_DIR names the only place to try.
 */
#pragma once

#include "base/error.h"

#include <limits.h>

enum staged_file { STAGED_AGENT, STAGED_DEMO };

struct stage_place {
    const char *root; /* the JVM's root folder as we see it */
    const char *home; /* its user's; may be NULL */
    bool lasting;     /* prefer folders that outlive a reboot */
};

/* For a JVM that we start ourselves. */
struct stage_place stage_place_here(bool lasting);

/* `path` is absolute, as the JVM sees it. */
bool stage(enum staged_file file, struct stage_place place, char path[PATH_MAX], struct error *error);
/* Whether a path has the form that `stage` gives the agent, so that its content has never changed. */
bool stage_named(const char *path);
