#include "views/profile_view.h"

#include "analysis/liveness.h"
#include "analysis/locks.h"
#include "views/charts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_KINDS = 64 };

struct baseline profile_view_baseline(const struct screen *screen)
{
    const struct timeline *timeline = &screen->timeline;
    if (range_length(timeline->baseline) && range_length(timeline->selection))
        return (struct baseline){ screen->analyzer, timeline->baseline };
    return (struct baseline){ screen->other_analyzer, RANGE_ALL };
}

bool profile_view_query(struct screen *screen, struct profile **profile)
{
    *profile = NULL;
    if (screen->unfinished) {
        if (profile_step(screen->unfinished))
            return false;
        *profile = screen->unfinished;
        screen->unfinished = NULL;
        return true;
    }
    struct query query = screen_query(screen);
    struct baseline baseline = profile_view_baseline(screen);
    struct query earlier = query;
    earlier.range = baseline.range;
    if ((baseline.analyzer && analyzer_prepare(baseline.analyzer, &earlier)) ||
        analyzer_prepare(screen->analyzer, &query))
        return false;
    screen->can_work_ahead = true;
    struct error error;
    screen->unfinished =
        profile_begin(screen->analyzer, &query, baseline.analyzer ? &baseline : NULL, &error);
    if (!screen->unfinished)
        screen_say(screen, true, "%s", error.text);
    return !screen->unfinished;
}

static void draw_spike_line(struct screen *screen, const struct spike *spike, struct pen pen)
{
    struct spike_cause cause = spike_cause(screen->analyzer, spike);
    pen_format(&pen, spike_style(spike) | STYLE_BOLD,
               "▼ Spike to %s: ", format_value(spike->peak, UNIT_PERMILLE).text);
    pen_text(&pen, STYLE_TITLE, cause.text);
    if (*cause.thread)
        pen_optional(&pen, STYLE_DIM, ", on %s", cause.thread);
    pen_optional(&pen, STYLE_DIM, "; CPU is usually %s", format_value(spike->usual, UNIT_PERMILLE).text);
}

static void draw_baseline_line(struct screen *screen, const struct profile *profile, struct pen pen)
{
    struct range baseline = screen->timeline.baseline;
    if (range_length(baseline))
        pen_format(&pen, STYLE_TEXT | SHADE_BASELINE, " Baseline %s to %s ",
                   time_on_clock(screen->recording, baseline.from, 1).text,
                   time_on_clock(screen->recording, baseline.to, 1).text);
    else
        pen_format(&pen, STYLE_TEXT | SHADE_BASELINE, " Baseline %s ", screen->other_name);
    if (!profile->compared) {
        pen_text(&pen, STYLE_WARNING, " now select a range to compare");
        return;
    }
    pen_format(&pen, STYLE_TITLE, " %s in all",
               format_change(profile_change(profile, profile->all), profile->unit).text);
    if (fabs(profile->baseline_scale - 1) > 0.01)
        pen_optional(&pen, STYLE_DIM, ", at equal length");
}

static bool has_kind(const struct recording *recording, const char *kind)
{
    return strcmp(kind, KIND_WALL) == 0 || strcmp(kind, KIND_CPU) == 0 ||
           recording_channel(recording, CHANNEL_SAMPLES, kind) != NO_CHANNEL;
}

static void explain_emptiness(struct screen *screen, struct canvas *canvas, struct rect area)
{
    struct query query = screen_query(screen);
    json_object *telemetry = json_get(recording_document(screen->recording, "status"), "stackTelemetry");
    char headline[128];
    snprintf(headline, sizeof headline, "This recording has no %s", query.kind);
    bool of_objects = allocation_precision(screen->recording, query.kind) != PRECISION_SAMPLED;
    bool of_locks = strcmp(query.kind, KIND_LOCKS) == 0 || strcmp(query.kind, KIND_LOCK_HOLDERS) == 0;
    if (strcmp(query.kind, KIND_TRACE) == 0 && !*query.threads && !*query.focus)
        draw_explanation(
            canvas, area, "No traced call in this range",
            "A call that was under way when tracing began is not seen. w goes back to CPU time.");
    else if (of_objects && !has_kind(screen->recording, query.kind))
        draw_explanation(canvas, area, "Allocations were not recorded", screen->link ? "r starts that." : "");
    else if (!has_kind(screen->recording, query.kind))
        draw_explanation(canvas, area, headline,
                         "They were not recorded, so this does not mean that none occurred.");
    else if (*query.threads || *query.pool || query.thread || *query.focus || *query.ignore ||
             *query.subjects || query.state != tabs[screen->tab].state)
        draw_explanation(canvas, area, "No sample passes the filters", "x clears them.");
    else if (of_objects || of_locks)
        draw_explanation(
            canvas, area, "Nothing was recorded in this range",
            of_locks ? "No thread waited for a lock, or monitor profiling was off."
                     : "Objects count as live, or as collected, once a collection has looked at them.");
    else if (telemetry && !json_object_get_boolean(telemetry))
        draw_explanation(canvas, area, "No samples in this range", "Stack telemetry is off; r turns it on.");
    else if (query.state == STATE_BLOCKED)
        draw_explanation(canvas, area, "No thread was seen blocked in this range",
                         "States are read once a second, so shorter waits can go unseen.");
    else
        draw_explanation(canvas, area, "No samples in this range",
                         "Threads are sampled as they use CPU. Widen the range, or press w for wall time.");
}

bool profile_view_begin(struct screen *screen, const struct profile *profile, struct pen *title,
                        struct rect *area)
{
    struct canvas *canvas = title->canvas;
    timeline_describe(&screen->timeline, title);
    if (!profile)
        return false;
    bool blocked =
        screen_tab(screen)->state == STATE_BLOCKED && strcmp(screen_tab(screen)->kind, KIND_WALL) == 0;
    if (has_kind(screen->recording, screen_tab(screen)->kind)) {
        pen_optional(title, STYLE_TEXT, " %s %s ", blocked ? "Blocked" : profile->title,
                     format_value(profile->all.weight, profile->unit).text);
        pen_optional(title, STYLE_DIM, " %s %s%s ", format_count(profile->all.samples).text,
                     profile_noun(profile, profile->all.samples), profile->thinned ? ", thinned" : "");
    }
    if (screen->level != LEVEL_METHOD)
        pen_optional(title, STYLE_WARNING, " by %s ", level_names[screen->level]);
    if (screen->unfolded)
        pen_optional(title, STYLE_WARNING, " unfolded ");

    const struct spike *spike = screen_spike(screen);
    if (spike && area->height > 3 && strcmp(screen_tab(screen)->kind, KIND_CPU) == 0)
        draw_spike_line(screen, spike, pen_in(canvas, rect_take_top(area, 1), 0));
    if (range_length(screen->timeline.baseline) || screen->other_analyzer)
        draw_baseline_line(screen, profile, pen_in(canvas, rect_take_top(area, 1), 0));
    if (profile->all.weight || profile->all.baseline)
        return true;
    explain_emptiness(screen, canvas, *area);
    return false;
}

static void next_kind(struct screen *screen)
{
    const char *kinds[MOST_KINDS];
    size_t count = MIN(query_kinds(screen->recording, kinds, MOST_KINDS), MOST_KINDS), next = 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(kinds[i], screen_tab(screen)->kind) == 0)
            next = (i + 1) % count;
    if (count)
        screen_tab(screen)->kind = kinds[next];
}

static void add_pattern(struct screen *screen, char patterns[FILTER_SIZE], const struct label *label)
{
    struct buffer text = { 0 };
    buffer_printf(&text, "%s%s", patterns, *patterns ? "," : "");
    label_append_pattern(&text, label);
    if (text.length < FILTER_SIZE)
        memcpy(patterns, buffer_text(&text), text.length + 1);
    else
        screen_say(screen, true, "The filter is full; x clears it.");
    buffer_release(&text);
}

static void focus_on_group(struct screen *screen, const struct label *label)
{
    if (screen->level == LEVEL_SUBJECT)
        screen->filters.subjects_tab = screen->tab;
    if (screen->level == LEVEL_THREAD)
        snprintf(screen->filters.threads, sizeof screen->filters.threads, "%s", label->name);
    else if (screen->level == LEVEL_POOL)
        snprintf(screen->filters.pool, sizeof screen->filters.pool, "%s", label->name);
    else if (screen->level == LEVEL_SUBJECT)
        snprintf(screen->filters.subjects, sizeof screen->filters.subjects,
                 strlen(label->name) < FILTER_SIZE ? "%s" : "%.500s*", label->name);
    else if (screen->level == LEVEL_CATEGORY)
        snprintf(screen->filters.category, sizeof screen->filters.category, "%s", label->name);
    for (int state = 0; screen->level == LEVEL_STATE && state < THREAD_STATES; state++)
        if (strstr(label->name, state_names[state]))
            screen_tab(screen)->state = state;
    screen->level = LEVEL_METHOD;
}

static void tracing_started(struct screen *screen, json_object *reply)
{
    if (!reply)
        return;
    if (!json_get_int(reply, "roots")) {
        screen_call(screen, "stopCpuProfiling", NULL, (struct call){ "Stopping" });
        screen_say(screen, true, "That method cannot be traced; choose one of its callers.");
        return;
    }
    screen_say(screen, false, "Tracing from there until you stop it with r, or quit.");
    screen->tabs[TAB_CPU].kind = KIND_TRACE;
    screen->timeline.selection = (struct range){ 0 };
    screen->timeline.selecting = false;
    screen_show(screen, TAB_CPU, &call_tree_pane);
}

static void trace_from(struct screen *screen, const struct label *label)
{
    if (!label || label->kind > LABEL_JDK || screen->level > LEVEL_PACKAGE) {
        screen_say(screen, true, "Put the cursor on a Java method to trace from it.");
        return;
    }
    struct buffer settings = { 0 };
    buffer_printf(&settings, "root=");
    label_append_pattern(&settings, label);
    json_object *parameters = link_leased(screen->link, NULL);
    json_put_text(parameters, "settings", buffer_text(&settings));
    buffer_release(&settings);
    screen_call(screen, "startTracing", parameters,
                (struct call){ "Rewriting classes", NULL, tracing_started });
}

bool profile_view_act(struct screen *screen, const struct label *label, struct command command)
{
    switch (command.action) {
    case ACTION_UNFOLD:
        screen->unfolded = !screen->unfolded;
        screen->seek_subject = true;
        break;
    case ACTION_LEVEL:
        screen->level = (screen->level + 1) % LEVELS;
        break;
    case ACTION_KIND:
        next_kind(screen);
        break;
    case ACTION_FOCUS:
        if (label && label->kind == LABEL_GROUP) {
            focus_on_group(screen, label);
        } else if (label) {
            screen->filters.focus[0] = 0;
            add_pattern(screen, screen->filters.focus, label);
        }
        break;
    case ACTION_TRACE:
        trace_from(screen, label);
        break;
    case ACTION_IGNORE:
        if (label && label->kind != LABEL_GROUP)
            add_pattern(screen, screen->filters.ignore, label);
        break;
    default:
        return false;
    }
    screen->pane_stale = true;
    return true;
}

unsigned label_style(enum label_kind kind)
{
    switch (kind) {
    case LABEL_APPLICATION:
    case LABEL_GROUP:
        return STYLE_TITLE;
    case LABEL_GC:
        return STYLE_GC;
    case LABEL_JIT:
        return STYLE_JIT;
    case LABEL_NATIVE:
    case LABEL_VM:
        return STYLE_OTHER;
    case LABEL_MARKER:
        return STYLE_DIM;
    case LABEL_SUBJECT:
        return STYLE_ACCENT;
    default:
        return STYLE_TEXT;
    }
}

void draw_label(struct pen *pen, const struct label *label)
{
    pen_qualified(pen, label_style(label->kind), label->name, label->brief);
    if (label->folded && !pen_optional(pen, STYLE_DIM, " (folded)"))
        pen_optional(pen, STYLE_DIM, " …");
}

void draw_share(struct pen *pen, const struct profile *profile, struct amount amount)
{
    double error = profile_error(profile, amount) * 100;
    char margin[16] = "";
    if (!profile->exact && amount.samples && amount.weight < profile->all.weight)
        snprintf(margin, sizeof margin, error < 0.95 ? "%.1f" : "%.0f", MAX(error, 0.1));
    pen_right(pen, STYLE_DIM, " %s%-3s", *margin ? "±" : " ", margin);
    pen_right(pen, STYLE_TEXT, "%s", format_percent(profile_share(profile, amount)).text);
}

void draw_share_bar(struct pen *pen, const struct profile *profile, const struct label *label,
                    struct amount amount)
{
    if (profile->compared) {
        double change = profile_change(profile, amount);
        double whole = MAX(profile->all.weight, profile->all.baseline * profile->baseline_scale);
        pen_bar(pen, change > 0 ? STYLE_BLOCKED : STYLE_ACCENT, fabs(change) / MAX(whole, 1));
        return;
    }
    unsigned style = label_style(label->kind);
    pen_bar(pen, style == STYLE_TITLE || style == STYLE_TEXT ? STYLE_APPLICATION : style,
            profile_share(profile, amount));
}

void draw_change(struct pen *pen, const struct profile *profile, struct amount amount)
{
    int64_t change = profile_change(profile, amount);
    pen_right(pen,
              change > 0   ? STYLE_BAD
              : change < 0 ? STYLE_ACCENT
                           : STYLE_DIM,
              "%s", format_change(change, profile->unit).text);
}

void draw_weight(struct pen *pen, unsigned style, const struct profile *profile, int64_t weight)
{
    pen_right(pen, weight ? style : STYLE_DIM, "%s", weight ? format_value(weight, profile->unit).text : "-");
}

struct table_column samples_column(const struct profile *profile)
{
    return profile->counts_calls ? (struct table_column){ "Calls", 13, .needs = 60, .right = true }
                                 : (struct table_column){ "Samples", 7, .needs = 130, .right = true };
}

struct outline_source {
    struct outline *outline;
    const struct profile *profile;
};

enum { SHARE, BAR, TOTAL, SELF, SAMPLES, NAME, TREE_COLUMNS };

static void draw_cell(void *context, size_t index, int column, struct pen *pen)
{
    const struct outline_source *view = context;
    const struct tree_node *node = view->outline->rows.items[index].node;
    if (column == SHARE && view->profile->compared) {
        draw_change(pen, view->profile, node->total);
    } else if (column == SHARE) {
        draw_share(pen, view->profile, node->total);
    } else if (column == BAR) {
        draw_share_bar(pen, view->profile, node->label, node->total);
    } else if (column == TOTAL || column == SELF) {
        draw_weight(pen, column == TOTAL ? STYLE_TEXT : STYLE_DIM, view->profile,
                    column == TOTAL ? node->total.weight : node->self.weight);
    } else if (column == SAMPLES) {
        pen_right(pen, STYLE_DIM, "%s",
                  format_count((view->profile->counts_calls ? node->self : node->total).samples).text);
    } else {
        outline_draw_branch(view->outline, index, pen);
        draw_label(pen, node->label);
    }
}

static uint64_t row_key(void *context, size_t row)
{
    return outline_key(((struct outline_source *)context)->outline, row);
}

void draw_outline(struct outline *outline, const struct profile *profile, struct canvas *canvas,
                  struct rect area, const char *heading)
{
    const struct table_column columns[TREE_COLUMNS] = {
        [SHARE] = { profile->compared ? "Change" : "Share   ", 10, .right = true },
        [BAR] = { "", 8, .grow = 1, .needs = 90 },
        [TOTAL] = { "Total", 8, .right = true },
        [SELF] = { "Self", 8, .needs = 100, .right = true },
        [SAMPLES] = samples_column(profile),
        [NAME] = { heading, 24, .grow = 8 },
    };
    struct table_model model = { columns, TREE_COLUMNS, draw_cell, row_key };
    table_draw(&outline->table, &model, &(struct outline_source){ outline, profile }, canvas, area);
}
