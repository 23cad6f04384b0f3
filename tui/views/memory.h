/* What the views of recorded objects share. */
#pragma once

#include "analysis/liveness.h"
#include "ui/screen.h"

/* Draws the title. Returns false, after saying why, if no allocations were recorded. */
bool memory_view_begin(struct screen *screen, const struct liveness_summary *summary, struct pen *title,
                       struct rect area, const char *heading);
/* For a view with nothing recorded: Enter starts heap sampling. */
bool memory_view_offer(struct screen *screen, struct command command);
void draw_class_name(struct pen *pen, const char *name);
