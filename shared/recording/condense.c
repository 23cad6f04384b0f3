#include "recording/condense.h"

#include "base/clock.h"
#include "base/random.h"
#include "recording/writer.h"

#include <string.h>

/* Samples merge only within a window, which doubles with each level, so weight never moves far in time. */
#define FIRST_WINDOW (50 * MILLISECOND)

enum { SAMPLES_PER_WINDOW = 8 };

struct copier {
    const struct recording *recording;
    const struct condensing *how;
    const struct segment *segment;
    struct writer *writer;
    struct map frames;
    struct map stacks; /* of the current segment */
    int64_t window;
    uint64_t random;
    bool failed;
};

static uint32_t copy_thread(struct copier *copier, uint32_t index)
{
    const struct thread *thread = &copier->recording->threads.items[index];
    uint32_t copy = writer_find_thread(copier->writer, thread->id);
    return copy || !index ? copy : writer_thread(copier->writer, thread);
}

static uint32_t copy_stack(struct copier *copier, uint32_t stack)
{
    uint32_t copy = map_get(&copier->stacks, stack);
    if (copy || !stack)
        return copy;
    copy = writer_copy_stack(copier->writer, &copier->recording->symbols, copier->segment->nodes.items, stack,
                             &copier->frames);
    copier->failed |= !copy || !map_put(&copier->stacks, stack, copy);
    return copy;
}

static uint32_t copy_string(struct copier *copier, uint32_t string)
{
    return writer_string(copier->writer, recording_text(copier->recording, string));
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_time(const void *left, const void *right)
{
    return COMPARE(((const struct sample *)left)->time, ((const struct sample *)right)->time);
}

static int by_likeness(const void *left, const void *right)
{
    const struct sample *a = left;
    const struct sample *b = right;
    int order = COMPARE(map_pair(a->subject, a->thread), map_pair(b->subject, b->thread));
    return order ? order : by_time(a, b);
}

/* Of each pair, one survives with the weight of both. Its chance is its share of that weight, so every
 * stack's expected total stays what it was. Pairs are of one thread where they can be. */
static size_t halve_window(struct copier *copier, struct sample *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, by_likeness);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct sample survivor = samples[i];
        const struct sample *next = &samples[i + 1];
        bool alike = i + 1 < count && next->subject == survivor.subject;
        bool next_has_a_better_match =
            alike && next->thread != survivor.thread && i + 2 < count && next[1].thread == next->thread;
        if (alike && !next_has_a_better_match) {
            uint64_t weight = survivor.weight + next->weight;
            uint32_t total = (uint32_t)MIN((uint64_t)survivor.count + next->count, UINT32_MAX);
            if (random_below(&copier->random, weight) < next->weight)
                survivor = *next;
            survivor.weight = weight;
            survivor.count = total;
            i++;
        }
        samples[kept++] = survivor;
    }
    qsort(samples, kept, sizeof *samples, by_time);
    return kept;
}

static int by_place(const void *left, const void *right)
{
    const struct sample *a = left;
    const struct sample *b = right;
    int order = COMPARE(map_pair(a->stack, a->thread), map_pair(b->stack, b->thread));
    return order ? order : by_time(a, b);
}

/* Counts of calls stay exact for as long as they can, by adding up the samples of one stack and thread. */
static size_t sum_window(struct copier *copier, struct sample *samples, size_t count)
{
    enum { EXACT_LEVELS = 3 };
    qsort(samples, count, sizeof *samples, by_place);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        struct sample *sum = &samples[kept - 1];
        if (sum->stack == samples[i].stack && sum->thread == samples[i].thread &&
            samples[i].count <= UINT32_MAX - sum->count) {
            sum->weight += samples[i].weight;
            sum->count += samples[i].count;
        } else {
            samples[kept++] = samples[i];
        }
    }
    if (copier->how->thinning > EXACT_LEVELS && kept > count - count / 4)
        return halve_window(copier, samples, kept);
    qsort(samples, kept, sizeof *samples, by_time);
    return kept;
}

static int64_t window_width(const struct copier *copier, const struct channel *kind,
                            const struct track *track)
{
    /* Each census of live objects must keep its own weight. */
    if (strcmp(kind->name, KIND_LIVE) == 0)
        return MILLISECOND;
    /* Calls are written a second apart. */
    if (kind_counts_calls(kind->name))
        return SECOND << 2 * MIN(copier->how->thinning, 12);
    /* Where samples are dense, a short window has enough of them to pair. */
    int64_t spacing = (copier->segment->end - copier->segment->start) / (int64_t)MAX(track->samples.count, 1);
    return MAX(MIN(copier->window, spacing * SAMPLES_PER_WINDOW), MILLISECOND);
}

static void copy_samples(struct copier *copier, const struct channel *kind, const struct track *track)
{
    const struct sample *samples = track->samples.items;
    ARRAY(struct sample) window = { 0 };
    int64_t width = window_width(copier, kind, track);
    for (size_t at = 0; at < track->samples.count && !copier->failed;) {
        window.count = 0;
        for (int64_t number = samples[at].time / width;
             at < track->samples.count && samples[at].time / width == number; at++)
            copier->failed |= !array_push(&window, samples[at]);
        if (copier->how->halve && window.count > 1)
            window.count = (kind_counts_calls(kind->name) ? sum_window : halve_window)(copier, window.items,
                                                                                       window.count);
        for (size_t i = 0; i < window.count; i++) {
            struct sample sample = window.items[i];
            sample.thread = copy_thread(copier, sample.thread);
            sample.stack = copy_stack(copier, sample.stack);
            sample.subject = copy_string(copier, sample.subject);
            writer_sample(copier->writer, kind, &sample);
        }
    }
    array_release(&window);
}

static void copy_events(struct copier *copier, const struct channel *table, const struct track *track)
{
    for (size_t i = 0; i < track->events.count; i++) {
        struct event event = track->events.items[i];
        event.thread = copy_thread(copier, event.thread);
        event.stack = copy_stack(copier, event.stack);
        event.subject = copy_string(copier, event.subject);
        event.detail = copy_string(copier, event.detail);
        writer_event(copier->writer, table, &event);
    }
}

/* Replays spans as states at chosen moments. `current` holds each thread's span. */
struct replay {
    ARRAY(const struct span *) current;
    size_t next;
};

static void copy_states_at(struct copier *copier, struct replay *replay, int64_t time, struct map *places)
{
    const struct segment *segment = copier->segment;
    for (; replay->next < segment->spans.count && segment->spans.items[replay->next].start <= time;
         replay->next++) {
        const struct span *span = &segment->spans.items[replay->next];
        uint32_t place = map_get(places, span->thread);
        if (place && replay->current.items)
            replay->current.items[place - 1] = span;
        else
            copier->failed |= !array_push(&replay->current, span) ||
                              !map_put(places, span->thread, (uint32_t)replay->current.count);
    }
    for (size_t i = 0; i < replay->current.count; i++) {
        const struct span *span = replay->current.items[i];
        uint32_t thread = copy_thread(copier, span->thread);
        if (span->end > time)
            writer_state(copier->writer, thread, span->state, copy_stack(copier, span->stack));
        else
            writer_state(copier->writer, thread, STATE_GONE, 0);
    }
}

/* Thinning keeps a poll only if a window has passed since the last, and states as of the kept polls. */
static void copy_states(struct copier *copier, bool follows_another)
{
    const struct segment *segment = copier->segment;
    struct replay replay = { 0 };
    struct map places = { 0 };
    if (!follows_another)
        copy_states_at(copier, &replay, segment->start, &places);
    int64_t due = 0;
    for (size_t i = 0; i < segment->polls.count; i++) {
        int64_t time = segment->polls.items[i];
        if (time < due && i + 1 < segment->polls.count)
            continue;
        due = copier->how->halve ? time + copier->window / 8 : 0;
        writer_poll(copier->writer, time);
        copy_states_at(copier, &replay, time, &places);
    }
    array_release(&replay.current);
    map_release(&places);
}

static void copy_segment(struct copier *copier, bool follows_another)
{
    const struct segment *segment = copier->segment;
    for (size_t i = 0; i < segment->tracks.count; i++) {
        const struct channel *channel = &copier->recording->channels.items[i];
        const struct track *track = &segment->tracks.items[i];
        copy_samples(copier, channel, track);
        if (copier->how->profile_only)
            continue;
        for (size_t at = 0; at < track->points.count; at++)
            writer_point(copier->writer, channel, &track->points.items[at]);
        copy_events(copier, channel, track);
    }
    copy_states(copier, follows_another);
    map_release(&copier->stacks);
    writer_flush(copier->writer, segment->end);
}

bool condense(const struct recording *recording, const struct condensing *how, struct buffer *out)
{
    if (!recording->segments.count)
        return false;
    uint64_t id = recording->segments.items[recording->segments.count - 1]->id;
    int64_t start = recording_start(recording);
    struct copier copier = { .recording = recording,
                             .how = how,
                             .writer = writer_new(id, start),
                             .window = FIRST_WINDOW << MIN(how->thinning, 24),
                             .random = id * 64 + how->thinning };
    if (!copier.writer)
        return false;
    /* Where nothing else refers to a thread, its end must still be told to readers of earlier segments. */
    for (uint32_t i = 1; i < recording->threads.count; i++)
        if (!how->halve || recording->threads.items[i].start < start)
            copy_thread(&copier, i);
    for (size_t i = 0; i < recording->segments.count; i++) {
        copier.segment = recording->segments.items[i];
        copy_segment(&copier, i > 0);
    }
    bool done = !copier.failed && !writer_failed(copier.writer);
    if (done)
        writer_seal(copier.writer, how->thinning, id - how->first_id, out);
    writer_free(copier.writer);
    map_release(&copier.frames);
    return done && !out->failed;
}
