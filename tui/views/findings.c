/* What is wrong, the list of spikes, and the facts about the JVM. */
#include "views/charts.h"
#include "views/stacks.h"

#include "analysis/findings.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "views/subjects.h"

#include <stdio.h>

enum { DETAIL_ROWS = 4, FACT_TITLE_WIDTH = 21 };

struct findings_view {
    struct findings findings;
    struct table table;
    struct page summary;
};

/* Unlike the profiles, these look at the whole history until a range is selected. */
static struct range judged_range(const struct screen *screen)
{
    const struct timeline *timeline = &screen->timeline;
    return range_length(timeline->selection) ? timeline->selection
                                             : (struct range){ RANGE_ALL.from, timeline->now + 1 };
}

static void describe_range(const struct screen *screen, struct pen *title)
{
    if (range_length(screen->timeline.selection))
        timeline_describe(&screen->timeline, title);
    else
        pen_text(title, STYLE_TITLE, " All of the history ");
}

static void add_fact(struct page *page, const struct fact *fact, int column)
{
    page_tab(page, column);
    page_add(page, STYLE_DIM, "%s ", fact->title);
    page_tab(page, column + FACT_TITLE_WIDTH);
}

/* Short values come first, in two columns where there is room. */
static void add_facts(struct page *page, const char *heading, const struct facts *facts, int width)
{
    if (page->lines.count)
        page_line(page, 0);
    page_line(page, 0);
    page_add(page, STYLE_TITLE, "%s", heading);
    int half = width >= 100 ? width / 2 : width;
    const struct fact *brief[COUNT_OF(facts->items)], *lengthy[COUNT_OF(facts->items)];
    size_t briefs = 0, lengthies = 0;
    for (const struct fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        if (FACT_TITLE_WIDTH + text_width(fact->text) + 3 <= half)
            brief[briefs++] = fact;
        else
            lengthy[lengthies++] = fact;
    }
    size_t rows = half < width ? (briefs + 1) / 2 : briefs;
    while (rows < briefs && brief[rows]->title[0] == ' ') /* an indented fact belongs to the one above */
        rows++;
    for (size_t row = 0; row < rows; row++) {
        page_line(page, 0);
        for (size_t i = row; i < briefs; i += rows) {
            add_fact(page, brief[i], i == row ? 2 : half);
            page_add(page, STYLE_TEXT, "%s", brief[i]->text);
        }
    }
    for (size_t i = 0; i < lengthies; i++) {
        page_line(page, 0);
        add_fact(page, lengthy[i], 2);
        page_paragraph(page, STYLE_TEXT, 4, width, lengthy[i]->text);
    }
}

static bool update_summary(void *state, struct screen *screen)
{
    struct facts facts = { 0 };
    page_clear(state);
    summary_of_jvm(screen->recording, judged_range(screen), &facts);
    add_facts(state, "The JVM", &facts, pane_text_width(screen));
    facts.count = 0;
    summary_of_overhead(screen->recording, judged_range(screen), &facts);
    add_facts(state, "What watching it costs", &facts, pane_text_width(screen));
    return true;
}

static void draw_summary(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    describe_range(screen, title);
    page_draw(state, title->canvas, area);
}

const struct pane summary_pane = {
    "Summary",
    sizeof(struct page),
    update_summary,
    draw_summary,
    page_pane_act,
    page_pane_release,
    (const struct hint[]){ { ACTION_UP, "scroll" }, { 0 } },
};

static void draw_finding(void *context, size_t row, int column, struct pen *pen)
{
    static const unsigned styles[SEVERITIES] = { STYLE_BAD, STYLE_WARNING, STYLE_ACCENT };
    const struct finding *finding = &((struct findings_view *)context)->findings.items[row];
    if (column == 0)
        pen_format(pen, styles[finding->severity], "● %s", severity_names[finding->severity]);
    else
        pen_name(pen, STYLE_TEXT, finding->title);
}

static const struct table_column finding_columns[] = { { "", 10 }, { "", 10, .grow = 1 } };
static const struct table_model finding_model = { finding_columns, 2, draw_finding, .headless = true };

static bool update_findings(void *state, struct screen *screen)
{
    struct findings_view *view = state;
    if (spikes_prepare(screen->analyzer, &screen->spikes))
        return false;
    if (!findings_find(screen->analyzer, judged_range(screen), &view->findings))
        screen_say(screen, true, "Memory ran out while looking for findings.");
    table_refill(&view->table, &finding_model, view, view->findings.count);
    return update_summary(&view->summary, screen);
}

static void draw_findings(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct findings_view *view = state;
    struct canvas *canvas = title->canvas;
    int count = view->findings.count;
    describe_range(screen, title);
    if (count) {
        pen_optional(title, STYLE_DIM, " %d finding%s, worst first ", count, count == 1 ? "" : "s");
        table_draw(&view->table, &finding_model, view, canvas,
                   rect_take_top(&area, MIN(count, MAX(area.height - DETAIL_ROWS, 1))));
        struct page detail = { 0 };
        const struct finding *finding = &view->findings.items[view->table.cursor];
        page_line(&detail, 0);
        if (text_width(finding->title) > area.width - 12)
            page_paragraph(&detail, STYLE_TITLE, 2, area.width, finding->title);
        page_paragraph(&detail, STYLE_TEXT, 2, area.width, finding->detail);
        page_draw(&detail, canvas, rect_take_top(&area, MAX((int)detail.lines.count, DETAIL_ROWS)));
        page_release(&detail);
    } else {
        draw_explanation(canvas, rect_take_top(&area, DETAIL_ROWS + 1), "Nothing looks wrong",
                         "No deadlock, frozen thread, GC pressure, CPU spike or thread growth was found.");
    }
    if (area.height >= 3) {
        page_draw(&view->summary, canvas, area);
        /* It does not scroll here; the pane of its own does. */
        canvas_fill(canvas, (struct rect){ area.x + area.width + 1, area.y, 1, area.height }, L'│',
                    STYLE_BORDER);
    }
}

static void show_evidence(struct screen *screen, const struct finding *finding)
{
    switch (finding->kind) {
    case FINDING_DEADLOCK:
        screen_show(screen, TAB_LOCKS, &deadlocks_pane);
        break;
    case FINDING_FROZEN:
        screen_show(screen, TAB_THREADS, &threads_pane);
        screen_open(screen, &thread_dialog, finding->thread);
        break;
    case FINDING_THREAD_GROWTH:
        snprintf(screen->filters.pool, sizeof screen->filters.pool, "%s", finding->pool);
        timeline_select(&screen->timeline, finding->range);
        screen_show(screen, TAB_THREADS, &threads_pane);
        break;
    case FINDING_SLOW:
    case FINDING_LEFT_OPEN:
        probe_select(screen, finding->probe);
        screen_show(screen, TAB_PROBES, finding->kind == FINDING_SLOW ? &subjects_pane : &events_pane);
        break;
    case FINDING_EXCEPTIONS:
        screen_show(screen, TAB_EXCEPTIONS, &exceptions_pane);
        break;
    case FINDING_LEAK:
        screen_show(screen, TAB_MEMORY, &leaks_pane);
        break;
    case FINDING_CONTENTION:
        screen_show(screen, TAB_LOCKS, &locks_pane);
        break;
    case FINDING_GC:
        timeline_select(&screen->timeline, finding->range);
        screen_show(screen, TAB_MEMORY, &pauses_pane);
        break;
    default:
        timeline_select(&screen->timeline, finding->range);
        screen_show(screen, TAB_CPU, &hotspots_pane);
    }
}

static bool act_on_findings(void *state, struct screen *screen, struct command command)
{
    struct findings_view *view = state;
    if (!table_opens(&view->table, command))
        return table_move(&view->table, command);
    show_evidence(screen, &view->findings.items[view->table.cursor]);
    return true;
}

static void release_findings(void *state)
{
    struct findings_view *view = state;
    array_release(&view->findings);
    page_release(&view->summary);
}

const struct pane findings_pane = {
    "Findings",
    sizeof(struct findings_view),
    update_findings,
    draw_findings,
    act_on_findings,
    release_findings,
    (const struct hint[]){ { ACTION_ENTER, "evidence" }, { 0 } },
};
