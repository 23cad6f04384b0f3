/* An event table, whose channel says what its columns are. */
#include "views/stacks.h"

#include "analysis/events.h"
#include "views/spans.h"

#include <stdio.h>
#include <string.h>

struct events {
    const struct recording *recording;
    char name[96];
    struct channel channel;
    bool exists;
    bool timed, valued, threaded; /* whether any row has a duration, a value or a thread */
    int64_t matched, listed, ever, total_duration, longest;
    ARRAY(struct event) rows;
    struct table table;
};

enum { TIME, DURATION, VALUE, SUBJECT, DETAIL, THREAD, EVENT_COLUMNS };

static const char *event_text(const struct events *view, const struct event *event, int column)
{
    if (column == THREAD)
        return event->thread ? view->recording->threads.items[event->thread].name : "";
    return recording_text(view->recording, column == SUBJECT ? event->subject : event->detail);
}

static int64_t event_number(const struct event *event, int column)
{
    return column == TIME ? event->time : column == DURATION ? event->duration : event->value;
}

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    const struct events *view = context;
    const struct event *event = &view->rows.items[row];
    if (column == TIME)
        pen_text(pen, STYLE_DIM, time_on_clock(view->recording, event->time, 3).text);
    else if (column >= SUBJECT)
        pen_name(pen, column == SUBJECT ? STYLE_TEXT : STYLE_DIM, event_text(view, event, column));
    else if (event_number(event, column))
        pen_right(pen, STYLE_TEXT, "%s",
                  format_value(event_number(event, column),
                               column == VALUE ? view->channel.unit : UNIT_MICROSECONDS)
                      .text);
}

static uint64_t event_key(const struct event *event)
{
    return hash_word(event->time) ^ map_pair(event->thread, event->subject);
}

static uint64_t row_key(void *context, size_t row)
{
    return event_key(&((struct events *)context)->rows.items[row]);
}

static struct table_model model_of(const struct events *view, struct table_column columns[EVENT_COLUMNS])
{
    const struct channel *channel = &view->channel;
    bool subject = view->exists && *channel->subject, detail = view->exists && *channel->detail;
    columns[TIME] = (struct table_column){ "Time", 12, .sorts = true };
    columns[DURATION] =
        (struct table_column){ "Took", view->timed ? 8 : 0, .right = true, .sorts = view->timed };
    columns[VALUE] =
        (struct table_column){ channel->label, view->valued ? 10 : 0, .right = true, .sorts = view->valued };
    columns[SUBJECT] =
        (struct table_column){ channel->subject, subject ? 16 : 0, .grow = 5, .sorts = subject };
    columns[DETAIL] = (struct table_column){ channel->detail, detail ? 8 : 0, .grow = 2, .sorts = detail };
    columns[THREAD] = (struct table_column){ "On thread", view->threaded ? 14 : 0, .grow = 1, .needs = 90,
                                             .sorts = view->threaded };
    return (struct table_model){ columns, EVENT_COLUMNS, draw_cell, row_key };
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct events *view = context;
    int sort = view->table.sort;
    int order = sort >= SUBJECT ? strcmp(event_text(view, a, sort), event_text(view, b, sort))
                                : DESCENDING(event_number(a, sort), event_number(b, sort));
    order = order ? order : DESCENDING(event_number(a, TIME), event_number(b, TIME));
    return view->table.inverted ? -order : order;
}

static void list_events(const struct screen *screen, const char *name, struct event_table *table)
{
    struct query query = screen_query(screen);
    if (!events_list(screen->recording, name, &query, table))
        table->rows.count = 0;
}

static bool update(void *state, struct screen *screen)
{
    struct events *view = state;
    const char *name = screen_pane(screen) == &pauses_pane ? TABLE_GC
                       : *screen->event_table              ? screen->event_table
                                                           : TABLE_MARKS;
    struct event_table source = { 0 };
    list_events(screen, name, &source);
    struct events fresh = { screen->recording,         .exists = source.channel,
                            .matched = source.matched, .listed = (int64_t)source.rows.count,
                            .ever = source.ever,       .total_duration = source.total_duration,
                            .longest = source.longest };
    if (source.channel)
        fresh.channel = *source.channel;
    snprintf(fresh.name, sizeof fresh.name, "%s", name);
    if (strcmp(name, view->name) == 0)
        fresh.table = view->table;
    array_release(&view->rows);
    *view = fresh;
    for (size_t i = 0; i < source.rows.count; i++) {
        const struct event *event = source.rows.items[i].event;
        bool wanted = !screen->search[0];
        for (int column = SUBJECT; column <= THREAD && !wanted; column++)
            wanted = text_matches(event_text(view, event, column), screen->search);
        if (!wanted || !array_push(&view->rows, *event))
            continue;
        view->timed |= event->duration != 0;
        view->valued |= event->value != 0;
        view->threaded |= event->thread != 0;
    }
    events_release(&source);
    if (view->rows.count && (view->table.sort != TIME || view->table.inverted))
        qsort_r(view->rows.items, view->rows.count, sizeof *view->rows.items, compare_rows, view);
    table_refill(&view->table, &(struct table_model){ .key = row_key }, view, view->rows.count);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct events *view = state;
    timeline_describe(&screen->timeline, title);
    pen_optional(title, STYLE_TEXT, " %s: %s event%s ", view->name, format_count(view->matched).text,
                 view->matched == 1 ? "" : "s");
    if (view->total_duration)
        pen_optional(title, STYLE_DIM, " %s in all, longest %s ", format_duration(view->total_duration).text,
                     format_duration(view->longest).text);
    if (view->matched > view->listed)
        pen_optional(title, STYLE_WARNING, " newest %s listed ", format_count(view->listed).text);
    else if (view->ever > view->matched)
        pen_optional(title, STYLE_DIM, " %s ever ", format_count(view->ever).text);
    struct table_column columns[EVENT_COLUMNS];
    struct table_model model = model_of(view, columns);
    if (view->rows.count)
        table_draw(&view->table, &model, view, title->canvas, area);
    else if (view->exists)
        draw_explanation(title->canvas, area, "No events in this range",
                         "- zooms out, and Esc clears the range and the search.");
    else
        draw_explanation(title->canvas, area, "Nothing has been written to this table",
                         screen_pane(screen) == &pauses_pane
                             ? "The collector has not paused since recording began."
                             : "A probe writes only while it records; p turns it on.");
}

static const struct dialog_type event_dialog = { 0 };

static void open_event(struct events *view, struct screen *screen, const struct event *event)
{
    struct dialog *dialog = &screen->dialog;
    screen_open(screen, &event_dialog, 0);
    dialog_begin(dialog, screen->body, 100);
    dialog_title(dialog, time_on_clock(view->recording, event->time, 3).text);
    for (int column = SUBJECT; column <= THREAD; column++)
        dialog_say(dialog, column == SUBJECT ? STYLE_TITLE : STYLE_TEXT, event_text(view, event, column));
    page_line(&dialog->text, 0);

    struct event_table source = { 0 };
    struct stack stack = { 0 };
    list_events(screen, view->name, &source);
    for (size_t i = 0; i < source.rows.count; i++)
        if (event_key(source.rows.items[i].event) == event_key(event))
            stack = source.rows.items[i].stack;
    page_add_stack(&dialog->text, screen, stack, 0);
    events_release(&source);
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct events *view = state;
    struct table_column columns[EVENT_COLUMNS];
    struct table_model model = model_of(view, columns);
    if (table_opens(&view->table, command) && strcmp(view->name, TABLE_SPANS) == 0)
        spans_select(screen, &view->rows.items[view->table.cursor]);
    else if (table_opens(&view->table, command))
        open_event(view, screen, &view->rows.items[view->table.cursor]);
    else if (table_sort(&view->table, &model, command))
        screen->pane_stale = true;
    else
        return table_move(&view->table, command);
    return true;
}

static void release(void *state)
{
    array_release(&((struct events *)state)->rows);
}

static const struct hint hints[] = { { ACTION_ENTER, "details" }, { ACTION_SORT_LEFT, "sort" }, { 0 } };

const struct pane events_pane = { "Events", sizeof(struct events), update, draw, act, release, hints };
const struct pane pauses_pane = { "GC pauses", sizeof(struct events), update, draw, act, release, hints };
