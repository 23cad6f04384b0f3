/* The dialogs about the screen itself: its keys, and how it looks. */
#include "ui/screen.h"

enum { KEYS_WIDTH = 16, HALF_WIDTH = 52 };

struct help_line {
    const char *keys; /* NULL for a heading */
    const char *text;
    unsigned style;
};

static const struct help_line legend[] = {
    { NULL, "" },
    { NULL, "Marks over the charts" },
    { "▼", "a CPU spike, and its likely cause", STYLE_APPLICATION },
    { "· •", "a GC pause over 10 ms, over 100 ms", STYLE_GC },
    { "◆", "a snapshot, or a change of mode", STYLE_ACCENT },
    { "×", "a deadlock began", STYLE_BAD },
    { "±", "a share's 95% margin of error", STYLE_DIM },
};

static void add_line(struct page *page, const struct help_line *line, int column)
{
    page_tab(page, column);
    if (line->keys) {
        page_add(page, line->style, "%s", line->keys);
        page_tab(page, column + KEYS_WIDTH);
    }
    page_add(page, line->keys ? STYLE_TEXT : STYLE_ACCENT | STYLE_BOLD, "%s", line->text);
}

static void fill_help(struct screen *screen, struct dialog *dialog)
{
    ARRAY(struct help_line) lines = { 0 };
    for (const struct binding *binding = bindings; binding < bindings + binding_count; binding++) {
        for (size_t i = 0; binding->action == ACTION_TAB && i < COUNT_OF(legend); i++)
            (void)array_push(&lines, legend[i]);
        if (binding->section && lines.count)
            (void)array_push(&lines, (struct help_line){ NULL, "" });
        if (binding->section)
            (void)array_push(&lines, (struct help_line){ NULL, binding->section });
        if (binding->help)
            (void)array_push(&lines, (struct help_line){ binding->all ? binding->all : binding->name,
                                                         binding->help, STYLE_KEY });
    }

    bool halves = screen->body.width >= 2 * HALF_WIDTH + 4;
    dialog_begin(dialog, screen->body, halves ? 2 * HALF_WIDTH : HALF_WIDTH);
    dialog_title(dialog, "Keys");
    /* The second column begins at a heading. */
    size_t second = halves ? lines.count * 9 / 20 : lines.count;
    while (second < lines.count && (lines.items[second].keys || !*lines.items[second].text))
        second++;
    for (size_t i = 0; i < MAX(second, lines.count - second); i++) {
        page_line(&dialog->text, 0);
        if (i < second)
            add_line(&dialog->text, &lines.items[i], 0);
        if (second + i < lines.count)
            add_line(&dialog->text, &lines.items[second + i], HALF_WIDTH);
    }
    array_release(&lines);
}

const struct dialog_type help_dialog = { fill_help, NULL,
                                         (const struct hint[]){ { ACTION_UP, "scroll" }, { 0 } } };

enum { GLYPHS, BACKGROUND, MOUSE };

static void fill_display(struct screen *screen, struct dialog *dialog)
{
    static const char *const glyph_names[GLYPH_SETS] = { "braille", "blocks ", "ascii  " };
    const struct display *display = screen->display;
    dialog_begin(dialog, screen->body, 64);
    dialog_title(dialog, "Display");
    dialog_offer(dialog, GLYPHS, "Glyphs", glyph_names[display->glyphs], STYLE_ACCENT,
                 display->unicode ? "JSPIKE_GLYPHS; some fonts lack braille"
                                  : "the others need a UTF-8 locale");
    dialog_offer(dialog, BACKGROUND, "Background", display->theme.light ? "light" : "dark", STYLE_ACCENT,
                 "JSPIKE_THEME; say what your terminal has");
    dialog_offer(dialog, MOUSE, "Mouse", display->mouse ? "on" : "off", STYLE_ACCENT,
                 "JSPIKE_MOUSE; off lets you select text");
}

static void change_display(struct screen *screen, size_t id)
{
    struct display *display = screen->display;
    if (id == GLYPHS && display->unicode)
        display->glyphs = (display->glyphs + 1) % GLYPH_SETS;
    display->theme.light ^= id == BACKGROUND;
    display->mouse ^= id == MOUSE;
}

const struct dialog_type display_dialog = { fill_display, change_display,
                                            (const struct hint[]){ { ACTION_ENTER, "change" }, { 0 } } };
