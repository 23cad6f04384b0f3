/* HotSpot's hsperfdata file. It knows what the command line hides, such as the content of an @argfile. */
#pragma once

#include "base/buffer.h"

/* The value of a string counter, within `file`. NULL if it is absent, or if the file is cut or foreign. */
const char *perf_data_text(const struct buffer *file, const char *name);
