/* The class histogram, with the change since the one before. */
#include "analysis/histogram.h"
#include "ui/screen.h"

#include <string.h>

struct histogram_view {
    struct histogram histogram; /* only its figures last */
    ARRAY(struct histogram_row) rows;
    struct strings names;
    struct table table;
};

enum { BYTES, BYTES_CHANGE, SHARE, COUNT, COUNT_CHANGE, NAME, HISTOGRAM_COLUMNS };

static const struct table_column columns[HISTOGRAM_COLUMNS] = {
    [BYTES] = { "Size", 8, .right = true, .sorts = true },
    [BYTES_CHANGE] = { "Change", 9, .right = true, .sorts = true },
    [SHARE] = { "", 12, .needs = 100 },
    [COUNT] = { "Objects", 11, .needs = 56, .right = true, .sorts = true },
    [COUNT_CHANGE] = { "Change", 11, .needs = 72, .right = true, .sorts = true },
    [NAME] = { "Class", 12, .grow = 1, .sorts = true },
};

static int64_t figure_of(const struct histogram_row *row, int column)
{
    const int64_t figures[HISTOGRAM_COLUMNS] = { row->bytes, row->bytes_change, 0, row->count,
                                                 row->count_change };
    return figures[column];
}

static void draw_cell(void *context, size_t index, int column, struct pen *pen)
{
    const struct histogram_view *view = context;
    const struct histogram_row *row = &view->rows.items[index];
    const char *unit = column < COUNT ? UNIT_BYTES : UNIT_COUNT, *dot = strrchr(row->name, '.');
    int64_t figure = figure_of(row, column);
    if (column == NAME)
        pen_qualified(pen, STYLE_TEXT, row->name, dot ? dot + 1 : row->name);
    else if (column == SHARE)
        pen_bar(pen, STYLE_MEMORY, (double)row->bytes / (double)MAX(view->histogram.all.bytes, 1));
    else if (column == BYTES || column == COUNT)
        pen_right(pen, STYLE_TEXT, "%s", format_value(figure, unit).text);
    else if (figure)
        pen_right(pen, figure > 0 ? STYLE_BAD : STYLE_GOOD, "%s", format_change(figure, unit).text);
}

static const struct table_model model = { columns, HISTOGRAM_COLUMNS, draw_cell };

static int by_column(const void *left, const void *right, void *context)
{
    const struct table *table = context;
    const struct histogram_row *a = left, *b = right;
    int64_t first = figure_of(a, table->sort), second = figure_of(b, table->sort);
    int order = first != second ? (first < second ? 1 : -1) : strcmp(a->name, b->name);
    return table->inverted ? -order : order;
}

static bool update(void *state, struct screen *screen)
{
    struct histogram_view *view = state;
    view->histogram = histogram_get(screen->recording);
    view->rows.count = 0;
    for (size_t i = 0; i < view->histogram.count; i++) {
        struct histogram_row row = histogram_row(&view->histogram, i);
        row.name = strings_text(&view->names, strings_intern_text(&view->names, row.name));
        if (text_matches(row.name, screen->search))
            (void)array_push(&view->rows, row);
    }
    if (view->rows.count)
        qsort_r(view->rows.items, view->rows.count, sizeof *view->rows.items, by_column, &view->table);
    table_refill(&view->table, &model, view, view->rows.count);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct histogram_view *view = state;
    const struct histogram *histogram = &view->histogram;
    if (!histogram->taken) {
        draw_explanation(title->canvas, area, "No class histogram",
                         screen->link ? "Enter takes one, after saying how long the JVM will pause."
                         : screen->recording->has_heap ? "S opens this snapshot's heap."
                                                       : "None was taken before this snapshot.");
        return;
    }
    pen_format(title, STYLE_TITLE, " %s, %s ", format_bytes(histogram->all.bytes).text,
               histogram_label(histogram));
    pen_optional(title, STYLE_DIM, " at %s ", time_on_clock(screen->recording, histogram->time, 0).text);
    if (histogram->compared)
        pen_optional(title, STYLE_DIM, " %s since %s ",
                     format_change(histogram->all.bytes_change, UNIT_BYTES).text,
                     time_on_clock(screen->recording, histogram->previous_time, 0).text);
    pen_optional(title, STYLE_DIM, " %s objects ", format_count(histogram->all.count).text);
    table_draw(&view->table, &model, view, title->canvas, area);
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct histogram_view *view = state;
    if (command.action == ACTION_ENTER)
        histogram_dialog_open(screen);
    else if (table_sort(&view->table, &model, command))
        screen->pane_stale = true;
    else
        return table_move(&view->table, command);
    return true;
}

static void release(void *state)
{
    struct histogram_view *view = state;
    array_release(&view->rows);
    strings_release(&view->names);
}

const struct pane histogram_pane = {
    "Histogram",
    sizeof(struct histogram_view),
    update,
    draw,
    act,
    release,
    (const struct hint[]){
        { ACTION_ENTER, "take one" }, { ACTION_SORT_LEFT, "sort" }, { ACTION_DUMP, "heap" }, { 0 } },
};
