/* Text that people write, line by line. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Reads a whole file of at most `limit` bytes. `what` names it in messages: "the mapping file". */
bool lines_read_file(const char *what, const char *path, size_t limit, struct buffer *text,
                     struct error *error);

/* Calls `apply` with each line, trimmed, which it may change. Skips blank lines and a byte order mark. A
 * failure's message gains "line N: ". */
bool lines_each(const char *text, bool (*apply)(void *target, char *line, struct error *error), void *target,
                struct error *error);
