#include "control/snapshots.h"

#include "collect/event_tables.h"
#include "collect/jvm_info.h"
#include "collect/liveness.h"
#include "collect/recorder.h"
#include "control/heap_dump.h"
#include "control/options.h"
#include "recording/snapshot.h"
#include "server/downloads.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const struct parameter saved_file_reply[] = {
    { "path", json_type_string, "on the JVM's machine; GET /api/files/ and its last part downloads it" },
    { 0 }
};
const struct parameter estimate_reply[] = {
    { "bytes", json_type_int, "the file's size" },
    { "pause", json_type_int, "of a dump, in microseconds" },
    { "histogramPause", json_type_int, "of a live histogram, in microseconds" },
    { "freeBytes", json_type_int, "in the folder; a dump is refused if that is less than its size" },
    { "folder", json_type_string, "where the file would go" },
    { 0 }
};

struct destination {
    char folder[PATH_MAX];
    char stem[NAME_MAX];
};

static bool prepare(struct destination *destination, const char *suffix, struct error *error)
{
    struct options options = options_current();
    char name[NAME_BYTES];
    jvm_info_name(name);
    snapshot_name(options.snapshot_name_format, name, getpid(), destination->stem);
    size_t length = strlen(destination->stem);
    snprintf(destination->stem + length, sizeof destination->stem - length, "%s", suffix);
    if (folder_create(options.folder, error) && realpath(options.folder, destination->folder) &&
        access(destination->folder, W_OK) == 0)
        return true;
    return fail(error,
                "cannot write in %s: %s; choose another folder with the agent's option dir=", options.folder,
                strerror(errno));
}

static bool write_history(struct new_file *file, struct error *error)
{
    struct feed *feed = feed_open(recorder_history(), 0);
    struct buffer bytes = { 0 };
    bool written = feed || fail(error, "out of memory");
    while (written && !feed_caught_up(feed)) {
        buffer_clear(&bytes);
        feed_next(feed, &bytes);
        written = bytes.failed ? fail(error, "out of memory")
                               : new_file_write(file, bytes.data, bytes.length, error);
    }
    buffer_release(&bytes);
    feed_close(feed);
    return written;
}

/* `dump` is the path of an HPROF file to move to the end of the snapshot, or NULL. */
static bool save(const struct destination *destination, const char *dump, char path[PATH_MAX],
                 struct error *error)
{
    struct new_file file;
    if (!new_file_open(&file, destination->folder, error))
        return false;
    bool saved = write_history(&file, error) && (!dump || heap_dump_move(dump, &file, error)) &&
                 new_file_publish(&file, destination->stem, SNAPSHOT_EXTENSION, error);
    memcpy(path, file.path, PATH_MAX);
    new_file_close(&file);
    return saved;
}

bool snapshots_save(const char *suffix, char path[PATH_MAX], struct error *error)
{
    struct destination destination;
    return prepare(&destination, suffix, error) && save(&destination, NULL, path, error);
}

bool snapshots_save_at_exit(JNIEnv *jni, char path[PATH_MAX], struct error *error)
{
    struct destination destination;
    char dump[PATH_MAX];
    /* The concurrent collectors have stopped by now, and would never answer a call for a collection. */
    if (!prepare(&destination, SNAPSHOT_EXIT_SUFFIX, error) ||
        !heap_dump_write(jni, destination.folder, false, dump, error))
        return false;
    bool saved = save(&destination, dump, path, error);
    unlink(dump);
    return saved;
}

static enum http_status answer(struct call *call, bool saved, const char *path)
{
    if (!saved)
        return HTTP_FAILED;
    downloads_offer(path);
    json_put_text(call->reply, "path", path);
    return HTTP_OK;
}

enum http_status capture_performance_snapshot(struct call *call)
{
    char path[PATH_MAX];
    recorder_flush(2 * SECOND);
    bool saved = snapshots_save("", path, &call->error);
    if (saved)
        event_mark("snapshot", "snapshot");
    return answer(call, saved, path);
}

static bool dump_for(struct call *call, const char *mark, struct destination *destination,
                     char dump[PATH_MAX])
{
    if (!prepare(destination, "", &call->error) ||
        !heap_dump_write(call->jni, destination->folder, true, dump, &call->error))
        return false;
    event_mark("snapshot", mark);
    return true;
}

enum http_status capture_memory_snapshot(struct call *call)
{
    struct destination destination;
    char dump[PATH_MAX], path[PATH_MAX];
    if (!dump_for(call, "memory snapshot", &destination, dump))
        return HTTP_FAILED;
    liveness_advance_generation("memory snapshot");
    recorder_flush(2 * SECOND);
    bool saved = save(&destination, dump, path, &call->error);
    unlink(dump);
    return answer(call, saved, path);
}

enum http_status capture_hprof_snapshot(struct call *call)
{
    struct destination destination;
    char dump[PATH_MAX], path[PATH_MAX];
    if (!dump_for(call, "heap dump", &destination, dump))
        return HTTP_FAILED;
    bool saved = file_link_unique(dump, destination.folder, destination.stem, ".hprof", path, &call->error);
    unlink(dump);
    return answer(call, saved, path);
}

enum http_status estimate_heap_dump(struct call *call)
{
    struct options options = options_current();
    struct dump_estimate estimate = heap_dump_estimate(call->jni, options.folder);
    json_put_int(call->reply, "bytes", estimate.bytes);
    json_put_int(call->reply, "pause", estimate.pause);
    json_put_int(call->reply, "histogramPause", estimate.histogram_pause);
    json_put_int(call->reply, "freeBytes", estimate.free_bytes);
    json_put_text(call->reply, "folder", options.folder);
    return HTTP_OK;
}
