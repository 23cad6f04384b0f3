#include "control/data_commands.h"

#include "base/nearest.h"
#include "collect/cpu_sampler.h"
#include "collect/probes.h"
#include "collect/recorder.h"
#include "collect/telemetry.h"
#include "control/profiling.h"
#include "instrument/call_profile.h"

#include <strings.h>

enum http_status clear_cpu_data(struct call *call)
{
    (void)call;
    recorder_clear(CHANNEL_SAMPLES, cpu_kind.name);
    recorder_clear(CHANNEL_SAMPLES, KIND_WALL);
    call_profile_clear();
    profiling_results_cleared();
    event_mark("mode", "CPU data cleared");
    return HTTP_OK;
}

enum http_status clear_charts(struct call *call)
{
    (void)call;
    recorder_clear(CHANNEL_SERIES, "*");
    event_table_clear(TABLE_GC);
    return HTTP_OK;
}

static bool choose_table(json_object *name, bool chosen[MAX_TABLES], struct error *error)
{
    if (!json_object_is_type(name, json_type_string))
        return fail(error, "\"tables\" must hold only names, as strings");
    struct nearest nearest = { .typed = json_object_get_string(name) };
    for (enum table table = 0; table < event_tables_count(); table++) {
        if (strcasecmp(event_table_name(table), nearest.typed) == 0)
            return chosen[table] = true;
        nearest_offer(&nearest, event_table_name(table));
    }
    return fail(error, "there is no table \"%.64s\"; the nearest is %s", nearest.typed, nearest.name);
}

enum http_status clear_event_tables(struct call *call)
{
    json_object *names = json_get(call->parameters, "tables");
    bool chosen[MAX_TABLES] = { 0 };
    for (size_t i = 0; i < json_length(names); i++)
        if (!choose_table(json_object_array_get_idx(names, i), chosen, &call->error))
            return HTTP_BAD_REQUEST;
    for (enum table table = 0; table < event_tables_count(); table++)
        if (chosen[table] || !names)
            probes_clear_table(table);
    return HTTP_OK;
}

enum http_status reset_results(struct call *call)
{
    static const char *const parts[] = { "clearAllocationData", "clearMonitorData", "clearExceptions",
                                         "clearEventTables", "clearCpuData" };
    enum http_status status = HTTP_OK;
    for (size_t i = 0; i < COUNT_OF(parts) && status == HTTP_OK; i++)
        status = command_find(parts[i], &call->error)->run(call);
    return status;
}

enum http_status flush_recording(struct call *call)
{
    (void)call;
    recorder_flush(2 * SECOND);
    return HTTP_OK;
}

enum http_status force_gc(struct call *call)
{
    int64_t before = telemetry_heap(call->jni).used;
    if ((*jvm.ti)->ForceGarbageCollection(jvm.ti) != JVMTI_ERROR_NONE)
        return call_fail(call, HTTP_FAILED, "the JVM refused to collect");
    json_put_int(call->reply, "usedHeapSizeBefore", before);
    json_put_int(call->reply, "usedHeapSize", telemetry_heap(call->jni).used);
    telemetry_sample(call->jni);
    return HTTP_OK;
}
