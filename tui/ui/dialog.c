#include "ui/dialog.h"

#include "base/text.h"

#include <stdio.h>

void dialog_begin(struct dialog *dialog, struct rect area, int width)
{
    dialog->width = MAX(MIN(width, area.width - 4), 1);
    dialog->items.count = 0;
    page_clear(&dialog->text);
}

void dialog_release(struct dialog *dialog)
{
    page_release(&dialog->text);
    array_release(&dialog->items);
    *dialog = (struct dialog){ 0 };
}

void dialog_title(struct dialog *dialog, const char *title)
{
    snprintf(dialog->title, sizeof dialog->title, "%s", title);
}

void dialog_say(struct dialog *dialog, unsigned style, const char *text)
{
    page_paragraph(&dialog->text, style, 0, dialog->width, text);
}

void dialog_offer(struct dialog *dialog, size_t id, const char *label, const char *value,
                  unsigned value_style, const char *note)
{
    struct dialog_item item = { .id = id, .value_style = value_style };
    snprintf(item.label, sizeof item.label, "%s", label);
    snprintf(item.value, sizeof item.value, "%s", value);
    snprintf(item.note, sizeof item.note, "%s", note);
    (void)array_push(&dialog->items, item);
}

static void draw_item(void *context, size_t row, int column, struct pen *pen)
{
    const struct dialog_item *item = &((struct dialog *)context)->items.items[row];
    if (column == 0)
        pen_text(pen, STYLE_TEXT, item->label);
    else
        pen_text(pen, column == 1 ? item->value_style : STYLE_DIM, column == 1 ? item->value : item->note);
}

void dialog_draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    int lines = dialog->text.lines.count, items = dialog->items.count, gap = lines && items;
    int padding = lines + gap + items + 4 <= area.height;
    int width = dialog->width + 4, height = MIN(lines + gap + items + 2 + 2 * padding, area.height);
    struct rect box = { area.x + MAX(area.width - width, 0) / 2, area.y + (area.height - height) / 2, width,
                        height };
    canvas_fade(canvas, area);
    canvas_target(canvas, area, ACTION_BACK, 0);
    canvas_target(canvas, box, ACTION_NONE, 0);
    canvas_fill(canvas, box, ' ', STYLE_TEXT);
    canvas_box(canvas, box, STYLE_ACCENT);
    struct pen pen = pen_in(canvas, rect_inset(box, 1, 0), 0);
    pen_format(&pen, STYLE_TITLE, " %s ", dialog->title);

    struct rect inside = rect_inset(box, 2, 1 + padding);
    page_draw(&dialog->text, canvas, rect_take_top(&inside, MIN(lines + gap, inside.height - MIN(items, 3))));
    struct table_column columns[] = { { "", 1 }, { "", 0 }, { "", 1, .grow = 1 } };
    for (int i = 0; i < items; i++) {
        columns[0].width = MAX(columns[0].width, text_width(dialog->items.items[i].label));
        columns[1].width = MAX(columns[1].width, text_width(dialog->items.items[i].value));
    }
    struct table_model model = { columns, COUNT_OF(columns), draw_item, .headless = true };
    table_refill(&dialog->table, &model, dialog, items);
    table_draw(&dialog->table, &model, dialog, canvas, inside);
}

const struct dialog_item *dialog_act(struct dialog *dialog, struct command command)
{
    struct table *table = &dialog->table;
    if (!dialog->items.count) {
        page_act(&dialog->text, command, "");
        return NULL;
    }
    bool chosen = table_opens(table, command) || command.action == ACTION_FREEZE;
    table_move(table, command);
    return chosen && table->cursor < dialog->items.count ? &dialog->items.items[table->cursor] : NULL;
}
