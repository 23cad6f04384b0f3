/* Files that the agent writes: always into the snapshot folder, under a new name, and complete or absent. */
#pragma once

#include "control/commands.h"

#include <limits.h>

#define SNAPSHOT_EXIT_SUFFIX "-shutdown"

/* Saves the history. `suffix` goes after the name. */
bool snapshots_save(const char *suffix, char path[PATH_MAX], struct error *error);
/* Saves the history and the heap of a JVM that is exiting. */
bool snapshots_save_at_exit(JNIEnv *jni, char path[PATH_MAX], struct error *error);

extern const struct parameter saved_file_reply[], estimate_reply[];

enum http_status capture_performance_snapshot(struct call *call);
enum http_status capture_memory_snapshot(struct call *call);
enum http_status capture_hprof_snapshot(struct call *call);
enum http_status estimate_heap_dump(struct call *call);
