/* The text of a profiling mode's settings: lines of key=value, as people type or save them. */
#pragma once

#include "base/error.h"

/* Calls `apply` for each setting, with spaces trimmed. Blank lines and lines that start with # are skipped. A
 * failure names its line. */
bool settings_each(const char *text,
                   bool (*apply)(void *target, const char *key, const char *value, struct error *error),
                   void *target, struct error *error);
