/* Files that the agent writes: always into the snapshot folder, under a new name, and complete or absent. */
#pragma once

#include "control/commands.h"

#include <limits.h>

/* Saves the history. `suffix` goes after the name, as "-shutdown" does. */
bool snapshots_save(const char *suffix, char path[PATH_MAX], struct error *error);

enum http_status capture_performance_snapshot(struct call *call);
enum http_status capture_hprof_snapshot(struct call *call);
enum http_status estimate_heap_dump(struct call *call);
