/* The sites whose survivors pile up, and for the chosen one, what holds them. */
#include "views/memory.h"

#include "analysis/libraries.h"
#include "base/clock.h"
#include "views/stacks.h"

#include <stdio.h>
#include <string.h>

enum { RATE, LIVE, SITE, CLASS, HOLDER, LEAK_COLUMNS };
enum { CANCEL, CONFIRM };

struct leaks_view {
    struct liveness_summary summary;
    struct strings texts;
    ARRAY(struct leak) rows; /* with our own texts. Their lists are good only during an update */
    struct table table;
    struct page detail;
};

static const struct table_column columns[LEAK_COLUMNS] = {
    [RATE] = { "Growth     ", 16, .right = true },
    [LIVE] = { "Live", 8, .right = true },
    [SITE] = { "Allocated at", 20, .grow = 3 },
    [CLASS] = { "Class", 12, .grow = 2 },
    [HOLDER] = { "Held by", 20, .grow = 3, .needs = 100 },
};

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    const struct leak *leak = &((struct leaks_view *)context)->rows.items[row];
    if (column == RATE) {
        pen_right(pen, STYLE_DIM, " ±%2.0f%%", MIN(MAX(leak_margin(leak) * 100, 1), 99));
        pen_right(pen, leak->confirmed ? STYLE_BAD : STYLE_DIM, leak->confirmed ? "%s" : "%s?",
                  format_value(leak->rate, UNIT_BYTE_RATE).text);
    } else if (column == LIVE) {
        pen_right(pen, STYLE_TEXT, "%s", format_bytes(leak->live.bytes).text);
    } else if (column == SITE) {
        pen_qualified(pen, leak->confirmed ? STYLE_TITLE : STYLE_TEXT, leak->site,
                      member_brief_name(leak->site));
    } else if (column == CLASS) {
        draw_class_name(pen, leak->class_name);
    } else {
        pen_name(pen, *leak->holder ? STYLE_ACCENT : STYLE_DIM,
                 *leak->holder     ? leak->holder
                 : leak->confirmed ? "Enter finds out"
                                   : "only a suspect");
    }
}

static uint64_t row_key(void *context, size_t row)
{
    const struct leak *leak = &((struct leaks_view *)context)->rows.items[row];
    return hash_bytes(leak->site, strlen(leak->site)) +
           hash_bytes(leak->class_name, strlen(leak->class_name));
}

static const struct table_model model = { columns, LEAK_COLUMNS, draw_cell, row_key };

static void describe(struct page *page, const struct screen *screen, const struct leak *leak)
{
    char text[512];
    leak_describe(screen->recording, leak, text, sizeof text);
    page_line(page, 0);
    if (*leak->holder) {
        page_add(page, STYLE_TITLE, "Held by ");
        page_add(page, STYLE_ACCENT | STYLE_BOLD, "%s", leak->holder);
    } else if (!leak->confirmed) {
        page_add(page, STYLE_TITLE, "Only a suspect.%s",
                 screen->link ? " Enter settles it, after asking to pause." : "");
    } else {
        page_add(page, STYLE_TITLE, "%s",
                 screen->link ? "Enter finds the field that holds them, after asking to pause."
                              : "What holds them was not sought.");
    }
    page_paragraph(page, STYLE_TEXT, 0, pane_text_width(screen), text);
    for (size_t i = 0; i < json_length(leak->path); i++) {
        const char *step = json_text_at(leak->path, i);
        page_line(page, 2);
        page_add(page, STYLE_DIM, "%s", i ? "  → " : "root ");
        page_add(page, strcmp(step, leak->holder) == 0 ? STYLE_ACCENT : STYLE_TEXT, "%s", step);
    }
    page_line(page, 0);
    page_add(page, STYLE_TITLE, "Allocated at");
    for (size_t i = 0; i < json_length(leak->stack); i++) {
        const char *frame = json_text_at(leak->stack, i);
        page_line(page, 2);
        page_add(page, class_label_kind(frame) == LABEL_APPLICATION ? STYLE_TEXT : STYLE_DIM, "%s", frame);
    }
}

static const char *keep(struct leaks_view *view, const char *text)
{
    return strings_text(&view->texts, strings_intern_text(&view->texts, text));
}

static bool update(void *state, struct screen *screen)
{
    struct leaks_view *view = state;
    view->summary = liveness_summary(screen->recording);
    view->rows.count = 0;
    strings_release(&view->texts);
    for (size_t i = 0; i < leaks_count(screen->recording); i++) {
        struct leak leak = leak_get(screen->recording, i);
        leak.site = keep(view, leak.site);
        leak.class_name = keep(view, leak.class_name);
        leak.holder = keep(view, leak.holder);
        if (text_matches(leak.site, screen->search) || text_matches(leak.class_name, screen->search))
            (void)array_push(&view->rows, leak);
    }
    table_refill(&view->table, &model, view, view->rows.count);
    page_clear(&view->detail);
    if (view->rows.count)
        describe(&view->detail, screen, &view->rows.items[view->table.cursor]);
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct leaks_view *view = state;
    if (!memory_view_begin(screen, &view->summary, title, area, "Leaks"))
        return;
    if (view->rows.count) {
        if (!view->rows.items[0].confirmed && area.height > 6) {
            struct pen pen = pen_in(title->canvas, rect_take_top(&area, 1), 0);
            pen_text(&pen, STYLE_WARNING,
                     "No leak is confirmed: until a full collection, a cache looks like one too.");
        }
        draw_table_over_page(&view->table, &model, view, &view->detail, title->canvas, area);
        return;
    }
    const char *headline = "No leak matches the search", *detail = "Esc clears it.";
    if (!leaks_count(screen->recording))
        leaks_explain_none(screen->recording, &headline, &detail);
    draw_explanation(title->canvas, rect_take_top(&area, MAX(area.height - 1, 1)), headline, detail);
    struct pen pen = pen_in(title->canvas, area, 0);
    if (screen->link && view->summary.watched)
        pen_optional(&pen, STYLE_DIM, "Enter collects all garbage and looks again, after asking to pause.");
}

static void checked(struct screen *screen, json_object *reply)
{
    if (reply)
        screen_say(screen, false, "The check took %s.", format_duration(json_get_int(reply, "pause")).text);
}

static void check(struct screen *screen, int64_t longest_pause, struct call call)
{
    json_object *parameters = json_object_new_object();
    json_put_int(parameters, "maxPause", longest_pause);
    screen_call(screen, LEAKS_COMMAND, parameters, call);
}

static void answer(struct screen *screen, size_t id)
{
    int64_t longest_pause = (int64_t)screen->dialog_subject;
    screen_open(screen, NULL, 0);
    if (id == CONFIRM)
        check(screen, longest_pause, (struct call){ "Following references", NULL, checked });
}

static const struct dialog_type question = {
    NULL, answer, (const struct hint[]){ { ACTION_UP, "move" }, { ACTION_ENTER, "choose" }, { 0 } }
};

static void estimated(struct screen *screen, json_object *reply)
{
    if (!reply)
        return;
    struct dialog *dialog = &screen->dialog;
    int64_t expected = MIN(MAX(json_get_int(reply, "expectedPause"), MILLISECOND), HOUR / 2);
    int64_t longest = MAX(2 * expected, SECOND);
    char text[256];
    screen_open(screen, &question, (uint64_t)longest);
    dialog_begin(dialog, screen->body, 62);
    dialog_title(dialog, "Find what holds the leaks");
    snprintf(text, sizeof text, "The application will pause for up to about %s.",
             format_duration(expected).text);
    dialog_say(dialog, STYLE_TITLE, text);
    snprintf(
        text, sizeof text,
        "The JVM collects all garbage, and then follows references from its roots until it meets the leaked "
        "objects. It gives up after %s.",
        format_duration(longest).text);
    dialog_say(dialog, STYLE_TEXT, text);
    dialog_offer(dialog, CANCEL, "Cancel", "", STYLE_TEXT, "");
    dialog_offer(dialog, CONFIRM, "Pause and look", "", STYLE_TEXT, "");
    dialog->table.count = dialog->items.count;
}

static bool act(void *state, struct screen *screen, struct command command)
{
    struct leaks_view *view = state;
    if (!view->summary.recorded)
        return memory_view_offer(screen, command);
    if (command.action != ACTION_ENTER && !table_opens(&view->table, command))
        return table_over_page_act(&view->table, &view->detail, screen, command);
    check(screen, 0, (struct call){ "Estimating the pause", NULL, estimated });
    return true;
}

static void release(void *state)
{
    struct leaks_view *view = state;
    strings_release(&view->texts);
    array_release(&view->rows);
    page_release(&view->detail);
}

const struct pane leaks_pane = {
    "Leaks",
    sizeof(struct leaks_view),
    update,
    draw,
    act,
    release,
    (const struct hint[]){ { ACTION_ENTER, "path from root" }, { ACTION_PAGE_DOWN, "details" }, { 0 } },
};
