#include "ui/timeline.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

#define FINEST_STEP (2 * MILLISECOND)
#define TENTH (100 * MILLISECOND)

/* The steps that zooming stops at. The axis takes its ticks from the same list. */
static const int64_t round_steps[] = {
    FINEST_STEP, TENTH,       2 * TENTH,   5 * TENTH,   SECOND,   2 * SECOND,
    5 * SECOND,  10 * SECOND, 15 * SECOND, 30 * SECOND, MINUTE,   2 * MINUTE,
    5 * MINUTE,  10 * MINUTE, 30 * MINUTE, HOUR,        3 * HOUR, 12 * HOUR,
};
/* A live window widens through these as its history grows, and then scrolls. */
static const int64_t live_steps[] = { 2 * TENTH, 3 * TENTH,  4 * TENTH, 6 * TENTH,
                                      SECOND,    14 * TENTH, 2 * SECOND };

enum { FAR_COLUMNS = 10, TICK_COLUMNS = 14, TICK_HALF_WIDTH = 5 };

/* The first that is no less than `wanted`, or else the last. */
static int64_t step_among(const int64_t *steps, size_t count, int64_t wanted)
{
    size_t i = 0;
    while (i + 1 < count && steps[i] < wanted)
        i++;
    return steps[i];
}

static int64_t step_that_fits(const struct timeline *timeline, int64_t length)
{
    int64_t step = MAX(length / ((int64_t)timeline->grid.columns - 1), 0) + 1;
    int64_t unit = step < TENTH ? FINEST_STEP : TENTH;
    return (step + unit - 1) / unit * unit;
}

static int64_t step_of_history(const struct timeline *timeline)
{
    return step_that_fits(timeline, timeline->now - recording_start(timeline->recording));
}

static void lay_grid(struct timeline *timeline)
{
    size_t columns = timeline->grid.columns;
    int64_t step = timeline->step;
    int64_t earliest =
        MIN(recording_start(timeline->recording) + step * ((int64_t)columns - 1), timeline->now);
    timeline->end = timeline->panned ? MIN(MAX(timeline->end, earliest), timeline->now) : timeline->now;
    timeline->grid = grid_ending_at(timeline->recording, timeline->end, step, columns);
}

static void pan_to(struct timeline *timeline, int64_t end)
{
    timeline->panned = end < timeline->now;
    timeline->end = end;
    lay_grid(timeline);
}

static bool has_selection(const struct timeline *timeline)
{
    return range_length(timeline->selection) > 0;
}

void timeline_advance(struct timeline *timeline, int cells)
{
    bool in_use = timeline->has_cursor || has_selection(timeline);
    bool resized = timeline->grid.columns != (size_t)MAX(cells, 2);
    timeline->grid.columns = MAX(cells, 2);
    if (!timeline->frozen)
        timeline->now = recording_end(timeline->recording);
    if (!timeline->zoomed && (resized || !in_use)) {
        int64_t fit = step_of_history(timeline);
        timeline->step = timeline->live ? step_among(live_steps, COUNT_OF(live_steps), fit) : fit;
    }
    /* Scrolling stops before it would carry off what the user is looking at. */
    int64_t watched = timeline->has_cursor ? timeline->cursor : timeline->selection.from;
    int64_t reach = timeline->step * ((int64_t)timeline->grid.columns * 9 / 10);
    if (in_use && (!timeline->panned || resized) && timeline->now > watched + reach)
        pan_to(timeline, MAX(watched + reach, resized ? 0 : timeline->end));
    lay_grid(timeline);
}

struct range timeline_range(const struct timeline *timeline)
{
    if (has_selection(timeline))
        return timeline->selection;
    struct range recorded = { recording_start(timeline->recording), timeline->now + 1 };
    return range_overlap(grid_range(timeline->grid), recorded);
}

int64_t timeline_moment(const struct timeline *timeline)
{
    int64_t end = timeline->has_cursor ? timeline_cursor_range(timeline).to : timeline_range(timeline).to;
    return MIN(end - 1, timeline->now);
}

int64_t timeline_column(const struct timeline *timeline, int64_t time)
{
    int64_t offset = time - timeline->grid.start, step = timeline->grid.step;
    return (offset < 0 ? offset - step + 1 : offset) / step;
}

static struct range cell_around(const struct timeline *timeline, int64_t time)
{
    int64_t from = timeline->grid.start + timeline_column(timeline, time) * timeline->grid.step;
    return (struct range){ from, from + timeline->grid.step };
}

struct range timeline_cursor_range(const struct timeline *timeline)
{
    return cell_around(timeline, timeline->cursor);
}

static void put_cursor(struct timeline *timeline, int64_t time)
{
    timeline->has_cursor = true;
    timeline->cursor = MAX(MIN(time, timeline->now - 1), recording_start(timeline->recording));
    struct range window = grid_range(timeline->grid), cell = timeline_cursor_range(timeline);
    if (cell.from < window.from)
        pan_to(timeline, cell.from + range_length(window));
    else if (cell.to > window.to)
        pan_to(timeline, cell.to);
    if (timeline->selecting) {
        struct range anchor = cell_around(timeline, timeline->anchor);
        timeline->selection = (struct range){ MIN(anchor.from, cell.from), MAX(anchor.to, cell.to) };
    }
}

static void move_cursor(struct timeline *timeline, int columns)
{
    put_cursor(timeline, timeline->has_cursor ? timeline->cursor + columns * timeline->grid.step
                                              : timeline_moment(timeline));
}

void timeline_select(struct timeline *timeline, struct range range)
{
    timeline->selection = range;
    timeline->selecting = timeline->has_cursor = false;
    struct range window = grid_range(timeline->grid);
    if (range.from >= window.from && MIN(range.to, timeline->now) <= window.to)
        return;
    timeline->step = MAX(timeline->step, step_that_fits(timeline, range_length(range)));
    pan_to(timeline, (range.from + range.to + timeline->step * (int64_t)timeline->grid.columns) / 2);
}

void timeline_zoom_about(struct timeline *timeline, int steps_out, int column)
{
    int64_t columns = timeline->grid.columns, after = columns - 1 - MAX(MIN(column, columns - 1), 0);
    int64_t pivot = grid_range(timeline->grid).to - after * timeline->grid.step - timeline->grid.step / 2;
    int64_t widest = MAX(step_of_history(timeline), timeline->step);
    int64_t wanted = steps_out > 0 ? timeline->step * 3 / 2 : timeline->step / 3;
    wanted = step_among(round_steps, COUNT_OF(round_steps), MAX(wanted, TENTH));
    timeline->step = MIN(wanted, steps_out > 0 ? widest : timeline->step);
    timeline->zoomed = true;
    pan_to(timeline, after || timeline->panned ? pivot + after * timeline->step + 1 : timeline->now);
    if (timeline->step >= step_of_history(timeline))
        pan_to(timeline, timeline->now);
}

static void zoom_by_key(struct timeline *timeline, int steps_out)
{
    int64_t middle = (timeline->selection.from + timeline->selection.to) / 2;
    int64_t column = timeline->has_cursor      ? timeline_column(timeline, timeline->cursor)
                     : has_selection(timeline) ? timeline_column(timeline, middle)
                                               : (int64_t)timeline->grid.columns;
    timeline_zoom_about(timeline, steps_out, (int)MAX(MIN(column, (int64_t)timeline->grid.columns), 0));
}

static int64_t column_middle(const struct timeline *timeline, int column)
{
    column = MAX(MIN(column, (int)timeline->grid.columns - 1), 0);
    return grid_column(timeline->grid, column).from + timeline->grid.step / 2;
}

void timeline_press(struct timeline *timeline, int column)
{
    timeline->selecting = false;
    put_cursor(timeline, column_middle(timeline, column));
    timeline->anchor = timeline->cursor;
}

void timeline_drag(struct timeline *timeline, int column)
{
    timeline->selecting = true;
    put_cursor(timeline, column_middle(timeline, column));
}

void timeline_release(struct timeline *timeline)
{
    timeline->has_cursor &= !timeline->selecting;
    timeline->selecting = false;
}

static void set_range_end(struct timeline *timeline, bool start)
{
    timeline->selecting = false;
    move_cursor(timeline, 0);
    struct range cell = timeline_cursor_range(timeline), range = timeline_range(timeline);
    timeline->selection = start ? (struct range){ cell.from, MAX(range.to, cell.to) }
                                : (struct range){ MIN(range.from, cell.from), cell.to };
}

static bool go_back(struct timeline *timeline)
{
    if (timeline->has_cursor || has_selection(timeline)) {
        timeline->selecting = timeline->has_cursor = false;
        timeline->selection = (struct range){ 0 };
        pan_to(timeline, timeline->now);
    } else if (range_length(timeline->baseline)) {
        timeline->baseline = (struct range){ 0 };
    } else if (timeline->panned) {
        pan_to(timeline, timeline->now);
    } else {
        return false;
    }
    return true;
}

bool timeline_act(struct timeline *timeline, enum action action)
{
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        move_cursor(timeline, action == ACTION_LEFT ? -1 : 1);
        return true;
    case ACTION_FAR_LEFT:
    case ACTION_FAR_RIGHT:
        move_cursor(timeline, 0);
        move_cursor(timeline, action == ACTION_FAR_LEFT ? -FAR_COLUMNS : FAR_COLUMNS);
        return true;
    case ACTION_SELECT:
    case ACTION_ENTER:
        if (timeline->selecting) {
            timeline_release(timeline);
        } else if (action == ACTION_SELECT) {
            move_cursor(timeline, 0);
            timeline->anchor = timeline->cursor;
            timeline->selecting = true;
            move_cursor(timeline, 0);
        }
        return true;
    case ACTION_RANGE_START:
    case ACTION_RANGE_END:
        set_range_end(timeline, action == ACTION_RANGE_START);
        return true;
    case ACTION_ZOOM_IN:
    case ACTION_ZOOM_OUT:
        zoom_by_key(timeline, action == ACTION_ZOOM_IN ? -1 : 1);
        return true;
    case ACTION_ZOOM_RESET:
        timeline->zoomed = timeline->panned = false;
        timeline->grid.columns = 0; /* so that the next advance chooses afresh */
        return true;
    case ACTION_FREEZE:
        timeline->frozen = timeline->live && !timeline->frozen;
        return true;
    case ACTION_BACK:
        return go_back(timeline);
    default:
        return false;
    }
}

static void shade_range(const struct timeline *timeline, struct canvas *canvas, struct rect plot,
                        struct range range, unsigned shade)
{
    range = range_overlap(range, grid_range(timeline->grid));
    if (!range_length(range))
        return;
    int first = timeline_column(timeline, range.from), last = timeline_column(timeline, range.to - 1);
    canvas_shade(canvas, (struct rect){ plot.x + first, plot.y, last + 1 - first, plot.height }, shade);
}

void timeline_shade(const struct timeline *timeline, struct canvas *canvas, struct rect plot)
{
    shade_range(timeline, canvas, plot, timeline->baseline, SHADE_BASELINE);
    shade_range(timeline, canvas, plot, timeline->selection, SHADE_RANGE);
    if (timeline->has_cursor)
        shade_range(timeline, canvas, plot, timeline_cursor_range(timeline), SHADE_CURSOR);
}

void timeline_draw_axis(const struct timeline *timeline, struct canvas *canvas, struct rect axis)
{
    const struct recording *recording = timeline->recording;
    struct grid grid = timeline->grid;
    struct pen pen = pen_in(canvas, axis, 0);
    if (timeline->panned || timeline->live)
        pen_right(&pen, timeline->panned ? STYLE_WARNING : STYLE_DIM, " %s ",
                  timeline->panned   ? "more →"
                  : timeline->frozen ? "frozen"
                                     : "now");

    /* The cursor's time takes the place of any tick that it would touch. */
    struct figure moment = time_on_clock(recording, timeline_cursor_range(timeline).from, grid.step < SECOND);
    int moment_width = timeline->has_cursor ? text_width(moment.text) + 2 : 0;
    int64_t cursor_x = axis.x + timeline_column(timeline, timeline->cursor) - moment_width / 2;
    int moment_x = MAX(MIN(cursor_x, pen.end - moment_width), axis.x);

    int64_t tick = step_among(round_steps, COUNT_OF(round_steps), MAX(grid.step * TICK_COLUMNS, SECOND));
    int64_t first = grid.start + tick - (recording_epoch(recording) + grid.start) % tick;
    for (int64_t time = first; time < grid_range(grid).to; time += tick) {
        int x = axis.x + (int)timeline_column(timeline, time) - TICK_HALF_WIDTH;
        if (x < pen.x || (moment_width && x < moment_x + moment_width && x + 2 * TICK_HALF_WIDTH > moment_x))
            continue;
        pen.x = x;
        pen_optional(&pen, STYLE_DIM, " %s ", time_on_clock(recording, time, 0).text);
    }
    pen.x = moment_x;
    if (moment_width)
        pen_optional(&pen, STYLE_TEXT | SHADE_CURSOR, " %s ", moment.text);
}

void timeline_describe(const struct timeline *timeline, struct pen *pen)
{
    struct range range = timeline_range(timeline);
    bool selected = has_selection(timeline);
    int64_t length = range_length(range);
    int decimals = timeline->grid.step < TENTH ? 3 : selected;
    if (!selected && timeline->live && !timeline->panned && !timeline->frozen)
        pen_format(pen, STYLE_TITLE, " last %s ", format_duration(length - length % SECOND).text);
    else
        pen_format(pen, selected ? STYLE_ACCENT | STYLE_BOLD : STYLE_TITLE, " %s to %s ",
                   time_on_clock(timeline->recording, range.from, decimals).text,
                   time_on_clock(timeline->recording, range.to, decimals).text);
}
