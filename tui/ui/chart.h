/* A filled chart of stacked layers. */
#pragma once

#include "base/units.h"
#include "ui/canvas.h"

enum { CHART_LAYERS = 4, CHART_DOTS_PER_CELL = 2, CHART_GUTTER = 7 };

/* One column of dots. */
struct chart_column {
    bool known;
    double layers[CHART_LAYERS]; /* from the bottom up */
};

struct chart {
    const struct chart_column *columns; /* CHART_DOTS_PER_CELL for each cell of the plot's width */
    unsigned styles[CHART_LAYERS];
    const char *unit;
    int64_t top;       /* from chart_top() */
    bool base_matters; /* the first layer colours a cell even if it fills little of it */
};

/* The least round figure of that unit that is no less than the peak. */
int64_t chart_top(double peak, const char *unit);
void chart_plot(struct canvas *canvas, struct rect plot, const struct chart *chart);
/* Writes the scale in the CHART_GUTTER columns before the plot. */
void chart_scale(struct canvas *canvas, struct rect plot, const struct chart *chart);
