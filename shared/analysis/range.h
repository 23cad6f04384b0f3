/* Stretches of a recording's time, and the ways in which people write them. */
#pragma once

#include "base/units.h"
#include "recording/format.h"
#include "recording/recording.h"

/* From `from` up to, but not including, `to`. */
struct range {
    int64_t from;
    int64_t to;
};

/* Whatever the recording holds. */
#define RANGE_ALL ((struct range){ -FORMAT_MAX_TIME, FORMAT_MAX_TIME })

static inline int64_t range_length(struct range range)
{
    return MAX(range.to - range.from, 0);
}

static inline struct range range_overlap(struct range a, struct range b)
{
    int64_t from = MAX(a.from, b.from);
    return (struct range){ from, MAX(from, MIN(a.to, b.to)) };
}

static inline bool range_holds(struct range range, int64_t time)
{
    return time >= range.from && time < range.to;
}

/* The part of it that the recording covers. */
struct range range_recorded(const struct recording *recording, struct range range);
/* For arrays of polls, samples and points, which are sorted by the time that they begin with. */
#define COUNT_BEFORE(array, time) items_before((array)->items, (array)->count, sizeof *(array)->items, time)
size_t items_before(const void *items, size_t count, size_t item_size, int64_t time);
/* The part of a track's samples that lies in the range: *count of them. */
const struct sample *range_samples(const struct track *track, struct range range, size_t *count);
/* A time of the recording on the local clock, with 0 to 3 decimals. */
struct figure time_on_clock(const struct recording *recording, int64_t time, int decimals);

/* "-30s" (before the end), "12.5s" (since the JVM started), "14:02:11" (local), or ISO 8601. */
bool time_parse(const struct recording *recording, const char *text, int64_t *time, struct error *error);
/* Either end may be NULL or empty, and is then open. Fails if the range misses the recording. */
bool range_parse(const struct recording *recording, const char *from, const char *to, struct range *range,
                 struct error *error);

/* For qsort: the greater comes first. */
#define DESCENDING(a, b) (((a) < (b)) - ((a) > (b)))
