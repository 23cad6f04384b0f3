#include "control/commands.h"

#include "base/array.h"
#include "base/nearest.h"
#include "control/data_commands.h"
#include "control/histogram.h"
#include "control/leases.h"
#include "control/lifecycle.h"
#include "control/memory_commands.h"
#include "control/probe_commands.h"
#include "control/profiling.h"
#include "control/query_commands.h"
#include "control/snapshots.h"
#include "control/status.h"
#include "instrument/exceptions.h"
#include "instrument/regions.h"
#include "jvm/jvm.h"

#include <string.h>

static const struct parameter sampling_parameters[] = {
    { "settings", json_type_string, "lines of key=value: time=cpu or wall, and sampling_period_ms=N" }, { 0 }
};
static const struct parameter table_parameters[] = {
    { "tables", json_type_array, "the tables' names; all of them if absent" }, { 0 }
};
static const struct parameter mode_parameters[] = {
    { "*", json_type_string, "a probe's name, and on, off or auto" }, { 0 }
};
static const struct parameter tracing_parameters[] = {
    { "settings", json_type_string,
      "lines of key=value: include, exclude, root, time, adaptive, heap and more; by default all that is "
      "outside the JDK is traced by the wall clock" },
    LEASE_PARAMETER,
    { 0 }
};
static const struct parameter counting_parameters[] = {
    { "settings", json_type_string,
      "lines of key=value: include, exclude and heap; by default all that is outside the JDK is counted" },
    LEASE_PARAMETER,
    { 0 }
};
static const struct parameter hooked_reply[] = {
    { "methods", json_type_int, "how many methods of the classes loaded so far were given hooks" },
    { "roots", json_type_int, "how many of them match root=; 0 without it" },
    { 0 }
};
static const struct parameter region_parameters[] = {
    { "method", json_type_string, "the method, as com.acme.Cart.total or Cart.total; required" },
    { "lines", json_type_string, "a range of its source lines, as 40-52; the whole method if absent" },
    { 0 }
};
static const struct parameter region_reply[] = {
    { "id", json_type_int, "for stopCodeRegion" },
    { "methods", json_type_int, "how many methods of the classes loaded so far it lies in" },
    { 0 }
};
static const struct parameter region_id_parameters[] = {
    { "id", json_type_int, "the region; all of them if absent" }, { 0 }
};
static const struct parameter regions_reply[] = {
    { "regions", json_type_array,
      "each one's count, total, longest, latest runs and distribution, in nanoseconds" },
    { 0 }
};

#define STOP_CPU "stopCpuProfiling"
#define QUICK false, false
#define SLOW true, false
#define IN_JVM true, true

static const struct command commands[] = {
    { "getStatus", get_status, NULL, QUICK, "what is being recorded" },
    { "getJvmTelemetry", get_jvm_telemetry, NULL, QUICK, "the latest value of each series" },
    { "startStackTelemetry", start_stack_telemetry, NULL, SLOW,
      "resume the always-on stacks and thread states" },
    { "stopStackTelemetry", stop_stack_telemetry, NULL, SLOW, "pause them" },
    { "startSampling", start_sampling, sampling_parameters, IN_JVM, "profile by CPU time, or by wall time",
      .undo = STOP_CPU },
    { "startAsyncSamplingCpu", start_async_sampling_cpu, sampling_parameters, IN_JVM, "profile by CPU time",
      .undo = STOP_CPU },
    { "startAsyncSamplingPeriodic", start_async_sampling_periodic, sampling_parameters, IN_JVM,
      "profile by wall time", .undo = STOP_CPU },
    { "startTracing", start_tracing, tracing_parameters, IN_JVM,
      "count and time every call, in a tree per thread", hooked_reply, STOP_CPU },
    { "startCallCounting", start_call_counting, counting_parameters, IN_JVM, "count every call, by method",
      hooked_reply, STOP_CPU },
    { "startCodeRegion", start_code_region, region_parameters, IN_JVM, "time one method or range of lines",
      region_reply },
    { "stopCodeRegion", stop_code_region, region_id_parameters, IN_JVM,
      "stop timing it, and keep its figures" },
    { "getCodeRegions", get_code_regions, NULL, IN_JVM, "the regions' figures", regions_reply },
    { "detach", lifecycle_detach, NULL, IN_JVM,
      "stop everything, restore classes, discard the history and close the port" },
    { STOP_CPU, stop_cpu_profiling, NULL, IN_JVM, "end profiling, and keep its results" },
    { "clearCpuData", clear_cpu_data, NULL, SLOW,
      "discard all CPU and wall samples, traces and call counts so far" },
    { "clearCharts", clear_charts, NULL, SLOW, "discard all series so far" },
    { "clearEventTables", clear_event_tables, table_parameters, SLOW, "discard events" },
    { "getProbeActivityModes", get_probe_activity_modes, NULL, QUICK, "each probe's mode" },
    { "setProbeActivityModes", set_probe_activity_modes, mode_parameters, IN_JVM,
      "change some probes' modes" },
    { "startAllocationRecording", start_allocation_recording, allocation_parameters, IN_JVM,
      "record allocations, in place of any recorded before; JDK 11 or later" },
    { "stopAllocationRecording", stop_allocation_recording, NULL, IN_JVM,
      "record no more, but keep the results and go on watching what lives" },
    { "clearAllocationData", clear_allocation_data, NULL, IN_JVM, "discard all recorded allocations" },
    { "getTotalCreatedObjects", get_total_created_objects, NULL, QUICK, "what was allocated while recording",
      created_objects_reply },
    { "dropAllocationClasses", drop_allocation_classes, dropped_classes_parameters, IN_JVM,
      "record these classes no longer, until the next start" },
    { "advanceGeneration", advance_generation, generation_parameters, SLOW,
      "begin a new generation of objects", generation_reply },
    { "checkLeaks", check_leaks, leaks_parameters, IN_JVM,
      "collect all garbage, and find what holds each leak; this pauses the JVM", leaks_reply },
    { "startMonitorProfiling", start_monitor_profiling, NULL, IN_JVM,
      "record who waits for locks, and who holds them" },
    { "stopMonitorProfiling", stop_monitor_profiling, NULL, IN_JVM, "record no more, and keep the results" },
    { "clearMonitorData", clear_monitor_data, NULL, SLOW, "discard all recorded lock waits" },
    { "addProbe", add_probe, add_probe_parameters, IN_JVM,
      "time the calls of some methods, as a probe of your own", add_probe_reply },
    { "addMessage", add_message, add_message_parameters, SLOW, "add a row to the Message table" },
    { "startExceptionProfiling", start_exception_profiling, start_exception_parameters, IN_JVM,
      "count exceptions by class and stack, in place of earlier results" },
    { "stopExceptionProfiling", stop_exception_profiling, NULL, IN_JVM,
      "stop counting them, and keep the results" },
    { "clearExceptions", clear_exceptions, NULL, SLOW, "discard the exceptions so far" },
    { "getThreadInfos", get_thread_infos, thread_query_parameters, SLOW,
      "live and ended threads, with their CPU time and states", thread_query_reply },
    { "getCpuTree", get_cpu_tree, cpu_query_parameters, SLOW, "the merged call tree", tree_reply },
    { "getCpuHotspots", get_cpu_hotspots, cpu_query_parameters, SLOW, "time by method, class or package",
      hotspots_reply },
    { "getCpuHotspotBacktrace", get_cpu_hotspot_backtrace, cpu_query_parameters, SLOW, "who calls a hot spot",
      tree_reply },
    { "getCategoryTimes", get_category_times, cpu_query_parameters, SLOW, "time by named category of methods",
      hotspots_reply },
    { "getProbeInfo", get_probe_info, NULL, QUICK, "the payloads that can be queried", probe_info_reply },
    { "getPayloadHotspots", get_payload_hotspots, payload_query_parameters, SLOW,
      "weight by statement, request, path or exception", hotspots_reply },
    { "getPayloadHotspotBacktrace", get_payload_hotspot_backtrace, payload_query_parameters, SLOW,
      "where one of those comes from", tree_reply },
    { "getRecordedHeapUsage", get_recorded_heap_usage, allocation_query_parameters, SLOW,
      "recorded objects by class", hotspots_reply },
    { "getAllocationTree", get_allocation_tree, allocation_query_parameters, SLOW,
      "the call tree of recorded objects", tree_reply },
    { "getAllocationHotspots", get_allocation_hotspots, allocation_query_parameters, SLOW,
      "recorded objects by the method that made them", hotspots_reply },
    { "getAllocationHotspotBacktrace", get_allocation_hotspot_backtrace, allocation_query_parameters, SLOW,
      "who calls one of those methods", tree_reply },
    { "forceGc", force_gc, NULL, IN_JVM, "run a full collection" },
    { "capturePerformanceSnapshot", capture_performance_snapshot, NULL, SLOW, "save the recording",
      saved_file_reply },
    { "captureHprofSnapshot", capture_hprof_snapshot, NULL, IN_JVM, "dump the live heap; this pauses the JVM",
      saved_file_reply },
    { "captureMemorySnapshot", capture_memory_snapshot, NULL, IN_JVM,
      "save the recording and the live heap in one file; this pauses the JVM", saved_file_reply },
    { "captureClassHistogram", capture_class_histogram, histogram_parameters, IN_JVM,
      "count the objects of each class; this pauses the JVM", histogram_reply },
    { "estimateHeapDump", estimate_heap_dump, NULL, IN_JVM, "the size and the pause to expect of a heap dump",
      estimate_reply },
    { "getTotalHeapUsage", capture_class_histogram, histogram_parameters, IN_JVM,
      "the same as captureClassHistogram", histogram_reply },
};

const struct command *command_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    struct nearest nearest = { .typed = name };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        nearest_offer(&nearest, commands[i].name);
    error_set(error, "there is no command \"%.64s\"; the nearest is %s", name, nearest.name);
    return NULL;
}

static bool check_parameter(const struct command *command, const char *name, json_object *value,
                            struct error *error)
{
    struct nearest nearest = { .typed = name };
    for (const struct parameter *parameter = command->parameters; parameter && parameter->name; parameter++) {
        bool any = strcmp(parameter->name, "*") == 0;
        if (any || strcmp(parameter->name, name) == 0)
            return (!value && !any) || json_object_is_type(value, parameter->type) ||
                   (parameter->type == json_type_double && json_object_is_type(value, json_type_int)) ||
                   fail(error, "\"%.64s\" must be a JSON %s: %s", name, json_type_to_name(parameter->type),
                        parameter->help);
        nearest_offer(&nearest, parameter->name);
    }
    if (!nearest.name)
        return fail(error, "%s takes no parameters, but got \"%.64s\"", command->name, name);
    return fail(error, "%s has no parameter \"%.64s\"; the nearest is %s", command->name, name, nearest.name);
}

static bool check_parameters(const struct command *command, json_object *parameters, struct error *error)
{
    if (!parameters)
        return true;
    if (!json_object_is_type(parameters, json_type_object))
        return fail(error, "the parameters must be a JSON object");
    json_object_object_foreach (parameters, name, value) {
        if (!check_parameter(command, name, value, error))
            return false;
    }
    return true;
}

static enum http_status run_in_jvm(const struct command *command, struct call *call)
{
    if (jvm_exiting())
        return call_fail(call, HTTP_UNAVAILABLE, "the JVM is exiting");
    bool was_inside = (*jvm.vm)->GetEnv(jvm.vm, (void **)&call->jni, JNI_VERSION_1_6) == JNI_OK;
    if (!was_inside && !(call->jni = jvm_enter()))
        return call_fail(call, HTTP_UNAVAILABLE, "the JVM has no room for another thread; is its heap full?");
    enum http_status status = command->undo ? leases_run(command, call) : command->run(call);
    if (!was_inside)
        jvm_leave();
    return status;
}

enum http_status command_run(const struct command *command, enum dialect dialect, json_object *parameters,
                             json_object **reply)
{
    struct call call = { .parameters = parameters, .reply = json_object_new_object(), .dialect = dialect };
    enum http_status status = HTTP_BAD_REQUEST;
    if (lifecycle_detached())
        status = call_fail(&call, HTTP_UNAVAILABLE, "the agent is detached; `jspike attach` wakes it");
    else if (check_parameters(command, parameters, &call.error))
        status = command->needs_jvm ? run_in_jvm(command, &call) : command->run(&call);
    if (status != HTTP_OK) {
        json_object_put(call.reply);
        call.reply = json_object_new_object();
        json_put_text(call.reply, "error", call.error.text);
    } else if (command->slow) {
        status_publish();
    }
    *reply = call.reply;
    return status;
}
