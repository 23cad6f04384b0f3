/* Snapshot files, read into and written from a decoded recording. */
#pragma once

#include "base/new_file.h"
#include "recording/recording.h"

#define SNAPSHOT_EXTENSION ".snapshot"

/* Returns NULL for a file that is unreadable, foreign or without any data. A file that is cut or damaged
 * opens up to that place with `complete` false, and `error` then holds the line to show as a warning. */
struct recording *snapshot_open(const char *path, struct error *error);
/* Writes all that the recording holds. The caller then names and closes the file. */
bool snapshot_write(const struct recording *recording, struct new_file *file, struct error *error);
/* Saves as FOLDER/NAME-DATE-TIME.snapshot, never overwriting, and fills `path`. */
bool snapshot_save(const struct recording *recording, const char *folder, char path[PATH_MAX],
                   struct error *error);

#define SNAPSHOT_NAME_FORMAT "{sessionname}-{datetime}"

/* Expands {sessionname}, {datetime}, {date} and {pid} into a file name's stem. */
void snapshot_name(const char *format, const char *session, int64_t pid, char stem[NAME_MAX]);
