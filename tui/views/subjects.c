/* Hot spots by subject: statements, paths, requests or exception classes, with the callers of one below. */
#include "views/subjects.h"

#include "analysis/subjects.h"
#include "views/stacks.h"

#include <stdio.h>
#include <string.h>

enum { DETAIL_ROWS = 8, LEAST_TABLE_ROWS = 5 };
enum { TOTAL, COUNT, MEAN, P99, LONGEST, SUBJECT, CALLER, SUBJECT_COLUMNS };

struct subjects {
    const struct recording *recording;
    struct subject_table source;
    ARRAY(const struct subject_row *) rows;
    struct table table;
};

void probe_select(struct screen *screen, const char *name)
{
    json_object *probe = json_get(json_get(recording_document(screen->recording, "status"), "probes"), name);
    const char *table = probe ? json_get_text(probe, "table") : name;
    snprintf(screen->event_table, sizeof screen->event_table, "%s", table);
    snprintf(screen->probe_kind, sizeof screen->probe_kind, KIND_PROBE_PREFIX "%s", name);
    snprintf(screen->probe_series, sizeof screen->probe_series, SERIES_PROBE_PREFIX "%s", name);
    screen->tabs[TAB_PROBES].kind = screen->probe_kind;
}

static int64_t figure_of(const struct subject_row *row, int column)
{
    const int64_t figures[] = { [TOTAL] = row->total,
                                [COUNT] = row->count,
                                [MEAN] = subject_mean(row),
                                [P99] = row->p99,
                                [LONGEST] = row->longest };
    return figures[column];
}

static const struct subject_caller *callers_of(const struct subjects *view, const struct subject_row *row)
{
    return &view->source.callers.items[row->first_caller];
}

static void draw_cell(void *context, size_t index, int column, struct pen *pen)
{
    const struct subjects *view = context;
    const struct subject_row *row = view->rows.items[index];
    if (column == SUBJECT) {
        pen_name(pen, STYLE_TITLE, recording_text(view->recording, row->subject));
    } else if (column == CALLER) {
        struct buffer name = { 0 };
        subjects_append_caller(&name, view->recording, callers_of(view, row)->frame);
        pen_text(pen, STYLE_ACCENT, buffer_text(&name));
        if (row->callers > 1)
            pen_optional(pen, STYLE_DIM, " +%zu", row->callers - 1);
        buffer_release(&name);
    } else if (column == TOTAL && !view->source.timed) {
        pen_right(pen, STYLE_TEXT, "%s",
                  format_percent((double)row->total / (double)MAX(view->source.total, 1)).text);
    } else {
        pen_right(
            pen, STYLE_TEXT, "%s",
            format_value(figure_of(row, column), column == COUNT ? UNIT_COUNT : UNIT_MICROSECONDS).text);
    }
}

static uint64_t row_key(void *context, size_t row)
{
    return ((struct subjects *)context)->rows.items[row]->subject;
}

static struct table_model model_of(const struct subjects *view, struct table_column columns[SUBJECT_COLUMNS])
{
    bool timed = view->source.timed;
    int width = timed ? 8 : 0;
    columns[TOTAL] = (struct table_column){ timed ? "Total" : "Share", 8, .right = true, .sorts = true };
    columns[COUNT] =
        (struct table_column){ "Count", MAX((int)strlen(format_count(view->source.count).text), 6),
                               .right = true, .sorts = true };
    columns[MEAN] = (struct table_column){ "Mean", width, .needs = 70, .right = true, .sorts = timed };
    columns[P99] = (struct table_column){ "p99", width, .needs = 100, .right = true, .sorts = timed };
    columns[LONGEST] = (struct table_column){ "Max", width, .needs = 60, .right = true, .sorts = timed };
    columns[SUBJECT] = (struct table_column){ view->source.heading ? view->source.heading : "", 20, .grow = 5,
                                              .sorts = true };
    columns[CALLER] = (struct table_column){ "From", 20, .grow = 1, .needs = timed ? 110 : 70 };
    return (struct table_model){ columns, SUBJECT_COLUMNS, draw_cell, row_key };
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct subjects *view = context;
    const struct subject_row *a = *(const struct subject_row *const *)left,
                             *b = *(const struct subject_row *const *)right;
    int sort = view->table.sort;
    int order = sort >= SUBJECT ? strcmp(recording_text(view->recording, a->subject),
                                         recording_text(view->recording, b->subject))
                                : DESCENDING(figure_of(a, sort), figure_of(b, sort));
    order = order ? order : DESCENDING(b, a);
    return view->table.inverted ? -order : order;
}

static bool update(void *state, struct screen *screen)
{
    struct subjects *view = state;
    struct query query = screen_query(screen);
    view->recording = screen->recording;
    view->rows.count = 0;
    if (!subjects_list(screen->recording, &query, &view->source))
        screen_say(screen, true, "Memory ran out; select a shorter range.");
    for (size_t i = 0; i < view->source.rows.count; i++)
        if (text_matches(recording_text(screen->recording, view->source.rows.items[i].subject),
                         screen->search))
            (void)array_push(&view->rows, &view->source.rows.items[i]);
    if (view->rows.count && (view->table.sort != TOTAL || view->table.inverted))
        qsort_r(view->rows.items, view->rows.count, sizeof *view->rows.items, compare_rows, view);
    table_refill(&view->table, &(struct table_model){ .key = row_key }, view, view->rows.count);
    return true;
}

static void page_add_callers(struct page *page, const struct subjects *view, const struct subject_row *row)
{
    struct buffer name = { 0 };
    for (const struct subject_caller *caller = callers_of(view, row), *end = caller + row->callers;
         caller < end; caller++) {
        buffer_clear(&name);
        subjects_append_caller(&name, view->recording, caller->frame);
        page_line(page, 0);
        page_add(page, STYLE_TEXT, "%5s",
                 format_percent((double)caller->weight / (double)MAX(row->total, 1)).text);
        page_add(page, STYLE_DIM, "  from ");
        page_add(page, STYLE_ACCENT, "%s", buffer_text(&name));
        page_add(page, STYLE_DIM, ", %s time%s", format_count(caller->count).text,
                 caller->count == 1 ? "" : "s");
    }
    buffer_release(&name);
}

static void draw_detail(const struct subjects *view, struct canvas *canvas, struct rect area)
{
    const struct subject_row *row = view->rows.items[view->table.cursor];
    struct page page = { 0 };
    canvas_fill(canvas, rect_take_top(&area, 1), U'─', STYLE_BORDER);
    page_paragraph(&page, STYLE_TITLE, 0, area.width, recording_text(view->recording, row->subject));
    size_t most_lines = (size_t)area.height / 2; /* a long statement leaves room for its callers */
    if (page.lines.count > most_lines) {
        page.spans.count = page.lines.items[most_lines];
        page.lines.count = most_lines;
    }
    page_add_callers(&page, view, row);
    page_draw(&page, canvas, area);
    page_release(&page);
}

static void explain_emptiness(const struct subjects *view, struct screen *screen, struct canvas *canvas,
                              struct rect area)
{
    json_object *status = recording_document(screen->recording, "status");
    const char *kind = screen_tab(screen)->kind, *colon = strchr(kind, ':');
    if (view->source.rows.count)
        draw_explanation(canvas, area, "Nothing matches the search", "Esc clears it.");
    else if (!colon && json_get_bool(status, "exceptionProfiling"))
        draw_explanation(canvas, area, "No exceptions in this range", "They are being counted.");
    else if (!colon)
        draw_explanation(canvas, area, "Exception profiling is off",
                         "r starts it. Until then, nothing is known about exceptions.");
    else if (json_get_bool(json_get(json_get(status, "probes"), colon + 1), "recording"))
        draw_explanation(canvas, area, "No events in this range", "The probe is recording.");
    else
        draw_explanation(canvas, area, "This probe is not recording", "p turns it on.");
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct subjects *view = state;
    const char *kind = screen_tab(screen)->kind, *colon = strchr(kind, ':');
    timeline_describe(&screen->timeline, title);
    if (colon)
        pen_optional(title, STYLE_TEXT, " %s: %s event%s ", colon + 1, format_count(view->source.count).text,
                     view->source.count == 1 ? "" : "s");
    else if (view->source.count) /* else the text below says whether any were looked for */
        pen_optional(title, STYLE_TEXT, " %s %s ", format_count(view->source.count).text, kind);
    if (view->source.timed)
        pen_optional(title, STYLE_DIM, " %s in all ", format_duration(view->source.total).text);
    if (view->source.timed && view->source.thinned)
        pen_optional(title, STYLE_WARNING, " thinned: p99 and maximum may be low ");
    if (!view->rows.count) {
        explain_emptiness(view, screen, title->canvas, area);
        return;
    }
    int spare = MIN(area.height - LEAST_TABLE_ROWS, DETAIL_ROWS);
    if (spare >= 3)
        draw_detail(view, title->canvas, rect_take_bottom(&area, spare));
    struct table_column columns[SUBJECT_COLUMNS];
    struct table_model model = model_of(view, columns);
    table_draw(&view->table, &model, view, title->canvas, area);
}

static const struct dialog_type subject_dialog = { 0 };

/* The whole text, every caller, and the stack of the occurrence that took longest. */
static void open_subject(const struct subjects *view, struct screen *screen)
{
    const struct subject_row *row = view->rows.items[view->table.cursor];
    struct dialog *dialog = &screen->dialog;
    screen_open(screen, &subject_dialog, 0);
    dialog_begin(dialog, screen->body, 100);
    dialog_title(dialog, view->source.heading);
    dialog_say(dialog, STYLE_TITLE, recording_text(view->recording, row->subject));
    page_line(&dialog->text, 0);
    page_add_callers(&dialog->text, view, row);

    uint32_t channel = recording_channel(view->recording, CHANNEL_SAMPLES, screen_tab(screen)->kind);
    struct stack stack = { 0 };
    uint64_t longest = 0;
    for (size_t s = 0; s < view->recording->segments.count; s++) {
        const struct segment *segment = view->recording->segments.items[s];
        size_t count = 0;
        const struct sample *samples =
            range_samples(segment_track(segment, channel),
                          (struct range){ row->longest_end, row->longest_end + 1 }, &count);
        for (size_t i = 0; i < count; i++) {
            if (samples[i].subject == row->subject &&
                samples[i].weight / MAX(samples[i].count, 1) >= longest) {
                longest = samples[i].weight / MAX(samples[i].count, 1);
                stack = (struct stack){ segment->nodes.items, samples[i].stack };
            }
        }
    }
    page_line(&dialog->text, 0);
    page_line(&dialog->text, 0);
    page_add(&dialog->text, STYLE_DIM, "The %s, at %s:", view->source.timed ? "longest" : "latest",
             time_on_clock(view->recording, row->longest_end, 3).text);
    page_add_stack(&dialog->text, screen, stack, 0);
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct subjects *view = state;
    struct table_column columns[SUBJECT_COLUMNS];
    struct table_model model = model_of(view, columns);
    if (table_opens(&view->table, command))
        open_subject(view, screen);
    else if (table_sort(&view->table, &model, command))
        screen->pane_stale = true;
    else
        return table_move(&view->table, command);
    return true;
}

static void release(void *state)
{
    struct subjects *view = state;
    subjects_release(&view->source);
    array_release(&view->rows);
}

static const struct hint hints[] = { { ACTION_ENTER, "stack" }, { ACTION_SORT_LEFT, "sort" }, { 0 } };

const struct pane subjects_pane = { "Hot spots", sizeof(struct subjects), update, draw, act, release, hints };
const struct pane exceptions_pane = { "Classes", sizeof(struct subjects), update, draw, act, release, hints };
