/* Internal. Each view's writer, and what they share. */
#pragma once

#include "analysis/stacks.h"
#include "report/report.h"

#define OUT_OF_MEMORY "out of memory; choose a shorter range"

typedef bool view_writer(const struct report *report, struct sheet *sheet, struct error *error);

view_writer report_hotspots, report_tree, report_callers;
view_writer report_threads, report_deadlocks;
view_writer report_summary, report_overhead, report_spikes, report_findings;
view_writer report_telemetry, report_events, report_regions;
view_writer report_histogram;
view_writer report_probes, report_exceptions;
view_writer report_leaks, report_objects, report_locks;

/* A list under the key "stack", innermost frame first. */
void report_stack(struct sheet *sheet, struct stack stack);
/* Says in text how many rows --top left out, if any. */
void report_rest(struct sheet *sheet, size_t shown, size_t all);
