/* Settings and triggers as people type or save them: any line ends, and perhaps a byte order mark. */
#pragma once

#include "base/lines.h"

/* Appends a regular file of UTF-8, of 1 MB at most. The error names the file. */
bool text_file_read(const char *path, struct buffer *text, struct error *error);
