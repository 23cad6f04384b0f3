#include "analysis/weights.h"

#include "analysis/locks.h"

#include <string.h>

static bool is_wall(const struct lens *lens)
{
    return !strcmp(lens->query.kind, KIND_WALL);
}

static enum thread_state state_of_samples(const struct lens *lens)
{
    bool waits = !strcmp(lens->query.kind, KIND_LOCKS) || !strcmp(lens->query.kind, KIND_LOCK_HOLDERS);
    return waits ? STATE_BLOCKED : STATE_RUNNING;
}

static const struct track *track_of(const struct lens *lens, const struct segment *segment)
{
    return segment_track(segment, recording_channel(lens->recording, CHANNEL_SAMPLES, lens->query.kind));
}

struct range weights_extent(const struct lens *lens, const struct segment *segment)
{
    if (is_wall(lens))
        return (struct range){ segment->spans.count ? segment->spans.items[0].start : segment->end,
                               segment->end };
    const struct track *track = track_of(lens, segment);
    if (!track->samples.count)
        return (struct range){ 0, 0 };
    return (struct range){ track->samples.items[0].time,
                           track->samples.items[track->samples.count - 1].time + 1 };
}

static bool read_spans(const struct lens *lens, const struct segment *segment, struct range range,
                       struct weights *weights)
{
    if (!array_reserve(weights, segment->spans.count))
        return false;
    for (size_t i = 0; i < segment->spans.count && segment->spans.items[i].start < range.to; i++) {
        const struct span *span = &segment->spans.items[i];
        if (!lens->threads.items[span->thread].taken ||
            (lens->query.state && span->state != lens->query.state))
            continue;
        struct range part = range_overlap(range, (struct range){ span->start, span_end(segment, span) });
        if (!range_length(part))
            continue;
        /* Where the range cuts a span, the poll that the first stretch rests on lies before the range. */
        bool cut = part.from > span->start;
        uint32_t polls =
            COUNT_BEFORE(&segment->polls, part.to) - COUNT_BEFORE(&segment->polls, part.from + cut) + cut;
        weights->items[weights->count++] = (struct weighted){
            .weight = lens->query.count ? polls : MIN(range_length(part), (int64_t)1 << 38),
            .samples = polls,
            .stack = span->stack,
            .thread = span->thread,
            .state = span->state,
        };
    }
    return true;
}

static bool read_samples(const struct lens *lens, const struct segment *segment, struct range range,
                         struct weights *weights)
{
    enum thread_state state = state_of_samples(lens);
    size_t count;
    const struct sample *samples = range_samples(track_of(lens, segment), range, &count);
    if (!array_reserve(weights, count))
        return false;
    bool counts_calls = kind_counts_calls(lens->query.kind);
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &samples[i];
        /* A blank one only says that the kind is recorded. */
        if ((sample->weight || sample->count) && lens->threads.items[sample->thread].taken &&
            lens_takes_subject(lens, sample->subject))
            weights->items[weights->count++] = (struct weighted){
                .weight = lens->query.count ? sample->count : sample_weight(sample),
                .samples = counts_calls ? sample->count : 1,
                .stack = sample->stack,
                .thread = sample->thread,
                .subject = sample->subject,
                .state = state,
            };
    }
    return true;
}

bool weights_read(const struct lens *lens, const struct segment *segment, struct range range,
                  struct weights *weights)
{
    weights->count = 0;
    if (is_wall(lens))
        return *lens->query.subjects || read_spans(lens, segment, range, weights);
    return (lens->query.state && lens->query.state != state_of_samples(lens)) ||
           read_samples(lens, segment, range, weights);
}
