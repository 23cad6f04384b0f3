/* What goes around every view, and the parts that several have. */
#include "report/views.h"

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
