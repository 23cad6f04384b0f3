/* The lane over the first chart: spikes with their causes, GC pauses, snapshots and changes of mode. */
#include "views/charts.h"

#include "analysis/events.h"
#include "base/clock.h"
#include "base/text.h"
#include "views/spans.h"

#include <string.h>

#define NOTABLE_PAUSE (10 * MILLISECOND)
#define LONG_PAUSE (100 * MILLISECOND)

enum { LEAST_CAUSE_WIDTH = 6 };

unsigned spike_style(const struct spike *spike)
{
    static const unsigned styles[SPIKE_SOURCES] = { STYLE_APPLICATION, STYLE_GC, STYLE_JIT, STYLE_OTHER };
    return styles[spike->source];
}

static bool place_at(const struct screen *screen, struct rect lane, int64_t time, int *x)
{
    if (!range_holds(grid_range(screen->timeline.grid), time) || time > screen->timeline.now)
        return false;
    *x = lane.x + (int)timeline_column(&screen->timeline, time);
    return *x < lane.x + lane.width;
}

/* Returns the last of the table's events under the cursor, or NULL. */
static const struct event *draw_events(struct screen *screen, struct canvas *canvas, struct rect lane,
                                       const char *table, int64_t least_duration, uint32_t glyph,
                                       unsigned style)
{
    const struct recording *recording = screen->recording;
    const struct timeline *timeline = &screen->timeline;
    uint32_t channel = recording_channel(recording, CHANNEL_EVENTS, table);
    const struct event *pointed = NULL;
    for (size_t i = 0; i < recording->segments.count; i++) {
        const struct segment *segment = recording->segments.items[i];
        const struct track *track = segment_track(segment, channel);
        for (size_t k = 0; segment->end >= timeline->grid.start && k < track->events.count; k++) {
            const struct event *event = &track->events.items[k];
            int x;
            if (event->duration < least_duration || !place_at(screen, lane, event->time, &x))
                continue;
            bool deadlock = strcmp(recording_text(recording, event->detail), "deadlock") == 0;
            canvas_put(canvas, x, lane.y, deadlock ? L'×' : glyph, deadlock ? STYLE_BAD : style);
            if (timeline->has_cursor && range_holds(timeline_cursor_range(timeline), event->time))
                pointed = event;
        }
    }
    return pointed;
}

/* The blank cells on one side of `x`, up to the next mark. */
static int blank_beside(const struct canvas *canvas, struct rect lane, int x, int direction)
{
    int count = 0;
    for (x += direction; x >= lane.x && x < lane.x + lane.width; x += direction, count++) {
        struct cell cell = canvas_row(canvas, lane.y)[x];
        if (cell.glyph != ' ' && cell.style != STYLE_BORDER)
            break;
    }
    return count;
}

/* Returns false if there is no room. */
static bool caption(struct canvas *canvas, struct rect lane, int x, unsigned style, const char *text,
                    bool force)
{
    int width = text_width(text) + 2;
    int right = force ? lane.x + lane.width - x - 1 : blank_beside(canvas, lane, x, 1);
    int left = force ? x - lane.x : blank_beside(canvas, lane, x, -1);
    /* A caption on the left could be taken for an earlier mark's, so it is only for the end of the lane. */
    if (right < width && (left < width || x + width < lane.x + lane.width))
        return false;
    struct pen pen = pen_in(canvas, lane, 0);
    pen.x = right >= width ? x + 1 : x - width;
    pen_format(&pen, style, " %s ", text);
    return true;
}

void marks_draw(struct screen *screen, struct canvas *canvas, struct rect lane)
{
    const struct timeline *timeline = &screen->timeline;
    spans_draw(screen, canvas, lane);
    const struct event *pause =
        draw_events(screen, canvas, lane, TABLE_GC, NOTABLE_PAUSE, L'·', STYLE_BORDER);
    const struct event *long_pause = draw_events(screen, canvas, lane, TABLE_GC, LONG_PAUSE, L'•', STYLE_GC);
    const struct event *mark = draw_events(screen, canvas, lane, TABLE_MARKS, 0, L'◆', STYLE_ACCENT);
    const struct spike *spikes = screen->spikes.items, *selected = screen_spike(screen);
    int x;
    for (size_t i = 0; i < screen->spikes.count; i++)
        if (place_at(screen, lane, spikes[i].peak_time, &x))
            canvas_put(canvas, x, lane.y, L'▼', spike_style(&spikes[i]) | STYLE_BOLD);
    for (size_t i = screen->spikes.count; i-- > 0;) {
        if (!place_at(screen, lane, spikes[i].peak_time, &x) ||
            MAX(blank_beside(canvas, lane, x, 1), blank_beside(canvas, lane, x, -1)) < LEAST_CAUSE_WIDTH)
            continue;
        struct spike_cause cause = spike_cause(screen->analyzer, &spikes[i]);
        const char *text = spikes[i].start_up ? "start-up" : cause.label ? cause.label->brief : cause.text;
        const char *method = cause.label && !spikes[i].start_up ? strrchr(text, '.') : NULL;
        const char *brief = method                          ? method + 1
                            : spikes[i].source == SPIKE_GC  ? "GC"
                            : spikes[i].source == SPIKE_JIT ? "JIT"
                                                            : text;
        unsigned style = &spikes[i] == selected ? STYLE_TITLE : STYLE_DIM;
        if (!caption(canvas, lane, x, style, text, false))
            caption(canvas, lane, x, style, brief, false);
    }

    pause = long_pause ? long_pause : pause;
    struct buffer text = { 0 };
    if (mark)
        buffer_printf(&text, "%s", recording_text(screen->recording, mark->subject));
    else if (pause)
        buffer_printf(&text, "GC pause of %s", format_duration(pause->duration).text);
    if (text.length && place_at(screen, lane, timeline->cursor, &x))
        caption(canvas, lane, x, STYLE_TEXT | SHADE_CURSOR, buffer_text(&text), true);
    buffer_release(&text);
}
