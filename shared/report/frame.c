/* What goes around every view, and the parts that several have. */
#include "report/views.h"

static bool write_view(const struct report_view *view, const struct report *report, struct sheet *sheet,
                       struct error *error)
{
    sheet_text(sheet, "view", NULL, view->name);
    sheet_range(sheet, range_recorded(report->recording, report->query.range));
    return view->write(report, sheet, error);
}

bool report_print(const struct report_view *view, const struct report *report, bool json, FILE *out,
                  struct error *error)
{
    struct sheet sheet;
    sheet_begin(&sheet, out, report->recording, json);
    bool written = write_view(view, report, &sheet, error);
    return sheet_end(&sheet, written) ? written : fail(error, OUT_OF_MEMORY);
}

json_object *report_json(const struct report_view *view, const struct report *report, size_t most_bytes,
                         struct error *error)
{
    struct sheet sheet;
    sheet_begin(&sheet, NULL, report->recording, true);
    sheet.most_bytes = most_bytes;
    bool written = write_view(view, report, &sheet, error);
    if (sheet.bytes > most_bytes)
        error_set(error,
                  "the answer is over the limit of %s; ask for less with top or min, or use `jspike report`",
                  format_bytes((int64_t)most_bytes).text);
    else if (sheet.failed)
        error_set(error, OUT_OF_MEMORY);
    json_object *json = written && !sheet.failed ? json_object_get(sheet.open[0]) : NULL;
    sheet_end(&sheet, false);
    return json;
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
