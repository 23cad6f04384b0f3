/* Commands that discard what was recorded, or act on the JVM's memory. */
#pragma once

#include "control/commands.h"

enum http_status clear_cpu_data(struct call *call);
enum http_status clear_charts(struct call *call);
enum http_status clear_event_tables(struct call *call);
enum http_status reset_results(struct call *call);
enum http_status flush_recording(struct call *call);
enum http_status force_gc(struct call *call);
