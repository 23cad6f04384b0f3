#include "analysis/locks.h"

#include "analysis/labels.h"
#include "analysis/weights.h"
#include "base/clock.h"
#include "base/random.h"

#include <string.h>

/* The agent writes a wait in pieces, five a second, and one that is this recent goes on. */
#define STILL_WAITING (500 * MILLISECOND)

struct sum {
    int64_t waited;
    int64_t last;
};

struct known_stack {
    uint64_t hash;
    uint32_t frame;
};

struct listing {
    const struct recording *recording;
    const struct query *query;
    struct lock_table *table;
    size_t stride;      /* one of so many samples is read, but for the last moments */
    struct map rows;    /* by name: an index plus one, as in the next */
    struct map parties; /* by row, side and frame */
    struct map places;  /* of the sums of threads and stacks */
    ARRAY(struct sum) sums;
    struct map stacks; /* of one segment, by node: an index into `known` */
    ARRAY(struct known_stack) known;
    struct sum spare; /* stands in when memory runs out */
    bool failed;
};

/* The pointer is good until the next call. */
static struct sum *sum_for(struct listing *listing, uint64_t key)
{
    uint32_t place = map_get(&listing->places, key);
    if (!place && array_push(&listing->sums, (struct sum){ 0, RANGE_ALL.from }))
        listing->failed |= !map_put(&listing->places, key, place = (uint32_t)listing->sums.count);
    listing->failed |= !place;
    return place ? &listing->sums.items[place - 1] : &listing->spare;
}

static struct known_stack know_stack(struct listing *listing, struct stack stack)
{
    uint32_t place = map_get(&listing->stacks, stack.node);
    if (place)
        return listing->known.items[place - 1];
    struct known_stack known = { stack_hash(stack), stack_telling_frame(listing->recording, stack) };
    if (array_push(&listing->known, known))
        map_put(&listing->stacks, stack.node, (uint32_t)listing->known.count);
    return known;
}

static struct lock_row *row_for(struct listing *listing, const struct sample *sample, enum lock_side side)
{
    struct lock_table *table = listing->table;
    uint32_t place = map_get(&listing->rows, sample->subject);
    if (!place && side == LOCK_WAITERS) {
        struct lock_row row = { sample->subject, .seen = { sample->time, sample->time } };
        listing->failed |= !array_push(&table->rows, row) ||
                           !map_put(&listing->rows, sample->subject, place = (uint32_t)table->rows.count);
    }
    return place ? &table->rows.items[place - 1] : NULL;
}

static void add_waiter(struct listing *listing, struct lock_row *row, const struct sample *sample)
{
    int64_t recent = listing->table->range.to - STILL_WAITING;
    struct sum *thread = sum_for(listing, map_pair(sample->subject, sample->thread));
    row->waiters += !thread->waited;
    row->still_waiting += thread->last < recent && sample->time >= recent;
    *thread = (struct sum){ 1, MAX(thread->last, sample->time) };
    row->waited += sample_weight(sample);
    row->seen.to = MAX(row->seen.to, sample->time + 1);
    listing->table->waited += sample_weight(sample);
}

static void add_sample(struct listing *listing, struct stack stack, const struct sample *sample,
                       enum lock_side side)
{
    struct lock_row *row = row_for(listing, sample, side);
    if (!row)
        return;
    if (side == LOCK_WAITERS)
        add_waiter(listing, row, sample);
    struct known_stack known = know_stack(listing, stack);
    uint64_t key = hash_word(map_pair(sample->subject, known.frame)) + side;
    uint32_t place = map_get(&listing->parties, key);
    if (!place) {
        listing->failed |= !array_push(&row->parties[side], (struct lock_party){ known.frame }) ||
                           !map_put(&listing->parties, key, place = (uint32_t)row->parties[side].count);
    }
    if (!place || place > row->parties[side].count)
        return;
    struct lock_party *party = &row->parties[side].items[place - 1];
    int64_t weight = sample_weight(sample);
    party->waited += weight;
    struct sum *thread = sum_for(listing, hash_word(key) + sample->thread);
    party->threads += !thread->waited && sample->thread;
    if ((thread->waited += weight) > party->thread_waited) {
        party->thread_waited = thread->waited;
        party->thread = sample->thread;
    }
    struct sum *alike = sum_for(listing, key ^ hash_word(known.hash + 1));
    if ((alike->waited += weight) > party->stack_waited) {
        party->stack_waited = alike->waited;
        party->stack = stack;
    }
}

static void add_samples(struct listing *listing, const struct segment *segment, const struct sample *samples,
                        size_t count, enum lock_side side)
{
    int64_t recent = listing->table->range.to - STILL_WAITING;
    uint64_t random = segment->id;
    for (size_t i = 0, run = 1; i < count && !listing->failed; i += run) {
        run = MIN(listing->stride, count - i);
        run = samples[i + run - 1].time < recent ? run : 1;
        struct sample sample = samples[i + random_below(&random, run)];
        sample.weight = (uint64_t)sample_weight(&sample) * run;
        if (sample.weight &&
            (side == LOCK_HOLDERS || query_takes_thread(listing->query, listing->recording, sample.thread)))
            add_sample(listing, (struct stack){ segment->nodes.items, sample.stack }, &sample, side);
    }
    map_release(&listing->stacks);
    listing->known.count = 0;
}

static void add_side(struct listing *listing, enum lock_side side, const char *kind)
{
    const struct recording *recording = listing->recording;
    uint32_t channel = recording_channel(recording, CHANNEL_SAMPLES, kind);
    for (size_t i = 0; i < recording->segments.count; i++) {
        const struct segment *segment = recording->segments.items[i];
        size_t count;
        const struct sample *samples =
            range_samples(segment_track(segment, channel), listing->query->range, &count);
        add_samples(listing, segment, samples, count, side);
    }
}

/* Returns the number of the waiters' samples in the range, which it cuts to begin when profiling did. */
static size_t survey(const struct recording *recording, struct range *range)
{
    uint32_t channel = recording_channel(recording, CHANNEL_SAMPLES, KIND_LOCKS);
    size_t all = 0;
    for (size_t i = recording->segments.count; i-- > 0;) {
        size_t count;
        const struct track *track = segment_track(recording->segments.items[i], channel);
        range_samples(track, *range, &count);
        all += count;
        /* Profiling begins with a blank sample. */
        if (track->samples.count && !track->samples.items[0].weight)
            *range = range_overlap(*range, (struct range){ track->samples.items[0].time, range->to });
    }
    return all;
}

static int compare_rows(const void *left, const void *right)
{
    return DESCENDING(((const struct lock_row *)left)->waited, ((const struct lock_row *)right)->waited);
}

static int compare_parties(const void *left, const void *right)
{
    return DESCENDING(((const struct lock_party *)left)->waited, ((const struct lock_party *)right)->waited);
}

bool locks_list(const struct recording *recording, const struct query *query, size_t most_samples,
                struct lock_table *table)
{
    locks_release(table);
    table->range = range_recorded(recording, query->range);
    struct listing listing = { recording, query, table, survey(recording, &table->range) / most_samples + 1 };
    table->approximate = listing.stride > 1;
    add_side(&listing, LOCK_WAITERS, KIND_LOCKS);
    add_side(&listing, LOCK_HOLDERS, KIND_LOCK_HOLDERS);
    if (table->rows.count)
        qsort(table->rows.items, table->rows.count, sizeof *table->rows.items, compare_rows);
    for (size_t i = 0; i < table->rows.count; i++) {
        struct lock_row *row = &table->rows.items[i];
        for (enum lock_side side = 0; side < LOCK_SIDES; side++)
            if (row->parties[side].count)
                qsort(row->parties[side].items, row->parties[side].count, sizeof(struct lock_party),
                      compare_parties);
    }
    map_release(&listing.rows);
    map_release(&listing.parties);
    map_release(&listing.places);
    array_release(&listing.sums);
    array_release(&listing.known);
    return !listing.failed;
}

void locks_release(struct lock_table *table)
{
    for (size_t i = 0; i < table->rows.count; i++)
        for (enum lock_side side = 0; side < LOCK_SIDES; side++)
            array_release(&table->rows.items[i].parties[side]);
    array_release(&table->rows);
    table->waited = 0;
}

void lock_append_brief_name(struct buffer *out, const char *name)
{
    while (*name) {
        size_t length = strcspn(name, " ");
        size_t suffix = length > strlen(".class") &&
                                !strncmp(name + length - strlen(".class"), ".class", strlen(".class"))
                            ? strlen(".class")
                            : 0;
        const char *dot = memrchr(name, '.', length - suffix), *first = dot ? dot + 1 : name;
        name += length + (name[length] != 0);
        buffer_append(out, first, (size_t)(name - first));
    }
}

static void append_brief_frame(struct buffer *out, const struct recording *recording, uint32_t frame)
{
    struct buffer name = { 0 };
    size_t package = frame_append_name(&name, recording, frame);
    buffer_printf(out, "%s", name.failed ? "" : buffer_text(&name) + package);
    buffer_release(&name);
}

void lock_append_place(struct buffer *out, const struct recording *recording, const struct lock_party *party,
                       int callers)
{
    const struct symbols *symbols = &recording->symbols;
    bool passed = false;
    append_brief_frame(out, recording, party->frame);
    for (uint32_t node = party->stack.node; node && callers > 0; node = party->stack.nodes[node].parent) {
        uint32_t frame = party->stack.nodes[node].frame, method = symbols->frames.items[frame].method;
        /* A lambda's generated class has no lines, and says nothing. */
        if (passed && symbols->frames.items[frame].line &&
            method_label_kind(symbols, method) == LABEL_APPLICATION) {
            buffer_printf(out, " < ");
            append_brief_frame(out, recording, frame);
            callers--;
        }
        passed |= frame == party->frame;
    }
}

void lock_append_threads(struct buffer *out, const struct recording *recording,
                         const struct lock_party *party)
{
    if (party->thread)
        buffer_printf(out, party->threads > 1 ? "%s +%zu" : "%s",
                      recording->threads.items[party->thread].name, party->threads - 1);
}
