#include "ui/page.h"

#include "base/text.h"
#include "ui/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void page_clear(struct page *page)
{
    buffer_clear(&page->text);
    page->spans.count = page->lines.count = 0;
}

void page_release(struct page *page)
{
    buffer_release(&page->text);
    array_release(&page->spans);
    array_release(&page->lines);
}

void page_line(struct page *page, int indent)
{
    (void)array_push(&page->lines, page->spans.count);
    page->column = indent;
}

void page_tab(struct page *page, int column)
{
    page->column = column;
}

void page_add(struct page *page, unsigned style, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t offset = page->text.length;
    buffer_append(&page->text, text, strlen(text) + 1);
    if (!page->text.failed)
        (void)array_push(&page->spans, (struct page_span){ style, offset, page->column });
}

void page_paragraph(struct page *page, unsigned style, int indent, int width, const char *text)
{
    while (*text) {
        const char *end = text, *gap = NULL;
        for (int used = indent; *end;) {
            struct glyph glyph;
            const char *next = text_next(end, &glyph);
            gap = *end == ' ' ? end : gap;
            used += glyph.width;
            if (used > width && end > text)
                break;
            end = next;
        }
        end = *end && gap && gap > text ? gap : end;
        page_line(page, indent);
        page_add(page, style, "%.*s", (int)(end - text), text);
        text = end + strspn(end, " ");
    }
}

static size_t line_end(const struct page *page, size_t line)
{
    return line + 1 < page->lines.count ? page->lines.items[line + 1] : page->spans.count;
}

static const char *span_text(const struct page *page, size_t span)
{
    return buffer_text(&page->text) + page->spans.items[span].text;
}

static size_t last_top(const struct page *page)
{
    return page->lines.count - MIN(page->lines.count, (size_t)MAX(page->height, 1));
}

void page_draw(struct page *page, struct canvas *canvas, struct rect area)
{
    page->height = area.height;
    size_t top = MIN(page->top, last_top(page));
    for (int row = 0; row < area.height && top + row < page->lines.count; row++) {
        struct pen pen = pen_in(canvas, area, row);
        for (size_t i = page->lines.items[top + row]; i < line_end(page, top + row); i++) {
            pen.x = MAX(pen.x, area.x + page->spans.items[i].column);
            pen_name(&pen, page->spans.items[i].style, span_text(page, i));
        }
    }
    scroll_bar(canvas, area, top, page->lines.count);
}

static bool line_matches(const struct page *page, size_t line, const char *sought)
{
    for (size_t i = page->lines.items[line]; i < line_end(page, line); i++)
        if (text_matches(span_text(page, i), sought))
            return true;
    return false;
}

bool page_act(struct page *page, struct command command, const char *sought)
{
    size_t count = page->lines.count;
    if (command.action != ACTION_NEXT_MATCH && command.action != ACTION_PREVIOUS_MATCH) {
        page->top = MIN(page->top, last_top(page));
        return scroll_move(&page->top, last_top(page), page->height, command);
    }
    for (size_t step = 1; step <= count && *sought; step++) {
        size_t line = (page->top + (command.action == ACTION_NEXT_MATCH ? step : count - step)) % count;
        if (line_matches(page, line, sought)) {
            page->top = line;
            break;
        }
    }
    return true;
}

void draw_explanation(struct canvas *canvas, struct rect area, const char *headline, const char *remedy)
{
    struct page page = { 0 };
    page_paragraph(&page, STYLE_TITLE, 0, area.width, headline);
    page_paragraph(&page, STYLE_DIM, 0, MIN(area.width, 72), remedy);
    int first = MAX((area.height - (int)page.spans.count) / 2, 0);
    for (size_t i = 0; i < page.spans.count; i++) {
        struct pen pen = pen_in(canvas, area, first + i);
        pen.x += MAX((area.width - text_width(span_text(&page, i))) / 2, 0);
        pen_text(&pen, page.spans.items[i].style, span_text(&page, i));
    }
    page_release(&page);
}
