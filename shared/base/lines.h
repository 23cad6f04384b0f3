/* Text that people write, line by line. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Reads a whole file of at most `limit` bytes. `what` names it in messages: "the mapping file". */
bool lines_read_file(const char *what, const char *path, size_t limit, struct buffer *text,
                     struct error *error);

/* Calls `take` for each line, trimmed, but for blank ones and those that start with #. A failure's message
 * gains "WHAT, line N: ". */
bool text_each_line(const char *text, const char *what,
                    bool (*take)(void *target, char *line, bool indented, struct error *error), void *target,
                    struct error *error);
