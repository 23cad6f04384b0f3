#include "control/commands.h"

#include "control/data_commands.h"
#include "control/histogram.h"
#include "control/leases.h"
#include "control/lifecycle.h"
#include "control/memory_commands.h"
#include "control/openapi.h"
#include "control/probe_commands.h"
#include "control/profiling.h"
#include "control/query_commands.h"
#include "control/snapshots.h"
#include "control/status.h"
#include "control/suspension.h"
#include "control/telemetry_switch.h"
#include "control/triggers/triggers.h"
#include "instrument/exceptions.h"
#include "instrument/regions.h"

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

static const struct parameter collection_reply[] = {
    { "usedHeapSizeBefore", json_type_int, "bytes" },
    { "usedHeapSize", json_type_int, "bytes, afterwards" },
    { 0 },
};
static const struct parameter modes_reply[] = {
    { "*", json_type_string, "a probe's name, and its mode" },
    { 0 },
};
static const struct parameter pause_parameters[] = {
    { "milliseconds", json_type_int, "start again after so long; by default only startTelemetry does" }, { 0 }
};
static const struct parameter trigger_parameters[] = {
    { "triggers", json_type_string, "their text; required, and empty for none" },
    { "append", json_type_boolean, "true keeps those that are set; by default they are replaced" },
    { "diskLimit", json_type_int,
      "the most bytes for all the snapshots that triggers save; unchanged if absent" },
    { 0 }
};
static const struct parameter triggers_reply[] = {
    { "triggers", json_type_string, "their text, or an empty string" },
    { "list", json_type_array, "each one's text, limits and firings, with the outcome of the last" },
    { "diskUsed", json_type_int, "bytes of their snapshots that were still there at the last capture" },
    { "diskLimit", json_type_int, "the cap on that, once a trigger has been set" },
    { 0 }
};
static const struct parameter suspend_parameters[] = {
    { "seconds", json_type_int, "resume after so long, counted from now: 1 to 3600 (30)" },
    LEASE_PARAMETER,
    { 0 }
};
static const struct parameter suspend_reply[] = {
    { "threads", json_type_int, "how many platform threads are suspended" },
    { "until", json_type_int, "when they resume" },
    { 0 },
};
static const struct parameter terminate_parameters[] = {
    { "status", json_type_int, "the exit status (255)" },
    { "halt", json_type_boolean, "true skips the application's shutdown hooks" },
    { 0 },
};

#define STOP_CPU "stopCpuProfiling"
#define QUICK false, false
#define SLOW true, false
#define IN_JVM true, true

const struct command command_table[] = {
    { "getStatus", get_status, NULL, QUICK, "what is being recorded", status_reply },
    { "getJvmTelemetry", get_jvm_telemetry, NULL, QUICK, "the latest value of each series", telemetry_reply },
    { "startStackTelemetry", start_stack_telemetry, NULL, SLOW,
      "resume the always-on stacks and thread states" },
    { "stopStackTelemetry", stop_stack_telemetry, NULL, SLOW,
      "pause the always-on stacks and thread states" },
    { "startTelemetry", start_telemetry, NULL, SLOW, "undo stopTelemetry, or end the start-up delay" },
    { "stopTelemetry", stop_telemetry, pause_parameters, SLOW,
      "pause all that is always on: charts, stacks and thread states" },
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
    { "getProbeActivityModes", get_probe_activity_modes, NULL, QUICK, "each probe's mode", modes_reply },
    { "setProbeActivityModes", set_probe_activity_modes, mode_parameters, IN_JVM,
      "change some probes' modes" },
    { "startAllocationRecording", start_allocation_recording, allocation_parameters, IN_JVM,
      "record allocations, in place of any recorded before; JDK 11 or later",
      .undo = "stopAllocationRecording" },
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
    { "forceGc", force_gc, NULL, IN_JVM, "run a full collection", collection_reply },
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
    { "getTriggers", get_triggers, NULL, QUICK, "the triggers that are set", triggers_reply },
    { "setTriggers", set_triggers, trigger_parameters, IN_JVM, "replace the triggers, or add to them" },
    { "flush", flush_recording, NULL, SLOW,
      "put all that has happened so far into the recording, and send it to clients" },
    { "reset", reset_results, NULL, IN_JVM, "discard the results of every mode, and keep the modes running" },
    { "getInternalStatistics", get_internal_statistics, NULL, QUICK, "what the agent itself costs",
      statistics_reply },
    { "suspendThreads", suspend_threads, suspend_parameters, SLOW,
      "stop the application's threads, until a deadline", suspend_reply, "resumeThreads" },
    { "resumeThreads", resume_threads, NULL, SLOW, "let suspended threads run again" },
    { "terminate", terminate_jvm, terminate_parameters, SLOW, "answer, and then end the JVM" },
    { "getOpenApi", get_open_api, NULL, QUICK, "this table, as an OpenAPI 3 description" },
    { 0 },
};

const struct alias command_aliases[] = {
    { "startAllocationProfiling", "startAllocationRecording" },
    { "stopAllocationProfiling", "stopAllocationRecording" },
    { "startThreadProfiling", "startStackTelemetry" },
    { "stopThreadProfiling", "stopStackTelemetry" },
    { "resetCpuProfiling", "clearCpuData" },
    { "resetAllocationProfiling", "clearAllocationData" },
    { "resetExceptionProfiling", "clearExceptions" },
    { "resetMonitorProfiling", "clearMonitorData" },
    { "resetTelemetry", "clearCharts" },
    { "getTotalHeapUsage", "captureClassHistogram" },
    { 0 },
};
