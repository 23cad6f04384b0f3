/* Every spike in the history, newest first, with its likely cause. */
#include "views/charts.h"

struct spike_list {
    struct screen *screen;
    struct table table;
};

enum { TIME, LENGTH, PEAK, EXCESS, CAUSE, THREAD, SPIKE_COLUMNS };

static const struct table_column columns[SPIKE_COLUMNS] = {
    [TIME] = { "Began", 12 },
    [LENGTH] = { "Lasted", 7, .right = true },
    [PEAK] = { "Peak", 5, .right = true },
    [EXCESS] = { "Extra CPU", 9, .needs = 100, .right = true },
    [CAUSE] = { "Likely cause", 20, .grow = 4 },
    [THREAD] = { "Thread", 16, .grow = 1, .needs = 100 },
};

static const struct spike *spike_in_row(const struct screen *screen, size_t row)
{
    return &screen->spikes.items[screen->spikes.count - 1 - row];
}

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    struct screen *screen = ((struct spike_list *)context)->screen;
    const struct spike *spike = spike_in_row(screen, row);
    if (column == TIME) {
        pen_text(pen, spike_style(spike), "▼ ");
        pen_text(pen, STYLE_TEXT, time_on_clock(screen->recording, spike->range.from, 1).text);
    } else if (column == LENGTH || column == EXCESS) {
        pen_right(pen, STYLE_TEXT, "%s",
                  format_duration(column == LENGTH ? range_length(spike->range) : spike->excess).text);
    } else if (column == PEAK) {
        pen_right(pen, STYLE_TEXT, "%s", format_value(spike->peak, UNIT_PERMILLE).text);
    } else {
        struct spike_cause cause = spike_cause(screen->analyzer, spike);
        if (column == CAUSE)
            pen_name(pen, STYLE_TEXT, cause.text);
        else
            pen_thread(pen, STYLE_DIM, cause.thread);
        if (column == CAUSE && spike->start_up)
            pen_optional(pen, STYLE_DIM, " (start-up)");
    }
}

static uint64_t row_key(void *context, size_t row)
{
    return spike_in_row(((struct spike_list *)context)->screen, row)->peak_time;
}

static const struct table_model model = { columns, SPIKE_COLUMNS, draw_cell, row_key };

/* The screen owns the spikes, and may have found others since the last update. */
static bool follow_spikes(void *state, struct screen *screen)
{
    struct spike_list *view = state;
    view->screen = screen;
    if (view->table.count != screen->spikes.count)
        table_refill(&view->table, &model, view, screen->spikes.count);
    return true;
}

static bool update(void *state, struct screen *screen)
{
    return !spikes_prepare(screen->analyzer, &screen->spikes) && follow_spikes(state, screen);
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct spike_list *view = state;
    follow_spikes(view, screen);
    pen_format(title, STYLE_TITLE, " %zu spike%s in all of the history ", view->table.count,
               view->table.count == 1 ? "" : "s");
    if (view->table.count)
        table_draw(&view->table, &model, view, title->canvas, area);
    else
        draw_explanation(title->canvas, area, "No spikes",
                         "The process has never used much more CPU than just before and after.");
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct spike_list *view = state;
    follow_spikes(view, screen);
    if (!table_opens(&view->table, command))
        return table_move(&view->table, command);
    timeline_select(&screen->timeline, spike_in_row(screen, view->table.cursor)->range);
    screen_show(screen, TAB_CPU, &hotspots_pane);
    return true;
}

const struct pane spikes_pane = {
    "Spikes",
    sizeof(struct spike_list),
    update,
    draw,
    act,
    NULL,
    (const struct hint[]){ { ACTION_ENTER, "its hot spots" }, { 0 } },
};
