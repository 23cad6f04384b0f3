#include "control/triggers/disk_use.h"

#include "base/units.h"
#include "collect/telemetry.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEAST_DEFAULT_LIMIT ((int64_t)1 << 30)

static _Atomic int64_t limit;
static _Atomic int64_t used;

/* Held for a whole capture, so that two cannot both take the last of the room. */
static pthread_mutex_t capturing = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(char *) paths;
static int64_t last_recording_bytes;

void disk_use_set_limit(JNIEnv *jni, int64_t bytes)
{
    if (bytes || !limit)
        limit = bytes ? bytes : MAX(2 * telemetry_heap(jni).max, LEAST_DEFAULT_LIMIT);
}

void disk_use_describe(json_object *reply)
{
    json_put_int(reply, "diskUsed", used);
    if (limit)
        json_put_int(reply, "diskLimit", limit);
}

static int64_t file_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static void measure(void)
{
    int64_t total = 0;
    size_t kept = 0;
    for (size_t i = 0; i < paths.count; i++) {
        int64_t bytes = file_bytes(paths.items[i]);
        total += bytes;
        if (bytes)
            paths.items[kept++] = paths.items[i];
        else
            free(paths.items[i]);
    }
    paths.count = kept;
    used = total;
}

static bool refuse(int64_t bytes, json_object **reply)
{
    struct error error;
    error_set(&error,
              "%s more would pass the disk limit of %s, of which %s is used; remove snapshots, or raise "
              "trigger_disk_limit",
              format_bytes(bytes).text, format_bytes(limit).text, format_bytes(used).text);
    json_object_put(*reply);
    *reply = json_object_new_object();
    json_put_text(*reply, "error", error.text);
    return false;
}

/* A file's size is known only once it is written. */
static bool keep_if_within_limit(const struct trigger_action *action, json_object **reply)
{
    const char *path = json_get_text(*reply, "path");
    int64_t bytes = file_bytes(path);
    if (!action_saves_heap(action))
        last_recording_bytes = bytes;
    if (used + bytes > limit) {
        unlink(path);
        return refuse(bytes, reply);
    }
    used += bytes;
    char *copy = strdup(path);
    if (copy && !array_push(&paths, copy))
        free(copy);
    return true;
}

bool disk_use_capture(JNIEnv *jni, const struct trigger_action *action, json_object *parameters,
                      json_object **reply)
{
    *reply = NULL;
    pthread_mutex_lock(&capturing);
    measure();
    int64_t expected = action_saves_heap(action) ? telemetry_heap(jni).used : last_recording_bytes;
    bool kept = used + expected > limit
                    ? refuse(expected, reply)
                    : command_run(action->command, DIALECT_OWN, parameters, reply) == HTTP_OK &&
                          keep_if_within_limit(action, reply);
    pthread_mutex_unlock(&capturing);
    return kept;
}
