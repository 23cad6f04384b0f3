#include "control/status.h"

#include "collect/cpu_sampler.h"
#include "collect/deadlocks.h"
#include "collect/jvm_info.h"
#include "collect/notes.h"
#include "collect/probes.h"
#include "collect/recorder.h"
#include "collect/telemetry.h"
#include "collect/vm_threads.h"
#include "control/log.h"
#include "control/memory_commands.h"
#include "control/options.h"
#include "control/profiling.h"
#include "control/suspension.h"
#include "instrument/call_profile.h"
#include "instrument/exceptions.h"
#include "instrument/hooks.h"
#include "server/server.h"

#include <pthread.h>
#include <unistd.h>

#define SAMPLE_FIELDS                                                     \
    { "samples", json_type_int, "CPU samples taken" },                    \
    {                                                                     \
        "lostSamples", json_type_int, "those for which there was no room" \
    }
#define HOOK_FIELDS                                                                                       \
    { "rewriting", json_type_object,                                                                      \
      "once classes were rewritten: how many, in how many batches, the time taken, and the methods left " \
      "alone" },                                                                                          \
    {                                                                                                     \
        "callProfile", json_type_object,                                                                  \
            "once calls were traced or counted: how many methods, and the hooks' measured cost"           \
    }

const struct parameter status_reply[] = {
    { "pid", json_type_int, "the process, as the JVM sees it" },
    { "appName", json_type_string, "the session's name" },
    { "agentVersion", json_type_string, "jspike, and its version" },
    { "port", json_type_int, "where the agent listens" },
    { "telemetry", json_type_boolean, "false during the start-up delay, and after stopTelemetry" },
    { "stackTelemetry", json_type_boolean, "whether stacks and thread states are part of the telemetry" },
    { "cpuProfiling", json_type_boolean, "whether one of the next five modes is on" },
    { "sampling", json_type_boolean, "see startSampling" },
    { "asyncSamplingCpu", json_type_boolean, "see startAsyncSamplingCpu" },
    { "asyncSamplingPeriodic", json_type_boolean, "see startAsyncSamplingPeriodic" },
    { "tracing", json_type_boolean, "see startTracing" },
    { "callCounting", json_type_boolean, "see startCallCounting" },
    { "profiledFrom", json_type_int, "when CPU profiling began, if it has results" },
    { "profiledTo", json_type_int, "when it ended, if it has" },
    { "cpuInterval", json_type_int, "microseconds of a thread's CPU time between samples, or 0" },
    { "wallPeriod", json_type_int, "microseconds between readings of the threads' states, or 0" },
    { "allocationRecording", json_type_boolean, "see startAllocationRecording" },
    { "allocationRecordingSettings", json_type_object,
      "while recording: mode, recordEach, sizeLimit and heapSamplingInterval" },
    { "allocationEstimated", json_type_boolean,
      "while there are recorded allocations: whether their figures are estimates" },
    { "generation", json_type_int, "the present generation of objects" },
    { "monitorProfiling", json_type_boolean, "see startMonitorProfiling" },
    { "monitorPeriod", json_type_int, "while that is on: microseconds between readings" },
    { "exceptionProfiling", json_type_boolean, "see startExceptionProfiling" },
    { "deadlockDetected", json_type_boolean, "whether threads are deadlocked now" },
    { "suspended", json_type_boolean, "see suspendThreads" },
    { "suspendedUntil", json_type_int, "while suspended: the deadline" },
    { "probes", json_type_object,
      "by name: each one's mode, its table, whether it is recording, and how many methods it has hooked" },
    { "eventTableRows", json_type_int, "the most rows that are listed of one table" },
    { "eventTotals", json_type_object, "by table: its events since it was cleared, kept or not" },
    SAMPLE_FIELDS,
    { "walker", json_type_string, "what reads the stacks" },
    HOOK_FIELDS,
    { "notes", json_type_array, "sentences on what is off or degraded, and why" },
    { "optionErrors", json_type_array, "what was wrong with the options given last" },
    { "logFile", json_type_string, "the agent's log, once there is one" },
    { 0 }
};
const struct parameter telemetry_reply[] = {
    { "totalHeapSize", json_type_int, "bytes that the heap has committed" },
    { "usedHeapSize", json_type_int, "bytes of it in use" },
    { "uptime", json_type_int, "microseconds" },
    { "series", json_type_object, "by name: the latest value of each slow series" },
    { 0 }
};
const struct parameter statistics_reply[] = {
    { "uptime", json_type_int, "microseconds" },
    { "processCpu", json_type_int, "microseconds of CPU time, of the whole process" },
    { "agentCpu", json_type_int, "the part that is the agent's own" },
    { "agentMemory", json_type_int, "bytes of the history and its tables" },
    { "memoryLimit", json_type_int, "the budget for that" },
    { "threads", json_type_int, "live threads that are watched" },
    SAMPLE_FIELDS,
    HOOK_FIELDS,
    { 0 }
};

static void describe(json_object *status)
{
    char name[NAME_BYTES];
    jvm_info_name(name);
    json_put_int(status, "pid", getpid());
    json_put_text(status, "appName", name);
    json_put_text(status, "agentVersion", "jspike " JSPIKE_VERSION);
    json_put_int(status, "port", server_port());
    profiling_describe(status);
    json_put_bool(status, "telemetry", recorder_charting());
    suspension_describe(status);
    log_describe(status);
    hooks_describe(status);
    memory_describe(status);
    json_put_bool(status, "deadlockDetected", deadlocks_detected());
    json_put_bool(status, "exceptionProfiling", exceptions_profiling());
    probes_describe(status);
    json_put_int(status, "eventTableRows", (int64_t)event_tables_limit());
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

enum http_status get_internal_statistics(struct call *call)
{
    struct sample_counts counts = cpu_sampler_counts();
    json_put_int(call->reply, "uptime", jvm_now());
    json_put_int(call->reply, "processCpu", clock_read(CLOCK_PROCESS_CPUTIME_ID));
    json_put_int(call->reply, "agentCpu", vm_threads_agent_cpu());
    json_put_int(call->reply, "agentMemory", (int64_t)recorder_bytes());
    json_put_int(call->reply, "memoryLimit", options_current().memory);
    json_put_int(call->reply, "threads", (int64_t)threads_live());
    json_put_int(call->reply, "samples", (int64_t)counts.taken);
    json_put_int(call->reply, "lostSamples", (int64_t)counts.lost);
    hooks_describe(call->reply);
    call_profile_describe(call->reply);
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
