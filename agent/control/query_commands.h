/* The commands that query the history. */
#pragma once

#include "control/commands.h"

extern const struct parameter thread_query_parameters[], cpu_query_parameters[], payload_query_parameters[],
    allocation_query_parameters[];
extern const struct parameter thread_query_reply[], hotspots_reply[], tree_reply[], probe_info_reply[];

enum http_status get_thread_infos(struct call *call);
enum http_status get_cpu_tree(struct call *call);
enum http_status get_cpu_hotspots(struct call *call);
enum http_status get_cpu_hotspot_backtrace(struct call *call);
enum http_status get_category_times(struct call *call);
enum http_status get_probe_info(struct call *call);
enum http_status get_payload_hotspots(struct call *call);
enum http_status get_payload_hotspot_backtrace(struct call *call);
enum http_status get_recorded_heap_usage(struct call *call);
enum http_status get_allocation_tree(struct call *call);
enum http_status get_allocation_hotspots(struct call *call);
enum http_status get_allocation_hotspot_backtrace(struct call *call);
