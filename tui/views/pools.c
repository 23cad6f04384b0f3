/* The JVM's memory pools. */
#include "views/charts.h"

#include <string.h>

struct pool {
    const char *series;
    const char *name;
    bool heap;
    struct bucket used;
};

struct pools {
    struct screen *screen;
    ARRAY(struct pool) rows;
    struct table table;
};

enum { NAME, AREA, LAST, LOW, PEAK, HISTORY, POOL_COLUMNS };

static const struct table_column columns[POOL_COLUMNS] = {
    [NAME] = { "Pool", 22, .grow = 1 },    [AREA] = { "Area", 8, .needs = 90 },
    [LAST] = { "Used", 8, .right = true }, [LOW] = { "Least", 8, .needs = 70, .right = true },
    [PEAK] = { "Most", 8, .right = true }, [HISTORY] = { "Over the range", 14, .grow = 2, .needs = 60 },
};

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    struct pools *view = context;
    const struct pool *pool = &view->rows.items[row];
    if (column == NAME)
        pen_name(pen, STYLE_TEXT, pool->name);
    else if (column == AREA)
        pen_text(pen, STYLE_DIM, pool->heap ? "heap" : "non-heap");
    else if (column == HISTORY)
        charts_draw_line(view->screen, pool->series, pool->heap ? STYLE_MEMORY : STYLE_JIT, pen);
    else
        pen_right(pen, column == LAST ? STYLE_TEXT : STYLE_DIM, "%s",
                  format_bytes(column == LAST  ? pool->used.last
                               : column == LOW ? pool->used.low
                                               : pool->used.peak)
                      .text);
}

static const struct table_model model = { columns, POOL_COLUMNS, draw_cell };

static void add_pools(struct pools *view, const char *group, bool heap)
{
    const struct recording *recording = view->screen->recording;
    for (size_t i = 0; i < recording->channels.count; i++) {
        const struct channel *channel = &recording->channels.items[i];
        if (channel->type != CHANNEL_SERIES || strncmp(channel->name, group, strlen(group)) != 0)
            continue;
        struct pool pool = { channel->name, channel->name + strlen(group), heap,
                             series_named_over(recording, channel->name,
                                               timeline_range(&view->screen->timeline)) };
        if (pool.used.covered && text_matches(pool.name, view->screen->search))
            (void)array_push(&view->rows, pool);
    }
}

static bool update(void *state, struct screen *screen)
{
    struct pools *view = state;
    view->screen = screen;
    view->rows.count = 0;
    add_pools(view, "heappool.", true);
    add_pools(view, "nonheappool.", false);
    table_refill(&view->table, &model, view, view->rows.count);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct pools *view = state;
    timeline_describe(&screen->timeline, title);
    if (view->rows.count)
        table_draw(&view->table, &model, view, title->canvas, area);
    else
        draw_explanation(title->canvas, area, "No pools",
                         "None was read in this range, or none matches the search.");
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct pools *view = state;
    if (!table_opens(&view->table, command))
        return table_move(&view->table, command);
    charts_toggle(screen, view->rows.items[view->table.cursor].series);
    return true;
}

static void release(void *state)
{
    array_release(&((struct pools *)state)->rows);
}

const struct pane pools_pane = {
    "Pools",
    sizeof(struct pools),
    update,
    draw,
    act,
    release,
    (const struct hint[]){ { ACTION_ENTER, "chart it" }, { 0 } },
};
