#include "analysis/histogram.h"
#include "report/views.h"

static void write_figures(struct sheet *sheet, struct histogram_row row, bool compared)
{
    sheet_value(sheet, "bytes", "Size", row.bytes, UNIT_BYTES);
    if (compared)
        sheet_change(sheet, "bytesChange", "Change", row.bytes_change, UNIT_BYTES);
    sheet_value(sheet, "count", "Objects", row.count, UNIT_COUNT);
    if (compared)
        sheet_change(sheet, "countChange", "Change", row.count_change, UNIT_COUNT);
}

bool report_histogram(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct histogram histogram = histogram_get(report->recording);
    if (!histogram.taken)
        return fail(error,
                    "no histogram was taken before this snapshot; ask the running JVM, or for a memory "
                    "snapshot use `jspike report heap`");
    sheet_line(sheet, "%s in %s objects, %s, at %s; counting took %s", format_bytes(histogram.all.bytes).text,
               format_count(histogram.all.count).text, histogram_label(&histogram),
               time_on_clock(report->recording, histogram.time, 0).text,
               format_duration(histogram.duration).text);
    sheet_flag(sheet, "live", histogram.live);
    sheet_time(sheet, "time", NULL, histogram.time);
    sheet_value(sheet, "duration", NULL, histogram.duration, UNIT_MICROSECONDS);
    sheet_value(sheet, "bytes", NULL, histogram.all.bytes, UNIT_BYTES);
    sheet_value(sheet, "count", NULL, histogram.all.count, UNIT_COUNT);
    if (histogram.compared) {
        sheet_line(sheet, "%s and %s objects since %s",
                   format_change(histogram.all.bytes_change, UNIT_BYTES).text,
                   format_change(histogram.all.count_change, UNIT_COUNT).text,
                   time_on_clock(report->recording, histogram.previous_time, 0).text);
        sheet_time(sheet, "previousTime", NULL, histogram.previous_time);
        sheet_change(sheet, "bytesChange", NULL, histogram.all.bytes_change, UNIT_BYTES);
        sheet_change(sheet, "countChange", NULL, histogram.all.count_change, UNIT_COUNT);
    }
    sheet_blank_line(sheet);
    sheet_open_list(sheet, "classes");
    for (size_t i = 0; i < MIN(histogram.count, report->top); i++) {
        struct histogram_row row = histogram_row(&histogram, i);
        sheet_open_row(sheet);
        write_figures(sheet, row, histogram.compared);
        sheet_text(sheet, "name", "Class", row.name);
        sheet_close(sheet);
    }
    sheet_close(sheet);
    report_rest(sheet, report->top, histogram.count);
    return true;
}
