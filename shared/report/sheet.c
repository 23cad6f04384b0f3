#include "report/sheet.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdarg.h>
#include <string.h>

/* A longer cell pushes the rest of its own row aside, rather than being cut or widening every row. */
enum { WIDEST_COLUMN = 80 };

void sheet_begin(struct sheet *sheet, FILE *out, const struct recording *recording, bool json)
{
    *sheet = (struct sheet){ .out = out, .recording = recording, .json = json };
    if (json)
        sheet->failed = !(sheet->open[0] = json_object_new_object());
}

static void print_line(struct sheet *sheet, struct buffer *line)
{
    while (line->length && line->data[line->length - 1] == ' ')
        line->length--;
    fwrite(buffer_text(line), 1, line->length, sheet->out);
    fputc('\n', sheet->out);
    sheet->failed |= line->failed;
    buffer_release(line);
}

static void append_cell(struct buffer *line, const struct sheet_column *column, const char *text)
{
    if (!column->width)
        return;
    int gap = MAX(MAX(column->width, text_width(column->heading)) - text_width(text), 0);
    buffer_printf(line, "%*s", column->right ? gap : 0, "");
    text_append(line, text);
    buffer_printf(line, "%*s  ", column->right ? 0 : gap, "");
}

static void print_table(struct sheet *sheet)
{
    sheet->failed |= sheet->cells.failed;
    struct buffer line = { 0 };
    if (sheet->column_count && *sheet->columns[0].heading) {
        for (size_t i = 0; i < sheet->column_count; i++)
            append_cell(&line, &sheet->columns[i], sheet->columns[i].heading);
        print_line(sheet, &line);
    }
    const char *cell = buffer_text(&sheet->cells), *end = cell + sheet->cells.length;
    for (size_t column = 0; cell < end; cell += strlen(cell) + 1) {
        append_cell(&line, &sheet->columns[column], cell);
        if (++column == sheet->column_count) {
            print_line(sheet, &line);
            column = 0;
        }
    }
    buffer_release(&line);
    buffer_release(&sheet->cells);
    sheet->column_count = sheet->next_column = 0;
}

bool sheet_end(struct sheet *sheet, bool complete)
{
    if (sheet->json && complete && !sheet->failed) {
        const char *text =
            json_object_to_json_string_ext(sheet->open[0], JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                               JSON_C_TO_STRING_NOSLASHESCAPE);
        if (text)
            fprintf(sheet->out, "%s\n", text);
        sheet->failed = !text;
    }
    json_object_put(sheet->open[0]);
    buffer_release(&sheet->cells);
    return !sheet->failed;
}

void sheet_line(struct sheet *sheet, const char *format, ...)
{
    if (sheet->json)
        return;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        sheet->failed = true;
        return;
    }
    struct buffer line = { 0 };
    text_append(&line, text);
    print_line(sheet, &line);
    free(text);
}

void sheet_blank_line(struct sheet *sheet)
{
    sheet_line(sheet, "%s", "");
}

static bool wants(const struct sheet *sheet, const char *key)
{
    return sheet->json && key && !sheet->failed;
}

/* Into the open object under the key, or onto the open list. */
static json_object *put(struct sheet *sheet, const char *key, json_object *value)
{
    json_object *parent = sheet->open[sheet->depth];
    value = json_object_is_type(parent, json_type_array) ? json_append(parent, value)
                                                         : json_put(parent, key, value);
    sheet->failed |= !value;
    return value;
}

static void open_container(struct sheet *sheet, const char *key, json_object *(*make)(void))
{
    json_object *container = wants(sheet, key) ? put(sheet, key, make()) : NULL;
    sheet->open[++sheet->depth] = container;
}

void sheet_open_list(struct sheet *sheet, const char *key)
{
    open_container(sheet, key, json_object_new_array);
    if (!sheet->column_count)
        sheet->table_depth = sheet->depth;
}

void sheet_open_object(struct sheet *sheet, const char *key)
{
    open_container(sheet, key, json_object_new_object);
}

void sheet_open_row(struct sheet *sheet)
{
    sheet_open_object(sheet, "");
    sheet->next_column = 0;
}

/* A row's text takes a tenth of the memory of its objects. */
static void pack_row(struct sheet *sheet, json_object *list, json_object *row)
{
    json_object *packed = json_object_new_boolean(true);
    char *text = strdup(json_text(row));
    if (!packed || !text) {
        free(text);
        json_object_put(packed);
        sheet->failed = true;
        return;
    }
    sheet->failed = (sheet->bytes += strlen(text)) > sheet->most_bytes;
    json_object_set_serializer(packed, json_object_userdata_to_json_string, text, json_object_free_userdata);
    json_object_array_put_idx(list, json_length(list) - 1, packed);
}

void sheet_close(struct sheet *sheet)
{
    if (sheet->most_bytes && !sheet->failed && sheet->depth == 2 && sheet->open[2] &&
        json_length(sheet->open[1]))
        pack_row(sheet, sheet->open[1], sheet->open[2]);
    if (sheet->depth-- == sheet->table_depth)
        print_table(sheet);
}

static bool shows(const struct sheet *sheet, const char *heading)
{
    return !sheet->json && heading && sheet->next_column < SHEET_COLUMNS;
}

static void add_cell(struct sheet *sheet, const char *heading, const char *text, bool right)
{
    struct sheet_column *column = &sheet->columns[sheet->next_column++];
    if (sheet->next_column > sheet->column_count) {
        *column = (struct sheet_column){ heading, right };
        sheet->column_count++;
    }
    column->width = MAX(column->width, MIN(text_width(text), WIDEST_COLUMN));
    buffer_append(&sheet->cells, text, strlen(text) + 1);
}

void sheet_text(struct sheet *sheet, const char *key, const char *heading, const char *text)
{
    if (wants(sheet, key))
        put(sheet, key, json_new_text(text));
    if (shows(sheet, heading))
        add_cell(sheet, heading, text, false);
}

void sheet_figure(struct sheet *sheet, const char *heading, const char *text)
{
    if (shows(sheet, heading))
        add_cell(sheet, heading, text, true);
}

void sheet_value(struct sheet *sheet, const char *key, const char *heading, int64_t value, const char *unit)
{
    if (wants(sheet, key))
        put(sheet, key, json_object_new_int64(value));
    if (shows(sheet, heading))
        add_cell(sheet, heading, format_value(value, unit).text, true);
}

void sheet_nonzero(struct sheet *sheet, const char *key, const char *heading, int64_t value, const char *unit)
{
    sheet_value(sheet, key, value ? heading : NULL, value, unit);
    if (!value)
        sheet_figure(sheet, heading, "");
}

void sheet_change(struct sheet *sheet, const char *key, const char *heading, int64_t value, const char *unit)
{
    sheet_value(sheet, key, NULL, value, unit);
    sheet_figure(sheet, heading, value ? format_change(value, unit).text : "");
}

void sheet_share(struct sheet *sheet, const char *key, const char *heading, double fraction)
{
    if (wants(sheet, key)) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.4f", fraction);
        put(sheet, key, json_object_new_double_s(fraction, digits));
    }
    sheet_figure(sheet, heading, format_percent(fraction).text);
}

void sheet_time(struct sheet *sheet, const char *key, const char *heading, int64_t time)
{
    sheet_value(sheet, key, NULL, time, UNIT_MICROSECONDS);
    if (shows(sheet, heading))
        add_cell(sheet, heading, time_on_clock(sheet->recording, time, 3).text, false);
}

void sheet_flag(struct sheet *sheet, const char *key, bool value)
{
    if (wants(sheet, key))
        put(sheet, key, json_object_new_boolean(value));
}

void sheet_range(struct sheet *sheet, struct range range)
{
    int64_t epoch = recording_epoch(sheet->recording);
    sheet_time(sheet, "from", NULL, range.from);
    sheet_time(sheet, "to", NULL, range.to);
    sheet_text(sheet, "fromTime", NULL, format_iso_time(epoch + range.from).text);
    sheet_text(sheet, "toTime", NULL, format_iso_time(epoch + range.to).text);
}

void sheet_item(struct sheet *sheet, int indent, const char *text)
{
    sheet_text(sheet, "", NULL, text);
    sheet_line(sheet, "%*s%s", indent, "", text);
}

struct figure sheet_range_text(const struct recording *recording, struct range range)
{
    int decimals = range_length(range) < MINUTE;
    struct figure text;
    snprintf(text.text, sizeof text.text, "%s to %s", time_on_clock(recording, range.from, decimals).text,
             time_on_clock(recording, range.to, decimals).text);
    return text;
}
