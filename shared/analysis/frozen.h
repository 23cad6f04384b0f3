/* Internal. Tells threads that are stuck from those that merely have nothing to do. */
#pragma once

#include "analysis/threads.h"

/* Sets `frozen_since` in those rows that were stuck at `time`. Returns false when memory runs out. */
bool frozen_mark(const struct recording *recording, int64_t time, struct thread_row *rows, size_t count);
