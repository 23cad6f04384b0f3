/* Looks up what the user typed in a table whose rows begin with their name. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Ignores case. Returns the row's index, or -1 with a message that lists the names: "there is no WHAT ...".
 */
int choice_find(const char *what, const char *text, const void *rows, size_t count, size_t row_size,
                struct error *error);
