/* Contended locks, and for the chosen one, where its holders and its waiters stood. */
#include "views/stacks.h"

#include "analysis/locks.h"

enum { WAITED, BAR, MEAN, NOW, LOCK, HELD_IN, LOCK_COLUMNS };
enum { LISTED_PARTIES = 4, CALLERS = 2 };

struct row {
    uint32_t name;
    const char *brief, *held_in;
    int64_t waited;
    double mean_waiters;
    size_t still_waiting;
};

struct locks_view {
    struct strings texts;
    ARRAY(struct row) rows;
    int64_t waited;
    bool approximate;
    struct table table;
    struct page detail;
    void *blocked; /* the state of the hot spots, which stand in until locks are recorded */
};

static const struct table_column columns[LOCK_COLUMNS] = {
    [WAITED] = { "Waited", 7, .right = true },
    [BAR] = { "", 6, .grow = 1, .needs = 100 },
    [MEAN] = { "Waiters", 7, .needs = 60, .right = true },
    [NOW] = { "Now", 3, .needs = 70, .right = true },
    [LOCK] = { "Lock", 14, .grow = 3 },
    [HELD_IN] = { "Held in", 16, .grow = 5 },
};

static void draw_cell(void *context, size_t index, int column, struct pen *pen)
{
    const struct locks_view *view = context;
    const struct row *row = &view->rows.items[index];
    if (column == WAITED)
        pen_right(pen, STYLE_TEXT, "%s", format_duration(row->waited).text);
    else if (column == BAR)
        pen_bar(pen, STYLE_BLOCKED, (double)row->waited / (double)MAX(view->waited, 1));
    else if (column == MEAN)
        pen_right(pen, STYLE_TEXT, row->mean_waiters < 0.05 ? "<0.1" : "%.1f", row->mean_waiters);
    else if (column == NOW)
        pen_right(pen, row->still_waiting ? STYLE_BAD : STYLE_DIM, row->still_waiting ? "%zu" : "-",
                  row->still_waiting);
    else
        pen_name(pen, column == LOCK ? STYLE_ACCENT : STYLE_TITLE,
                 column == LOCK ? row->brief : row->held_in);
}

static uint64_t row_key(void *context, size_t row)
{
    return ((struct locks_view *)context)->rows.items[row].name;
}

static const struct table_model model = { columns, LOCK_COLUMNS, draw_cell, row_key };

static void add_parties(struct page *page, const struct screen *screen, const struct lock_row *lock,
                        enum lock_side side)
{
    const struct lock_party *parties = lock->parties[side].items;
    size_t count = lock->parties[side].count;
    int64_t whole = 0;
    for (size_t i = 0; i < count; i++)
        whole += parties[i].waited;
    struct buffer text = { 0 };
    for (size_t i = 0; i < MIN(count, LISTED_PARTIES); i++) {
        page_line(page, 0);
        page_add(page, STYLE_TITLE, "%-8s", i ? "" : side == LOCK_HOLDERS ? "Holders" : "Waiters");
        page_add(page, STYLE_TEXT, "%5s  ", format_percent((double)parties[i].waited / (double)whole).text);
        buffer_clear(&text);
        lock_append_place(&text, screen->recording, &parties[i], CALLERS);
        page_add(page, side == LOCK_HOLDERS ? STYLE_TITLE : STYLE_TEXT, "%s  ", buffer_text(&text));
        buffer_clear(&text);
        lock_append_threads(&text, screen->recording, &parties[i]);
        page_add(page, STYLE_DIM, "%s", buffer_text(&text));
    }
    buffer_release(&text);
}

static void describe(struct page *page, const struct screen *screen, const struct lock_row *lock)
{
    add_parties(page, screen, lock, LOCK_HOLDERS);
    add_parties(page, screen, lock, LOCK_WAITERS);
    if (!lock->parties[LOCK_HOLDERS].count)
        return;
    page_line(page, 0);
    page_line(page, 0);
    page_add(page, STYLE_TITLE, "Commonest stack that held ");
    page_add(page, STYLE_ACCENT, "%s", recording_text(screen->recording, lock->name));
    page_add_stack(page, screen, lock->parties[LOCK_HOLDERS].items[0].stack, 2);
}

static const char *keep(struct locks_view *view, struct buffer *text)
{
    const char *kept = strings_text(&view->texts, strings_intern_text(&view->texts, buffer_text(text)));
    buffer_clear(text);
    return kept;
}

static void list_rows(struct locks_view *view, const struct screen *screen, const struct lock_table *locks)
{
    struct buffer text = { 0 };
    strings_release(&view->texts);
    view->rows.count = 0;
    for (size_t i = 0; i < locks->rows.count; i++) {
        const struct lock_row *lock = &locks->rows.items[i];
        const char *name = recording_text(screen->recording, lock->name);
        struct row row = { lock->name, .waited = lock->waited, .mean_waiters = lock_mean_waiters(locks, lock),
                           .still_waiting = lock->still_waiting };
        lock_append_brief_name(&text, name);
        row.brief = keep(view, &text);
        if (lock->parties[LOCK_HOLDERS].count)
            lock_append_place(&text, screen->recording, lock->parties[LOCK_HOLDERS].items, CALLERS);
        row.held_in = keep(view, &text);
        if (text_matches(name, screen->search) || text_matches(row.held_in, screen->search))
            (void)array_push(&view->rows, row);
    }
    buffer_release(&text);
    table_refill(&view->table, &model, view, view->rows.count);
}

static bool update(void *state, struct screen *screen)
{
    struct locks_view *view = state;
    if (!locks_recorded(screen->recording))
        return (!view->blocked && !(view->blocked = calloc(1, hotspots_pane.state_size))) ||
               hotspots_pane.update(view->blocked, screen);
    struct query query = screen_query(screen);
    struct lock_table locks = { 0 };
    if (!locks_list(screen->recording, &query, LOCK_SAMPLES_AT_A_GLANCE, &locks))
        screen_say(screen, true, "Memory ran out while adding up lock waits.");
    view->waited = locks.waited;
    view->approximate = locks.approximate;
    list_rows(view, screen, &locks);
    page_clear(&view->detail);
    for (size_t i = 0; view->rows.count && i < locks.rows.count; i++)
        if (locks.rows.items[i].name == view->rows.items[view->table.cursor].name)
            describe(&view->detail, screen, &locks.rows.items[i]);
    locks_release(&locks);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct locks_view *view = state;
    if (!locks_recorded(screen->recording)) {
        struct pen pen = pen_in(title->canvas, rect_take_top(&area, 1), 0);
        pen_text(&pen, STYLE_WARNING,
                 screen->link ? "Enter starts monitor profiling, which names each lock and its holder."
                              : "Monitor profiling was off, so only the waiters are known.");
        if (view->blocked)
            hotspots_pane.draw(view->blocked, screen, title, area);
        return;
    }
    bool on = json_get_bool(recording_document(screen->recording, "status"), "monitorProfiling");
    timeline_describe(&screen->timeline, title);
    pen_optional(title, STYLE_TEXT, " waited %s%s for locks ", view->approximate ? "about " : "",
                 format_duration(view->waited).text);
    if (!on && screen->link)
        pen_optional(title, STYLE_WARNING, " profiling is off ");
    if (view->rows.count)
        draw_table_over_page(&view->table, &model, view, &view->detail, title->canvas, area);
    else if (view->waited)
        draw_explanation(title->canvas, area, "No lock matches the search", "Esc clears it.");
    else
        draw_explanation(title->canvas, area, "No wait for a lock was recorded in this range",
                         "Threads that idle in a pool, or wait for a signal, do not count.");
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct locks_view *view = state;
    bool recorded = locks_recorded(screen->recording);
    if (!recorded && command.action == ACTION_ENTER && screen->link) {
        screen_call(screen, "startMonitorProfiling", NULL,
                    (struct call){ "Starting monitor profiling", "Monitor profiling is on; r stops it." });
    } else if (!recorded) {
        return view->blocked && hotspots_pane.act(view->blocked, screen, command);
    } else if (table_opens(&view->table, command)) {
        screen_show_subjects(screen,
                             recording_text(screen->recording, view->rows.items[view->table.cursor].name),
                             KIND_LOCK_HOLDERS, &call_tree_pane);
    } else {
        return table_over_page_act(&view->table, &view->detail, screen, command);
    }
    return true;
}

static void release(void *state)
{
    struct locks_view *view = state;
    strings_release(&view->texts);
    array_release(&view->rows);
    page_release(&view->detail);
    if (view->blocked)
        hotspots_pane.release(view->blocked);
    free(view->blocked);
}

const struct pane locks_pane = {
    "Locks",
    sizeof(struct locks_view),
    update,
    draw,
    act,
    release,
    (const struct hint[]){ { ACTION_ENTER, "holders" }, { ACTION_PAGE_DOWN, "details" }, { 0 } },
};
