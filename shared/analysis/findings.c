#include "analysis/findings.h"

#include "analysis/analyzer.h"
#include "analysis/deadlocks.h"
#include "analysis/events.h"
#include "analysis/liveness.h"
#include "analysis/locks.h"
#include "analysis/probe_findings.h"
#include "base/clock.h"

#include <stdio.h>
#include <string.h>

#define NOTABLE_SPIKE (200 * MILLISECOND) /* of CPU time above the usual */
#define SERIOUS_SPIKE SECOND
#define NOTABLE_PAUSE (250 * MILLISECOND)
#define SERIOUS_PAUSE SECOND
#define PRESSURE_WINDOW (10 * SECOND)
#define FULL_HEAP_WINDOW (30 * SECOND)
#define FULL_HEAP 0.9
#define NOTABLE_WAITERS 0.25 /* at a time, for one lock */
#define SERIOUS_WAITERS 0.9
#define NOTABLE_WAIT SECOND

enum {
    NOTABLE_PAUSED = 100, /* permille of a window */
    CRITICAL_PAUSED = 300,
    PRESSURE_WINDOWS = 360,
    SPIKES_EXPLAINED = 24, /* each costs a query */
    FROZEN_PLACES = 8,
    LEAKS_AND_LOCKS = 3, /* of each */
    LEAST_THREAD_GROWTH = 20,
};

const char *const severity_names[SEVERITIES] = { "critical", "warning", "notice" };
const char *const finding_kind_names[FINDING_KINDS] = { "deadlock",     "frozen",    "gc",         "spike",
                                                        "threadGrowth", "slow",      "exceptions", "leftOpen",
                                                        "leak",         "contention" };

#define SAY(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

struct search {
    struct analyzer *analyzer;
    const struct recording *recording;
    struct query query;
    struct range range; /* the recorded part of the query's */
    struct findings *findings;
    bool failed;
};

static void add(struct search *search, const struct finding *finding)
{
    search->failed |= !array_push(search->findings, *finding);
}

static struct figure at(const struct search *search, int64_t time)
{
    return time_on_clock(search->recording, time, 0);
}

static void find_deadlocks(struct search *search)
{
    for (size_t i = 0; i < deadlocks_count(search->recording); i++) {
        struct deadlock deadlock = deadlock_get(search->recording, i);
        if (deadlock.since >= search->query.range.to || !deadlock.cycle)
            continue;
        struct finding finding = { FINDING_DEADLOCK, SEVERITY_CRITICAL,
                                   .weight = (double)(deadlock.cycle + deadlock.bystanders),
                                   .range = { deadlock.since, MAX(search->range.to, deadlock.since + 1) },
                                   .deadlock = i };
        struct deadlock_thread first = deadlock_thread(&deadlock, 0);
        if (deadlock.cycle == 1)
            SAY(finding.title, "%s is deadlocked with itself", first.name);
        else if (deadlock.cycle == 2)
            SAY(finding.title, "%s and %s are deadlocked", first.name, deadlock_thread(&deadlock, 1).name);
        else
            SAY(finding.title, "%s and %zu other threads are deadlocked", first.name, deadlock.cycle - 1);
        char behind[64] = "";
        if (deadlock.bystanders)
            SAY(behind, " %zu more %s stuck behind them.", deadlock.bystanders,
                deadlock.bystanders == 1 ? "thread is" : "threads are");
        SAY(finding.detail, "Since %s, %s waits for %s, which %s holds.%s", at(search, deadlock.since).text,
            first.name, first.lock, first.owner, behind);
        add(search, &finding);
    }
}

static void describe_frozen(struct search *search, const struct thread_row *row, size_t threads)
{
    static const char *const doings[THREAD_STATES] = {
        [STATE_BLOCKED] = "blocked on a lock", [STATE_WAITING] = "waiting", [STATE_IO] = "waiting for I/O"
    };
    const char *name = search->recording->threads.items[row->thread].name;
    struct finding finding = { FINDING_FROZEN, SEVERITY_WARNING, .weight = (double)threads,
                               .range = { row->frozen_since, search->range.to }, .thread = row->thread };
    struct buffer place = { 0 };
    size_t package =
        frame_append_name(&place, search->recording, stack_telling_frame(search->recording, row->stack));
    const char *brief = place.failed ? "" : buffer_text(&place) + package;
    if (threads == 1)
        SAY(finding.title, "%s is frozen in %s", name, brief);
    else
        SAY(finding.title, "%zu threads are frozen in %s", threads, brief);
    SAY(finding.detail, "%s has been %s with the same stack for %s, since %s.", name, doings[row->state],
        format_duration(range_length(finding.range)).text, at(search, row->frozen_since).text);
    buffer_release(&place);
    add(search, &finding);
}

/* One finding for each stack, led by the thread that has stood there longest. A deadlock explains its own. */
static void find_frozen(struct search *search)
{
    struct {
        const struct thread_row *longest;
        size_t threads;
    } places[FROZEN_PLACES] = { 0 };
    const struct thread_table *table = &search->analyzer->threads;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        if (!row->frozen_since ||
            (row->state == STATE_BLOCKED &&
             deadlocks_involve(search->recording, search->recording->threads.items[row->thread].java_id)))
            continue;
        size_t p = 0;
        while (p < FROZEN_PLACES && places[p].threads && places[p].longest->stack.node != row->stack.node)
            p++;
        if (p < FROZEN_PLACES &&
            (!places[p].threads++ || row->frozen_since < places[p].longest->frozen_since))
            places[p].longest = row;
    }
    for (size_t p = 0; p < FROZEN_PLACES && places[p].threads; p++)
        describe_frozen(search, places[p].longest, places[p].threads);
}

static void find_gc_pressure(struct search *search)
{
    struct bucket buckets[PRESSURE_WINDOWS];
    int64_t length = range_length(search->range), step = MAX(PRESSURE_WINDOW, length / PRESSURE_WINDOWS + 1);
    size_t columns = MIN((size_t)(length / step) + 1, PRESSURE_WINDOWS), worst = columns;
    struct grid grid = { search->range.to - (int64_t)columns * step, step, columns };
    struct series paused = series_find(search->recording, "gc.paused");
    series_resample(search->recording, &paused, grid, buckets);
    for (size_t i = 0; i < columns; i++)
        if (buckets[i].covered >= step / 2 &&
            buckets[i].mean >= (worst < columns ? buckets[worst].mean : NOTABLE_PAUSED))
            worst = i;
    if (worst == columns)
        return;
    struct finding finding = { FINDING_GC,
                               buckets[worst].mean >= CRITICAL_PAUSED ? SEVERITY_CRITICAL : SEVERITY_WARNING,
                               .weight = 2,
                               .range = range_recorded(search->recording, grid_column(grid, worst)) };
    SAY(finding.title, "Garbage collection paused the application %s of the time",
        format_percent(buckets[worst].mean / 1000).text);
    struct bucket rate = series_named_over(search->recording, "alloc.rate", finding.range);
    char allocation[80] = "";
    if (rate.covered)
        SAY(allocation, ", while it allocated %s", format_value((int64_t)rate.mean, UNIT_BYTE_RATE).text);
    SAY(finding.detail, "That was from %s to %s%s. A larger heap or less allocation would help.",
        at(search, finding.range.from).text, at(search, finding.range.to).text, allocation);
    add(search, &finding);
}

static void find_full_heap(struct search *search)
{
    struct range lately = { search->range.to - FULL_HEAP_WINDOW, search->range.to };
    struct bucket used = series_named_over(search->recording, "heap.used", lately);
    struct bucket limit = series_named_over(search->recording, "heap.max", lately);
    struct bucket pauses = series_named_over(search->recording, "gc.count", lately);
    /* Without a collection in that time, the heap may be full of garbage. */
    if (used.covered < FULL_HEAP_WINDOW / 3 || limit.last <= 0 || pauses.last == pauses.first ||
        (double)used.low < FULL_HEAP * (double)limit.last)
        return;
    struct finding finding = { FINDING_GC, SEVERITY_CRITICAL, "The heap is nearly full", .weight = 3,
                               .range = range_recorded(search->recording, lately) };
    SAY(finding.detail, "Since %s, no collection has brought it below %s of %s.",
        at(search, finding.range.from).text, format_bytes(used.low).text, format_bytes(limit.last).text);
    add(search, &finding);
}

static void find_long_pause(struct search *search)
{
    struct event_table pauses = { 0 };
    search->failed |= !events_list(search->recording, TABLE_GC, &search->query, &pauses);
    const struct event *longest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < pauses.rows.count; i++) {
        const struct event *pause = pauses.rows.items[i].event;
        if (pause->duration >= NOTABLE_PAUSE && (!count++ || pause->duration > longest->duration))
            longest = pause;
    }
    if (longest) {
        struct finding finding = { FINDING_GC,
                                   longest->duration >= SERIOUS_PAUSE ? SEVERITY_WARNING : SEVERITY_NOTICE,
                                   .weight = 1,
                                   .range = { longest->time, longest->time + longest->duration } };
        SAY(finding.title, "A garbage collection stopped the application for %s",
            format_duration(longest->duration).text);
        SAY(finding.detail, "It began at %s. %zu of %s pauses took %s or more.",
            at(search, longest->time).text, count, format_count((int64_t)pauses.rows.count).text,
            format_duration(NOTABLE_PAUSE).text);
        add(search, &finding);
    }
    events_release(&pauses);
}

static int compare_spikes(const void *left, const void *right)
{
    return DESCENDING(((const struct spike *)left)->excess, ((const struct spike *)right)->excess);
}

static void describe_spikes(struct search *search, const struct spike *worst, const struct spike_cause *cause,
                            size_t count, bool maybe_more)
{
    struct finding finding = { FINDING_SPIKE,
                               worst->excess >= SERIOUS_SPIKE || count > 2 ? SEVERITY_WARNING
                                                                           : SEVERITY_NOTICE,
                               .weight = (double)worst->excess, .range = worst->range };
    if (count == 1)
        SAY(finding.title, "A CPU spike came from %s", cause->text);
    else
        SAY(finding.title, "%s%zu CPU spikes came from %s", maybe_more ? "At least " : "", count,
            cause->text);
    SAY(finding.detail, "%s at %s, lasted %s and reached %s of a core against a usual %s%s%s.",
        count == 1 ? "It began" : "The worst began", at(search, worst->range.from).text,
        format_duration(range_length(worst->range)).text, format_value(worst->peak, UNIT_PERMILLE).text,
        format_value(worst->usual, UNIT_PERMILLE).text, *cause->thread ? ", on " : "", cause->thread);
    add(search, &finding);
}

/* Start-up and compilation are what a healthy JVM does. Spikes with one cause make one finding. */
static void find_spikes(struct search *search)
{
    struct spikes spikes = { 0 };
    search->failed |= !spikes_find(search->recording, &spikes);
    size_t notable = 0;
    for (size_t i = 0; i < spikes.count; i++) {
        struct spike spike = spikes.items[i];
        if (!spike.start_up && spike.source <= SPIKE_GC && spike.excess >= NOTABLE_SPIKE &&
            range_length(range_overlap(spike.range, search->range)))
            spikes.items[notable++] = spike;
    }
    if (notable)
        qsort(spikes.items, notable, sizeof *spikes.items, compare_spikes);
    size_t explained = MIN(notable, SPIKES_EXPLAINED), counts[SPIKES_EXPLAINED] = { 0 };
    struct spike_cause causes[SPIKES_EXPLAINED];
    for (size_t i = 0; i < explained; i++) {
        causes[i] = spike_cause(search->analyzer, &spikes.items[i]);
        size_t first = 0;
        while (causes[first].label != causes[i].label || spikes.items[first].source != spikes.items[i].source)
            first++;
        counts[first]++;
    }
    for (size_t i = 0; i < explained; i++)
        if (counts[i])
            describe_spikes(search, &spikes.items[i], &causes[i], counts[i], notable > explained);
    array_release(&spikes);
}

static void name_growing_pool(const struct search *search, struct finding *finding)
{
    const struct thread_table *table = &search->analyzer->threads;
    size_t most = 0;
    for (size_t p = 0; p < table->pools.count; p++) {
        const struct thread_pool *pool = &table->pools.items[p];
        size_t added = 0;
        for (const struct thread_row *row = &table->rows.items[pool->first_row], *end = row + pool->threads;
             row < end; row++)
            added += row->alive &&
                     search->recording->threads.items[row->thread].start > finding->range.from + SECOND;
        if (added > most) {
            most = added;
            memcpy(finding->pool, pool->name, sizeof finding->pool);
        }
    }
    if (most)
        SAY(finding->detail, "%zu of the threads started since %s and still alive are named %s.", most,
            at(search, finding->range.from).text, finding->pool);
}

/* Growth is a floor that rises in every quarter of a window, so a pool that filled up once is not blamed. */
static void find_thread_growth(struct search *search)
{
    static const int64_t windows[] = { HOUR, 10 * MINUTE, 2 * MINUTE, 30 * SECOND };
    struct series threads = series_find(search->recording, "threads.*");
    for (size_t w = 0; w < COUNT_OF(windows) && range_length(search->range) >= 12 * SECOND; w++) {
        struct bucket quarters[4];
        int64_t step = MIN(windows[w], range_length(search->range)) / 4;
        struct grid grid = { search->range.to - 4 * step, step, 4 };
        series_resample(search->recording, &threads, grid, quarters);
        int64_t first = quarters[0].low, last = quarters[3].last, growth = last - first;
        bool growing =
            quarters[0].covered && growth >= MAX(LEAST_THREAD_GROWTH, first / 5) && last > quarters[3].low;
        for (size_t i = 1; i < COUNT_OF(quarters); i++)
            growing = growing && (quarters[i].low - quarters[i - 1].low) * 12 >= growth;
        if (!growing)
            continue;
        struct finding finding = { FINDING_THREAD_GROWTH, SEVERITY_WARNING, .range = grid_range(grid) };
        SAY(finding.title, "Threads grew from %s to %s in %s, and keep growing", format_count(first).text,
            format_count(last).text, format_duration(4 * step).text);
        name_growing_pool(search, &finding);
        add(search, &finding);
        return;
    }
}

/* Only those that a full collection has confirmed: any other may be garbage that was promoted. */
static void find_leaks(struct search *search)
{
    for (size_t i = 0; i < MIN(leaks_count(search->recording), LEAKS_AND_LOCKS); i++) {
        struct leak leak = leak_get(search->recording, i);
        if (!leak.confirmed || leak.since >= search->range.to)
            continue;
        struct finding finding = { FINDING_LEAK, SEVERITY_WARNING, .weight = (double)leak.rate,
                                   .range = { leak.since, search->range.to } };
        SAY(finding.title, "%s leaks %s of %s", member_brief_name(leak.site),
            format_value(leak.rate, UNIT_BYTE_RATE).text, leak.class_name);
        char evidence[256];
        leak_describe(search->recording, &leak, evidence, sizeof evidence);
        SAY(finding.detail, "%s%s%s%s", evidence, *leak.holder ? " They are held by " : "", leak.holder,
            *leak.holder ? "." : "");
        add(search, &finding);
    }
}

static void describe_contention(struct search *search, const struct lock_row *lock, double waiters)
{
    const struct recording *recording = search->recording;
    const struct lock_party *holder = lock->parties[LOCK_HOLDERS].items;
    struct finding finding = { FINDING_CONTENTION,
                               waiters >= SERIOUS_WAITERS ? SEVERITY_WARNING : SEVERITY_NOTICE,
                               .weight = waiters, .range = lock->seen };
    struct buffer name = { 0 }, place = { 0 }, places = { 0 };
    lock_append_brief_name(&name, recording_text(recording, lock->name));
    lock_append_place(&place, recording, holder, 0);
    lock_append_place(&places, recording, holder, 2);
    SAY(finding.title, "Threads queue for %s, held in %s", buffer_text(&name), buffer_text(&place));
    SAY(finding.detail, "%zu waited for %s in all, %.1f at a time. For %s of that, it was held in %s%s%s.",
        lock->waiters, format_duration(lock->waited).text, waiters,
        format_percent(MIN((double)holder->waited / (double)lock->waited, 1)).text, buffer_text(&places),
        holder->thread ? ", mostly by " : "",
        holder->thread ? recording->threads.items[holder->thread].name : "");
    buffer_release(&name);
    buffer_release(&place);
    buffer_release(&places);
    add(search, &finding);
}

static void find_contention(struct search *search)
{
    struct lock_table table = { 0 };
    search->failed |= !locks_list(search->recording, &search->query, LOCK_SAMPLES_AT_A_GLANCE, &table);
    for (size_t i = 0; i < MIN(table.rows.count, LEAKS_AND_LOCKS); i++) {
        const struct lock_row *lock = &table.rows.items[i];
        double waiters = lock_mean_waiters(&table, lock);
        if (lock->waited < NOTABLE_WAIT || waiters < NOTABLE_WAITERS || !lock->parties[LOCK_HOLDERS].count)
            continue;
        /* A deadlock explains its own. */
        uint32_t holder = lock->parties[LOCK_HOLDERS].items[0].thread;
        if (!holder ||
            !deadlocks_involve(search->recording, search->recording->threads.items[holder].java_id))
            describe_contention(search, lock, waiters);
    }
    locks_release(&table);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (a->severity != b->severity)
        return DESCENDING(b->severity, a->severity);
    return a->kind != b->kind ? DESCENDING(b->kind, a->kind) : DESCENDING(a->weight, b->weight);
}

bool findings_find(struct analyzer *analyzer, struct range range, struct findings *findings)
{
    static void (*const finders[])(struct search *) = {
        find_deadlocks, find_frozen,        find_gc_pressure, find_full_heap, find_long_pause,
        find_spikes,    find_thread_growth, find_leaks,       find_contention
    };
    struct search search = { analyzer, analyzer->recording, QUERY_DEFAULT,
                             range_recorded(analyzer->recording, range), findings };
    search.query.range = range;
    findings->count = 0;
    search.failed = !threads_list(search.recording, &search.query, &analyzer->threads);
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        finders[i](&search);
    search.failed |= !probe_findings_add(search.recording, range, findings);
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, compare_findings);
    return !search.failed;
}
