/* The triggers that are set, and how each has fared. */
#include "ui/screen.h"

#include "analysis/events.h"

#include <stdio.h>
#include <string.h>

struct trigger_view {
    const struct recording *recording;
    struct table table;
};

enum { EVENT, ACTIONS, FIRED, LAST, OUTCOME, TRIGGER_COLUMNS };

static const struct table_column columns[TRIGGER_COLUMNS] = {
    [EVENT] = { "Event", 22, .grow = 3 },
    [ACTIONS] = { "Actions", 18, .grow = 2, .needs = 70 },
    [FIRED] = { "Fired", 7, .right = true },
    [LAST] = { "Last at", 8, .needs = 50 },
    [OUTCOME] = { "Outcome", 12, .grow = 3, .needs = 80 },
};

static json_object *trigger_rows(const struct recording *recording)
{
    return json_get(recording_document(recording, "triggers"), "list");
}

/* The first line of a trigger's text is its event, and the others are its actions. */
static void draw_lines(struct pen *pen, const char *text, bool actions)
{
    struct buffer shown = { 0 };
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n"), indent = strspn(line, " ");
        if ((indent > 0) == actions)
            buffer_printf(&shown, "%s%.*s", shown.length ? "; " : "", (int)(length - indent), line + indent);
        line += length + (line[length] != 0);
    }
    for (char *space; shown.length && (space = strstr((char *)shown.data, "\\s"));) {
        *space = ' ';
        memmove(space + 1, space + 2, strlen(space + 2) + 1);
    }
    pen_name(pen, actions ? STYLE_DIM : STYLE_TEXT, buffer_text(&shown));
    buffer_release(&shown);
}

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    const struct recording *recording = ((struct trigger_view *)context)->recording;
    json_object *trigger = json_object_array_get_idx(trigger_rows(recording), row);
    int64_t firings = json_get_int(trigger, "firings"), most = json_get_int(trigger, "maxTriggerCount");
    if (column == EVENT || column == ACTIONS)
        draw_lines(pen, json_get_text(trigger, "text"), column == ACTIONS);
    else if (column == FIRED)
        pen_right(pen, STYLE_TEXT, "%s%s%s", format_count(firings).text, most < 0 ? "" : " of ",
                  most < 0 ? "" : format_count(most).text);
    else if (column == LAST && firings)
        pen_text(pen, STYLE_DIM, time_on_clock(recording, json_get_int(trigger, "lastFiring"), 0).text);
    else if (column == OUTCOME && firings)
        pen_name(pen, json_get_bool(trigger, "failed") ? STYLE_BAD : STYLE_TEXT,
                 json_get_text(trigger, "outcome"));
    else if (column == OUTCOME && json_get(trigger, "methods") && !json_get_int(trigger, "methods"))
        pen_text(pen, STYLE_WARNING, "no loaded method matches");
}

static const struct table_model model = { columns, TRIGGER_COLUMNS, draw_cell };

static bool update(void *state, struct screen *screen)
{
    struct trigger_view *view = state;
    view->recording = screen->recording;
    table_refill(&view->table, &model, view, json_length(trigger_rows(view->recording)));
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct trigger_view *view = state;
    update(view, screen);
    json_object *document = recording_document(screen->recording, "triggers");
    pen_format(title, STYLE_TITLE, " %zu trigger%s ", view->table.count, view->table.count == 1 ? "" : "s");
    if (json_get_int(document, "diskUsed"))
        pen_optional(title, STYLE_DIM, " snapshots take %s of %s ",
                     format_bytes(json_get_int(document, "diskUsed")).text,
                     format_bytes(json_get_int(document, "diskLimit")).text);
    if (view->table.count)
        table_draw(&view->table, &model, view, title->canvas, area);
    else
        draw_explanation(title->canvas, area, "No trigger is set",
                         "The command setTriggers sets them, and so does the agent's option triggers=FILE.");
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct trigger_view *view = state;
    if (!table_opens(&view->table, command))
        return table_move(&view->table, command);
    snprintf(screen->event_table, sizeof screen->event_table, TABLE_TRIGGERS);
    screen_show(screen, TAB_PROBES, &events_pane);
    return true;
}

const struct pane triggers_pane = {
    "Triggers",
    sizeof(struct trigger_view),
    update,
    draw,
    act,
    NULL,
    (const struct hint[]){ { ACTION_ENTER, "all firings" }, { 0 } },
};
