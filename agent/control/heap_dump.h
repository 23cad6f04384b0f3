/* HotSpot's own heap dumper, and what to expect of it. */
#pragma once

#include "base/new_file.h"

#include <jni.h>
#include <stdint.h>

/* From the heap's present use, garbage included, so these err on the high side. */
struct dump_estimate {
    int64_t bytes;
    int64_t pause;
    int64_t histogram_pause;
    int64_t free_bytes;
};

struct dump_estimate heap_dump_estimate(JNIEnv *jni, const char *folder);
/* Refuses before any pause if the folder lacks room. On success `path` is a hidden file of mode 0600, which
 * the caller must remove. With `collect`, garbage is collected first. */
bool heap_dump_write(JNIEnv *jni, const char *folder, bool collect, char path[PATH_MAX], struct error *error);
/* Makes a dump the last part of a snapshot, and frees its blocks on the way. */
bool heap_dump_move(const char *path, struct new_file *snapshot, struct error *error);
