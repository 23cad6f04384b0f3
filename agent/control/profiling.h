/* What is sampled, and how finely: the always-on stack telemetry, and CPU profiling that someone started on
 * top of it. Profiling fills the same history, more densely or with hooks, and marks its range. */
#pragma once

#include "control/commands.h"

/* Sets the period of the charts and of the always-on thread states, and starts sampling as the modes say. */
void profiling_configure(int64_t telemetry_period);
/* Follows a change of recorder_charting. */
void profiling_refresh(void);
/* Stops all sampling, for the JVM's exit. */
void profiling_shut_down(void);
/* Stops all sampling and every mode, and forgets their results. */
void profiling_reset(JNIEnv *jni);
void profiling_describe(json_object *status);
/* The range of the results starts afresh. */
void profiling_results_cleared(void);

enum http_status start_stack_telemetry(struct call *call);
enum http_status stop_stack_telemetry(struct call *call);
enum http_status start_sampling(struct call *call);
enum http_status start_async_sampling_cpu(struct call *call);
enum http_status start_async_sampling_periodic(struct call *call);
enum http_status start_tracing(struct call *call);
enum http_status start_call_counting(struct call *call);
enum http_status stop_cpu_profiling(struct call *call);
