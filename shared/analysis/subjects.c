#include "analysis/subjects.h"

#include "analysis/labels.h"
#include "analysis/patterns.h"
#include "analysis/stacks.h"

#include <string.h>

enum { REJECTED = 1, FIRST_FRAME = 2 };

/* Occurrences of one row whose lengths differ by less than a sixteenth. */
struct bin {
    uint32_t row;
    int64_t longest;
    int64_t count;
};

struct lister {
    const struct recording *recording;
    const struct query *query;
    struct subject_table *table;
    bool below_hook; /* a probe's stacks end in the hooked method, which is not its own caller */
    ARRAY(struct bin) bins;
    /* All hold an index, plus one. */
    struct map rows;
    struct map callers;
    struct map bin_indexes;
    struct map threads; /* REJECTED, or more */
    struct map stacks;  /* of one segment: REJECTED, or the caller plus FIRST_FRAME */
    struct buffer name;
};

static bool passes_through(struct lister *lister, struct stack stack, const char *patterns)
{
    const struct symbols *symbols = &lister->recording->symbols;
    for (uint32_t node = stack.node; node; node = stack.nodes[node].parent) {
        buffer_clear(&lister->name);
        size_t package = method_append_name(&lister->name, symbols,
                                            symbols->frames.items[stack.nodes[node].frame].method, 0);
        const char *name = buffer_text(&lister->name);
        if (!lister->name.failed && patterns_match_frame(patterns, name, name + package))
            return true;
    }
    return false;
}

static uint32_t judge_stack(struct lister *lister, struct stack stack)
{
    const struct query *query = lister->query;
    if ((patterns_given(query->focus) && !passes_through(lister, stack, query->focus)) ||
        (patterns_given(query->ignore) && passes_through(lister, stack, query->ignore)))
        return REJECTED;
    if (lister->below_hook && stack.nodes[stack.node].parent)
        stack.node = stack.nodes[stack.node].parent;
    return FIRST_FRAME + stack_telling_frame(lister->recording, stack);
}

/* Sets *index to that of the item with this key, which is added if it is new. False when memory runs out. */
#define FIND_OR_ADD(map, key, array, index, ...)                            \
    ((*(index) = map_get(map, key)) ? (--*(index), true)                    \
                                    : (*(index) = (uint32_t)(array)->count, \
                                       array_push(array, __VA_ARGS__) && map_put(map, key, *(index) + 1)))

static void add_to(int64_t *sum, int64_t more)
{
    *sum = MIN(*sum + more, INT64_MAX / 256);
}

static bool add_sample(struct lister *lister, const struct sample *sample, uint32_t frame)
{
    struct subject_table *table = lister->table;
    int64_t weight = (int64_t)MIN(sample->weight, INT64_MAX / 256), count = sample->count;
    int64_t length = table->timed ? weight / MAX(count, 1) : 0;
    int shift = length < 32 ? 0 : 59 - __builtin_clzll((uint64_t)length);
    uint32_t row = 0, caller = 0, bin = 0;
    if (!FIND_OR_ADD(&lister->rows, sample->subject, &table->rows, &row,
                     (struct subject_row){ sample->subject }) ||
        !FIND_OR_ADD(&lister->callers, map_pair(row, frame), &table->callers, &caller,
                     (struct subject_caller){ sample->subject, frame }) ||
        !FIND_OR_ADD(&lister->bin_indexes, map_pair(row, (uint32_t)(shift << 5 | length >> shift)),
                     &lister->bins, &bin, (struct bin){ row }))
        return false;
    struct subject_row *sums = &table->rows.items[row];
    if (length >= sums->longest) {
        sums->longest = length;
        sums->longest_end = sample->time;
    }
    sums->count += count;
    table->count += count;
    table->callers.items[caller].count += count;
    lister->bins.items[bin].count += count;
    lister->bins.items[bin].longest = MAX(lister->bins.items[bin].longest, length);
    add_to(&sums->total, weight);
    add_to(&table->total, weight);
    add_to(&table->callers.items[caller].weight, weight);
    return true;
}

static bool takes_subject(const struct lister *lister, uint32_t subject)
{
    return !patterns_given(lister->query->subjects) || map_get(&lister->rows, subject) ||
           patterns_match_name(lister->query->subjects, recording_text(lister->recording, subject));
}

static bool add_segment(struct lister *lister, const struct segment *segment, uint32_t channel)
{
    size_t count = 0;
    const struct sample *samples =
        range_samples(segment_track(segment, channel), lister->query->range, &count);
    lister->table->thinned |= count && segment->thinning;
    map_release(&lister->stacks);
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &samples[i];
        uint32_t thread = map_get(&lister->threads, sample->thread);
        uint32_t stack = map_get(&lister->stacks, sample->stack);
        if (!thread) {
            thread = REJECTED + query_takes_thread(lister->query, lister->recording, sample->thread);
            map_put(&lister->threads, sample->thread, thread);
        }
        if (!stack) {
            stack = judge_stack(lister, (struct stack){ segment->nodes.items, sample->stack });
            map_put(&lister->stacks, sample->stack, stack);
        }
        if (thread != REJECTED && stack != REJECTED && takes_subject(lister, sample->subject) &&
            !add_sample(lister, sample, stack - FIRST_FRAME))
            return false;
    }
    return true;
}

static int compare_bins(const void *left, const void *right)
{
    const struct bin *a = left, *b = right;
    return a->row != b->row ? DESCENDING(a->row, b->row) : DESCENDING(a->longest, b->longest);
}

static int compare_callers(const void *left, const void *right)
{
    const struct subject_caller *a = left, *b = right;
    return a->subject != b->subject ? DESCENDING(a->subject, b->subject)
           : a->weight != b->weight ? DESCENDING(a->weight, b->weight)
                                    : DESCENDING(a->frame, b->frame);
}

static int compare_rows(const void *left, const void *right)
{
    const struct subject_row *a = left, *b = right;
    return a->total != b->total ? DESCENDING(a->total, b->total) : DESCENDING(b->subject, a->subject);
}

static void finish(struct lister *lister)
{
    struct subject_table *table = lister->table;
    qsort(lister->bins.items, lister->bins.count, sizeof *lister->bins.items, compare_bins);
    int64_t longer = 0;
    for (size_t i = 0; i < lister->bins.count; i++) {
        const struct bin *bin = &lister->bins.items[i];
        struct subject_row *row = &table->rows.items[bin->row];
        longer = i && bin[-1].row == bin->row ? longer : 0;
        if (longer <= row->count / 100)
            row->p99 = bin->longest;
        longer += bin->count;
    }
    qsort(table->callers.items, table->callers.count, sizeof *table->callers.items, compare_callers);
    for (size_t i = 0; i < table->callers.count; i++) {
        struct subject_row *row =
            &table->rows.items[map_get(&lister->rows, table->callers.items[i].subject) - 1];
        if (!row->callers++)
            row->first_caller = i;
    }
    qsort(table->rows.items, table->rows.count, sizeof *table->rows.items, compare_rows);
}

bool subjects_list(const struct recording *recording, const struct query *query, struct subject_table *table)
{
    table->heading = NULL;
    table->timed = table->thinned = false;
    table->count = table->total = 0;
    table->rows.count = table->callers.count = 0;
    uint32_t channel = recording_channel(recording, CHANNEL_SAMPLES, query->kind);
    if (channel == NO_CHANNEL)
        return true;
    table->heading = recording->channels.items[channel].subject;
    table->timed = strcmp(recording->channels.items[channel].unit, UNIT_MICROSECONDS) == 0;
    struct lister lister = { recording, query, table,
                             table->timed &&
                                 strncmp(query->kind, KIND_PROBE_PREFIX, strlen(KIND_PROBE_PREFIX)) == 0 };
    bool listed = true;
    for (size_t i = 0; listed && i < recording->segments.count; i++)
        listed = add_segment(&lister, recording->segments.items[i], channel);
    if (listed && table->rows.count)
        finish(&lister);
    else
        table->rows.count = 0;
    array_release(&lister.bins);
    struct map *maps[] = { &lister.rows, &lister.callers, &lister.bin_indexes, &lister.threads,
                           &lister.stacks };
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_release(maps[i]);
    buffer_release(&lister.name);
    return listed;
}

void subjects_release(struct subject_table *table)
{
    array_release(&table->rows);
    array_release(&table->callers);
}

void subjects_append_caller(struct buffer *out, const struct recording *recording, uint32_t frame)
{
    struct buffer name = { 0 };
    size_t package = frame ? frame_append_name(&name, recording, frame) : 0;
    buffer_printf(out, "%s", name.length && !name.failed ? buffer_text(&name) + package : "an unknown place");
    buffer_release(&name);
}
