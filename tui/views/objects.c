/* Recorded objects by class, package or generation: what was allocated, what lives and what was collected. */
#include "views/memory.h"

#include "analysis/liveness.h"

#include <stdio.h>
#include <string.h>

enum grouping { BY_CLASS, BY_PACKAGE, BY_GENERATION, GROUPINGS };
enum { BAR, LIVE, LIVE_COUNT, COLLECTED, ALLOCATED, ALLOCATED_COUNT, AGE, AGES, NAME, OBJECT_COLUMNS };

struct objects_view {
    enum grouping grouping;
    struct liveness_summary summary;
    struct strings names;
    ARRAY(struct recorded_class) rows;
    int64_t most;
    struct table table;
};

static const struct table_column columns[OBJECT_COLUMNS] = {
    [BAR] = { "", 8, .grow = 1, .needs = 100 },
    [LIVE] = { "Live", 8, .right = true, .sorts = true },
    [LIVE_COUNT] = { "Objects", 10, .needs = 90, .right = true, .sorts = true },
    [COLLECTED] = { "Collected", 10, .needs = 60, .right = true, .sorts = true },
    [ALLOCATED] = { "Allocated", 10, .right = true, .sorts = true },
    [ALLOCATED_COUNT] = { "Objects", 13, .needs = 110, .right = true, .sorts = true },
    [AGE] = { "Age", 5, .needs = 70, .right = true, .sorts = true },
    [AGES] = { "Gens", 5, .needs = 70, .right = true, .sorts = true },
    [NAME] = { "Class", 20, .grow = 5, .sorts = true },
};

static int64_t value_in(const struct recorded_class *row, int column)
{
    const int64_t values[OBJECT_COLUMNS] = { [LIVE] = row->live.bytes,
                                             [LIVE_COUNT] = row->live.count,
                                             [COLLECTED] = row->collected.bytes,
                                             [ALLOCATED] = row->allocated.bytes,
                                             [ALLOCATED_COUNT] = row->allocated.count,
                                             [AGE] = row->age_tenths,
                                             [AGES] = row->surviving_generations };
    return values[column];
}

static void draw_cell(void *context, size_t index, int column, struct pen *pen)
{
    const struct objects_view *view = context;
    const struct recorded_class *row = &view->rows.items[index];
    int64_t value = value_in(row, column);
    unsigned style = column == view->table.sort ? STYLE_TEXT : STYLE_DIM;
    if (column == NAME && view->grouping == BY_CLASS)
        draw_class_name(pen, row->name);
    else if (column == NAME)
        pen_name(pen, STYLE_TEXT, row->name);
    else if (column == BAR)
        pen_bar(pen, STYLE_MEMORY, (double)value_in(row, view->table.sort) / (double)MAX(view->most, 1));
    else if (!value)
        pen_right(pen, STYLE_DIM, "-");
    else if (column == AGE)
        pen_right(pen, style, value < 1000 ? "%.1f" : "%.0f", (double)value / 10);
    else if (column == LIVE || column == COLLECTED || column == ALLOCATED)
        pen_right(pen, style, "%s", format_bytes(value).text);
    else
        pen_right(pen, style, "%s", format_count(value).text);
}

static uint64_t row_key(void *context, size_t row)
{
    const char *name = ((struct objects_view *)context)->rows.items[row].name;
    return hash_bytes(name, strlen(name));
}

static const struct table_model model = { columns, OBJECT_COLUMNS, draw_cell, row_key };

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct table *table = context;
    const struct recorded_class *a = left, *b = right;
    int order = table->sort == NAME ? strcmp(a->name, b->name)
                                    : DESCENDING(value_in(a, table->sort), value_in(b, table->sort));
    order = order ? order : DESCENDING(a->allocated.bytes, b->allocated.bytes);
    return table->inverted ? -order : order;
}

static void add_row(struct objects_view *view, const struct screen *screen, struct recorded_class row)
{
    row.name = strings_text(&view->names, strings_intern_text(&view->names, row.name));
    view->most = MAX(view->most, value_in(&row, view->table.sort));
    if (text_matches(row.name, screen->search))
        (void)array_push(&view->rows, row);
}

static void add_generations(struct objects_view *view, const struct screen *screen)
{
    struct buffer name = { 0 };
    for (size_t i = generations_count(screen->recording); i-- > 0;) {
        struct generation_row generation = generation_get(screen->recording, i);
        buffer_clear(&name);
        buffer_printf(&name, "%lld, from %s%s%s", (long long)generation.number,
                      time_on_clock(screen->recording, generation.from, 0).text,
                      *generation.description ? ": " : "", generation.description);
        add_row(view, screen, (struct recorded_class){ buffer_text(&name), .live = generation.live });
        for (size_t k = 0; k < json_length(generation.classes); k++) {
            struct recorded_class class = generation_class(&generation, k);
            buffer_clear(&name);
            buffer_printf(&name, "    %s", class.name);
            class.name = buffer_text(&name);
            add_row(view, screen, class);
        }
    }
    buffer_release(&name);
}

static bool update(void *state, struct screen *screen)
{
    struct objects_view *view = state;
    bool by_package = view->grouping == BY_PACKAGE;
    view->summary = liveness_summary(screen->recording);
    if (view->table.sort == BAR || view->grouping == BY_GENERATION)
        view->table.sort = LIVE;
    if (view->summary.recorded && !view->summary.watched && view->table.sort < ALLOCATED)
        view->table.sort = ALLOCATED;
    strings_release(&view->names);
    view->rows.count = 0;
    view->most = 0;
    if (view->grouping == BY_GENERATION) {
        add_generations(view, screen);
    } else {
        for (size_t i = 0; i < recorded_classes_count(screen->recording, by_package); i++)
            add_row(view, screen, recorded_class_get(screen->recording, by_package, i));
        if (view->rows.count)
            qsort_r(view->rows.items, view->rows.count, sizeof *view->rows.items, compare_rows, &view->table);
    }
    table_refill(&view->table, &model, view, view->rows.count);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    static const char *const headings[GROUPINGS] = { "Class", "Package",
                                                     "Generation, and its largest classes" };
    struct objects_view *view = state;
    if (!memory_view_begin(screen, &view->summary, title, area, "Recorded objects"))
        return;
    if (!view->rows.count) {
        draw_explanation(title->canvas, area, "No objects",
                         "None was recorded yet, or none matches the search.");
        return;
    }
    if (view->grouping != BY_GENERATION && view->summary.watched && area.height > 6) {
        struct pen legend = pen_in(title->canvas, rect_take_bottom(&area, 1), 0);
        pen_optional(&legend, STYLE_DIM,
                     "Age: collections survived. Gens: different ages; a leak's keep rising.");
    }
    struct table_column shown[OBJECT_COLUMNS];
    memcpy(shown, columns, sizeof shown);
    shown[NAME].title = headings[view->grouping];
    for (int i = LIVE; i < NAME; i++) {
        bool of_allocation = i == ALLOCATED || i == ALLOCATED_COUNT;
        if (view->grouping == BY_GENERATION || !view->summary.watched)
            shown[i].needs =
                (view->grouping == BY_GENERATION ? i <= LIVE_COUNT : of_allocation) ? 0 : INT_MAX;
    }
    struct table_model variant = model;
    variant.columns = shown;
    table_draw(&view->table, &variant, view, title->canvas, area);
}

static void show_sites(const struct objects_view *view, struct screen *screen, const char *pattern)
{
    int sort = view->table.sort;
    bool allocated =
        sort == ALLOCATED || sort == ALLOCATED_COUNT || !view->rows.items[view->table.cursor].live.bytes;
    screen_show_subjects(screen, pattern,
                         sort == COLLECTED ? KIND_COLLECTED
                         : allocated       ? KIND_ALLOC
                                           : KIND_LIVE,
                         &hotspots_pane);
}

static void drop(struct screen *screen, const char *pattern)
{
    json_object *parameters = json_object_new_object();
    json_append(json_put(parameters, "classes", json_object_new_array()), json_object_new_string(pattern));
    screen_call(screen, "dropAllocationClasses", parameters,
                (struct call){ "Dropping it", "It is not recorded until recording starts anew." });
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct objects_view *view = state;
    const char *name = view->rows.count ? view->rows.items[view->table.cursor].name : "";
    /* A name in parentheses stands for many. */
    bool on_class = *name && *name != '(' && view->grouping != BY_GENERATION;
    char pattern[FILTER_SIZE];
    snprintf(pattern, sizeof pattern, "%s%s", name, view->grouping == BY_PACKAGE ? ".*" : "");
    if (!view->summary.recorded)
        return memory_view_offer(screen, command);
    if (command.action == ACTION_LEVEL) {
        view->grouping = (view->grouping + 1) % GROUPINGS;
        view->table.cursor = 0;
    } else if (command.action == ACTION_IGNORE && on_class) {
        drop(screen, pattern);
    } else if (table_opens(&view->table, command) && on_class) {
        show_sites(view, screen, pattern);
    } else if (!table_sort(&view->table, &model, command)) {
        return table_move(&view->table, command);
    }
    screen->pane_stale = true;
    return true;
}

static void release(void *state)
{
    struct objects_view *view = state;
    strings_release(&view->names);
    array_release(&view->rows);
}

const struct pane objects_pane = {
    "Objects",
    sizeof(struct objects_view),
    update,
    draw,
    act,
    release,
    (const struct hint[]){
        { ACTION_ENTER, "sites" }, { ACTION_LEVEL, "group" }, { ACTION_IGNORE, "drop" }, { 0 } },
};
