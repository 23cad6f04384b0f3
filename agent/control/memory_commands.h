/* The commands for allocation recording, leaks and monitor profiling. */
#pragma once

#include "control/commands.h"

extern const struct parameter allocation_parameters[], created_objects_reply[], dropped_classes_parameters[],
    generation_parameters[], generation_reply[], leaks_parameters[], leaks_reply[];

enum http_status start_allocation_recording(struct call *call);
enum http_status stop_allocation_recording(struct call *call);
enum http_status clear_allocation_data(struct call *call);
enum http_status get_total_created_objects(struct call *call);
enum http_status drop_allocation_classes(struct call *call);
enum http_status advance_generation(struct call *call);
enum http_status check_leaks(struct call *call);
enum http_status start_monitor_profiling(struct call *call);
enum http_status stop_monitor_profiling(struct call *call);
enum http_status clear_monitor_data(struct call *call);

void memory_describe(json_object *status);
/* Stops both, and frees what they hold. */
void memory_shut_down(JNIEnv *jni);
