/* A grid of cells that views draw on. Whatever falls outside it, or outside a pen's line, is clipped. */
#pragma once

#include "base/array.h"
#include "ui/actions.h"
#include "ui/theme.h"

#include <stdint.h>

enum glyphs { GLYPHS_BRAILLE, GLYPHS_BLOCKS, GLYPHS_ASCII, GLYPH_SETS };

struct display {
    struct theme theme;
    enum glyphs glyphs;
    bool unicode; /* the terminal can show more than ASCII */
    bool mouse;
};

struct rect {
    int x, y, width, height;
};

/* Both cut a piece off one side of `rect`, and return it. */
struct rect rect_take_top(struct rect *rect, int height);
struct rect rect_take_bottom(struct rect *rect, int height);
struct rect rect_inset(struct rect rect, int columns, int rows);

struct cell {
    uint32_t glyph;  /* 0 for the right half of a wide one */
    uint32_t accent; /* a combining mark, or 0 */
    uint32_t style;
};

/* What a click there does. */
struct target {
    struct rect rect;
    struct command command;
};

struct canvas {
    int width, height;
    enum glyphs glyphs;
    const char *highlight; /* pen_name() marks this text wherever it occurs; may be NULL */
    ARRAY(struct cell) cells;
    ARRAY(struct target) targets;
};

/* Makes it blank. A zeroed canvas is ready for this. */
void canvas_reset(struct canvas *canvas, int width, int height, enum glyphs glyphs);
void canvas_release(struct canvas *canvas);

static inline struct cell *canvas_row(const struct canvas *canvas, int y)
{
    return canvas->cells.items + (size_t)y * canvas->width;
}

static inline struct rect canvas_rect(const struct canvas *canvas)
{
    return (struct rect){ 0, 0, canvas->width, canvas->height };
}

/* For glyphs one cell wide. Every way of drawing turns them into ASCII where need be. */
void canvas_put(struct canvas *canvas, int x, int y, uint32_t glyph, unsigned style);
void canvas_fill(struct canvas *canvas, struct rect rect, uint32_t glyph, unsigned style);
/* Changes the background of what is already drawn. */
void canvas_shade(struct canvas *canvas, struct rect rect, unsigned shade);
/* Sets what is already drawn back, behind a dialog. */
void canvas_fade(struct canvas *canvas, struct rect rect);
void canvas_box(struct canvas *canvas, struct rect rect, unsigned style);
/* A line across a box, joined to its sides. */
void canvas_divider(struct canvas *canvas, struct rect box, int y);

void canvas_target(struct canvas *canvas, struct rect rect, enum action action, int value);
/* The last target that was laid over this cell. */
struct command canvas_command_at(const struct canvas *canvas, int x, int y);

/* Writes along one line, up to `end`. */
struct pen {
    struct canvas *canvas;
    int x, y, end;
};

/* A pen for a row of the rectangle. It has no room if there is no such row. */
struct pen pen_in(struct canvas *canvas, struct rect rect, int row);

static inline int pen_room(const struct pen *pen)
{
    return MAX(pen->end - pen->x, 0);
}

/* Any text is safe here. What does not fit ends in an ellipsis. */
void pen_text(struct pen *pen, unsigned style, const char *text);
void pen_format(struct pen *pen, unsigned style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Writes all of it or nothing, and says which. */
bool pen_optional(struct pen *pen, unsigned style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Writes at the far end, which then moves left. */
void pen_right(struct pen *pen, unsigned style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Like pen_text(), with the canvas's highlight. */
void pen_name(struct pen *pen, unsigned style, const char *text);
/* Likewise, but it gives up its middle to fit: the end is what tells a server's threads apart. */
void pen_thread(struct pen *pen, unsigned style, const char *name);
/* `brief` is the end of `name`. The package before it is dimmed, and shortened or left out to fit. */
void pen_qualified(struct pen *pen, unsigned style, const char *name, const char *brief);
/* Fills that fraction of the room. */
void pen_bar(struct pen *pen, unsigned style, double fraction);
/* Makes what was written since column `from` clickable. */
void pen_target(const struct pen *pen, int from, enum action action, int value);
/* A line that is being typed, with its caret. */
void pen_prompt(struct pen *pen, const char *question, const char *text);
/* As many as fit, in order, each with its key. */
void pen_hints(struct pen *pen, const struct hint *hints);

/* Whether the text holds what is sought, in any case. Everything holds "". */
bool text_matches(const char *text, const char *sought);
