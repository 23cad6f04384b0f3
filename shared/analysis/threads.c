#include "analysis/threads.h"

#include "analysis/frozen.h"
#include "analysis/weights.h"
#include "base/clock.h"

#include <string.h>

/* Threads' clocks are read once per poll. Over less than this, samples say better where the time fell. */
#define SHORTEST_CLOCKED_RANGE (10 * SECOND)

enum sum { CLOCKED_CPU = THREAD_STATES, SAMPLED_CPU, ALLOCATED, SUMS };

struct thread_totals {
    uint32_t thread;
    int64_t sums[SUMS]; /* the time in each state comes first */
};

static int64_t poll_period(const struct segment *segment)
{
    size_t count = segment->polls.count;
    return count < 2
               ? SECOND
               : MAX((segment->polls.items[count - 1] - segment->polls.items[0]) / (int64_t)(count - 1), 1);
}

/* Each sample stands for the `period` before it, and counts for the part of that which lies in the range. */
static void add_samples(const struct track *track, struct range range, int64_t period, enum sum sum,
                        struct thread_totals *by_thread)
{
    size_t count;
    const struct sample *samples =
        range_samples(track, (struct range){ range.from, range.to + period }, &count);
    for (size_t i = 0; i < count; i++) {
        int64_t inside =
            range_length(range_overlap(range, (struct range){ samples[i].time - period, samples[i].time }));
        int64_t weight = sample_weight(&samples[i]);
        by_thread[samples[i].thread].sums[sum] +=
            inside == period ? weight : (int64_t)((double)weight * (double)inside / (double)period);
    }
}

static void add_segment(const struct recording *recording, const struct segment *segment, struct range range,
                        struct thread_totals *by_thread)
{
    static const char *const kinds[SUMS] = {
        [CLOCKED_CPU] = KIND_THREAD_CPU, [SAMPLED_CPU] = KIND_CPU, [ALLOCATED] = KIND_THREAD_ALLOC
    };
    for (int sum = CLOCKED_CPU; sum < SUMS; sum++)
        add_samples(segment_track(segment, recording_channel(recording, CHANNEL_SAMPLES, kinds[sum])), range,
                    sum == SAMPLED_CPU ? 0 : poll_period(segment), sum, by_thread);
    for (size_t i = 0; i < segment->spans.count && segment->spans.items[i].start < range.to; i++) {
        const struct span *span = &segment->spans.items[i];
        int64_t *time = &by_thread[span->thread].sums[span->state];
        *time = MIN(*time + range_length(
                                range_overlap(range, (struct range){ span->start, span_end(segment, span) })),
                    FORMAT_MAX_TIME);
    }
}

bool threads_sum(const struct recording *recording, const struct segment *segment, struct range range,
                 struct thread_sums *sums)
{
    while (sums->count < recording->threads.count)
        if (!array_push(sums, (struct thread_totals){ 0 }))
            return false;
    add_segment(recording, segment, range, sums->items);
    return true;
}

static bool total_segment(const struct recording *recording, const struct segment *segment,
                          struct segment_totals *totals)
{
    struct thread_totals *threads = calloc(recording->threads.count, sizeof *threads);
    if (!threads)
        return false;
    add_segment(recording, segment, RANGE_ALL, threads);
    size_t count = 0;
    for (size_t i = 0; i < recording->threads.count; i++) {
        threads[i].thread = i;
        if (memcmp(threads[i].sums, (int64_t[SUMS]){ 0 }, sizeof threads[i].sums))
            threads[count++] = threads[i];
    }
    struct thread_totals *fitted = realloc(threads, (count + 1) * sizeof *threads);
    *totals = (struct segment_totals){ segment->version, fitted ? fitted : threads, count };
    return true;
}

/* The cache has an entry for each segment, in their order. Entries move forward as old segments go. */
static bool align_cache(const struct recording *recording, struct thread_table *table)
{
    size_t count = recording->segments.count;
    struct segment_totals *aligned = calloc(count + 1, sizeof *aligned);
    if (!aligned)
        return false;
    for (size_t old = 0; old < table->cache.count; old++) {
        size_t at = 0;
        while (at < count && recording->segments.items[at]->version != table->cache.items[old].version)
            at++;
        if (at < count)
            aligned[at] = table->cache.items[old];
        else
            free(table->cache.items[old].threads);
    }
    free(table->cache.items);
    table->cache.items = aligned;
    table->cache.count = table->cache.capacity = count;
    return true;
}

static bool add_range(const struct recording *recording, struct range range, struct thread_table *table,
                      struct thread_totals *by_thread)
{
    for (size_t s = 0; s < recording->segments.count; s++) {
        const struct segment *segment = recording->segments.items[s];
        int64_t margin = 2 * poll_period(segment);
        struct range reach = { segment->start - margin, segment->end + margin };
        int64_t overlap = range_length(range_overlap(range, reach));
        if (overlap < range_length(reach)) {
            if (overlap)
                add_segment(recording, segment, range, by_thread);
            continue;
        }
        struct segment_totals *totals = &table->cache.items[s];
        if (!totals->threads && !total_segment(recording, segment, totals))
            return false;
        for (size_t i = 0; i < totals->count; i++)
            for (size_t sum = 0; sum < SUMS; sum++)
                by_thread[totals->threads[i].thread].sums[sum] += totals->threads[i].sums[sum];
    }
    return true;
}

static const struct segment *segment_at(const struct recording *recording, int64_t time)
{
    for (size_t i = recording->segments.count; i-- > 0;) {
        const struct segment *segment = recording->segments.items[i];
        if (segment->start <= time && segment->spans.count)
            return time <= segment->end + SECOND || i + 1 == recording->segments.count ? segment : NULL;
    }
    return NULL;
}

static bool span_holds(const struct span *span, int64_t time)
{
    return span->start <= time && time < span->end;
}

enum thread_state thread_at(const struct recording *recording, uint32_t thread, int64_t time,
                            struct stack *stack)
{
    const struct segment *segment = segment_at(recording, time);
    *stack = (struct stack){ 0 };
    for (size_t i = 0; segment && i < segment->spans.count; i++) {
        const struct span *span = &segment->spans.items[i];
        if (span->thread == thread && span_holds(span, time)) {
            *stack = (struct stack){ segment->nodes.items, span->stack };
            return span->state;
        }
    }
    return STATE_GONE;
}

static enum sum cpu_source(const struct thread_totals *by_thread, size_t count, struct range range)
{
    bool clocked = false, sampled = false;
    for (size_t i = 0; i < count; i++) {
        clocked |= by_thread[i].sums[CLOCKED_CPU] > 0;
        sampled |= by_thread[i].sums[SAMPLED_CPU] > 0;
    }
    return !clocked || (sampled && range_length(range) < SHORTEST_CLOCKED_RANGE) ? SAMPLED_CPU : CLOCKED_CPU;
}

/* Leaves the rows in the order of the recording's threads. */
static void fill_rows(const struct recording *recording, const struct query *query, int64_t time,
                      const struct thread_totals *by_thread, struct thread_table *table)
{
    struct thread_row *rows = table->rows.items;
    size_t count = recording->threads.count;
    enum sum cpu = cpu_source(by_thread, count, table->range);
    for (size_t i = 0; i < count; i++) {
        const struct thread *thread = &recording->threads.items[i];
        rows[i] = (struct thread_row){ .thread = i,
                                       .alive = thread->start <= time && (!thread->end || thread->end > time),
                                       .cpu = by_thread[i].sums[cpu],
                                       .allocated = by_thread[i].sums[ALLOCATED] };
        memcpy(rows[i].time_in, by_thread[i].sums, sizeof rows[i].time_in);
    }
    const struct segment *segment = segment_at(recording, time);
    for (size_t i = 0; segment && i < segment->spans.count; i++) {
        const struct span *span = &segment->spans.items[i];
        if (rows[span->thread].alive && span_holds(span, time)) {
            rows[span->thread].state = span->state;
            rows[span->thread].stack = (struct stack){ segment->nodes.items, span->stack };
        }
    }
    for (size_t i = 1; i < count; i++) {
        const struct thread *thread = &recording->threads.items[i];
        /* Nobody reports a virtual thread's end, so it is listed only where it was seen. */
        bool lived = thread->role == ROLE_VIRTUAL
                         ? rows[i].state || rows[i].cpu
                         : thread->start <= time && (!thread->end || thread->end >= table->range.from);
        if (lived && (!query->state || rows[i].state == query->state) &&
            query_takes_thread(query, recording, i))
            rows[table->rows.count++] = rows[i];
    }
}

static bool assign_pools(const struct recording *recording, struct thread_table *table)
{
    struct map numbers = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < table->rows.count; i++) {
        struct thread_row *row = &table->rows.items[i];
        char name[POOL_NAME_SIZE];
        pool_name(recording->threads.items[row->thread].name, name);
        uint64_t key = hash_bytes(name, strlen(name));
        uint32_t number = map_get(&numbers, key);
        if (!number) {
            number = table->pools.count + 1;
            if (!(ok = array_push(&table->pools, (struct thread_pool){ .first_row = number - 1 }) &&
                       map_put(&numbers, key, number)))
                break;
            memcpy(table->pools.items[number - 1].name, name, strlen(name));
        }
        struct thread_pool *pool = &table->pools.items[row->pool = number - 1];
        pool->threads++;
        pool->alive += row->alive;
        pool->frozen += row->frozen_since != 0;
        pool->in_state[row->state]++;
        pool->cpu += row->cpu;
        pool->allocated += row->allocated;
    }
    map_release(&numbers);
    return ok;
}

static int compare_pools(const void *left, const void *right)
{
    const struct thread_pool *a = left, *b = right;
    return a->cpu != b->cpu ? DESCENDING(a->cpu, b->cpu) : strcmp(a->name, b->name);
}

static int compare_rows(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;
    if (a->pool != b->pool)
        return DESCENDING(b->pool, a->pool);
    return a->cpu != b->cpu ? DESCENDING(a->cpu, b->cpu) : DESCENDING(b->thread, a->thread);
}

/* Until now, a pool's `first_row` has held the number by which its rows know it. */
static bool sort_table(struct thread_table *table)
{
    if (!table->rows.count)
        return true;
    uint32_t *places = malloc(table->pools.count * sizeof *places);
    if (!places)
        return false;
    qsort(table->pools.items, table->pools.count, sizeof(struct thread_pool), compare_pools);
    for (size_t i = 0, first_row = 0; i < table->pools.count; i++) {
        struct thread_pool *pool = &table->pools.items[i];
        places[pool->first_row] = i;
        pool->first_row = first_row;
        first_row += pool->threads;
    }
    for (size_t i = 0; i < table->rows.count; i++)
        table->rows.items[i].pool = places[table->rows.items[i].pool];
    qsort(table->rows.items, table->rows.count, sizeof(struct thread_row), compare_rows);
    free(places);
    return true;
}

bool threads_list(const struct recording *recording, const struct query *query, struct thread_table *table)
{
    table->range = range_recorded(recording, query->range);
    table->rows.count = table->pools.count = 0;
    int64_t time = MIN(query->range.to - 1, recording_end(recording));
    struct thread_totals *by_thread = calloc(recording->threads.count, sizeof *by_thread);
    if (by_thread && table->earlier && table->earlier->count)
        memcpy(by_thread, table->earlier->items, table->earlier->count * sizeof *by_thread);
    bool ok = by_thread && array_reserve(&table->rows, recording->threads.count) &&
              align_cache(recording, table) && add_range(recording, query->range, table, by_thread);
    if (ok)
        fill_rows(recording, query, time, by_thread, table);
    free(by_thread);
    ok = ok && frozen_mark(recording, time, table->rows.items, table->rows.count) &&
         assign_pools(recording, table) && sort_table(table);
    if (!ok)
        table->rows.count = table->pools.count = 0;
    return ok;
}

void threads_release(struct thread_table *table)
{
    for (size_t i = 0; i < table->cache.count; i++)
        free(table->cache.items[i].threads);
    array_release(&table->cache);
    array_release(&table->rows);
    array_release(&table->pools);
}
