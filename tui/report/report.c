#include "report/views.h"

#include "base/choice.h"

static const struct report_view views[] = {
    { "summary", false, report_summary },     { "spikes", false, report_spikes },
    { "hotspots", true, report_hotspots },    { "tree", true, report_tree },
    { "callers", true, report_callers },      { "threads", false, report_threads },
    { "deadlocks", false, report_deadlocks }, { "telemetry", false, report_telemetry },
    { "events", false, report_events },       { "findings", false, report_findings },
    { "overhead", false, report_overhead },
};

const struct report_view *report_view_find(const char *name, struct error *error)
{
    int index = choice_find("view", name, views, COUNT_OF(views), sizeof *views, error);
    return index < 0 ? NULL : &views[index];
}

bool report_print(const struct report_view *view, const struct report *report, bool json, FILE *out,
                  struct error *error)
{
    struct sheet sheet;
    sheet_begin(&sheet, out, report->recording, json);
    sheet_text(&sheet, "view", NULL, view->name);
    sheet_range(&sheet, range_recorded(report->recording, report->query.range));
    bool written = view->write(report, &sheet, error);
    return sheet_end(&sheet, written) ? written : fail(error, OUT_OF_MEMORY);
}

bool report_hotspots_brief(const struct recording *recording, FILE *out, size_t rows, struct error *error)
{
    struct report report = { recording, analyzer_new(recording), QUERY_DEFAULT, .top = rows };
    bool printed = report.analyzer
                       ? report_print(report_view_find("hotspots", error), &report, false, out, error)
                       : fail(error, OUT_OF_MEMORY);
    analyzer_free(report.analyzer);
    return printed;
}

void report_stack(struct sheet *sheet, struct stack stack)
{
    struct buffer name = { 0 };
    sheet_open_list(sheet, "stack");
    for (uint32_t node = stack.node; node; node = stack.nodes[node].parent) {
        buffer_clear(&name);
        frame_append_name(&name, sheet->recording, stack.nodes[node].frame);
        sheet_item(sheet, 4, buffer_text(&name));
    }
    sheet_close(sheet);
    buffer_release(&name);
}

void report_rest(struct sheet *sheet, size_t shown, size_t all)
{
    if (shown < all)
        sheet_line(sheet, "... and %s more", format_count((int64_t)(all - shown)).text);
}
