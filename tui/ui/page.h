/* Lines of styled text that scroll. A page holds copies, so it outlives what it describes. */
#pragma once

#include "base/buffer.h"
#include "ui/canvas.h"

struct page_span {
    unsigned style;
    size_t text; /* an offset */
    int column;  /* it begins here at the earliest */
};

/* A zeroed page is empty. */
struct page {
    struct buffer text;
    ARRAY(struct page_span) spans;
    ARRAY(size_t) lines; /* the first span of each */
    int column;
    size_t top;
    int height; /* when last drawn */
};

/* Keeps the place that it is scrolled to. */
void page_clear(struct page *page);
void page_release(struct page *page);

void page_line(struct page *page, int indent);
/* What is added next begins in this column, unless the line is already past it. */
void page_tab(struct page *page, int column);
void page_add(struct page *page, unsigned style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* New lines, broken between words. */
void page_paragraph(struct page *page, unsigned style, int indent, int width, const char *text);

void page_draw(struct page *page, struct canvas *canvas, struct rect area);
/* Scrolls, or goes to a line that holds `sought`. Returns whether the command was its to take. */
bool page_act(struct page *page, struct command command, const char *sought);

/* A few centred lines that say why an area is empty. */
void draw_explanation(struct canvas *canvas, struct rect area, const char *headline, const char *remedy);
