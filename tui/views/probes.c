/* Probes and their modes, as a dialog and as a pane that leads to the event tables. The agent's status names
 * them, so a new probe needs nothing here. */
#include "analysis/subjects.h"
#include "views/charts.h"
#include "views/subjects.h"

#include <stdio.h>
#include <string.h>

#define MODES_EXPLAINED \
    "On records always, off never, and auto only while sampling or tracing that you started runs."

/* A probe, or a table that the agent always writes. It borrows from the status, so it is listed afresh. */
struct source {
    const char *name;
    const char *mode; /* NULL if it is no probe */
    const char *table;
    bool recording;
    bool hooked; /* it times calls, so it has hot spots */
    bool pending;
};

struct probes {
    struct screen *screen;
    ARRAY(struct source) rows;
    struct table table;
};

static json_object *status_field(const struct screen *screen, const char *name)
{
    json_object *field = json_get(recording_document(screen->recording, "status"), name);
    return json_object_is_type(field, json_type_object) ? field : NULL;
}

static void list_probes(struct probes *view, struct screen *screen)
{
    json_object *probes = status_field(screen, "probes");
    view->screen = screen;
    view->rows.count = 0;
    if (!probes)
        return;
    struct json_object_iter entry;
    json_object_object_foreachC(probes, entry)
    {
        struct source source = { entry.key, json_get_text(entry.val, "mode"),
                                 json_get_text(entry.val, "table"), json_get_bool(entry.val, "recording"),
                                 json_get(entry.val, "methods") != NULL };
        if (screen->pending_mode && strcmp(screen->pending_probe, source.name) == 0) {
            source.pending = strcmp(screen->pending_mode, source.mode) != 0;
            source.mode = screen->pending_mode;
            screen->pending_mode = source.pending ? screen->pending_mode : NULL;
        }
        (void)array_push(&view->rows, source);
    }
}

static void list_sources(struct probes *view, struct screen *screen)
{
    list_probes(view, screen);
    size_t probes = view->rows.count;
    for (size_t i = 0; i < screen->recording->channels.count; i++) {
        const struct channel *channel = &screen->recording->channels.items[i];
        bool listed = channel->type != CHANNEL_EVENTS;
        for (size_t k = 0; k < probes; k++)
            listed |= strcmp(view->rows.items[k].table, channel->name) == 0;
        if (!listed)
            (void)array_push(&view->rows, (struct source){ channel->name, NULL, channel->name, true });
    }
    table_refill(&view->table, &(struct table_model){ 0 }, view, view->rows.count);
    /* The cursor is on the tab's probe, which at first is the first one that has events. */
    for (size_t i = view->rows.count; i-- > 0;)
        if (*screen->event_table ? strcmp(view->rows.items[i].table, screen->event_table) == 0
                                 : i < probes && json_get_int(status_field(screen, "eventTotals"),
                                                              view->rows.items[i].table) > 0)
            view->table.cursor = i;
    if (!*screen->event_table && view->rows.count)
        probe_select(screen, view->rows.items[view->table.cursor].name);
}

static void mode_answered(struct screen *screen, json_object *reply)
{
    if (!reply)
        screen->pending_mode = NULL;
}

/* Returns whether the probe is being switched on. */
static bool cycle_mode(struct screen *screen, const struct source *source)
{
    if (!source->mode) {
        screen_say(screen, false, "The agent always writes this table.");
        return false;
    }
    const char *mode = strcmp(source->mode, "on") == 0    ? "off"
                       : strcmp(source->mode, "off") == 0 ? "auto"
                                                          : "on";
    json_object *params = json_object_new_object();
    json_put_text(params, source->name, mode);
    if (screen_call(screen, "setProbeActivityModes", params,
                    (struct call){ "Setting the probe's mode", NULL, mode_answered })) {
        snprintf(screen->pending_probe, sizeof screen->pending_probe, "%s", source->name);
        screen->pending_mode = mode;
        return strcmp(mode, "on") == 0;
    }
    return false;
}

static unsigned mode_style(const struct source *source)
{
    return source->pending ? STYLE_WARNING : source->recording ? STYLE_GOOD | STYLE_BOLD : STYLE_TITLE;
}

static const char *activity(const struct source *source)
{
    return source->pending ? "pending" : source->recording ? "● recording" : "○ idle";
}

static struct figure events_ever(const struct screen *screen, const struct source *source)
{
    return format_count(json_get_int(status_field(screen, "eventTotals"), source->table));
}

static void fill_dialog(struct screen *screen, struct dialog *dialog)
{
    struct probes view = { 0 };
    list_probes(&view, screen);
    dialog_begin(dialog, screen->body, 56);
    dialog_title(dialog, "Probes");
    dialog_say(dialog, STYLE_DIM,
               view.rows.count ? MODES_EXPLAINED " Tab 7 has the results."
                               : "The agent has named no probes.");
    if (view.rows.count && !status_field(screen, "rewriting"))
        dialog_say(dialog, STYLE_WARNING, "The first one may slow the JVM while it recompiles.");
    for (size_t i = 0; i < view.rows.count; i++) {
        const struct source *source = &view.rows.items[i];
        char mode[16], note[96];
        snprintf(mode, sizeof mode, "%-4s", source->mode);
        snprintf(note, sizeof note, "%s, %s events", activity(source), events_ever(screen, source).text);
        dialog_offer(dialog, i, source->name, mode, mode_style(source), note);
    }
    array_release(&view.rows);
}

static void choose(struct screen *screen, size_t id)
{
    struct probes view = { 0 };
    list_probes(&view, screen);
    if (id < view.rows.count && cycle_mode(screen, &view.rows.items[id])) {
        probe_select(screen, view.rows.items[id].name);
        screen_show(screen, TAB_PROBES, view.rows.items[id].hooked ? &subjects_pane : &events_pane);
    }
    array_release(&view.rows);
}

const struct dialog_type probes_dialog = {
    fill_dialog, choose, (const struct hint[]){ { ACTION_FREEZE, "on, off, auto" }, { 0 } }
};

enum { NAME, MODE, ACTIVITY, EVENTS, RATE, TABLE, PROBE_COLUMNS };

static void draw_rate(struct screen *screen, const struct source *source, struct pen *pen)
{
    char series[sizeof screen->probe_series];
    snprintf(series, sizeof series, SERIES_PROBE_PREFIX "%s", source->name);
    if (recording_channel(screen->recording, CHANNEL_SERIES, series) != NO_CHANNEL)
        charts_draw_line(screen, series, STYLE_ACCENT, pen);
}

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    const struct probes *view = context;
    const struct source *source = &view->rows.items[row];
    if (column == NAME)
        pen_name(pen, STYLE_TEXT, source->name);
    else if (column == MODE)
        pen_text(pen, source->mode ? mode_style(source) : STYLE_DIM, source->mode ? source->mode : "always");
    else if (column == ACTIVITY)
        pen_text(pen, source->recording ? STYLE_GOOD : STYLE_DIM, activity(source));
    else if (column == EVENTS)
        pen_right(pen, STYLE_TEXT, "%s", events_ever(view->screen, source).text);
    else if (column == RATE)
        draw_rate(view->screen, source, pen);
    else
        pen_text(pen, STYLE_DIM, source->table);
}

static bool update(void *state, struct screen *screen)
{
    list_sources(state, screen);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    static const struct table_column columns[PROBE_COLUMNS] = {
        { "Probe", 16 },
        { "Mode", 6 },
        { "State", 11, .needs = 50 },
        { "Events", 10, .right = true },
        { "Rate", 12, .grow = 1, .needs = 76 },
        { "Table", 14, .needs = 64 },
    };
    struct probes *view = state;
    list_sources(view, screen);
    pen_text(title, STYLE_TITLE, " Probes and event tables ");
    if (!view->rows.count) {
        draw_explanation(title->canvas, area, "No probes",
                         "The recording names no probe and has no event table.");
        return;
    }
    if (area.height >= (int)view->rows.count + 4)
        draw_explanation(title->canvas, rect_take_bottom(&area, 2), "", MODES_EXPLAINED);
    table_draw(&view->table, &(struct table_model){ columns, PROBE_COLUMNS, draw_cell }, view, title->canvas,
               area);
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct probes *view = state;
    list_sources(view, screen);
    if (!view->rows.count)
        return false;
    const struct source *source = &view->rows.items[view->table.cursor];
    if (table_opens(&view->table, command)) {
        screen_show(screen, screen->tab, source->hooked ? &subjects_pane : &events_pane);
    } else if (command.action == ACTION_FREEZE) {
        cycle_mode(screen, source);
    } else if (table_move(&view->table, command)) {
        probe_select(screen, view->rows.items[view->table.cursor].name);
    } else {
        return false;
    }
    return true;
}

static void release(void *state)
{
    array_release(&((struct probes *)state)->rows);
}

const struct pane probes_pane = {
    "Probes",
    sizeof(struct probes),
    update,
    draw,
    act,
    release,
    (const struct hint[]){ { ACTION_FREEZE, "on, off, auto" }, { ACTION_ENTER, "open" }, { 0 } },
};
