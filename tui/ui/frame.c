/* The layout, and what surrounds every tab: header, tabs, banners, notices and footer. */
#include "ui/screen.h"

#include "analysis/deadlocks.h"
#include "base/clock.h"
#include "base/text.h"
#include "ui/chart.h"
#include "views/charts.h"

#include <stdio.h>
#include <string.h>

enum { LEAST_WIDTH = 40, LEAST_HEIGHT = 10, NOTICE_LINES = 4 };

static bool link_in_trouble(const struct screen *screen)
{
    return screen->link &&
           (link_state(screen->link) == LINK_BROKEN || link_state(screen->link) == LINK_ENDED);
}

void screen_lay_out(struct screen *screen, int width, int height)
{
    struct rect body = { 0, 0, width, height }, before = screen->pane_area;
    rect_take_top(&body, 2 + (deadlocks_count(screen->recording) > 0) + link_in_trouble(screen));
    rect_take_bottom(&body, 1);
    screen->body = body;
    screen->charts = rect_take_top(&body, screen->enlarged ? 0 : charts_height(screen, body.height));
    screen->pane_area = body;
    if (before.width != body.width) {
        screen_start_over(screen);
        screen->pane_stale = true;
    }
    timeline_advance(&screen->timeline, width - 2 - CHART_GUTTER);
}

static void draw_link_state(struct screen *screen, struct pen *pen)
{
    bool complete = screen->recording->complete;
    if (!screen->link)
        pen_right(pen, complete ? STYLE_ACCENT : STYLE_WARNING, "◆ snapshot%s ",
                  complete ? "" : ", cut short");
    else if (link_state(screen->link) == LINK_ENDED)
        pen_right(pen, STYLE_WARNING, "■ ended ");
    else if (link_state(screen->link) != LINK_LIVE)
        pen_right(pen, STYLE_WARNING, "○ %sconnecting ", link_state(screen->link) == LINK_BROKEN ? "re" : "");
    else if (json_get_bool(recording_document(screen->recording, "status"), "suspended"))
        pen_right(pen, STYLE_BAD | STYLE_BOLD, "■ SUSPENDED ");
    else if (screen->timeline.frozen)
        pen_right(pen, STYLE_WARNING | STYLE_BOLD, "■ frozen ");
    else
        pen_right(pen, STYLE_GOOD, "● %s ", complete ? "live" : "loading history");
}

static void draw_header(struct screen *screen, struct pen pen)
{
    const struct recording *recording = screen->recording;
    json_object *info = recording_document(recording, "info"),
                *status = recording_document(recording, "status");
    int64_t now = screen->timeline.now, lost = json_get_int(status, "lostSamples");
    struct bucket cost = series_named_over(recording, "agent.cpu", (struct range){ now - 30 * SECOND, now });
    draw_link_state(screen, &pen);
    if (strcmp(json_get_text(status, "walker"), "asgct") == 0)
        pen_right(&pen, STYLE_WARNING, "%s  ",
                  pen_room(&pen) > 100 ? "fallback walker: AsyncGetCallTrace" : "fallback walker");
    if (status && (lost || pen_room(&pen) > 64))
        pen_right(&pen, lost ? STYLE_WARNING : STYLE_DIM, "lost %s  ", format_count(lost).text);
    if (cost.covered && pen_room(&pen) > 56)
        pen_right(&pen, STYLE_DIM, "overhead %s  ", format_percent(cost.mean / 1000).text);
    pen.end--;

    pen_text(&pen, STYLE_ACCENT | STYLE_BOLD, " jspike  ");
    pen_text(&pen, STYLE_TITLE, info ? json_get_text(info, "name") : screen->source);
    if (!info)
        return;
    pen_optional(&pen, STYLE_DIM, "  pid %lld", (long long)json_get_int(info, "pid"));
    pen_optional(&pen, STYLE_DIM, "  JDK %s", json_get_text(info, "javaVersion"));
    pen_optional(&pen, STYLE_DIM, "  up %s", format_duration(now < SECOND ? now : now - now % SECOND).text);
    if (!screen->link)
        pen_optional(&pen, STYLE_DIM, "  %s", basename(screen->source));
}

static void draw_tabs(struct screen *screen, struct pen pen)
{
    int full = 0, brief = 0;
    for (int i = 0; i < TABS; i++) {
        full += text_width(tabs[i].name) + 3;
        brief += text_width(tabs[i].short_name) + 3;
    }
    int room = pen_room(&pen);
    bool roomy = room >= full + TABS;
    for (int i = 0; i < TABS; i++) {
        bool current = i == (int)screen->tab;
        const char *name = current || room > full ? tabs[i].name : room > brief + 7 ? tabs[i].short_name : "";
        int from = pen.x;
        /* Without room to spare, neighbours share the space between them. */
        bool lead = roomy || (current ? true : i != (int)screen->tab + 1);
        pen_format(&pen, current ? STYLE_TAB : STYLE_KEY, "%s%d", lead ? " " : "", i + 1);
        pen_format(&pen, current ? STYLE_TAB : STYLE_TEXT, "%s%s%s", *name ? " " : "", name,
                   roomy || current ? " " : "");
        pen_target(&pen, from, ACTION_TAB, i);
    }
}

static void draw_deadlock_banner(struct screen *screen, struct canvas *canvas, struct rect line)
{
    size_t count = deadlocks_count(screen->recording);
    struct deadlock deadlock = deadlock_get(screen->recording, 0);
    struct pen pen = pen_in(canvas, line, 0);
    canvas_fill(canvas, line, ' ', STYLE_BANNER);
    canvas_target(canvas, line, ACTION_TAB, TAB_LOCKS);
    pen_text(&pen, STYLE_BANNER, " DEADLOCK  ");
    if (screen_pane(screen) != &deadlocks_pane)
        pen_right(&pen, STYLE_BANNER, "  %d to inspect ", TAB_LOCKS + 1);
    for (size_t i = 0; i < deadlock.cycle; i++)
        pen_format(&pen, STYLE_BANNER, "%s%s", i ? " ⇄ " : "", deadlock_thread(&deadlock, i).name);
    if (count > 1)
        pen_optional(&pen, STYLE_BANNER, " and %zu more", count - 1);
    pen_optional(&pen, STYLE_BANNER, " since %s", time_on_clock(screen->recording, deadlock.since, 0).text);
    if (deadlock.bystanders)
        pen_optional(&pen, STYLE_BANNER, ", %zu more stuck behind them", deadlock.bystanders);
}

static void draw_link_banner(struct screen *screen, struct canvas *canvas, struct rect line)
{
    struct pen pen = pen_in(canvas, line, 0);
    canvas_fill(canvas, line, ' ', STYLE_NOTICE);
    pen_right(&pen, STYLE_NOTICE, "  s saves what was recorded ");
    if (screen->recording->jvm_ended)
        pen_text(&pen, STYLE_NOTICE | STYLE_BOLD, " The JVM has ended.");
    else
        pen_format(&pen, STYLE_NOTICE | STYLE_BOLD, " %s: %s",
                   link_state(screen->link) == LINK_ENDED ? "Ended" : "Reconnecting",
                   link_reason(screen->link));
}

static void draw_filter(struct pen *pen, const char *name, const char *value)
{
    if (!*value)
        return;
    pen_format(pen, STYLE_DIM, "%s ", name);
    pen_format(pen, STYLE_WARNING, "%s  ", value);
}

/* Takes a row from the area if there is anything to say. */
static void draw_filters(struct screen *screen, struct canvas *canvas, struct rect *area)
{
    const struct filters *filters = &screen->filters;
    enum thread_state state = screen_tab(screen)->state;
    struct pen pen = pen_in(canvas, *area, 0);
    draw_filter(&pen, "search", screen->search);
    draw_filter(&pen, "threads", filters->threads);
    draw_filter(&pen, "pool", filters->pool);
    draw_filter(&pen, "thread",
                filters->thread ? screen->recording->threads.items[filters->thread].name : "");
    draw_filter(&pen, "state", state != tabs[screen->tab].state ? state_names[state] : "");
    draw_filter(&pen, "focus", filters->focus);
    draw_filter(&pen, "ignore", filters->ignore);
    draw_filter(&pen, "subject", screen_query(screen).subjects);
    draw_filter(&pen, "category", filters->category);
    if (pen.x == area->x)
        return;
    pen_hints(&pen,
              (struct hint[]){ { screen->search[0] ? ACTION_BACK : ACTION_CLEAR_FILTERS, "clears" }, { 0 } });
    rect_take_top(area, 1);
}

/* Where they do not all fit, it leaves out as many at the front as it must to show the one after the present.
 */
static void draw_pane_names(struct screen *screen, struct pen *pen)
{
    const struct pane *const *panes = tabs[screen->tab].panes;
    int current = screen_tab(screen)->pane, next = current + (current + 1 < TAB_PANES && panes[current + 1]);
    int first = next, room = pen_room(pen) - text_width(panes[next]->name) - 4;
    while (first > 0 && ((room -= text_width(panes[first - 1]->name) + 2) >= 0 || first > current))
        first--;
    pen_text(pen, STYLE_DIM, first ? "…" : "");
    for (int i = first; i < TAB_PANES && panes[i]; i++) {
        int from = pen->x;
        if (!pen_optional(pen, i == current ? STYLE_TAB : STYLE_DIM, " %s ", panes[i]->name)) {
            pen_optional(pen, STYLE_DIM, "…");
            return;
        }
        pen_target(pen, from, ACTION_PICK_PANE, i);
    }
    pen_hints(pen, (struct hint[]){ { ACTION_NEXT_PANE, "next" }, { 0 } });
}

static void draw_pane(struct screen *screen, struct canvas *canvas)
{
    struct rect box = screen->pane_area, border = rect_inset(box, 1, 0), inside = rect_inset(box, 2, 1);
    canvas_box(canvas, box, STYLE_BORDER);
    struct pen title = pen_in(canvas, border, 0), names = pen_in(canvas, border, box.height - 1);
    draw_pane_names(screen, &names);
    if (screen->pane_stale)
        pen_right(&title, STYLE_WARNING, " working… ");

    draw_filters(screen, canvas, &inside);
    canvas->highlight = screen->search;
    if (screen->link && !screen->recording->segments.count)
        draw_explanation(canvas, inside, "Waiting for the first data", screen->source);
    else if (screen_pane_state(screen))
        screen_pane(screen)->draw(screen_pane_state(screen), screen, &title, inside);
    canvas->highlight = NULL;
}

static void draw_notice(struct screen *screen, struct canvas *canvas)
{
    char progress[128];
    int64_t now = clock_monotonic();
    const char *text = now < screen->notice_until ? screen->notice : "";
    for (const struct call *call = screen->calls; call < screen->calls + SCREEN_CALLS && !*text; call++) {
        if (call->screen) {
            snprintf(progress, sizeof progress, "%s… %d s", call->busy,
                     (int)((now - call->started) / SECOND));
            text = progress;
        }
    }
    unsigned style = text == screen->notice && screen->notice_bad ? STYLE_BANNER : STYLE_NOTICE;
    struct rect rest = screen->body;
    struct page page = { 0 };
    page_paragraph(&page, style, 1, rest.width - 1, screen->must_save ? "Saving…" : text);
    struct rect area = rect_take_bottom(&rest, MIN(page.lines.count, NOTICE_LINES));
    canvas_fill(canvas, area, ' ', style);
    page_draw(&page, canvas, area);
    page_release(&page);
}

static void draw_footer(struct screen *screen, struct pen pen)
{
    const struct timeline *timeline = &screen->timeline;
    if (screen->prompt) {
        pen_prompt(&pen, screen->prompt == screen->search ? "Search" : "Threads (such as http-*)",
                   screen->prompt);
        pen_hints(&pen, (struct hint[]){ { ACTION_ENTER, "keep" }, { ACTION_BACK, "drop" }, { 0 } });
        return;
    }
    struct pen always = pen;
    always.x = pen.end = MAX(pen.end - 16, pen.x);
    pen_hints(&always, (struct hint[]){ { ACTION_HELP, "help" }, { ACTION_QUIT, "quit" }, { 0 } });
    if (screen->dialog_type) {
        pen_hints(&pen, screen->dialog_type->hints);
        pen_hints(&pen, (struct hint[]){ { ACTION_BACK, "close" }, { 0 } });
        return;
    }
    if (timeline->selecting) {
        pen_hints(&pen, (struct hint[]){ { ACTION_LEFT, "extend" },
                                         { ACTION_FAR_LEFT, "faster" },
                                         { ACTION_ENTER, "done" },
                                         { ACTION_BACK, "cancel" },
                                         { 0 } });
        return;
    }
    struct hint first = range_length(timeline->selection) ? (struct hint){ ACTION_BACK, "clear" }
                                                          : (struct hint){ ACTION_SELECT, "select" };
    if (timeline->frozen)
        pen_hints(&pen, (struct hint[]){ { ACTION_FREEZE, "resume" }, { 0 } });
    pen_hints(&pen, (struct hint[]){ first, { ACTION_PREVIOUS_SPIKE, "spikes" }, { 0 } });
    /* A narrow Overview tells of the whole program, and the other tabs of themselves. */
    if (screen->tab != TAB_OVERVIEW)
        pen_hints(&pen, screen_pane(screen)->hints);
    pen_hints(&pen, (struct hint[]){ { ACTION_SAVE, "save" }, { 0 } });
    if (screen->link)
        pen_hints(&pen, (struct hint[]){ { ACTION_RECORD, "record" }, { ACTION_PROBES, "probes" }, { 0 } });
    if (screen->tab == TAB_OVERVIEW)
        pen_hints(&pen, screen_pane(screen)->hints);
    pen_hints(&pen, (struct hint[]){ { ACTION_ZOOM_IN, "zoom" },
                                     { ACTION_SEARCH, "search" },
                                     { ACTION_BASELINE, "baseline" },
                                     { ACTION_CHARTS, "charts" },
                                     { 0 } });
}

void screen_draw(struct screen *screen, struct canvas *canvas)
{
    struct rect area = canvas_rect(canvas);
    if (area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT) {
        char needed[48];
        snprintf(needed, sizeof needed, "It needs %dx%d. q quits.", LEAST_WIDTH, LEAST_HEIGHT);
        draw_explanation(canvas, area, "Window too small", needed);
        return;
    }
    draw_header(screen, pen_in(canvas, rect_take_top(&area, 1), 0));
    draw_tabs(screen, pen_in(canvas, rect_take_top(&area, 1), 0));
    if (deadlocks_count(screen->recording))
        draw_deadlock_banner(screen, canvas, rect_take_top(&area, 1));
    if (link_in_trouble(screen))
        draw_link_banner(screen, canvas, rect_take_top(&area, 1));
    charts_draw(screen, canvas, screen->charts);
    draw_pane(screen, canvas);
    if (screen->dialog_type) {
        if (screen->dialog_type->fill)
            screen->dialog_type->fill(screen, &screen->dialog);
        /* A dialog that follows the cursor leaves the charts in sight. */
        bool below = screen->dialog_type->follows_cursor && screen->pane_area.height >= LEAST_HEIGHT;
        dialog_draw(&screen->dialog, canvas, below ? screen->pane_area : screen->body);
    }
    draw_notice(screen, canvas);
    draw_footer(screen, pen_in(canvas, rect_take_bottom(&area, 1), 0));
}
