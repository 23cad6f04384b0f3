/* Other people's text on our terminal: made harmless, measured and cut by cells, whatever the locale. */
#pragma once

#include "base/buffer.h"

#define TEXT_REPLACEMENT 0xfffd

struct glyph {
    uint32_t code; /* safe to print; 0 for a character that is left out */
    int width;     /* in cells: 1, 2, or 0 for a mark that joins the glyph before it */
};

/* Decodes the character at `text`, which must not be at its end, and returns what follows. Tabs and line
 * ends become a space; other controls and broken UTF-8 become TEXT_REPLACEMENT. What terminals disagree on,
 * or what reorders text, is left out: joiners, variation selectors, skin tones and direction marks. */
const char *text_next(const char *text, struct glyph *glyph);

int text_width(const char *text);
/* Appends the harmless form. */
void text_append(struct buffer *out, const char *text);
/* The same in at most `width` cells, ending in "..." if cut. Returns the cells used. */
int text_append_cut(struct buffer *out, const char *text, int width);
/* The same in exactly `width` cells. */
void text_append_padded(struct buffer *out, const char *text, int width);
