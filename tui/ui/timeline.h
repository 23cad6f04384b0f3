/* The time that the whole screen shares: the window of the charts, the cursor, the range and the baseline. */
#pragma once

#include "analysis/series.h"
#include "ui/canvas.h"

struct timeline {
    const struct recording *recording;
    bool live;
    bool frozen;
    int64_t now; /* the recording's end, or where it was when the screen froze */

    struct grid grid; /* a column for each cell of a chart */
    int64_t step;     /* the time that a cell stands for */
    bool zoomed;      /* by the user; until then the window fits the history */
    bool panned;      /* the window ends at `end`, and no longer at `now` */
    int64_t end;

    bool has_cursor;
    int64_t cursor;
    bool selecting; /* the range runs from the anchor to the cursor */
    int64_t anchor;
    struct range selection; /* empty if there is none, as is the baseline */
    struct range baseline;
};

/* Catches up with the recording, for charts of this many cells. */
void timeline_advance(struct timeline *timeline, int cells);
/* What views show: the selection, or else all of the window. */
struct range timeline_range(const struct timeline *timeline);
/* The moment that views show: the cursor's, or else the last of their range. */
int64_t timeline_moment(const struct timeline *timeline);
/* The column of a time, which may lie outside the window. */
int64_t timeline_column(const struct timeline *timeline, int64_t time);
struct range timeline_cursor_range(const struct timeline *timeline);

/* Selects the range, and brings it into view. */
void timeline_select(struct timeline *timeline, struct range range);
void timeline_zoom_about(struct timeline *timeline, int steps, int column);
/* The mouse, on a column of the window. */
void timeline_press(struct timeline *timeline, int column);
void timeline_drag(struct timeline *timeline, int column);
void timeline_release(struct timeline *timeline);
bool timeline_act(struct timeline *timeline, enum action action);

/* Shades the baseline, the range and the cursor over a plot. */
void timeline_shade(const struct timeline *timeline, struct canvas *canvas, struct rect plot);
/* Writes the times along a border under a plot. */
void timeline_draw_axis(const struct timeline *timeline, struct canvas *canvas, struct rect axis);
/* "14:02:04.2 to 14:02:06.0", or "last 2m10s" for a window that follows the present. */
void timeline_describe(const struct timeline *timeline, struct pen *pen);
