#include "ui/table.h"

enum { GAP = 2 };

void table_refill(struct table *table, const struct table_model *model, void *context, size_t count)
{
    table->count = count;
    for (size_t row = 0; model->key && (table->cursor || model->sticky) && row < count; row++) {
        if (model->key(context, row) == table->key) {
            table->cursor = row;
            break;
        }
    }
    table->cursor = MIN(table->cursor, MAX(count, 1) - 1);
}

static void share_width(const struct table_model *model, int width, int widths[TABLE_MAX_COLUMNS])
{
    int spare = width + GAP, shares = 0;
    for (int i = 0; i < model->column_count; i++) {
        const struct table_column *column = &model->columns[i];
        widths[i] = width >= column->needs ? column->width : 0;
        spare -= widths[i] ? widths[i] + GAP : 0;
        shares += widths[i] ? column->grow : 0;
    }
    for (int i = 0; i < model->column_count && shares; i++) {
        int grow = widths[i] ? model->columns[i].grow : 0;
        int extra = spare * grow / shares;
        widths[i] = grow ? MAX(widths[i] + extra, 1) : widths[i];
        spare -= extra;
        shares -= grow;
    }
}

static void draw_heading(const struct table *table, const struct table_column *column, int index,
                         struct pen *pen)
{
    bool sorted = column->sorts && table->sort == index;
    /* The arrow's usual stand-in is a letter, which would join the title. */
    const char *down = pen->canvas->glyphs == GLYPHS_ASCII ? "*" : "▼";
    const char *arrow = !sorted ? "" : table->inverted ? "▲" : down;
    unsigned style = sorted ? STYLE_ACCENT : STYLE_DIM;
    canvas_target(pen->canvas, (struct rect){ pen->x, pen->y, pen_room(pen), 1 }, ACTION_PICK_COLUMN, index);
    if (column->right)
        pen_right(pen, style, "%s%s", arrow, column->title);
    else
        pen_format(pen, style, "%s%s", column->title, arrow);
}

void table_draw(struct table *table, const struct table_model *model, void *context, struct canvas *canvas,
                struct rect area)
{
    struct rect heading = rect_take_top(&area, !model->headless && area.height > 1);
    size_t page = table->page = MAX(area.height, 1);
    table->top = MIN(MIN(table->top, table->cursor), table->count - MIN(table->count, page));
    table->top = MAX(table->top, table->cursor + 1 - MIN(table->cursor + 1, page));
    int shown = MIN((size_t)area.height, table->count - MIN(table->top, table->count));
    if (model->key && table->count)
        table->key = model->key(context, table->cursor);

    int widths[TABLE_MAX_COLUMNS];
    share_width(model, area.width, widths);
    for (int i = 0, x = area.x; i < model->column_count; x += widths[i] ? widths[i] + GAP : 0, i++) {
        int width = MIN(widths[i], area.x + area.width - x);
        if (width <= 0)
            continue;
        struct pen pen = pen_in(canvas, (struct rect){ x, heading.y, width, heading.height }, 0);
        draw_heading(table, &model->columns[i], i, &pen);
        for (int row = 0; row < shown; row++) {
            pen = pen_in(canvas, (struct rect){ x, area.y, width, area.height }, row);
            model->draw_cell(context, table->top + row, i, &pen);
        }
    }
    for (int row = 0; row < shown; row++) {
        struct rect line = { area.x - 1, area.y + row, area.width + 2, 1 };
        canvas_target(canvas, line, ACTION_PICK_ROW, table->top + row);
        if (table->top + row == table->cursor)
            canvas_shade(canvas, line, SHADE_ROW);
    }
    scroll_bar(canvas, area, table->top, table->count);
}

bool scroll_move(size_t *position, size_t last, int page, struct command command)
{
    int64_t to = *position;
    switch (command.action) {
    case ACTION_UP:
    case ACTION_DOWN:
        to += command.action == ACTION_UP ? -1 : 1;
        break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        to += command.action == ACTION_PAGE_UP ? -page : page;
        break;
    case ACTION_FIRST:
    case ACTION_LAST:
        to = command.action == ACTION_FIRST ? 0 : last;
        break;
    case ACTION_PICK_ROW:
        to = command.value;
        break;
    default:
        return false;
    }
    *position = MIN((size_t)MAX(to, 0), last);
    return true;
}

void scroll_bar(struct canvas *canvas, struct rect area, size_t top, size_t count)
{
    size_t height = area.height;
    if (height < 2 || count <= height)
        return;
    size_t length = MAX(height * height / count, 1);
    size_t offset = MIN(top, count - height) * (height - length) / (count - height);
    canvas_fill(canvas, (struct rect){ area.x + area.width + 1, area.y + offset, 1, length }, L'┃',
                STYLE_DIM);
}

bool table_move(struct table *table, struct command command)
{
    return scroll_move(&table->cursor, MAX(table->count, 1) - 1, table->page, command);
}

bool table_opens(const struct table *table, struct command command)
{
    return table->count && (command.action == ACTION_ENTER ||
                            (command.action == ACTION_PICK_ROW && (size_t)command.value == table->cursor));
}

bool table_sort(struct table *table, const struct table_model *model, struct command command)
{
    int count = model->column_count, column = table->sort;
    if (command.action == ACTION_PICK_COLUMN) {
        column = command.value;
    } else if (command.action == ACTION_SORT_LEFT || command.action == ACTION_SORT_RIGHT) {
        do
            column = (column + (command.action == ACTION_SORT_LEFT ? count - 1 : 1)) % count;
        while (column != table->sort && !model->columns[column].sorts);
    } else if (command.action != ACTION_SORT_INVERT) {
        return false;
    }
    if (column >= count || !model->columns[column].sorts)
        return false;
    table->inverted = column == table->sort && !table->inverted;
    table->sort = column;
    table->cursor = 0;
    return true;
}
