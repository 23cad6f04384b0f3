/* Where the weight was spent, a row for each method. */
#include "views/profile_view.h"

#include <string.h>

struct hotspots {
    struct profile *profile;
    ARRAY(const struct hotspot *) rows;
    struct table table;
    struct range range; /* that the cursor was moved in */
};

/* A tall pane also shows the call tree at the cursor's row, as long as that is quick to work out. */
enum { LEAST_ROWS = 8, LEAST_TREE_HEIGHT = 6, MOST_TREE_SAMPLES = 20000 };
enum { SHARE, BAR, SELF, TOTAL, SAMPLES, NAME, THREADS, HOTSPOT_COLUMNS };

static const struct table_column columns[HOTSPOT_COLUMNS] = {
    [SHARE] = { "Share   ", 10, .right = true, .sorts = true },
    [BAR] = { "", 8, .grow = 1, .needs = 70 },
    [SELF] = { "Self", 8, .right = true },
    [TOTAL] = { "Total", 8, .needs = 100, .right = true, .sorts = true },
    [NAME] = { "Hot spot", 24, .grow = 5, .sorts = true },
    [THREADS] = { "Threads", 16, .grow = 1, .needs = 92 },
};

static void draw_name(const struct profile *profile, const struct label *label, struct pen *pen)
{
    struct hotspot_detail detail = profile_detail(profile, label);
    /* The library says more than the package, so the name leaves room for it. */
    int wanted = *detail.library ? (int)strlen(detail.library) + 5 : 0;
    struct pen name = *pen;
    name.end -= MAX(MIN(wanted + 5, pen_room(pen) - (int)strlen(label->brief)), 0);
    draw_label(&name, label);
    pen->x = name.x;
    if (detail.line)
        pen_optional(pen, STYLE_TEXT, ":%u", detail.line);
    if (*detail.library)
        pen_optional(pen, STYLE_DIM, "  in %s", detail.library);
    if (*detail.subject)
        pen_format(pen, STYLE_ACCENT, "  %s", detail.subject);
}

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    struct hotspots *view = context;
    const struct profile *profile = view->profile;
    const struct hotspot *spot = view->rows.items[row];
    if (column == SHARE && profile->compared) {
        draw_change(pen, profile, spot->self);
    } else if (column == SHARE) {
        draw_share(pen, profile, spot->self);
    } else if (column == BAR) {
        draw_share_bar(pen, profile, spot->label, spot->self);
    } else if (column == SELF || column == TOTAL) {
        draw_weight(pen, column == SELF ? STYLE_TEXT : STYLE_DIM, profile,
                    column == SELF ? spot->self.weight : spot->total.weight);
    } else if (column == SAMPLES) {
        pen_right(pen, STYLE_DIM, "%s", format_count(spot->self.samples).text);
    } else if (column == NAME) {
        draw_name(profile, spot->label, pen);
    } else {
        struct hotspot_detail detail = profile_detail(profile, spot->label);
        struct pen name = *pen;
        name.end -= detail.threads > 1 ? (int)strlen(format_count(detail.threads - 1).text) + 2 : 0;
        pen_thread(&name, STYLE_DIM, detail.thread);
        pen->x = name.x;
        if (detail.threads > 1)
            pen_optional(pen, STYLE_DIM, " +%s", format_count(detail.threads - 1).text);
    }
}

static uint64_t row_key(void *context, size_t row)
{
    return ((struct hotspots *)context)->rows.items[row]->label->id;
}

static const struct table_model model = { columns, HOTSPOT_COLUMNS, draw_cell, row_key };

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct table *table = context;
    const struct hotspot *a = *(const struct hotspot *const *)left,
                         *b = *(const struct hotspot *const *)right;
    int order = table->sort == TOTAL  ? DESCENDING(a->total.weight, b->total.weight)
                : table->sort == NAME ? strcmp(a->label->name, b->label->name)
                                      : 0;
    order = order ? order : DESCENDING(b, a); /* the profile's own order */
    return table->inverted ? -order : order;
}

static void list_rows(struct hotspots *view, const struct screen *screen)
{
    view->rows.count = 0;
    for (size_t i = 0; view->profile && i < view->profile->hotspots.count; i++) {
        const struct hotspot *spot = &view->profile->hotspots.items[i];
        bool wanted = screen->search[0] ? text_matches(spot->label->name, screen->search)
                                        : spot->self.weight || spot->self.samples || spot->self.baseline ||
                                              view->table.sort == TOTAL;
        if (wanted)
            (void)array_push(&view->rows, spot);
    }
    if (view->rows.count && (view->table.sort != SHARE || view->table.inverted))
        qsort_r(view->rows.items, view->rows.count, sizeof *view->rows.items, compare_rows, &view->table);
    table_refill(&view->table, &model, view, view->rows.count);
}

static const struct label *current_label(const struct hotspots *view)
{
    return view->rows.count ? view->rows.items[view->table.cursor]->label : NULL;
}

static bool update(void *state, struct screen *screen)
{
    struct hotspots *view = state;
    struct profile *profile;
    if (!profile_view_query(screen, &profile))
        return false;
    profile_free(view->profile);
    view->profile = profile;
    if (memcmp(&view->range, &screen->timeline.selection, sizeof view->range) != 0)
        view->table.cursor = 0;
    view->range = screen->timeline.selection;
    list_rows(view, screen);
    screen->subject = current_label(view);
    return true;
}

static void draw_tree_below(const struct hotspots *view, struct canvas *canvas, struct rect area)
{
    struct outline outline = { .arranged = true };
    outline_set_root(&outline, tree_of_calls(view->profile));
    outline_show_label(&outline, view->profile, current_label(view));
    canvas_divider(canvas, rect_inset(area, -2, 0), area.y);
    rect_take_top(&area, 1);
    draw_outline(&outline, view->profile, canvas, area, CALLS_HEADING);
    canvas_target(canvas, rect_inset(area, -1, 0), ACTION_ENTER, 0);
    outline_release(&outline);
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct hotspots *view = state;
    if (!profile_view_begin(screen, view->profile, title, &area))
        return;
    struct table_column shown[HOTSPOT_COLUMNS];
    memcpy(shown, columns, sizeof shown);
    shown[SAMPLES] = samples_column(view->profile);
    if (view->profile->compared)
        shown[SHARE].title = "Change";
    if (view->table.sort == TOTAL) { /* a narrow table has room for one of the two */
        shown[SELF].needs = columns[TOTAL].needs;
        shown[TOTAL].needs = 0;
    }
    int spare = area.height - 1 - MIN((int)view->rows.count, MAX(area.height / 2, LEAST_ROWS));
    if (view->rows.count && spare >= LEAST_TREE_HEIGHT && view->profile->all.samples <= MOST_TREE_SAMPLES)
        draw_tree_below(view, title->canvas, rect_take_bottom(&area, spare));
    struct table_model variant = model;
    variant.columns = shown;
    if (view->rows.count)
        table_draw(&view->table, &variant, view, title->canvas, area);
    else
        draw_explanation(title->canvas, area, "No method matches the search", "Esc clears it.");
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct hotspots *view = state;
    const struct label *label = current_label(view);
    if (table_opens(&view->table, command) && label->kind == LABEL_GROUP) {
        profile_view_act(screen, label, (struct command){ ACTION_FOCUS });
    } else if (table_opens(&view->table, command) || command.action == ACTION_HOT_PATH) {
        screen->seek_subject = true;
        screen_show(screen, screen->tab, &call_tree_pane);
    } else if (table_sort(&view->table, &model, command)) {
        list_rows(view, screen);
    } else if (!table_move(&view->table, command)) {
        return profile_view_act(screen, label, command);
    }
    screen->subject = current_label(view);
    return true;
}

static void release(void *state)
{
    struct hotspots *view = state;
    profile_free(view->profile);
    array_release(&view->rows);
}

const struct pane hotspots_pane = {
    "Hot spots",
    sizeof(struct hotspots),
    update,
    draw,
    act,
    release,
    (const struct hint[]){ { ACTION_ENTER, "tree" }, { ACTION_UNFOLD, "unfold" }, { 0 } },
};
