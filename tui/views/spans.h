/* The ranges that a program named through jspike-api.jar. */
#pragma once

#include "ui/screen.h"

void spans_draw(struct screen *screen, struct canvas *canvas, struct rect lane);
/* Selects the span before or after the selected one, or with none selected, the latest. */
void spans_walk(struct screen *screen, bool backward);
/* Selects the shortest span in a column of the window. */
void spans_pick(struct screen *screen, int column);
void spans_select(struct screen *screen, const struct event *span);
