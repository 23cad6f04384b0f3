#include "ui/canvas.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum { LINE_BYTES = 2048 };

#define FORMAT_INTO(text, format)                     \
    char text[LINE_BYTES];                            \
    va_list arguments;                                \
    va_start(arguments, format);                      \
    vsnprintf(text, sizeof(text), format, arguments); \
    va_end(arguments)

struct rect rect_take_top(struct rect *rect, int height)
{
    height = MAX(MIN(height, rect->height), 0);
    struct rect top = { rect->x, rect->y, rect->width, height };
    rect->y += height;
    rect->height -= height;
    return top;
}

struct rect rect_take_bottom(struct rect *rect, int height)
{
    height = MAX(MIN(height, rect->height), 0);
    rect->height -= height;
    return (struct rect){ rect->x, rect->y + rect->height, rect->width, height };
}

struct rect rect_inset(struct rect rect, int columns, int rows)
{
    return (struct rect){ rect.x + columns, rect.y + rows, MAX(rect.width - 2 * columns, 0),
                          MAX(rect.height - 2 * rows, 0) };
}

void canvas_reset(struct canvas *canvas, int width, int height, enum glyphs glyphs)
{
    size_t count = (size_t)width * height;
    if (!array_reserve(&canvas->cells, count))
        count = width = height = 0;
    canvas->width = width;
    canvas->height = height;
    canvas->glyphs = glyphs;
    canvas->highlight = NULL;
    canvas->targets.count = 0;
    for (size_t i = 0; i < count; i++)
        canvas->cells.items[i] = (struct cell){ ' ' };
}

void canvas_release(struct canvas *canvas)
{
    array_release(&canvas->cells);
    array_release(&canvas->targets);
}

static uint32_t ascii_for(uint32_t glyph)
{
    static const wchar_t fancy[] = L"─│╭╮╰╯├┤┃…▼▲▸▾●○■◆•·×⇄←→↑↓±█▆▄▂▁";
    static const char plain[] = "-|++++++#~v^>v*o#*o.x&<>^v~#X=__";
    _Static_assert(COUNT_OF(fancy) == COUNT_OF(plain), "each glyph needs its stand-in");
    const wchar_t *found = wcschr(fancy, (wchar_t)glyph);
    return found ? (uint32_t)plain[found - fancy] : '?';
}

void canvas_put(struct canvas *canvas, int x, int y, uint32_t glyph, unsigned style)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    struct cell *row = canvas_row(canvas, y);
    /* Half of a wide character cannot stay. */
    if (!row[x].glyph)
        row[x - 1] = (struct cell){ ' ', 0, row[x - 1].style };
    if (x + 1 < canvas->width && !row[x + 1].glyph)
        row[x + 1].glyph = ' ';
    if (glyph >= 0x80 && canvas->glyphs == GLYPHS_ASCII)
        glyph = ascii_for(glyph);
    row[x] = (struct cell){ glyph, 0, style };
}

void canvas_fill(struct canvas *canvas, struct rect rect, uint32_t glyph, unsigned style)
{
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            canvas_put(canvas, x, y, glyph, style);
}

static void restyle(struct canvas *canvas, struct rect rect, unsigned kept, unsigned added)
{
    for (int y = MAX(rect.y, 0); y < MIN(rect.y + rect.height, canvas->height); y++)
        for (int x = MAX(rect.x, 0); x < MIN(rect.x + rect.width, canvas->width); x++)
            canvas_row(canvas, y)[x].style = (canvas_row(canvas, y)[x].style & kept) | added;
}

void canvas_shade(struct canvas *canvas, struct rect rect, unsigned shade)
{
    restyle(canvas, rect, ~SHADE_MASK, shade);
}

void canvas_fade(struct canvas *canvas, struct rect rect)
{
    restyle(canvas, rect, 0, STYLE_BORDER);
}

static void rule(struct canvas *canvas, struct rect box, int y, const wchar_t ends[2], unsigned style)
{
    canvas_fill(canvas, (struct rect){ box.x, y, box.width, 1 }, L'─', style);
    canvas_put(canvas, box.x, y, ends[0], style);
    canvas_put(canvas, box.x + box.width - 1, y, ends[1], style);
}

void canvas_box(struct canvas *canvas, struct rect rect, unsigned style)
{
    if (rect.width < 2 || rect.height < 2)
        return;
    canvas_fill(canvas, (struct rect){ rect.x, rect.y, 1, rect.height }, L'│', style);
    canvas_fill(canvas, (struct rect){ rect.x + rect.width - 1, rect.y, 1, rect.height }, L'│', style);
    rule(canvas, rect, rect.y, L"╭╮", style);
    rule(canvas, rect, rect.y + rect.height - 1, L"╰╯", style);
}

void canvas_divider(struct canvas *canvas, struct rect box, int y)
{
    rule(canvas, box, y, L"├┤", STYLE_BORDER);
}

void canvas_target(struct canvas *canvas, struct rect rect, enum action action, int value)
{
    (void)array_push(&canvas->targets, (struct target){ rect, { action, value } });
}

struct command canvas_command_at(const struct canvas *canvas, int x, int y)
{
    for (size_t i = canvas->targets.count; i-- > 0;) {
        struct rect rect = canvas->targets.items[i].rect;
        if (x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height)
            return canvas->targets.items[i].command;
    }
    return (struct command){ ACTION_NONE };
}

struct pen pen_in(struct canvas *canvas, struct rect rect, int row)
{
    int y = rect.y + row;
    bool exists = row >= 0 && row < rect.height && y >= 0 && y < canvas->height && rect.x >= 0;
    return (struct pen){ canvas, rect.x, y, exists ? MIN(rect.x + rect.width, canvas->width) : rect.x };
}

static void put_glyph(struct pen *pen, unsigned style, struct glyph glyph)
{
    struct canvas *canvas = pen->canvas;
    for (int i = 0; i < glyph.width; i++)
        canvas_put(canvas, pen->x++, pen->y, glyph.code, style);
    if (glyph.width == 2 && canvas->glyphs != GLYPHS_ASCII)
        canvas_row(canvas, pen->y)[pen->x - 1].glyph = 0;
}

/* The bytes from `mark` to `mark_end` are drawn as a match. */
static void write_marked(struct pen *pen, unsigned style, const char *text, size_t mark, size_t mark_end)
{
    if (!pen_room(pen))
        return;
    bool cut = text_width(text) > pen_room(pen);
    int last = -1;
    for (const char *at = text; *at;) {
        bool marked = (size_t)(at - text) >= mark && (size_t)(at - text) < mark_end;
        struct glyph glyph;
        at = text_next(at, &glyph);
        if (glyph.width > pen_room(pen) - cut)
            break;
        if (glyph.code && glyph.width) {
            last = pen->x;
            put_glyph(pen, marked ? STYLE_MATCH : style, glyph);
        } else if (glyph.code && last >= 0 && pen->canvas->glyphs != GLYPHS_ASCII) {
            canvas_row(pen->canvas, pen->y)[last].accent = glyph.code;
        }
    }
    if (cut) {
        canvas_put(pen->canvas, pen->x, pen->y, L'…', style);
        pen->x = pen->end;
    }
}

void pen_text(struct pen *pen, unsigned style, const char *text)
{
    write_marked(pen, style, text, 0, 0);
}

void pen_format(struct pen *pen, unsigned style, const char *format, ...)
{
    FORMAT_INTO(text, format);
    pen_text(pen, style, text);
}

bool pen_optional(struct pen *pen, unsigned style, const char *format, ...)
{
    FORMAT_INTO(text, format);
    if (text_width(text) > pen_room(pen))
        return false;
    pen_text(pen, style, text);
    return true;
}

void pen_right(struct pen *pen, unsigned style, const char *format, ...)
{
    FORMAT_INTO(text, format);
    struct pen right = *pen;
    right.x = pen->end = MAX(pen->x, pen->end - text_width(text));
    pen_text(&right, style, text);
}

void pen_name(struct pen *pen, unsigned style, const char *text)
{
    const char *sought = pen->canvas->highlight;
    const char *found = sought && *sought ? strcasestr(text, sought) : NULL;
    size_t mark = found ? (size_t)(found - text) : 0;
    write_marked(pen, style, text, mark, found ? mark + strlen(sought) : 0);
}

void pen_thread(struct pen *pen, unsigned style, const char *name)
{
    int width = text_width(name);
    if (width > pen_room(pen) && pen_room(pen) > 2) {
        struct pen head = *pen;
        head.end = pen->x += (pen_room(pen) + 1) / 2;
        pen_name(&head, style, name);
        for (struct glyph glyph; *name && width > pen_room(pen); width -= glyph.width)
            name = text_next(name, &glyph);
    }
    pen_name(pen, style, name);
}

void pen_qualified(struct pen *pen, unsigned style, const char *name, const char *brief)
{
    char package[256], initials[sizeof package];
    snprintf(package, sizeof package, "%.*s", (int)(brief - name), name);
    size_t length = 0;
    for (size_t i = 0; package[i]; i++)
        if (i == 0 || package[i] == '.' || package[i - 1] == '.' || package[i] & 0x80)
            initials[length++] = package[i];
    initials[length] = 0;

    int spare = pen_room(pen) - text_width(brief);
    if (text_width(package) <= spare)
        pen_name(pen, STYLE_DIM, package);
    else if (length > strlen("p.") && text_width(initials) <= spare)
        pen_text(pen, STYLE_DIM, initials);
    pen_name(pen, style, brief);
}

void pen_bar(struct pen *pen, unsigned style, double fraction)
{
    if (!(fraction > 0) || !pen_room(pen))
        return;
    int cells = (int)(MIN(fraction, 1) * pen_room(pen) + 0.5);
    canvas_fill(pen->canvas, (struct rect){ pen->x, pen->y, pen_room(pen), 1 }, L'·', STYLE_BORDER);
    canvas_fill(pen->canvas, (struct rect){ pen->x, pen->y, cells, 1 }, L'■', style);
    pen->x = pen->end;
}

void pen_target(const struct pen *pen, int from, enum action action, int value)
{
    canvas_target(pen->canvas, (struct rect){ from, pen->y, pen->x - from, 1 }, action, value);
}

void pen_prompt(struct pen *pen, const char *question, const char *text)
{
    pen_format(pen, STYLE_KEY, " %s: ", question);
    pen_text(pen, STYLE_TEXT, text);
    pen_text(pen, STYLE_TEXT | SHADE_CURSOR, " ");
    pen_text(pen, STYLE_TEXT, "  ");
}

void pen_hints(struct pen *pen, const struct hint *hints)
{
    for (; hints && hints->text; hints++) {
        const char *key = action_key_name(hints->action);
        if (text_width(key) + text_width(hints->text) + 3 > pen_room(pen))
            continue;
        int from = pen->x;
        pen_format(pen, STYLE_KEY, " %s", key);
        pen_format(pen, STYLE_DIM, " %s ", hints->text);
        pen_target(pen, from, hints->action, 0);
    }
}

bool text_matches(const char *text, const char *sought)
{
    return strcasestr(text, sought);
}
