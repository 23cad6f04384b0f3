#include "control/snapshots.h"

#include "base/units.h"
#include "collect/event_tables.h"
#include "collect/jvm_info.h"
#include "collect/recorder.h"
#include "collect/telemetry.h"
#include "control/options.h"
#include "recording/snapshot.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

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

bool snapshots_save(const char *suffix, char path[PATH_MAX], struct error *error)
{
    struct destination destination;
    struct new_file file;
    if (!prepare(&destination, suffix, error) || !new_file_open(&file, destination.folder, error))
        return false;
    bool saved =
        write_history(&file, error) && new_file_publish(&file, destination.stem, SNAPSHOT_EXTENSION, error);
    memcpy(path, file.path, PATH_MAX);
    new_file_close(&file);
    return saved;
}

enum http_status capture_performance_snapshot(struct call *call)
{
    char path[PATH_MAX];
    recorder_flush(2 * SECOND);
    if (!snapshots_save("", path, &call->error))
        return HTTP_FAILED;
    event_mark("snapshot", "snapshot");
    json_put_text(call->reply, "path", path);
    return HTTP_OK;
}

/* Of the folder, or of the nearest above it that exists. */
static int64_t free_bytes(const char *folder)
{
    char path[PATH_MAX];
    struct statvfs status;
    snprintf(path, sizeof path, "%s", folder);
    for (char *at = path; statvfs(at, &status) != 0; at = dirname(at))
        if (strcmp(at, "/") == 0 || strcmp(at, ".") == 0)
            return 0;
    return (int64_t)(status.f_bavail * status.f_frsize);
}

/* A dump's references take 8 bytes, and each object has a longer header than in the heap. Garbage is left
 * out, so this errs on the high side. */
static int64_t dump_bytes(JNIEnv *jni)
{
    return telemetry_heap(jni).used * 3 / 2;
}

enum http_status estimate_heap_dump(struct call *call)
{
    enum { BYTES_PER_MICROSECOND = 200 }; /* a collection and a write to a modest disk */
    struct options options = options_current();
    int64_t bytes = dump_bytes(call->jni);
    json_put_int(call->reply, "bytes", bytes);
    json_put_int(call->reply, "pause", bytes / BYTES_PER_MICROSECOND);
    json_put_int(call->reply, "freeBytes", free_bytes(options.folder));
    json_put_text(call->reply, "folder", options.folder);
    return HTTP_OK;
}

static bool dump_heap(JNIEnv *jni, const char *path, struct error *error)
{
    jclass factory = jvm_class(jni, "java/lang/management/ManagementFactory");
    jclass type = jvm_class(jni, "com/sun/management/HotSpotDiagnosticMXBean");
    if (jvm_threw_error(jni, "a heap dump needs the jdk.management module", error))
        return false;
    jobject bean = jvm_call_static(jni, factory, "getPlatformMXBean",
                                   "(Ljava/lang/Class;)Ljava/lang/management/PlatformManagedObject;", type)
                       .l;
    jstring file = bean ? JNI(NewStringUTF, path) : NULL;
    jvm_call(jni, bean, "dumpHeap", "(Ljava/lang/String;Z)V", file, JNI_TRUE);
    return !jvm_threw_error(jni, "the heap dump failed", error);
}

enum http_status capture_hprof_snapshot(struct call *call)
{
    struct destination destination;
    if (!prepare(&destination, "", &call->error))
        return HTTP_FAILED;
    int64_t needed = dump_bytes(call->jni);
    int64_t available = free_bytes(destination.folder);
    if (available < needed)
        return call_fail(call, HTTP_FAILED,
                         "a heap dump may take %s, and %s has %s free; make room, or change dir=",
                         format_bytes(needed).text, destination.folder, format_bytes(available).text);
    /* The JVM makes the file itself, mode 0600, and insists on its extension. It gets its name once it is
     * whole. */
    char partial[PATH_MAX];
    char path[PATH_MAX];
    snprintf(partial, sizeof partial, "%s/.partial-%d-%d.hprof", destination.folder, getpid(), gettid());
    event_mark("snapshot", "heap dump");
    bool saved =
        dump_heap(call->jni, partial, &call->error) &&
        file_link_unique(partial, destination.folder, destination.stem, ".hprof", path, &call->error);
    unlink(partial);
    if (saved)
        json_put_text(call->reply, "path", path);
    return saved ? HTTP_OK : HTTP_FAILED;
}
