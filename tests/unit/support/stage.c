#include "support/stage.h"

#include "base/text.h"

#include <limits.h>
#include <locale.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

void stage_open(struct stage *stage, struct recording *recording, int width, int height)
{
    setenv("TZ", "UTC", 1);
    tzset();
    setlocale(LC_CTYPE, "C.UTF-8");
    *stage =
        (struct stage){ .display = { .theme = { 256 }, .unicode = true }, .width = width, .height = height };
    stage->screen = screen_new(recording, NULL, "shop.snapshot", &stage->display, NULL);
    stage_settle(stage);
}

void stage_close(struct stage *stage)
{
    screen_free(stage->screen);
    canvas_release(&stage->canvas);
    buffer_release(&stage->text);
}

void stage_settle(struct stage *stage)
{
    screen_lay_out(stage->screen, stage->width, stage->height);
    while (screen_has_work(stage->screen))
        screen_work(stage->screen);
    canvas_reset(&stage->canvas, stage->width, stage->height, stage->display.glyphs);
    screen_draw(stage->screen, &stage->canvas);
}

void stage_type(struct stage *stage, const char *bytes)
{
    while (*bytes) {
        struct input input;
        bytes += input_decode((const uint8_t *)bytes, strlen(bytes), true, &input);
        screen_input(stage->screen, &stage->canvas, input);
        stage_settle(stage);
    }
}

static void append_glyph(struct buffer *text, uint32_t glyph)
{
    char bytes[MB_LEN_MAX];
    int length = glyph ? wctomb(bytes, (wchar_t)glyph) : 0;
    buffer_append(text, bytes, MAX(length, 0));
}

const char *stage_text(struct stage *stage)
{
    buffer_clear(&stage->text);
    for (int y = 0; y < stage->canvas.height; y++) {
        for (int x = 0; x < stage->canvas.width; x++) {
            append_glyph(&stage->text, canvas_row(&stage->canvas, y)[x].glyph);
            append_glyph(&stage->text, canvas_row(&stage->canvas, y)[x].accent);
        }
        buffer_printf(&stage->text, "\n");
    }
    return buffer_text(&stage->text);
}

bool stage_find(struct stage *stage, const char *text, int *x, int *y)
{
    const char *all = stage_text(stage), *found = strstr(all, text);
    *x = *y = 0;
    while (found && all < found) {
        struct glyph glyph;
        bool line_ends = *all == '\n';
        all = text_next(all, &glyph);
        *x = line_ends ? 0 : *x + glyph.width;
        *y += line_ends;
    }
    return found;
}

int stage_broken_row(const struct stage *stage)
{
    const struct screen *screen = stage->screen;
    struct rect pane = screen->pane_area;
    bool bordered = stage->width >= 40 && stage->height >= 10 && !screen->dialog_type && !screen->notice[0];
    for (int y = 0; y < stage->height; y++) {
        const struct cell *row = canvas_row(&stage->canvas, y);
        for (int x = 0; x < stage->width; x++)
            if (row[x].glyph < ' ' && (row[x].glyph || !x || row[x - 1].glyph <= 0xff))
                return y;
        if (bordered && y > pane.y && y < pane.y + pane.height - 1 &&
            (!wcschr(L"│├|+", (wchar_t)row[0].glyph) ||
             !wcschr(L"│┃┤|#+", (wchar_t)row[stage->width - 1].glyph)))
            return y;
    }
    return -1;
}
