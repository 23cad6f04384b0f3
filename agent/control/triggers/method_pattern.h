/* The methods that a trigger watches, written as "com.acme.Job : run (String, int)". */
#pragma once

#include "jvm/jvm.h"

/* The first three may hold wildcards. */
struct method_pattern {
    char class[NAME_BYTES];
    char method[NAME_BYTES];
    char supertype[NAME_BYTES]; /* "" for any */
    char types[NAME_BYTES];     /* separated by commas; "*" for any list */
};

/* Leaves `supertype` alone. */
bool method_pattern_parse(struct method_pattern *pattern, const char *text, struct error *error);
/* Whether a descriptor's parameters are those of the pattern, where a type's package may be left out. */
bool method_pattern_takes(const struct method_pattern *pattern, const char *descriptor);

/* Spells the type at `descriptor` as Java does, and returns what follows it. */
const char *descriptor_next_type(const char *descriptor, char name[NAME_BYTES]);
