/* A profile in other tools' formats. */
#pragma once

#include "analysis/profile.h"

#include <stdio.h>

struct export_format {
    const char *name;
    const char *extension; /* with its dot */
    /* Fails only when memory runs out; the caller checks the stream for errors. */
    bool (*write)(const struct profile *profile, FILE *out, struct error *error);
};

/* NULL, with the formats listed in the message, if there is none of that name. */
const struct export_format *export_format_find(const char *name, struct error *error);

/* "root;...;leaf WEIGHT" lines. With a baseline, "root;...;leaf BEFORE AFTER", as flamegraph.pl reads them.
 */
bool export_collapsed(const struct profile *profile, FILE *out, struct error *error);
