#include "analysis/frozen.h"

#include "analysis/weights.h"
#include "base/clock.h"

#include <string.h>

/* How long a thread may stand still. Reads get longer, as long polls and slow statements are common. */
#define WAIT_PATIENCE (10 * SECOND)
#define IO_PATIENCE (30 * SECOND)
/* A thread that used more was only found in the same place at each poll, as on a busy lock. */
#define CPU_OF_PROGRESS (2 * MILLISECOND)

enum clue {
    RUNS_TASKS = 1,    /* a pool's worker */
    AWAITS_WORK = 2,   /* idle, even if it takes turns with others on a lock for it */
    AWAITS_RESULT = 4, /* something that was asked for, and should come */
    AWAITS_SIGNAL = 8, /* the same within a task; elsewhere it is how a thread waits for shutdown */
    AWAITS_PEER = 16,
    CLUES_KNOWN = 32,
};

static const struct {
    const char *owner; /* a prefix */
    const char *name;
    enum clue clue;
} clues[] = {
    { "java.util.concurrent.ThreadPoolExecutor", "runWorker", RUNS_TASKS },
    { "org.apache.tomcat.util.threads.ThreadPoolExecutor", "runWorker", RUNS_TASKS },
    { "java.util.concurrent.ForkJoinTask", "doExec", RUNS_TASKS },
    { "org.eclipse.jetty.util.thread.QueuedThreadPool", "runJob", RUNS_TASKS },
    { "java.util.concurrent.ThreadPoolExecutor", "getTask", AWAITS_WORK },
    { "java.net.ServerSocket", "accept", AWAITS_WORK },
    { "sun.nio.ch.ServerSocketChannelImpl", "accept", AWAITS_WORK },
    { "java.util.concurrent.FutureTask", "get", AWAITS_RESULT },
    { "java.util.concurrent.CompletableFuture", "get", AWAITS_RESULT },
    { "java.util.concurrent.CompletableFuture", "join", AWAITS_RESULT },
    { "java.util.concurrent.ArrayBlockingQueue", "put", AWAITS_RESULT },
    { "java.util.concurrent.LinkedBlockingQueue", "put", AWAITS_RESULT },
    { "", "getConnection", AWAITS_RESULT },
    { "", "borrowObject", AWAITS_RESULT },
    { "java.util.concurrent.Semaphore", "acquire", AWAITS_SIGNAL },
    { "java.util.concurrent.CountDownLatch", "await", AWAITS_SIGNAL },
    { "java.util.concurrent.CyclicBarrier", "await", AWAITS_SIGNAL },
    { "java.lang.Thread", "join", AWAITS_SIGNAL },
    { "java.net.Socket", "read", AWAITS_PEER },
    { "java.net.Socket", "write", AWAITS_PEER },
    { "java.net.Socket", "connect", AWAITS_PEER },
};

static unsigned clues_in(const struct symbols *symbols, struct stack stack)
{
    unsigned found = CLUES_KNOWN;
    for (uint32_t node = stack.node; node; node = stack.nodes[node].parent) {
        const struct method *method =
            &symbols->methods.items[symbols->frames.items[stack.nodes[node].frame].method];
        const char *owner = strings_text(&symbols->strings, method->owner);
        const char *name = strings_text(&symbols->strings, method->name);
        for (size_t i = 0; i < COUNT_OF(clues); i++)
            if (!strcmp(name, clues[i].name) && !strncmp(owner, clues[i].owner, strlen(clues[i].owner)))
                found |= clues[i].clue;
    }
    return found;
}

/* 0 for a thread that may stay as it is for ever. `known` remembers clues by stack. */
static int64_t patience_for(const struct recording *recording, const struct thread_row *row,
                            struct map *known)
{
    const struct thread *thread = &recording->threads.items[row->thread];
    if (thread->role > ROLE_VIRTUAL || row->state < STATE_BLOCKED)
        return 0;
    unsigned found = map_get(known, row->stack.node);
    if (!found)
        map_put(known, row->stack.node, found = clues_in(&recording->symbols, row->stack));
    if (row->state == STATE_BLOCKED)
        return found & AWAITS_WORK ? 0 : WAIT_PATIENCE;
    if (row->state == STATE_IO)
        return found & RUNS_TASKS && found & AWAITS_PEER ? IO_PATIENCE : 0;
    /* A main thread that waits for a result is usually waiting for the application to end. */
    if (found & AWAITS_RESULT && strcmp(thread->name, "main"))
        return WAIT_PATIENCE;
    return found & RUNS_TASKS && found & AWAITS_SIGNAL ? WAIT_PATIENCE : 0;
}

struct suspect {
    struct thread_row *row;
    int64_t patience;
    uint64_t stack_hash;
    int64_t since;
    int64_t cpu; /* lately */
    bool settled;
};

struct suspects {
    ARRAY(struct suspect) all;
    struct map numbers; /* by thread: an index into `all`, plus one */
};

static struct suspect *suspect_of(const struct suspects *suspects, uint32_t thread)
{
    uint32_t number = map_get(&suspects->numbers, thread);
    return number ? &suspects->all.items[number - 1] : NULL;
}

/* Follows each suspect's spans backwards, across segments, for as long as state and stack stay the same. */
static void trace_back(const struct recording *recording, int64_t time, struct suspects *suspects)
{
    size_t unsettled = suspects->all.count;
    for (size_t s = recording->segments.count; unsettled && s-- > 0;) {
        const struct segment *segment = recording->segments.items[s];
        for (size_t i = segment->spans.count; segment->start <= time && i-- > 0;) {
            const struct span *span = &segment->spans.items[i];
            struct suspect *suspect = span->start <= time ? suspect_of(suspects, span->thread) : NULL;
            if (!suspect || suspect->settled)
                continue;
            if (span->state == suspect->row->state && span_end(segment, span) + SECOND >= suspect->since &&
                stack_hash((struct stack){ segment->nodes.items, span->stack }) == suspect->stack_hash) {
                suspect->since = span->start;
            } else {
                suspect->settled = true;
                unsettled--;
            }
        }
    }
}

static void add_recent_cpu(const struct recording *recording, int64_t time, struct suspects *suspects)
{
    uint32_t channel = recording_channel(recording, CHANNEL_SAMPLES, KIND_THREAD_CPU);
    /* The first seconds of standing still hold what the thread did to get there. */
    struct range recent = { time - WAIT_PATIENCE + 2 * SECOND, time + 1 };
    for (size_t s = 0; s < recording->segments.count; s++) {
        size_t count;
        const struct sample *samples =
            range_samples(segment_track(recording->segments.items[s], channel), recent, &count);
        for (size_t i = 0; i < count; i++) {
            struct suspect *suspect = suspect_of(suspects, samples[i].thread);
            if (suspect)
                suspect->cpu += sample_weight(&samples[i]);
        }
    }
}

bool frozen_mark(const struct recording *recording, int64_t time, struct thread_row *rows, size_t count)
{
    struct suspects suspects = { 0 };
    struct map known = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        int64_t patience = patience_for(recording, &rows[i], &known);
        if (patience)
            ok = array_push(&suspects.all,
                            (struct suspect){ &rows[i], patience, stack_hash(rows[i].stack), time }) &&
                 map_put(&suspects.numbers, rows[i].thread, suspects.all.count);
    }
    if (ok && suspects.all.count) {
        trace_back(recording, time, &suspects);
        add_recent_cpu(recording, time, &suspects);
    }
    for (size_t i = 0; i < suspects.all.count; i++) {
        const struct suspect *suspect = &suspects.all.items[i];
        if (time - suspect->since >= suspect->patience && suspect->cpu < CPU_OF_PROGRESS)
            suspect->row->frozen_since = MAX(suspect->since, 1);
    }
    map_release(&known);
    map_release(&suspects.numbers);
    array_release(&suspects.all);
    return ok;
}
