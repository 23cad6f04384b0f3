#pragma once

#include "base/error.h"

#include <inttypes.h>

/* Reads all of `text` as a decimal number within bounds. */
static inline bool parse_whole_number(const char *text, int64_t least, int64_t most, int64_t *number,
                                      struct error *error)
{
    char *end = NULL;
    int64_t value = strtoimax(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        return fail(error, "\"%.32s\" is not a whole number from %" PRId64 " to %" PRId64, text, least, most);
    *number = value;
    return true;
}
