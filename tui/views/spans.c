#include "views/spans.h"

#include "analysis/events.h"

static struct range range_of(const struct event *span)
{
    return (struct range){ span->time, span->time + MAX(span->duration, 1) };
}

static void list_spans(const struct screen *screen, struct range range, struct event_table *table)
{
    if (!events_list(screen->recording, TABLE_SPANS, &(struct query){ .range = range }, table))
        table->rows.count = 0;
}

/* A span that lies inside another comes after it. */
static int compare_ranges(struct range a, struct range b)
{
    return a.from != b.from ? (a.from > b.from) - (a.from < b.from) : (a.to < b.to) - (a.to > b.to);
}

void spans_select(struct screen *screen, const struct event *span)
{
    timeline_select(&screen->timeline, range_of(span));
    screen->pane_stale = true;
    screen_say(screen, false, "Span %s, %s", recording_text(screen->recording, span->subject),
               format_duration(span->duration).text);
}

static void draw_span(struct screen *screen, struct canvas *canvas, struct rect lane,
                      const struct event *span)
{
    const struct timeline *timeline = &screen->timeline;
    struct range range = range_of(span);
    int first = (int)MAX(timeline_column(timeline, range.from), 0);
    int last = (int)MIN(timeline_column(timeline, MIN(range.to - 1, timeline->now)), lane.width - 1);
    if (last < first)
        return;
    unsigned style = STYLE_ACCENT | (compare_ranges(range, timeline->selection) ? 0 : STYLE_BOLD);
    struct rect bar = { lane.x + first, lane.y, last - first + 1, 1 };
    canvas_fill(canvas, bar, L'─', style);
    canvas_put(canvas, bar.x, bar.y, first == last ? L'│' : L'├', style);
    if (first == last)
        return;
    canvas_put(canvas, lane.x + last, bar.y, L'┤', style);
    struct pen pen = pen_in(canvas, (struct rect){ bar.x + 1, bar.y, bar.width - 2, 1 }, 0);
    if (pen_room(&pen) > 1)
        pen_text(&pen, style, recording_text(screen->recording, span->subject));
}

void spans_draw(struct screen *screen, struct canvas *canvas, struct rect lane)
{
    struct event_table table = { 0 };
    list_spans(screen, grid_range(screen->timeline.grid), &table);
    /* Those that ended last come first, so an inner span is drawn over the one around it. */
    for (size_t i = 0; i < table.rows.count; i++)
        draw_span(screen, canvas, lane, table.rows.items[i].event);
    for (int column = 0; table.rows.count && column < lane.width; column++)
        if ((canvas_row(canvas, lane.y)[lane.x + column].style | STYLE_BOLD) == (STYLE_ACCENT | STYLE_BOLD))
            canvas_target(canvas, (struct rect){ lane.x + column, lane.y, 1, 1 }, ACTION_PICK_SPAN, column);
    events_release(&table);
}

void spans_walk(struct screen *screen, bool backward)
{
    struct range from = screen->timeline.selection;
    if (!range_length(from)) {
        from = (struct range){ INT64_MAX, INT64_MAX };
        backward = true;
    }
    int direction = backward ? -1 : 1;
    struct event_table table = { 0 };
    const struct event *found = NULL;
    list_spans(screen, (struct range){ 0, screen->timeline.now + 1 }, &table);
    for (size_t i = 0; i < table.rows.count; i++) {
        const struct event *span = table.rows.items[i].event;
        if (compare_ranges(range_of(span), from) == direction &&
            (!found || compare_ranges(range_of(found), range_of(span)) == direction))
            found = span;
    }
    if (found)
        spans_select(screen, found);
    else if (table.rows.count)
        screen_say(screen, false, "There is no %s span.", backward ? "earlier" : "later");
    else
        screen_say(screen, false, "The program has marked no span; it can with jspike-api.jar.");
    events_release(&table);
}

void spans_pick(struct screen *screen, int column)
{
    const struct timeline *timeline = &screen->timeline;
    struct event_table table = { 0 };
    const struct event *found = NULL;
    list_spans(screen, grid_range(timeline->grid), &table);
    for (size_t i = 0; i < table.rows.count; i++) {
        const struct event *span = table.rows.items[i].event;
        if (timeline_column(timeline, span->time) <= column &&
            timeline_column(timeline, range_of(span).to - 1) >= column &&
            (!found || span->duration < found->duration))
            found = span;
    }
    if (found)
        spans_select(screen, found);
    events_release(&table);
}
