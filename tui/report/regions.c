#include "report/views.h"

#include "base/units.h"

#include <string.h>

enum { LATEST_SHOWN = 8, BAR_WIDTH = 40 };

static int by_value(const void *left, const void *right)
{
    int64_t a = json_object_get_int64(*(json_object *const *)left);
    int64_t b = json_object_get_int64(*(json_object *const *)right);
    return (a > b) - (a < b);
}

static void write_nanos(struct sheet *sheet, const char *key, const char *heading, int64_t nanos)
{
    sheet_value(sheet, key, NULL, nanos, UNIT_COUNT);
    sheet_figure(sheet, heading, format_nanoseconds(nanos).text);
}

/* Of the latest runs. */
static void write_percentiles(struct sheet *sheet, json_object *latest)
{
    json_object *sorted = NULL;
    size_t count = json_length(latest);
    if (count && json_object_deep_copy(latest, &sorted, NULL) == 0)
        json_object_array_sort(sorted, by_value);
    write_nanos(sheet, "medianNanos", "MEDIAN",
                sorted ? json_object_get_int64(json_object_array_get_idx(sorted, (count - 1) / 2)) : 0);
    write_nanos(sheet, "p99Nanos", "P99",
                sorted ? json_object_get_int64(json_object_array_get_idx(sorted, (count * 99 - 1) / 100))
                       : 0);
    json_object_put(sorted);
}

static void append_name(struct buffer *out, json_object *region)
{
    buffer_printf(out, "%s", json_get_text(region, "method"));
    if (json_get(region, "firstLine"))
        buffer_printf(out, ":%d-%d", (int)json_get_int(region, "firstLine"),
                      (int)json_get_int(region, "lastLine"));
}

static void write_row(struct sheet *sheet, json_object *region)
{
    int64_t count = json_get_int(region, "count");
    struct buffer name = { 0 };
    append_name(&name, region);
    sheet_open_row(sheet);
    sheet_value(sheet, "id", "ID", json_get_int(region, "id"), UNIT_COUNT);
    sheet_value(sheet, "count", "RUNS", count, UNIT_COUNT);
    write_nanos(sheet, "totalNanos", "TOTAL", json_get_int(region, "totalNanos"));
    write_nanos(sheet, "meanNanos", "MEAN", json_get_int(region, "totalNanos") / MAX(count, 1));
    write_percentiles(sheet, json_get(region, "latestNanos"));
    write_nanos(sheet, "longestNanos", "LONGEST", json_get_int(region, "longestNanos"));
    sheet_text(sheet, "region", "REGION", buffer_text(&name));
    sheet_text(sheet, "state", "STATE",
               !json_get_bool(region, "running") ? "stopped"
               : json_get_int(region, "methods") ? "running"
                                                 : "matches no loaded method");
    sheet_close(sheet);
    buffer_release(&name);
}

static void write_details(struct sheet *sheet, json_object *region)
{
    json_object *latest = json_get(region, "latestNanos");
    json_object *distribution = json_get(region, "distribution");
    struct buffer line = { 0 };
    append_name(&line, region);
    buffer_printf(&line, ", latest last:");
    for (size_t i = json_length(latest) - MIN(json_length(latest), LATEST_SHOWN); i < json_length(latest);
         i++)
        buffer_printf(&line, "  %s",
                      format_nanoseconds(json_object_get_int64(json_object_array_get_idx(latest, i))).text);
    sheet_blank_line(sheet);
    sheet_line(sheet, "%s", buffer_text(&line));
    buffer_release(&line);
    char bar[BAR_WIDTH];
    memset(bar, '#', sizeof bar);
    for (size_t i = 0; i < json_length(distribution); i++) {
        json_object *bucket = json_object_array_get_idx(distribution, i);
        int64_t count = json_get_int(bucket, "count");
        double share = (double)count / (double)MAX(json_get_int(region, "count"), 1);
        sheet_line(sheet, "  under %8s %13s  %.*s",
                   format_nanoseconds(json_get_int(bucket, "underNanos")).text, format_count(count).text,
                   (int)(MIN(MAX(share, 0), 1) * (BAR_WIDTH - 1)) + 1, bar);
    }
}

bool report_regions(const struct report *report, struct sheet *sheet, struct error *error)
{
    (void)error;
    json_object *regions = json_get(recording_document(report->recording, "regions"), "regions");
    sheet_open_list(sheet, "regions");
    for (size_t i = 0; i < json_length(regions); i++)
        write_row(sheet, json_object_array_get_idx(regions, i));
    sheet_close(sheet);
    for (size_t i = 0; i < json_length(regions); i++)
        if (json_get_int(json_object_array_get_idx(regions, i), "count") > 0)
            write_details(sheet, json_object_array_get_idx(regions, i));
    if (!json_length(regions))
        sheet_line(sheet, "No code region was timed. Start one: jspike ctl TARGET startCodeRegion "
                          "'{\"method\": \"Cart.total\"}'");
    return true;
}
