#include "control/leases.h"

#include "base/array.h"
#include "base/map.h"
#include "collect/worker.h"
#include "control/log.h"

#include <pthread.h>
#include <string.h>

struct leased_mode {
    const char *undo;
    uint64_t lease; /* 0 once it is nobody's */
};

/* The server's thread takes only `streams_lock`, which is never held for long. */
static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map streams; /* how many are open, by lease */
static struct map used;    /* the open leases that a command has named */
static pthread_mutex_t modes_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct leased_mode) modes;

/* Returns whether it is open, and if so marks it as used. */
static bool hold(uint64_t lease)
{
    pthread_mutex_lock(&streams_lock);
    bool open = map_get(&streams, lease) && map_put(&used, lease, 1);
    pthread_mutex_unlock(&streams_lock);
    return open;
}

static void end_orphans(void *argument)
{
    (void)argument;
    pthread_mutex_lock(&modes_lock);
    for (size_t i = 0; i < modes.count; i++) {
        struct leased_mode *mode = &modes.items[i];
        if (!mode->lease || hold(mode->lease))
            continue;
        json_object *reply = NULL;
        if (command_run(command_find(mode->undo, &(struct error){ 0 }), DIALECT_OWN, NULL, &reply) ==
            HTTP_FAILED)
            agent_log("%s failed after its screen had gone: %s", mode->undo, json_get_text(reply, "error"));
        json_object_put(reply);
        mode->lease = 0;
    }
    pthread_mutex_unlock(&modes_lock);
}

void leases_stream_opened(uint64_t lease)
{
    pthread_mutex_lock(&streams_lock);
    if (lease)
        map_put(&streams, lease, map_get(&streams, lease) + 1);
    pthread_mutex_unlock(&streams_lock);
}

void leases_stream_closed(uint64_t lease)
{
    pthread_mutex_lock(&streams_lock);
    uint32_t open = map_get(&streams, lease);
    bool orphaned = open == 1 && map_get(&used, lease);
    if (open > 1) {
        map_put(&streams, lease, open - 1);
    } else if (open) {
        map_remove(&streams, lease);
        map_remove(&used, lease);
    }
    pthread_mutex_unlock(&streams_lock);
    struct error error;
    if (orphaned && !worker_start("jspike-lease", end_orphans, NULL, &error))
        agent_log("a mode that a screen started is still on: %s", error.text);
}

static struct leased_mode *mode_of(const char *undo)
{
    for (size_t i = 0; i < modes.count; i++)
        if (strcmp(modes.items[i].undo, undo) == 0)
            return &modes.items[i];
    return array_push(&modes, (struct leased_mode){ undo }) ? &modes.items[modes.count - 1] : NULL;
}

enum http_status leases_run(const struct command *command, struct call *call)
{
    json_object *named = json_get(call->parameters, "lease");
    uint64_t lease = json_object_get_uint64(named);
    pthread_mutex_lock(&modes_lock);
    struct leased_mode *mode = mode_of(command->undo);
    enum http_status status = HTTP_OK;
    if (!mode)
        status = call_fail(call, HTTP_FAILED, "out of memory");
    else if (named && !hold(lease))
        status = call_fail(call, HTTP_BAD_REQUEST,
                           "no open stream has the lease %s; reconnect, or leave it out", json_text(named));
    else if ((status = command->run(call)) == HTTP_OK)
        mode->lease = lease;
    pthread_mutex_unlock(&modes_lock);
    return status;
}
