#include "ui/chart.h"

#include "recording/model.h"

#include <math.h>
#include <string.h>

enum { DOT_ROWS = 4 };

int64_t chart_top(double peak, const char *unit)
{
    bool binary = strcmp(unit, UNIT_BYTES) == 0 || strcmp(unit, UNIT_BYTE_RATE) == 0;
    int64_t magnitude = 1;
    peak = MIN(peak, 1e17);
    while (binary && peak > magnitude * 1000.0)
        magnitude *= 1024;
    /* Each has a round half, for the middle of the scale. */
    static const int small[] = { 2, 4, 6, 8 }, large[] = { 10, 12, 16, 20, 30, 40, 50, 60, 80 };
    for (size_t i = 0; i < COUNT_OF(small); i++)
        if ((double)small[i] * magnitude >= peak)
            return small[i] * magnitude;
    for (;; magnitude *= 10)
        for (size_t i = 0; i < COUNT_OF(large); i++)
            if ((double)large[i] * magnitude >= peak)
                return large[i] * magnitude;
}

static double column_total(const struct chart_column *column)
{
    double total = 0;
    for (int layer = 0; layer < CHART_LAYERS; layer++)
        total += column->layers[layer];
    return total;
}

/* Whatever is known gets a dot, so that zero differs from a gap. */
static int column_height(const struct chart *chart, const struct chart_column *column, int steps)
{
    double fraction = MAX(MIN(column_total(column) / chart->top, 1), 0);
    return column->known ? MAX((int)lround(fraction * steps), 1) : 0;
}

/* A cell has one colour: that of the layer that fills the most of it. */
static unsigned cell_style(const struct chart *chart, const struct chart_column *pair, double low,
                           double high)
{
    double filled[CHART_LAYERS] = { 0 };
    for (int side = 0; side < CHART_DOTS_PER_CELL; side++) {
        double base = 0;
        for (int layer = 0; layer < CHART_LAYERS; layer++) {
            double top = base + pair[side].layers[layer];
            filled[layer] += MAX(MIN(top, high) - MAX(base, low), 0);
            base = top;
        }
    }
    filled[0] *= chart->base_matters ? 8 : 1;
    int most = 0;
    for (int layer = 1; layer < CHART_LAYERS; layer++)
        most = filled[layer] > filled[most] ? layer : most;
    return chart->styles[most];
}

static uint32_t cell_glyph(enum glyphs glyphs, int left, int right)
{
    static const uint8_t left_dots[] = { 0, 0x40, 0x44, 0x46, 0x47 },
                         right_dots[] = { 0, 0x80, 0xa0, 0xb0, 0xb8 };
    if (glyphs == GLYPHS_BRAILLE)
        return 0x2800 | left_dots[left] | right_dots[right];
    return glyphs == GLYPHS_BLOCKS ? L'▁' + MAX(left, right) - 1 : " _.:#"[MAX(left, right)];
}

void chart_plot(struct canvas *canvas, struct rect plot, const struct chart *chart)
{
    int steps = canvas->glyphs == GLYPHS_BLOCKS ? 2 * DOT_ROWS : DOT_ROWS;
    double per_row = (double)chart->top / MAX(plot.height, 1);
    for (int x = 0; x < plot.width; x++) {
        const struct chart_column *pair = &chart->columns[x * CHART_DOTS_PER_CELL];
        int left = column_height(chart, &pair[0], plot.height * steps);
        int right = column_height(chart, &pair[1], plot.height * steps);
        for (int row = 0; row < plot.height && (left > 0 || right > 0); row++, left -= steps, right -= steps)
            canvas_put(canvas, plot.x + x, plot.y + plot.height - 1 - row,
                       cell_glyph(canvas->glyphs, MAX(MIN(left, steps), 0), MAX(MIN(right, steps), 0)),
                       cell_style(chart, pair, row * per_row, (row + 1) * per_row));
    }
}

static void scale_label(struct canvas *canvas, struct rect gutter, int row, int64_t value, const char *unit)
{
    struct figure figure = format_value(value, strcmp(unit, UNIT_BYTE_RATE) == 0 ? UNIT_BYTES : unit);
    char *decimals = strstr(figure.text, ".0");
    if (decimals && (decimals[2] == ' ' || decimals[2] == '%'))
        memmove(decimals, decimals + 2, strlen(decimals + 2) + 1);
    struct pen pen = pen_in(canvas, gutter, row);
    pen_right(&pen, STYLE_DIM, "%s", value ? figure.text : "0");
}

void chart_scale(struct canvas *canvas, struct rect plot, const struct chart *chart)
{
    struct rect gutter = { plot.x - CHART_GUTTER, plot.y, CHART_GUTTER - 1, plot.height };
    scale_label(canvas, gutter, 0, chart->top, chart->unit);
    if (plot.height >= 5)
        scale_label(canvas, gutter, plot.height / 2, chart->top / 2, chart->unit);
    if (plot.height >= 3)
        scale_label(canvas, gutter, plot.height - 1, 0, chart->unit);
}
