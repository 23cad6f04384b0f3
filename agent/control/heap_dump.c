#include "control/heap_dump.h"

#include "base/units.h"
#include "collect/telemetry.h"
#include "jvm/hotspot_tables.h"
#include "recording/format.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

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

struct dump_estimate heap_dump_estimate(JNIEnv *jni, const char *folder)
{
    /* Measured on heaps of small objects, which cost most; docs/heap.md has the figures. In a dump a
     * reference takes 8 bytes and a header 25, and the names of all classes and methods come on top. */
    enum {
        NAMES_BYTES = 8 * MEGABYTE,
        DUMP_BYTES_PER_MICROSECOND = 150,
        HISTOGRAM_BYTES_PER_MICROSECOND = 300
    };
    int64_t used = telemetry_heap(jni).used, least_pause = 20 * MILLISECOND;
    return (struct dump_estimate){
        .bytes = NAMES_BYTES + (hotspot_flag("UseCompressedOops") ? used * 17 / 8 : used * 3 / 2),
        .pause = least_pause + used / DUMP_BYTES_PER_MICROSECOND,
        .histogram_pause = least_pause + used / HISTOGRAM_BYTES_PER_MICROSECOND,
        .free_bytes = free_bytes(folder),
    };
}

static bool call_dumper(JNIEnv *jni, const char *path, bool collect, struct error *error)
{
    jclass factory = jvm_class(jni, "java/lang/management/ManagementFactory");
    jclass type = jvm_class(jni, "com/sun/management/HotSpotDiagnosticMXBean");
    if (jvm_threw_error(jni, "a heap dump needs the jdk.management module", error))
        return false;
    jobject bean = jvm_call_static(jni, factory, "getPlatformMXBean",
                                   "(Ljava/lang/Class;)Ljava/lang/management/PlatformManagedObject;", type)
                       .l;
    jstring file = bean ? JNI(NewStringUTF, path) : NULL;
    jvm_call(jni, bean, "dumpHeap", "(Ljava/lang/String;Z)V", file, (jboolean)collect);
    return !jvm_threw_error(jni, "the heap dump failed", error);
}

bool heap_dump_write(JNIEnv *jni, const char *folder, bool collect, char path[PATH_MAX], struct error *error)
{
    struct dump_estimate estimate = heap_dump_estimate(jni, folder);
    if (estimate.free_bytes < estimate.bytes)
        return fail(
            error,
            "a heap dump may take %s, and %s has %s free; make room, run forceGc first, or change dir=",
            format_bytes(estimate.bytes).text, folder, format_bytes(estimate.free_bytes).text);
    /* The JVM makes the file itself, and insists on its extension. */
    snprintf(path, PATH_MAX, "%s/.partial-%d-%d.hprof", folder, getpid(), gettid());
    if (call_dumper(jni, path, collect, error))
        return true;
    unlink(path);
    return false;
}

bool heap_dump_move(const char *path, struct new_file *snapshot, struct error *error)
{
    static const uint8_t last_record[] = { RECORD_HEAP, 0 };
    if (!new_file_write(snapshot, last_record, sizeof last_record, error))
        return false;
    int dump = open(path, O_RDWR | O_CLOEXEC);
    ssize_t moved = -1;
    for (off_t at = 0; dump >= 0 && moved;) {
        moved = sendfile(snapshot->fd, dump, &at, 4 * MEGABYTE);
        if (moved < 0 && errno != EINTR)
            break;
        /* Where the file system has no holes, the heap takes twice its room for a moment. */
        if (moved > 0)
            fallocate(dump, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at - moved, moved);
    }
    if (moved)
        error_set(error, "cannot write the heap in %s: %s; make room, or change dir=", snapshot->folder,
                  strerror(errno));
    if (dump >= 0)
        close(dump);
    return !moved;
}
