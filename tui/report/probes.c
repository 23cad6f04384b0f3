/* Probes' and exceptions' hot spots by subject, with their callers. */
#include "report/views.h"

#include "analysis/subjects.h"

#include <string.h>

enum { SUBJECT_CALLERS = 10 };

static void write_callers(const struct subject_table *table, const struct subject_row *row,
                          struct sheet *sheet)
{
    const struct subject_caller *callers = &table->callers.items[row->first_caller];
    struct buffer name = { 0 };
    if (!sheet->json) {
        subjects_append_caller(&name, sheet->recording, callers->frame);
        if (row->callers > 1)
            buffer_printf(&name, " +%zu", row->callers - 1);
        sheet_text(sheet, NULL, "From", buffer_text(&name));
        buffer_release(&name);
        return;
    }
    sheet_open_list(sheet, "callers");
    for (size_t i = 0; i < MIN(row->callers, SUBJECT_CALLERS); i++) {
        buffer_clear(&name);
        if (callers[i].frame)
            frame_append_name(&name, sheet->recording, callers[i].frame);
        sheet_open_row(sheet);
        sheet_text(sheet, "frame", NULL, buffer_text(&name));
        sheet_value(sheet, "count", NULL, callers[i].count, UNIT_COUNT);
        if (table->timed)
            sheet_value(sheet, "total", NULL, callers[i].weight, UNIT_MICROSECONDS);
        sheet_close(sheet);
    }
    sheet_close(sheet);
    buffer_release(&name);
}

static void write_subjects(const struct report *report, const struct subject_table *table,
                           struct sheet *sheet)
{
    sheet_value(sheet, "count", NULL, table->count, UNIT_COUNT);
    sheet_flag(sheet, "thinned", table->thinned);
    size_t shown = MIN(table->rows.count, report->top);
    sheet_open_list(sheet, "subjects");
    for (size_t i = 0; i < shown; i++) {
        const struct subject_row *row = &table->rows.items[i];
        sheet_open_row(sheet);
        sheet_value(sheet, "count", "Count", row->count, UNIT_COUNT);
        if (table->timed) {
            sheet_value(sheet, "total", "Total", row->total, UNIT_MICROSECONDS);
            sheet_value(sheet, "mean", "Mean", subject_mean(row), UNIT_MICROSECONDS);
            sheet_value(sheet, "p99", "p99", row->p99, UNIT_MICROSECONDS);
            sheet_value(sheet, "maximum", "Maximum", row->longest, UNIT_MICROSECONDS);
        }
        write_callers(table, row, sheet);
        sheet_text(sheet, "subject", table->heading, recording_text(report->recording, row->subject));
        sheet_close(sheet);
    }
    sheet_close(sheet);
    report_rest(sheet, shown, table->rows.count);
}

static bool write_probe(const struct report *report, const char *name, json_object *description,
                        struct subject_table *table, struct sheet *sheet)
{
    char kind[128];
    snprintf(kind, sizeof kind, KIND_PROBE_PREFIX "%s", name);
    if (strcmp(report->query.kind, KIND_CPU) != 0 && strcmp(report->query.kind, kind) != 0)
        return true;
    struct query query = report->query;
    query.kind = kind;
    if (!subjects_list(report->recording, &query, table))
        return false;
    const char *events = json_get_text(description, "table");
    int64_t ever =
        json_get_int(json_get(recording_document(report->recording, "status"), "eventTotals"), events);
    bool recording = json_get_bool(description, "recording");
    sheet_line(sheet, "%s: %s, %s, %s event%s so far", name, json_get_text(description, "mode"),
               recording ? "recording" : "idle", format_count(ever).text, ever == 1 ? "" : "s");
    sheet_open_row(sheet);
    sheet_text(sheet, "name", NULL, name);
    sheet_text(sheet, "mode", NULL, json_get_text(description, "mode"));
    sheet_flag(sheet, "recording", recording);
    sheet_text(sheet, "table", NULL, events);
    sheet_value(sheet, "ever", NULL, ever, UNIT_COUNT);
    write_subjects(report, table, sheet);
    sheet_close(sheet);
    if (table->rows.count)
        sheet_blank_line(sheet);
    return true;
}

bool report_probes(const struct report *report, struct sheet *sheet, struct error *error)
{
    json_object *probes = json_get(recording_document(report->recording, "status"), "probes");
    if (!json_object_is_type(probes, json_type_object))
        return fail(error, "this recording names no probes");
    if (strcmp(report->query.kind, KIND_CPU) != 0 &&
        strncmp(report->query.kind, KIND_PROBE_PREFIX, strlen(KIND_PROBE_PREFIX)) != 0)
        return fail(error, "'%s' is not a probe's kind; use one such as --kind probe:Databases",
                    report->query.kind);
    struct subject_table table = { 0 };
    bool written = true;
    sheet_open_list(sheet, "probes");
    json_object_object_foreach (probes, name, description)
        written = written && write_probe(report, name, description, &table, sheet);
    sheet_close(sheet);
    subjects_release(&table);
    return written || fail(error, OUT_OF_MEMORY);
}

bool report_exceptions(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct query query = report->query;
    query.kind = KIND_EXCEPTIONS;
    struct subject_table table = { 0 };
    bool listed = subjects_list(report->recording, &query, &table);
    bool on = json_get_bool(recording_document(report->recording, "status"), "exceptionProfiling");
    sheet_flag(sheet, "recording", on);
    if (table.count || on)
        sheet_line(sheet, "%s   %s exception%s",
                   sheet_range_text(report->recording, range_recorded(report->recording, query.range)).text,
                   format_count(table.count).text, table.count == 1 ? "" : "s");
    else
        sheet_line(sheet,
                   "No exceptions were recorded; `jspike ctl TARGET startExceptionProfiling` counts them.");
    if (table.count)
        sheet_blank_line(sheet);
    write_subjects(report, &table, sheet);
    subjects_release(&table);
    return listed || fail(error, OUT_OF_MEMORY);
}
