#include "browser/browser.h"

#include "base/text.h"
#include "base/units.h"
#include "heap/describe.h"
#include "recording/model.h"

#include <string.h>

enum { LEAST_WIDTH = 40, LEAST_HEIGHT = 10, NEVER = INT_MAX };

static const char *const tab_names[LISTING_TABS] = { "Retainers", "Classes", "Dominators", "Inspections" };

int64_t row_figure(const struct row *row, enum listing_column column)
{
    const int64_t figures[LISTING_COLUMNS] = {
        [LISTING_RETAINED] = row->totals.retained, [LISTING_RETAINED_CHANGE] = row->change.retained,
        [LISTING_SHALLOW] = row->totals.shallow,   [LISTING_SHALLOW_CHANGE] = row->change.shallow,
        [LISTING_COUNT] = row->totals.count,       [LISTING_COUNT_CHANGE] = row->change.count,
    };
    return figures[column];
}

/* Packages give way before anything else does. */
static void draw_object_name(struct pen *pen, const char *name, int wanted_after)
{
    static const char prefix[] = "class ";
    if (strncmp(name, prefix, strlen(prefix)) == 0) {
        pen_text(pen, STYLE_DIM, prefix);
        name += strlen(prefix);
    }
    const char *dot = strrchr(name, '.'), *brief = dot ? dot + 1 : name;
    int end = pen->end;
    pen->end = MIN(end, MAX(end - wanted_after, pen->x + text_width(brief)));
    pen_qualified(pen, STYLE_TEXT, name, brief);
    pen->end = end;
}

static void draw_name(const struct row *row, struct pen *pen)
{
    pen->x += MIN(2 * row->indent, pen_room(pen) / 3);
    if (row->kind != ROW_HEADING && row->kind != ROW_CLASS)
        pen_text(pen, STYLE_DIM, row->open ? "▾ " : row->opens ? "▸ " : "  ");
    if (*row->label) {
        pen_name(pen, STYLE_ACCENT, row->label);
        pen_text(pen, STYLE_TEXT, " ");
    }
    if (row->kind == ROW_OBJECT || row->kind == ROW_CLASS)
        draw_object_name(pen, row->name, *row->content ? text_width(row->content) + 1 : 0);
    else if (row->kind == ROW_HEADING || row->kind == ROW_INSPECTION)
        pen_name(pen, STYLE_TITLE, row->name);
    else
        pen_name(pen, row->kind == ROW_SUSPECT ? STYLE_TEXT : STYLE_DIM, row->name);
    if (*row->content && *row->name)
        pen_text(pen, STYLE_TEXT, " ");
    pen_name(pen,
             row->kind == ROW_VALUE      ? STYLE_TEXT
             : row->index && row->object ? STYLE_ACCENT
                                         : STYLE_DIM,
             row->content);
}

static void draw_cell(void *context, size_t index, int column, struct pen *pen)
{
    const struct listing *listing = context;
    const struct row *row = &listing->rows.items[index];
    int64_t figure = row_figure(row, column);
    const char *unit = column >= LISTING_COUNT ? UNIT_COUNT : UNIT_BYTES;
    if (column == LISTING_NAME) {
        draw_name(row, pen);
    } else if (column == LISTING_BAR && row->totals.retained) {
        double share = (double)row->totals.retained / (double)MAX(listing->heap->reachable.shallow, 1);
        pen_format(pen, STYLE_DIM, "%5s ", format_percent(share).text);
        pen_bar(pen, STYLE_MEMORY, share);
    } else if (figure && (column == LISTING_RETAINED_CHANGE || column == LISTING_SHALLOW_CHANGE ||
                          column == LISTING_COUNT_CHANGE)) {
        pen_right(pen, figure > 0 ? STYLE_BAD : STYLE_GOOD, "%s", format_change(figure, unit).text);
    } else if (figure) {
        bool minor = column != LISTING_RETAINED && listing->kind != LISTING_CLASSES;
        pen_right(pen, minor || row->kind == ROW_MORE ? STYLE_DIM : STYLE_TEXT, "%s",
                  format_value(figure, unit).text);
    }
}

struct table_model browser_model(const struct browser *browser, struct table_column columns[LISTING_COLUMNS])
{
    enum listing_kind kind = browser_listing(browser)->kind;
    bool classes = kind == LISTING_CLASSES, inspections = kind == LISTING_INSPECTIONS;
    bool changes = classes && browser->survey.compared;
    const struct table_column all[LISTING_COLUMNS] = {
        { inspections ? "Size" : "Retained", 8 + classes, .needs = changes ? 100 : 0 },
        { "Change", 9, .needs = kind == LISTING_RETAINERS && browser->survey.compared ? 0 : NEVER },
        { "", 16, .needs = changes ? 130 : 100 },
        { "Shallow", 8,
          .needs = classes       ? 0
                   : inspections ? NEVER
                                 : 110 },
        { "Change", 9, .needs = changes ? 0 : NEVER },
        { "Objects", 11, .needs = classes || inspections ? 60 : NEVER },
        { "Change", 11, .needs = changes ? 70 : NEVER },
        { classes       ? "Class"
          : inspections ? "  Inspection"
                        : "  Object",
          12, .grow = 1 },
    };
    for (int i = 0; i < LISTING_COLUMNS; i++) {
        columns[i] = all[i];
        columns[i].right = i != LISTING_NAME;
        columns[i].sorts = classes && i != LISTING_BAR && all[i].needs != NEVER;
    }
    return (struct table_model){ columns, LISTING_COLUMNS, draw_cell };
}

static void draw_step(const struct heap *heap, const struct path_step *step, uint32_t skipped, struct pen pen)
{
    struct buffer link = { 0 }, name = { 0 };
    describe_step(heap, step, &link);
    describe_object(heap, step->object, &name);
    pen_right(&pen, STYLE_DIM, "  %s", format_bytes(heap->retained[step->object]).text);
    pen_text(&pen, STYLE_DIM, step->slot.target ? "  " : "");
    if (skipped)
        pen_format(&pen, STYLE_DIM, "… %s more … ", format_count(skipped).text);
    if (step->slot.target)
        pen_format(&pen, STYLE_ACCENT, "%s ", buffer_text(&link));
    bool rooted = !step->slot.target && link.length;
    draw_object_name(&pen, buffer_text(&name), rooted ? text_width(buffer_text(&link)) + 1 : 0);
    if (rooted)
        pen_format(&pen, STYLE_ACCENT, " %s", buffer_text(&link));
    buffer_release(&link);
    buffer_release(&name);
}

/* A path that does not fit loses its middle. */
static void draw_path(const struct heap *heap, uint32_t object, struct canvas *canvas, struct rect area)
{
    struct path path;
    path_find(heap, object, &path);
    size_t shown = MIN(path.count, (size_t)area.height), head = (shown + 1) / 2, hidden = path.count - shown;
    for (size_t line = 0; line < shown; line++) {
        size_t index = line < head ? line : line + hidden;
        uint32_t skipped = path.steps[index].skipped;
        for (size_t i = head; line == head && i < index; i++)
            skipped += path.steps[i].skipped + 1;
        draw_step(heap, &path.steps[index], skipped, pen_in(canvas, area, line));
    }
}

static void draw_contents(const struct retainer *retainer, struct pen pen)
{
    pen_text(&pen, STYLE_DIM, "Holds ");
    for (size_t i = 0; i < RETAINER_CONTENTS && retainer->contents[i].name; i++) {
        const struct content *content = &retainer->contents[i];
        const char *dot = strrchr(content->name, '.');
        pen_optional(&pen, STYLE_TEXT, "%s%s in %s %s", i ? ", " : "", format_bytes(content->shallow).text,
                     format_count(content->count).text, dot ? dot + 1 : content->name);
    }
}

static void draw_details(const struct browser *browser, const struct row *row, struct canvas *canvas,
                         struct rect box)
{
    struct rect inside = rect_inset(box, 2, 1);
    struct pen title = pen_in(canvas, rect_inset(box, 1, 0), 0);
    canvas_box(canvas, box, STYLE_BORDER);
    if (row && row->kind == ROW_INSPECTION) {
        struct page page = { 0 };
        pen_format(&title, STYLE_TITLE, " %s ", row->name);
        page_paragraph(&page, STYLE_TEXT, 0, inside.width, browser->inspections.all[row->index].advice);
        page_draw(&page, canvas, inside);
        page_release(&page);
    } else if (row && row->object && row->kind != ROW_MORE) {
        pen_format(&title, STYLE_TITLE, " Path from a GC root%s ",
                   row->totals.count > 1 ? " to one of them" : "");
        if (row->index)
            draw_contents(&browser->survey.retainers.items[row->index - 1],
                          pen_in(canvas, rect_take_bottom(&inside, 1), 0));
        draw_path(browser->heap, row->object, canvas, inside);
    }
}

static void draw_listing(struct browser *browser, struct listing *listing, struct canvas *canvas,
                         struct rect box)
{
    if (listing->kind != LISTING_CLASSES && listing->kind != LISTING_OBJECT && box.height >= 14)
        draw_details(browser, listing_row(listing), canvas,
                     rect_take_bottom(&box, MIN(box.height * 2 / 5, 14)));
    struct rect inside = rect_inset(box, 2, 1);
    struct pen title = pen_in(canvas, rect_inset(box, 1, 0), 0);
    canvas_box(canvas, box, STYLE_BORDER);
    if (browser->search[0])
        pen_right(&title, STYLE_WARNING, " search %.30s ", browser->search);
    pen_format(&title, STYLE_TITLE, " %s%s ", listing->kind == LISTING_INSTANCES ? "Instances of " : "",
               listing->title);
    struct table_column columns[LISTING_COLUMNS];
    struct table_model model = browser_model(browser, columns);
    canvas->highlight = browser->search;
    if (listing->rows.count)
        table_draw(&listing->table, &model, listing, canvas, inside);
    else
        draw_explanation(canvas, inside, "Nothing here", "No reachable object matches. Esc goes back.");
    canvas->highlight = NULL;
}

static void draw_progress(const struct browser *browser, struct canvas *canvas, struct rect box)
{
    const struct progress *progress = &browser->task.progress;
    const char *stage = progress->stage;
    double fraction = progress_fraction(progress);
    int width = MIN(box.width - 4, 50);
    struct rect area = { box.x + (box.width - width) / 2, box.y + box.height / 2 - 2, width, 3 };
    struct pen pen = pen_in(canvas, area, 0), bar = pen_in(canvas, area, 2);
    canvas_box(canvas, box, STYLE_BORDER);
    pen_right(&pen, STYLE_DIM, " %.0f%%", 100 * fraction);
    pen_text(&pen, STYLE_TITLE, stage ? stage : "Opening");
    canvas_fill(canvas, (struct rect){ area.x, bar.y, width, 1 }, L'─', STYLE_BORDER);
    pen_bar(&bar, STYLE_MEMORY, fraction);
}

static void draw_header(const struct browser *browser, struct pen pen)
{
    if (browser->loaded) {
        const struct survey *survey = &browser->survey;
        if (survey->compared)
            pen_right(&pen, survey->change.shallow > 0 ? STYLE_BAD : STYLE_GOOD, "%s ",
                      format_change(survey->change.shallow, UNIT_BYTES).text);
        pen_right(&pen, STYLE_TEXT, "  %s in %s objects ", format_bytes(survey->reachable.shallow).text,
                  format_count(survey->reachable.count).text);
    }
    pen_text(&pen, STYLE_ACCENT | STYLE_BOLD, " jspike  ");
    pen_text(&pen, STYLE_TITLE, browser->name);
    if (!browser->loaded)
        return;
    if (browser->survey.compared)
        pen_optional(&pen, STYLE_DIM, "  against %s", browser->baseline_name);
    pen_optional(&pen, STYLE_DIM, "  dumped at %s", format_clock(browser->heap->taken, 0).text);
    pen_optional(&pen, STYLE_DIM, "  %s more is unreachable",
                 format_bytes(browser->heap->unreachable.shallow).text);
}

static void draw_tabs(const struct browser *browser, struct pen pen)
{
    bool roomy = pen_room(&pen) >= 56;
    for (int tab = 0; browser->loaded && tab < LISTING_TABS; tab++) {
        bool current = tab == (int)browser->tab;
        int from = pen.x;
        pen_format(&pen, current ? STYLE_TAB : STYLE_KEY, " %d ", tab + 1);
        if (current || roomy)
            pen_format(&pen, current ? STYLE_TAB : STYLE_TEXT, "%s ", tab_names[tab]);
        pen_target(&pen, from, ACTION_TAB, tab);
    }
}

static void draw_footer(const struct browser *browser, struct pen pen)
{
    const struct listing *listing = browser_listing(browser);
    if (browser->typing) {
        pen_prompt(&pen, "Search", browser->search);
        return;
    }
    if (browser->notice.text[0]) {
        pen_format(&pen, STYLE_WARNING, " %s", browser->notice.text);
        return;
    }
    struct pen always = pen;
    always.x = pen.end = MAX(pen.end - 16, pen.x);
    pen_hints(&always, (struct hint[]){ { ACTION_HELP, "help" }, { ACTION_QUIT, "quit" }, { 0 } });
    const char *back = browser->helping                          ? "close"
                       : !listing                                ? "cancel"
                       : browser->trails[browser->tab].count > 1 ? "back"
                       : browser->search[0]                      ? "clear"
                       : browser->has_screen                     ? "recording"
                                                                 : NULL;
    pen_hints(&pen, (struct hint[]){ { ACTION_BACK, back }, { 0 } });
    if (!listing || browser->helping)
        return;
    if (listing->kind == LISTING_CLASSES)
        pen_hints(&pen,
                  (struct hint[]){ { ACTION_ENTER, "instances" }, { ACTION_SORT_LEFT, "sort" }, { 0 } });
    else if (listing->kind == LISTING_OBJECT)
        pen_hints(&pen, (struct hint[]){ { ACTION_ENTER, "follow" }, { 0 } });
    else
        pen_hints(&pen, (struct hint[]){ { ACTION_ENTER, "open" },
                                         { ACTION_LEFT, "fold" },
                                         { ACTION_HOT_PATH, "biggest" },
                                         { 0 } });
    pen_hints(&pen, (struct hint[]){ { ACTION_SEARCH, "search" }, { 0 } });
}

static void draw_help(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    static const char *const lines[][2] = {
        { "1-4 Tab", "choose a view" },
        { "↑ ↓ PgUp g G", "move" },
        { "Enter", "a class's instances; an object's fields" },
        { "→ ←", "show or hide what an object retains" },
        { "*", "follow the biggest part down" },
        { "< > I", "sort classes by another column; invert" },
        { "/ n N", "search; next, previous match" },
        { "Esc", "go back, or cancel" },
        { "q", "quit" },
        { "", "" },
        { "Shallow", "the bytes of the object itself" },
        { "Retained", "the bytes that would be freed with it" },
    };
    dialog_begin(dialog, area, 56);
    dialog_title(dialog, "Heap browser");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        page_line(&dialog->text, 0);
        page_add(&dialog->text, STYLE_KEY, "%s", lines[i][0]);
        page_tab(&dialog->text, 15);
        page_add(&dialog->text, STYLE_TEXT, "%s", lines[i][1]);
    }
    dialog_draw(dialog, canvas, area);
}

void browser_draw(struct browser *browser, struct canvas *canvas)
{
    struct rect area = canvas_rect(canvas);
    if (area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT) {
        draw_explanation(canvas, area, "Window too small", "q quits.");
        return;
    }
    draw_header(browser, pen_in(canvas, rect_take_top(&area, 1), 0));
    draw_tabs(browser, pen_in(canvas, rect_take_top(&area, 1), 0));
    draw_footer(browser, pen_in(canvas, rect_take_bottom(&area, 1), 0));
    struct listing *listing = browser_listing(browser);
    if (listing)
        draw_listing(browser, listing, canvas, area);
    else
        draw_progress(browser, canvas, area);
    if (browser->helping)
        draw_help(&browser->help, canvas, area);
}
