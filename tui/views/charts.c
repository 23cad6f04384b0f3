#include "views/charts.h"

#include "analysis/subjects.h"
#include "base/clock.h"
#include "ui/chart.h"
#include "views/subjects.h"

#include <string.h>

enum { LEAST_PANE_HEIGHT = 6, FRAME_ROWS = 2 /* the lane of marks, and the axis */ };

struct reading {
    const char *label;
    const char *series;
    unsigned style;
};

static const struct chart_spec {
    const char *title;
    const char *series;
    unsigned style;
    int64_t least_top;
    struct reading layers[CHART_LAYERS]; /* the parts that the series is the sum of, if it has any */
    struct reading beside[3];            /* only in the title */
} specs[] = {
    { "CPU", "cpu.*", STYLE_APPLICATION, 1000,
      .layers = { { "app", "cpu.application", STYLE_APPLICATION },
                  { "GC", "cpu.gc", STYLE_GC },
                  { "JIT", "cpu.jit", STYLE_JIT },
                  { "other", "cpu.other", STYLE_OTHER } } },
    { "Heap", "heap.used", STYLE_MEMORY,
      .beside = { { "of", "heap.max" }, { "committed", "heap.committed" }, { "GC paused", "gc.paused" } } },
    { "Threads", "threads.*", STYLE_WAITING,
      .layers = { { "blocked", "threads.blocked", STYLE_BLOCKED },
                  { "running", "threads.running", STYLE_RUNNING },
                  { "I/O", "threads.io", STYLE_IO },
                  { "waiting", "threads.waiting", STYLE_WAITING } } },
    { "Blocked threads", "threads.blocked", STYLE_BLOCKED, 4, .beside = { { "of", "threads.*" } } },
    { "Allocation", "alloc.rate", STYLE_APPLICATION },
    { "GC paused", "gc.paused", STYLE_GC, 20, .beside = { { "pauses so far", "gc.count" } } },
    { "Non-heap", "nonheap.used", STYLE_JIT,
      .beside = { { "committed", "nonheap.committed" }, { "process resident", "process.rss" } } },
    { "Exceptions", SERIES_EXCEPTIONS, STYLE_BLOCKED, 10 },
    { "Classes", "classes.loaded", STYLE_OTHER, .beside = { { "unloaded", "classes.unloaded" } } },
};

struct placed_chart {
    struct chart_spec spec;
    int weight;
};

static const char *series_title(const struct channel *channel)
{
    return *channel->label ? channel->label : channel->name;
}

static struct chart_spec spec_named(const struct recording *recording, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        if (strcmp(specs[i].title, name) == 0)
            return specs[i];
    uint32_t channel = recording_channel(recording, CHANNEL_SERIES, name);
    return (struct chart_spec){ channel == NO_CHANNEL ? name
                                                      : series_title(&recording->channels.items[channel]),
                                name, STYLE_ACCENT };
}

static bool is_compact(struct screen *screen)
{
    return screen_tab(screen)->pane && tabs[screen->tab].later_chart_percent;
}

static int list_charts(struct screen *screen, struct placed_chart charts[TAB_CHARTS + 1])
{
    const struct tab *tab = &tabs[screen->tab];
    const char *extra = screen_tab(screen)->extra_chart;
    int count = 0;
    for (int i = 0; i < (is_compact(screen) ? 2 : TAB_CHARTS) && tab->charts[i].name; i++) {
        struct chart_spec spec = spec_named(screen->recording, tab->charts[i].name);
        if (strcmp(spec.title, CHART_PROBE_RATE) == 0 && *screen->probe_series)
            spec = (struct chart_spec){ screen->probe_series + strlen(SERIES_PROBE_PREFIX),
                                        screen->probe_series, STYLE_ACCENT, 10 };
        charts[count++] = (struct placed_chart){ spec, tab->charts[i].weight };
        if (i == 0 && extra)
            charts[count++] =
                (struct placed_chart){ spec_named(screen->recording, extra), tab->charts[i].weight };
    }
    return count;
}

int charts_height(struct screen *screen, int available)
{
    const struct tab *tab = &tabs[screen->tab];
    int percent = is_compact(screen) ? tab->later_chart_percent : tab->chart_percent;
    int least = FRAME_ROWS + 3;
    if (screen_tab(screen)->extra_chart) {
        percent = MIN(percent + 20, 68);
        least += 3;
    }
    int height = MIN(MAX(available * percent / 100, least), available - LEAST_PANE_HEIGHT);
    return height >= FRAME_ROWS + 2 ? height : 0;
}

/* Each column shows the peak of the whole, shared out as the layers' own peaks are. */
static double fill_columns(const struct recording *recording, const struct chart_spec *spec, struct grid grid,
                           struct bucket *buckets, struct chart_column *columns)
{
    for (int layer = 0; layer < CHART_LAYERS && spec->layers[layer].series; layer++) {
        struct series part = series_find(recording, spec->layers[layer].series);
        series_resample(recording, &part, grid, buckets);
        for (size_t i = 0; i < grid.columns; i++)
            columns[i].layers[layer] = buckets[i].covered ? MAX(buckets[i].peak, 0) : 0;
    }
    struct series whole = series_find(recording, spec->series);
    series_resample(recording, &whole, grid, buckets);
    double peak = -1;
    for (size_t i = 0; i < grid.columns; i++) {
        double total = buckets[i].covered ? MAX(buckets[i].peak, 0) : 0, parts = 0;
        for (int layer = 0; layer < CHART_LAYERS; layer++)
            parts += columns[i].layers[layer];
        for (int layer = 0; layer < CHART_LAYERS; layer++)
            columns[i].layers[layer] = parts > 0 ? columns[i].layers[layer] * total / parts
                                       : layer   ? 0
                                                 : total;
        columns[i].known = buckets[i].covered;
        peak = columns[i].known ? MAX(peak, total) : peak;
    }
    return peak;
}

static void draw_plot(struct screen *screen, const struct chart_spec *spec, struct canvas *canvas,
                      struct rect plot, struct grid cells, bool scale)
{
    struct grid grid = { cells.start, cells.step / CHART_DOTS_PER_CELL,
                         (size_t)plot.width * CHART_DOTS_PER_CELL };
    struct bucket *buckets = calloc(grid.columns + 1, sizeof *buckets);
    struct chart_column *columns = calloc(grid.columns + 1, sizeof *columns);
    double peak = buckets && columns ? fill_columns(screen->recording, spec, grid, buckets, columns) : -1;
    if (columns && peak >= 0) {
        struct chart chart = { columns, { spec->style }, series_find(screen->recording, spec->series).unit };
        for (int layer = 0; layer < CHART_LAYERS && spec->layers[layer].series; layer++)
            chart.styles[layer] = spec->layers[layer].style;
        for (size_t i = 0; i < grid.columns; i++)
            columns[i].known &= grid_column(grid, i).from <= screen->timeline.now;
        chart.base_matters = chart.styles[0] == STYLE_BLOCKED;
        chart.top = chart_top(MAX(peak, spec->least_top), chart.unit);
        chart_plot(canvas, plot, &chart);
        if (scale)
            chart_scale(canvas, plot, &chart);
    } else {
        struct pen pen = pen_in(canvas, plot, plot.height / 2);
        pen_text(&pen, STYLE_DIM, "nothing recorded in this time");
    }
    free(buckets);
    free(columns);
}

void charts_draw_line(struct screen *screen, const char *series, unsigned style, struct pen *pen)
{
    int width = pen_room(pen);
    if (!width)
        return;
    struct range range = timeline_range(&screen->timeline);
    struct grid grid = { range.from, MAX(range_length(range) / width, CHART_DOTS_PER_CELL), width };
    draw_plot(screen, &(struct chart_spec){ .series = series, .style = style }, pen->canvas,
              (struct rect){ pen->x, pen->y, width, 1 }, grid, false);
}

/* The peak under the cursor, the mean of the selection, or the mean of the last second. */
static bool read_series(const struct screen *screen, const char *name, struct figure *figure)
{
    const struct timeline *timeline = &screen->timeline;
    struct series series = series_find(screen->recording, name);
    bool at_cursor = timeline->has_cursor && !timeline->selecting;
    bool latest = !at_cursor && !range_length(timeline->selection);
    struct range range = at_cursor ? timeline_cursor_range(timeline)
                         : latest  ? (struct range){ timeline->end - SECOND, timeline->end }
                                   : timeline->selection;
    struct bucket bucket = series_over(screen->recording, &series, range);
    int64_t value = at_cursor ? bucket.peak : (int64_t)(bucket.mean + 0.5);
    if (latest && strcmp(series.unit, UNIT_PERMILLE) != 0)
        value = bucket.last;
    bool known = bucket.covered || (latest && series_latest(screen->recording, &series, &value));
    *figure = format_value(value, series.unit);
    return known;
}

static void draw_reading(struct screen *screen, const struct reading *reading, struct pen *pen)
{
    struct figure figure;
    if (!reading->series || !read_series(screen, reading->series, &figure) ||
        (int)(strlen(reading->label) + strlen(figure.text)) + (reading->style ? 5 : 3) > pen_room(pen))
        return;
    pen_text(pen, reading->style, reading->style ? " ■" : "");
    pen_format(pen, STYLE_DIM, " %s ", reading->label);
    pen_format(pen, STYLE_TEXT, "%s ", figure.text);
}

static void draw_title(struct screen *screen, const struct chart_spec *spec, struct pen *pen)
{
    struct figure figure;
    pen_format(pen, STYLE_TITLE, " %s ", spec->title);
    if (read_series(screen, spec->series, &figure))
        pen_format(pen, spec->style | STYLE_BOLD, "%s ", figure.text);
    for (size_t i = 0; i < COUNT_OF(spec->layers); i++)
        draw_reading(screen, &spec->layers[i], pen);
    for (size_t i = 0; i < COUNT_OF(spec->beside); i++)
        draw_reading(screen, &spec->beside[i], pen);
}

/* After an attach, most of a chart is blank. */
static void explain_beginning(struct screen *screen, struct canvas *canvas, struct rect plot)
{
    int64_t start = recording_start(screen->recording);
    struct pen pen = pen_in(canvas, plot, plot.height / 2);
    if (!screen->recording->complete || start < 2 * SECOND || start <= screen->timeline.grid.start ||
        !pen_room(&pen) || canvas_row(canvas, pen.y)[pen.x].glyph != ' ')
        return;
    pen.end = MIN(pen.end, pen.x + (int)timeline_column(&screen->timeline, start) - 1);
    if (!pen_optional(&pen, STYLE_DIM, " nothing recorded before %s",
                      time_on_clock(screen->recording, start, 0).text))
        pen_optional(&pen, STYLE_DIM, " not recorded");
}

void charts_draw(struct screen *screen, struct canvas *canvas, struct rect area)
{
    const struct timeline *timeline = &screen->timeline;
    struct placed_chart charts[TAB_CHARTS + 1];
    int count = MIN(list_charts(screen, charts), (area.height - FRAME_ROWS) / 2), weights = 0;
    if (count <= 0)
        return;
    /* Three charts that can be read say more than five of one row each. */
    while (count > 3 && !screen_tab(screen)->extra_chart && area.height - FRAME_ROWS < 5 * count / 2)
        count--;
    int spare = area.height - FRAME_ROWS - 2 * count;
    for (int i = 0; i < count; i++)
        weights += charts[i].weight;

    struct rect rest = { area.x + 1 + CHART_GUTTER, area.y, area.width - 2 - CHART_GUTTER, area.height };
    canvas_box(canvas, area, STYLE_BORDER);
    canvas_target(canvas, area, ACTION_PICK_TIME, 0);
    for (int i = 0; i < count; i++) {
        struct pen title = pen_in(canvas, rect_inset(area, 1, 0), rect_take_top(&rest, 1).y - area.y);
        if (i > 0)
            canvas_divider(canvas, area, title.y);
        else
            marks_draw(screen, canvas, rect_take_top(&rest, 1));
        draw_title(screen, &charts[i].spec, &title);
        if (i == 0 && (timeline->has_cursor || range_length(timeline->selection)) && pen_room(&title) >= 9)
            pen_right(&title, STYLE_DIM,
                      timeline->has_cursor && !timeline->selecting ? " peaks " : " means ");

        int extra = (spare * charts[i].weight + weights / 2) / MAX(weights, 1);
        spare -= extra;
        weights -= charts[i].weight;
        struct rect plot = rect_take_top(&rest, 1 + extra);
        draw_plot(screen, &charts[i].spec, canvas, plot, timeline->grid, true);
        if (i == 0)
            explain_beginning(screen, canvas, plot);
        timeline_shade(timeline, canvas, plot);
    }
    timeline_draw_axis(timeline, canvas, rest);
}

void charts_toggle(struct screen *screen, const char *name)
{
    const char **extra = &screen_tab(screen)->extra_chart;
    *extra = *extra && strcmp(*extra, name) == 0 ? NULL : name;
    screen->enlarged = false;
}

/* The charts above come first, then every series by its channel. */
static const char *choice_name(const struct screen *screen, size_t id)
{
    return id < COUNT_OF(specs) ? specs[id].title
                                : screen->recording->channels.items[id - COUNT_OF(specs)].name;
}

static void fill_choices(struct screen *screen, struct dialog *dialog)
{
    const struct recording *recording = screen->recording;
    const char *extra = screen_tab(screen)->extra_chart;
    dialog_begin(dialog, screen->body, 76);
    dialog_title(dialog, "Add a chart to this tab");
    for (size_t id = 0; id < COUNT_OF(specs) + recording->channels.count; id++) {
        if (id >= COUNT_OF(specs) && recording->channels.items[id - COUNT_OF(specs)].type != CHANNEL_SERIES)
            continue;
        struct chart_spec spec = spec_named(recording, choice_name(screen, id));
        struct figure figure;
        bool known = read_series(screen, spec.series, &figure);
        bool shown = extra && strcmp(extra, choice_name(screen, id)) == 0;
        dialog_offer(dialog, id, spec.title, known ? figure.text : "", STYLE_ACCENT,
                     shown ? "shown; Enter removes it" : spec.series);
    }
}

static void choose_chart(struct screen *screen, size_t id)
{
    charts_toggle(screen, choice_name(screen, id));
    screen_open(screen, NULL, 0);
}

const struct dialog_type charts_dialog = { fill_choices, choose_chart,
                                           (const struct hint[]){ { ACTION_ENTER, "show" }, { 0 } } };
