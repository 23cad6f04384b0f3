#include "control/status.h"

#include "collect/cpu_sampler.h"
#include "collect/deadlocks.h"
#include "collect/jvm_info.h"
#include "collect/notes.h"
#include "collect/probes.h"
#include "collect/recorder.h"
#include "collect/telemetry.h"
#include "control/memory_commands.h"
#include "control/options.h"
#include "control/profiling.h"
#include "instrument/exceptions.h"
#include "instrument/hooks.h"
#include "server/server.h"

#include <pthread.h>
#include <unistd.h>

static void describe(json_object *status)
{
    char name[NAME_BYTES];
    jvm_info_name(name);
    json_put_int(status, "pid", getpid());
    json_put_text(status, "appName", name);
    json_put_text(status, "agentVersion", "jspike " JSPIKE_VERSION);
    json_put_int(status, "port", server_port());
    profiling_describe(status);
    hooks_describe(status);
    memory_describe(status);
    json_put_bool(status, "deadlockDetected", deadlocks_detected());
    json_put_bool(status, "exceptionProfiling", exceptions_profiling());
    probes_describe(status);
    json_put(status, "eventTotals", event_tables_totals());
    struct sample_counts counts = cpu_sampler_counts();
    json_put_int(status, "samples", (int64_t)counts.taken);
    json_put_int(status, "lostSamples", (int64_t)counts.lost);
    if (counts.threads_without_timer)
        notes_add("Some threads have no CPU timer, and so no stacks: raise the limit on pending signals "
                  "(ulimit -i).");
    json_put_text(status, "walker", walker->name);
    json_put(status, "notes", notes_list());
    json_put(status, "optionErrors", options_errors());
}

enum http_status get_status(struct call *call)
{
    describe(call->reply);
    return HTTP_OK;
}

enum http_status get_jvm_telemetry(struct call *call)
{
    /* The first reading is taken within moments of the start. */
    json_object *series = telemetry_latest();
    for (int waited = 0; !json_get(series, "heap.committed") && waited < 50; waited++) {
        usleep(MILLISECOND);
        json_object_put(series);
        series = telemetry_latest();
    }
    json_put_int(call->reply, "totalHeapSize", json_get_int(series, "heap.committed"));
    json_put_int(call->reply, "usedHeapSize", json_get_int(series, "heap.used"));
    json_put_int(call->reply, "uptime", jvm_now());
    json_put(call->reply, "series", series);
    return HTTP_OK;
}

void status_publish(void)
{
    /* One at a time, or an older status could overwrite a newer one. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    json_object *status = json_object_new_object();
    describe(status);
    history_set_document(recorder_history(), "status", status);
    pthread_mutex_unlock(&lock);
}
