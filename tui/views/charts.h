/* The charts at the top of a tab, on one time axis, with the lane of spikes and marks. */
#pragma once

#include "ui/screen.h"

/* How much of the available height the present tab's charts take. */
int charts_height(struct screen *screen, int available);
void charts_draw(struct screen *screen, struct canvas *canvas, struct rect area);
/* Adds a chart or a series, by name, to the present tab, or takes it away again. The name is kept. */
void charts_toggle(struct screen *screen, const char *name);
/* A series over the window, in the rest of the pen's line. */
void charts_draw_line(struct screen *screen, const char *series, unsigned style, struct pen *pen);

void marks_draw(struct screen *screen, struct canvas *canvas, struct rect lane);
unsigned spike_style(const struct spike *spike);
