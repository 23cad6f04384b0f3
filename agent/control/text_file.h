/* Settings and triggers as people type or save them: any line ends, and perhaps a byte order mark. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends a regular file of UTF-8, of 1 MB at most. The error names the file. */
bool text_file_read(const char *path, struct buffer *text, struct error *error);

/* Calls `take` for each line, trimmed, but for blank ones and those that start with #. A failure's message
 * gains "WHAT, line N: ". */
bool text_each_line(const char *text, const char *what,
                    bool (*take)(void *target, char *line, bool indented, struct error *error), void *target,
                    struct error *error);
