#include "analysis/series.h"

#include <string.h>

/* No real value is larger. With this bound, a damaged file's cannot overflow a sum. */
#define LARGEST_VALUE ((int64_t)1 << 50)

void series_add(struct series *series, const struct recording *recording, const char *name)
{
    size_t length = strlen(name);
    bool group = length && name[length - 1] == '*';
    for (size_t i = 0; i < recording->channels.count && series->count < SERIES_MAX_PARTS; i++) {
        const struct channel *channel = &recording->channels.items[i];
        if (channel->type == CHANNEL_SERIES &&
            !strncmp(channel->name, name, group ? length - 1 : length + 1)) {
            series->channels[series->count++] = i;
            series->unit = channel->unit;
        }
    }
}

struct series series_find(const struct recording *recording, const char *name)
{
    struct series series = { .unit = "" };
    series_add(&series, recording, name);
    return series;
}

struct grid grid_ending_at(const struct recording *recording, int64_t end, int64_t step, size_t columns)
{
    step = MAX(step, 1);
    int64_t past = ((recording_epoch(recording) + end) % step + step) % step;
    return (struct grid){ end + (past ? step - past : 0) - (int64_t)columns * step, step, columns };
}

static int64_t bounded(int64_t value)
{
    return MAX(MIN(value, LARGEST_VALUE), -LARGEST_VALUE);
}

/* The part with the most points sets the times, and each other part adds its point that covers them. */
static void each_in_segment(const struct segment *segment, const struct series *series, struct range range,
                            void (*visit)(void *, struct point), void *context)
{
    const struct track *tracks[SERIES_MAX_PARTS], *lead = segment_track(segment, NO_CHANNEL);
    size_t cursors[SERIES_MAX_PARTS], parts = series->count;
    for (size_t part = 0; part < parts; part++) {
        tracks[part] = segment_track(segment, series->channels[part]);
        cursors[part] = COUNT_BEFORE(&tracks[part]->points, range.from + 1);
        if (tracks[part]->points.count > lead->points.count)
            lead = tracks[part];
    }
    for (size_t i = COUNT_BEFORE(&lead->points, range.from + 1); i < lead->points.count; i++) {
        struct point sum = lead->points.items[i];
        if (sum.time - sum.span >= range.to)
            break;
        sum.value = bounded(sum.value);
        for (size_t part = 0; part < parts; part++) {
            if (tracks[part] == lead)
                continue;
            const struct point *points = tracks[part]->points.items;
            size_t count = tracks[part]->points.count, at = cursors[part];
            while (at < count && points[at].time < sum.time)
                at++;
            if (at < count && points[at].time - points[at].span < sum.time)
                sum.value += bounded(points[at].value);
            cursors[part] = at;
        }
        visit(context, sum);
    }
}

void series_each(const struct recording *recording, const struct series *series, struct range range,
                 void (*visit)(void *context, struct point point), void *context)
{
    for (size_t i = 0; i < recording->segments.count; i++)
        each_in_segment(recording->segments.items[i], series, range, visit, context);
}

struct resampling {
    struct grid grid;
    struct bucket *buckets;
};

static void add_to_buckets(void *context, struct point point)
{
    const struct resampling *job = context;
    struct range held =
        range_overlap(grid_range(job->grid), (struct range){ point.time - MAX(point.span, 1), point.time });
    for (size_t column = (held.from - job->grid.start) / job->grid.step; held.from < held.to; column++) {
        int64_t until = MIN(held.to, grid_column(job->grid, column).to), length = until - held.from;
        struct bucket *bucket = &job->buckets[column];
        if (!bucket->covered)
            bucket->first = bucket->peak = bucket->low = point.value;
        bucket->peak = MAX(bucket->peak, point.value);
        bucket->low = MIN(bucket->low, point.value);
        bucket->last = point.value;
        bucket->mean += (double)point.value * (double)length;
        bucket->covered = MIN(bucket->covered + length, FORMAT_MAX_TIME * 2);
        held.from = until;
    }
}

void series_resample(const struct recording *recording, const struct series *series, struct grid grid,
                     struct bucket *buckets)
{
    for (size_t i = 0; i < grid.columns; i++)
        buckets[i] = (struct bucket){ 0 };
    if (grid.step > 0)
        series_each(recording, series, grid_range(grid), add_to_buckets,
                    &(struct resampling){ grid, buckets });
    for (size_t i = 0; i < grid.columns; i++)
        if (buckets[i].covered)
            buckets[i].mean /= (double)buckets[i].covered;
}

struct bucket series_over(const struct recording *recording, const struct series *series, struct range range)
{
    struct bucket bucket;
    series_resample(recording, series, (struct grid){ range.from, range_length(range), 1 }, &bucket);
    return bucket;
}

struct bucket series_named_over(const struct recording *recording, const char *name, struct range range)
{
    struct series series = series_find(recording, name);
    return series_over(recording, &series, range);
}

bool series_latest(const struct recording *recording, const struct series *series, int64_t *value)
{
    for (size_t i = recording->segments.count; series->count && i-- > 0;) {
        const struct track *track = segment_track(recording->segments.items[i], series->channels[0]);
        if (track->points.count) {
            int64_t time = track->points.items[track->points.count - 1].time;
            *value = series_over(recording, series, (struct range){ time - 1, time }).last;
            return true;
        }
    }
    return false;
}
