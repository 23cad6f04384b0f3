#include "report/views.h"

#include "base/choice.h"

static const struct report_view views[] = {
    { "summary", false, report_summary },
    { "spikes", false, report_spikes },
    { "hotspots", true, report_hotspots },
    { "tree", true, report_tree },
    { "callers", true, report_callers },
    { "threads", false, report_threads },
    { "deadlocks", false, report_deadlocks },
    { "telemetry", false, report_telemetry },
    { "events", false, report_events },
    { "probes", false, report_probes },
    { "exceptions", false, report_exceptions },
    { "findings", false, report_findings },
    { "leaks", false, report_leaks },
    { "objects", false, report_objects },
    { "locks", false, report_locks },
    { "overhead", false, report_overhead },
    { "regions", false, report_regions },
    { "histogram", false, report_histogram },
    { "heap", true, NULL },
};

const struct report_view *report_view_find(const char *name, struct error *error)
{
    int index = choice_find("view", name, views, COUNT_OF(views), sizeof *views, error);
    return index < 0 ? NULL : &views[index];
}

bool report_hotspots_brief(const struct recording *recording, FILE *out, size_t rows, struct error *error)
{
    struct report report = { recording, analyzer_new(recording), .query = QUERY_DEFAULT, .top = rows };
    bool printed = report.analyzer
                       ? report_print(report_view_find("hotspots", error), &report, false, out, error)
                       : fail(error, OUT_OF_MEMORY);
    analyzer_free(report.analyzer);
    return printed;
}
