/* Threads by pool, with their CPU, allocation and states over time; and the same threads by allocation alone.
 */
#include "views/stacks.h"

#include "analysis/deadlocks.h"
#include "base/clock.h"

#include <stdio.h>
#include <string.h>

enum { OPEN_POOL_LIMIT = 4 };
enum { NAME, STATE, CPU, ALLOCATION, HISTORY, WHERE, THREAD_COLUMNS };

/* A pool, or one of its threads. */
struct line {
    const struct thread_pool *pool;
    const struct thread_row *row; /* NULL for the pool's own line */
    uint32_t frame;
    bool open;
};

struct threads {
    const struct screen *screen;
    bool flat; /* no pools, and only the threads that allocated */
    struct thread_table source;
    ARRAY(struct line) lines;
    struct map toggled; /* pools, by the hash of their names */
    struct table table;
    struct grid grid;
    ARRAY(uint8_t) history; /* for the lines on show */
};

static uint64_t pool_key(const struct thread_pool *pool)
{
    return hash_bytes(pool->name, strlen(pool->name)) | (uint64_t)1 << 63;
}

static uint64_t line_key(void *context, size_t index)
{
    const struct line *line = &((struct threads *)context)->lines.items[index];
    return line->row ? line->row->thread : pool_key(line->pool);
}

static const struct thread *thread_of(const struct threads *view, const struct thread_row *row)
{
    return &view->screen->recording->threads.items[row->thread];
}

static const char *line_name(const struct threads *view, const struct line *line)
{
    return line->row ? thread_of(view, line->row)->name : line->pool->name;
}

static int64_t line_value(const struct line *line, int column)
{
    const struct thread_row *row = line->row;
    const struct thread_pool *pool = line->pool;
    if (column == STATE && row)
        return row->frozen_since             ? 4
               : row->state == STATE_BLOCKED ? 3
               : row->state == STATE_RUNNING ? 2
                                             : row->alive;
    if (column == STATE)
        return pool->frozen                    ? 4
               : pool->in_state[STATE_BLOCKED] ? 3
               : pool->in_state[STATE_RUNNING] ? 2
                                               : pool->alive > 0;
    return column == CPU ? (row ? row->cpu : pool->cpu) : row ? row->allocated : pool->allocated;
}

static int compare_alone(const struct threads *view, const struct line *a, const struct line *b)
{
    int sort = view->table.sort;
    int order = sort == NAME ? 0 : DESCENDING(line_value(a, sort), line_value(b, sort));
    if (!order && sort == STATE)
        order = DESCENDING(line_value(a, CPU), line_value(b, CPU));
    order = order ? order : strverscmp(line_name(view, a), line_name(view, b));
    return view->table.inverted ? -order : order;
}

static int compare_lines(const void *left, const void *right, void *context)
{
    const struct threads *view = context;
    const struct line *a = left, *b = right;
    if (!view->flat && a->pool != b->pool) {
        int order = compare_alone(view, &(struct line){ a->pool }, &(struct line){ b->pool });
        return order ? order : DESCENDING(b->pool, a->pool);
    }
    return !a->row || !b->row ? !b->row - !a->row : compare_alone(view, a, b);
}

static void add_pool(struct threads *view, const struct thread_pool *pool)
{
    const struct screen *screen = view->screen;
    bool headed = !view->flat && pool->threads > 1;
    bool telling = pool->threads <= OPEN_POOL_LIMIT && pool->alive &&
                   thread_of(view, &view->source.rows.items[pool->first_row])->role <= ROLE_VIRTUAL;
    bool open = !headed || screen->search[0] || telling != (map_get(&view->toggled, pool_key(pool)) != 0);
    size_t before = view->lines.count;
    for (size_t i = 0; open && i < pool->threads; i++) {
        const struct thread_row *row = &view->source.rows.items[pool->first_row + i];
        if ((row->allocated || !view->flat) && text_matches(thread_of(view, row)->name, screen->search))
            (void)array_push(&view->lines,
                             (struct line){ pool, row, stack_telling_frame(screen->recording, row->stack) });
    }
    if (headed && (!open || view->lines.count > before))
        (void)array_push(&view->lines, (struct line){ pool, .open = open });
}

static void fill_history(struct threads *view, int width)
{
    const struct timeline *timeline = &view->screen->timeline;
    struct range range = timeline_range(timeline);
    /* A whole number of tenths keeps the columns still while the range grows. */
    int64_t tenth = SECOND / 10, step = (range_length(range) / width / tenth + 1) * tenth;
    view->grid = grid_ending_at(timeline->recording, range.to, step, width);
    size_t count = MIN(view->lines.count - view->table.top, (size_t)view->table.page);
    uint32_t *threads = calloc(count, sizeof *threads);
    view->history.count = threads && array_reserve(&view->history, count * width) ? count * width : 0;
    for (size_t i = 0; view->history.count && i < count; i++) {
        const struct thread_row *row = view->lines.items[view->table.top + i].row;
        threads[i] = row ? row->thread : 0;
    }
    if (view->history.count)
        threads_timeline(timeline->recording, threads, count, view->grid, view->history.items);
    free(threads);
}

static void draw_history(struct threads *view, size_t index, struct pen *pen)
{
    const struct line *line = &view->lines.items[index];
    const struct timeline *timeline = &view->screen->timeline;
    int width = pen_room(pen);
    if (index == view->table.top && width)
        fill_history(view, width);
    for (int state = STATE_RUNNING; !line->row && state < THREAD_STATES; state++)
        if (line->pool->in_state[state])
            pen_optional(pen, state_looks[state].style, "%zu %s ", line->pool->in_state[state],
                         state_looks[state].name);
    for (int x = 0; line->row && view->history.count && x < width; x++) {
        const struct state_look *look =
            &state_looks[view->history.items[(index - view->table.top) * width + x]];
        bool pointed = timeline->has_cursor && range_holds(grid_column(view->grid, x), timeline->cursor);
        canvas_put(pen->canvas, pen->x + x, pen->y, look->glyph, look->style | (pointed ? SHADE_CURSOR : 0));
    }
}

static bool in_cycle(const struct recording *recording, uint64_t java_id)
{
    for (size_t i = 0; i < deadlocks_count(recording); i++) {
        struct deadlock deadlock = deadlock_get(recording, i);
        for (size_t k = 0; k < deadlock.cycle; k++)
            if (deadlock_thread(&deadlock, k).java_id == java_id)
                return true;
    }
    return false;
}

static void draw_state(const struct threads *view, const struct line *line, struct pen *pen)
{
    const struct thread_row *row = line->row;
    if (!row && line->pool->frozen)
        pen_format(pen, STYLE_BAD, "%zu FROZEN", line->pool->frozen);
    else if (!row)
        pen_format(pen, STYLE_DIM, "%zu alive", line->pool->alive);
    else if (!row->alive || row->state == STATE_GONE)
        pen_text(pen, STYLE_DIM,
                 !row->alive                                 ? "ended"
                 : thread_of(view, row)->role > ROLE_VIRTUAL ? "internal"
                                                             : "unknown");
    else if (row->state == STATE_BLOCKED &&
             deadlocks_involve(view->screen->recording, thread_of(view, row)->java_id))
        pen_text(pen, STYLE_BAD,
                 in_cycle(view->screen->recording, thread_of(view, row)->java_id) ? "× DEADLOCK" : "× stuck");
    else if (row->frozen_since)
        pen_format(pen, STYLE_BAD, "%s FROZEN", state_looks[row->state].symbol);
    else
        pen_format(pen, state_looks[row->state].style, "%s %s", state_looks[row->state].symbol,
                   state_looks[row->state].name);
}

static void draw_cell(void *context, size_t index, int column, struct pen *pen)
{
    struct threads *view = context;
    const struct line *line = &view->lines.items[index];
    double length = MAX(range_length(view->source.range), 1), value = line_value(line, column);
    if (column == NAME) {
        if (!view->flat)
            pen_text(pen, STYLE_DIM,
                     !line->row                ? (line->open ? "▾ " : "▸ ")
                     : line->pool->threads > 1 ? "    "
                                               : "  ");
        struct pen name = *pen;
        name.end -= line->row ? 0 : (int)strlen(format_count((int64_t)line->pool->threads).text) + 3;
        pen_thread(&name,
                   !line->row         ? STYLE_TITLE
                   : line->row->alive ? STYLE_TEXT
                                      : STYLE_DIM,
                   line_name(view, line));
        pen->x = name.x;
        if (!line->row)
            pen_optional(pen, STYLE_DIM, " (%zu)", line->pool->threads);
    } else if (column == STATE) {
        draw_state(view, line, pen);
    } else if (column == CPU || column == ALLOCATION) {
        struct figure figure = column == CPU
                                   ? format_percent(value / length)
                                   : format_value((int64_t)(value * SECOND / length), UNIT_BYTE_RATE);
        pen_right(pen, value > 0 ? STYLE_TEXT : STYLE_DIM, "%s", value > 0 ? figure.text : "-");
    } else if (column == HISTORY && view->flat) {
        int64_t all = 0;
        for (size_t i = 0; i < view->source.pools.count; i++)
            all += view->source.pools.items[i].allocated;
        pen_right(pen, STYLE_TEXT, " %8s", format_bytes(line->row->allocated).text);
        pen_bar(pen, STYLE_APPLICATION, (double)line->row->allocated / MAX(all, 1));
    } else if (column == HISTORY) {
        draw_history(view, index, pen);
    } else if (line->frame) {
        draw_frame_name(pen, view->screen->recording, line->frame);
    }
}

#define THREAD_TABLE(history)                                             \
    {                                                                     \
        [NAME] = { "Thread", 20, .grow = 2, .sorts = true },              \
        [STATE] = { "State", 10, .needs = 56, .sorts = true },            \
        [CPU] = { "CPU", 5, .right = true, .sorts = true },               \
        [ALLOCATION] = { "Allocates", 10, .right = true, .sorts = true }, \
        [HISTORY] = { history, 20, .grow = 4, .needs = 74 },              \
        [WHERE] = { "Where", 26, .grow = 2, .needs = 106 },               \
    }

static const struct table_column pooled_columns[] = THREAD_TABLE("States over the range");
static const struct table_column flat_columns[] = THREAD_TABLE("Allocated in the range");

static struct table_model model_of(const struct threads *view)
{
    return (struct table_model){ view->flat ? flat_columns : pooled_columns, THREAD_COLUMNS, draw_cell,
                                 line_key };
}

static bool update(void *state, struct screen *screen)
{
    struct threads *view = state;
    if (!view->screen) {
        view->flat = screen_pane(screen) == &allocation_pane;
        view->table.sort = view->flat ? ALLOCATION : CPU;
    }
    view->screen = screen;
    view->lines.count = 0;
    struct query query = screen_query(screen);
    if (!threads_list(screen->recording, &query, &view->source))
        view->source.pools.count = view->source.rows.count = 0;
    for (size_t i = 0; i < view->source.pools.count; i++)
        add_pool(view, &view->source.pools.items[i]);
    if (view->lines.count)
        qsort_r(view->lines.items, view->lines.count, sizeof *view->lines.items, compare_lines, view);
    struct table_model model = model_of(view);
    table_refill(&view->table, &model, view, view->lines.count);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct threads *view = state;
    size_t alive = 0, frozen = 0;
    for (size_t i = 0; i < view->source.pools.count; i++) {
        alive += view->source.pools.items[i].alive;
        frozen += view->source.pools.items[i].frozen;
    }
    timeline_describe(&screen->timeline, title);
    if (!view->flat) {
        pen_optional(title, STYLE_DIM, " %s alive, the JVM's own included ", format_count(alive).text);
        if (view->source.rows.count > alive)
            pen_optional(title, STYLE_DIM, " %s ended ", format_count(view->source.rows.count - alive).text);
        if (frozen)
            pen_optional(title, STYLE_BAD, " %zu frozen ", frozen);
    }
    struct table_model model = model_of(view);
    if (view->lines.count)
        table_draw(&view->table, &model, view, title->canvas, area);
    else
        draw_explanation(
            title->canvas, area, view->flat ? "No thread was seen to allocate" : "No threads",
            "Threads are read once a second. Widen the range, or clear the search and the filters.");
}

static void focus(const struct threads *view, struct screen *screen, const struct line *line)
{
    screen->filters.thread = line->row ? line->row->thread : 0;
    snprintf(screen->filters.pool, sizeof screen->filters.pool, "%s", line->row ? "" : line->pool->name);
    /* Only platform Java threads have wall time. */
    const struct thread_row *row = line->row ? line->row : &view->source.rows.items[line->pool->first_row];
    bool watched = thread_of(view, row)->role == ROLE_JAVA;
    screen_show(screen, watched ? TAB_THREADS : TAB_CPU, &hotspots_pane);
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct threads *view = state;
    struct table_model model = model_of(view);
    if (!view->lines.count)
        return false;
    const struct line *line = &view->lines.items[view->table.cursor];
    if (table_opens(&view->table, command) && line->row) {
        screen_open(screen, &thread_dialog, line->row->thread);
    } else if (table_opens(&view->table, command)) {
        if (map_get(&view->toggled, pool_key(line->pool)))
            map_remove(&view->toggled, pool_key(line->pool));
        else
            map_put(&view->toggled, pool_key(line->pool), 1);
        screen->pane_stale = true;
    } else if (command.action == ACTION_FOCUS) {
        focus(view, screen, line);
    } else if (table_sort(&view->table, &model, command)) {
        screen->pane_stale = true;
    } else if (!table_move(&view->table, command)) {
        return false;
    }
    view->table.key = line_key(view, view->table.cursor);
    return true;
}

static void release(void *state)
{
    struct threads *view = state;
    threads_release(&view->source);
    array_release(&view->lines);
    array_release(&view->history);
    map_release(&view->toggled);
}

static const struct hint hints[] = {
    { ACTION_ENTER, "open" }, { ACTION_FOCUS, "its profile" }, { ACTION_SORT_LEFT, "sort" }, { 0 }
};

const struct pane threads_pane = { "Threads", sizeof(struct threads), update, draw, act, release, hints };
const struct pane allocation_pane = {
    "Allocation by thread", sizeof(struct threads), update, draw, act, release, hints
};
