#include "base/text.h"

#include <string.h>
#include <utf8proc.h>

#define ELLIPSIS "..."

static bool is_left_out(int32_t code)
{
    bool selector = (code >= 0xfe00 && code <= 0xfe0f) || (code >= 0xe0100 && code <= 0xe01ef);
    bool skin_tone = code >= 0x1f3fb && code <= 0x1f3ff;
    return selector || skin_tone || utf8proc_category(code) == UTF8PROC_CATEGORY_CF;
}

static struct glyph glyph_of(int32_t code)
{
    if (code == '\t' || code == '\n' || code == '\r')
        return (struct glyph){ ' ', 1 };
    if (is_left_out(code))
        return (struct glyph){ 0 };
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return (struct glyph){ TEXT_REPLACEMENT, 1 };
    case UTF8PROC_CATEGORY_MC: /* utf8proc gives spacing marks no width, but terminals give them a cell */
        return (struct glyph){ code, 1 };
    default:
        return (struct glyph){ code, utf8proc_charwidth(code) };
    }
}

const char *text_next(const char *text, struct glyph *glyph)
{
    if (*text >= ' ' && *text <= '~') {
        *glyph = (struct glyph){ (uint32_t)*text, 1 };
        return text + 1;
    }
    int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text, strnlen(text, 4), &code);
    *glyph = length > 0 ? glyph_of(code) : (struct glyph){ TEXT_REPLACEMENT, 1 };
    return text + (length > 0 ? length : 1);
}

int text_width(const char *text)
{
    int width = 0;
    for (struct glyph glyph; *text; width += glyph.width)
        text = text_next(text, &glyph);
    return width;
}

static int append_within(struct buffer *out, const char *text, int width)
{
    int used = 0;
    while (used < width && text[used] >= ' ' && text[used] <= '~')
        used++;
    buffer_append(out, text, used);
    text += used;
    for (struct glyph glyph; *text; used += glyph.width) {
        text = text_next(text, &glyph);
        if (glyph.width > width - used)
            break;
        uint8_t bytes[4];
        if (glyph.code)
            buffer_append(out, bytes, utf8proc_encode_char(glyph.code, bytes));
    }
    return used;
}

void text_append(struct buffer *out, const char *text)
{
    append_within(out, text, INT32_MAX);
}

int text_append_cut(struct buffer *out, const char *text, int width)
{
    int mark = strlen(ELLIPSIS);
    if (width <= mark || text_width(text) <= width)
        return append_within(out, text, width);
    int used = append_within(out, text, width - mark);
    buffer_append(out, ELLIPSIS, mark);
    return used + mark;
}

void text_append_padded(struct buffer *out, const char *text, int width)
{
    int used = text_append_cut(out, text, width);
    if (used < width)
        buffer_printf(out, "%*s", width - used, "");
}
