/* Globs separated by commas, as a query has them. */
#pragma once

#include <stdbool.h>

static inline bool patterns_given(const char *patterns)
{
    return patterns && *patterns;
}

/* Whether one of them is this very text. */
bool patterns_list(const char *patterns, const char *text);
bool patterns_match_name(const char *patterns, const char *name);
/* `name` is "pkg.Class.method", and `brief` its end: "Class.method". */
bool patterns_match_frame(const char *patterns, const char *name, const char *brief);
