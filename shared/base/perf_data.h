/* The counters that HotSpot keeps for jstat, in its memory and in its hsperfdata file. */
#pragma once

#include "base/buffer.h"

/* The value of a string counter, within `file`. NULL if it is absent, or if the file is cut or foreign. */
const char *perf_data_text(const struct buffer *file, const char *name);
/* Where a running JVM keeps a number, given the start of its counters. NULL if it has no such number. */
const volatile int64_t *perf_data_number(const void *memory, const char *name);
