/* Series, and sums of series, cut into a chart's columns. */
#pragma once

#include "analysis/range.h"

enum { SERIES_MAX_PARTS = 16 };

/* A sum of series that were read at the same times. With no parts, it is unknown throughout. */
struct series {
    uint32_t channels[SERIES_MAX_PARTS];
    size_t count;
    const char *unit; /* "" with no parts */
};

/* A name, or "group.*" for all of a group's series: "cpu.*" is the whole process. */
struct series series_find(const struct recording *recording, const char *name);
void series_add(struct series *series, const struct recording *recording, const char *name);

/* Column i covers the range from start + i * step. */
struct grid {
    int64_t start;
    int64_t step;
    size_t columns;
};

/* The last column holds the moment just before `end`. Columns begin at whole multiples of `step` on the wall
 * clock, so that a scrolling chart keeps its shape. */
struct grid grid_ending_at(const struct recording *recording, int64_t end, int64_t step, size_t columns);

static inline struct range grid_column(struct grid grid, size_t column)
{
    int64_t from = grid.start + (int64_t)column * grid.step;
    return (struct range){ from, from + grid.step };
}

static inline struct range grid_range(struct grid grid)
{
    return (struct range){ grid.start, grid_column(grid, grid.columns).from };
}

struct bucket {
    int64_t covered; /* how much of its time is known; 0 is a gap, and the rest then means nothing */
    int64_t peak;
    int64_t low;
    double mean; /* over the known time */
    int64_t first;
    int64_t last;
};

/* Fills grid.columns buckets. */
void series_resample(const struct recording *recording, const struct series *series, struct grid grid,
                     struct bucket *buckets);
struct bucket series_over(const struct recording *recording, const struct series *series, struct range range);
/* series_over() for what series_find() makes of the name. */
struct bucket series_named_over(const struct recording *recording, const char *name, struct range range);
/* The newest value. Returns false if there is none. */
bool series_latest(const struct recording *recording, const struct series *series, int64_t *value);

/* Visits the summed points that overlap the range, oldest first. */
void series_each(const struct recording *recording, const struct series *series, struct range range,
                 void (*visit)(void *context, struct point point), void *context);
