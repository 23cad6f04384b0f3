#include "collect/recorder.h"

#include "collect/cpu_sampler.h"
#include "collect/entry_writer.h"
#include "collect/event_tables.h"
#include "collect/probes.h"
#include "collect/readings.h"
#include "collect/vm_threads.h"
#include "jvm/stack_namer.h"
#include "server/server.h"

#define TICK (100 * MILLISECOND)
/* Naming a batch costs much less for each sample than naming a few at a time with cold caches. A collection,
 * a filling inbox and a reader's request all cut the wait short. */
#define BATCH (500 * MILLISECOND)
/* The shortest span of which CPU use is measured: the kernel updates the process's clock only every few ms.
 */
#define SHORTEST_TICK (30 * MILLISECOND)
#define RESTING_TICK (10 * SECOND)

static struct history *history;
static void (*each_second_hook)(void);
static atomic_uint flushes_asked;
static atomic_uint flushes_done;
static struct bell flushed;
static atomic_size_t namer_bytes;
static atomic_bool charting = true;
static struct recorder_source *_Atomic sources;
static _Atomic int64_t whole_duration;
static atomic_size_t whole_bytes;
static _Atomic int64_t reserved_bytes;

void recorder_set_limits(struct history_limits limits)
{
    atomic_store(&whole_duration, limits.duration);
    atomic_store(&whole_bytes, limits.bytes);
    /* An eighth is for the inbox, the table of threads, the namer's tables and libraries' symbols. */
    limits.bytes -= limits.bytes / 8;
    limits.bytes -= MIN((size_t)atomic_load(&reserved_bytes), limits.bytes / 2);
    history_set_limits(history, limits);
}

void recorder_reserve(int64_t bytes)
{
    atomic_fetch_add(&reserved_bytes, bytes);
    recorder_set_limits((struct history_limits){ atomic_load(&whole_duration), atomic_load(&whole_bytes) });
}

void recorder_add_source(struct recorder_source *source)
{
    source->next = atomic_load(&sources);
    while (!atomic_compare_exchange_weak(&sources, &source->next, source))
        ;
}

bool recorder_init(struct history_limits limits, struct error *error)
{
    history = history_new(limits, jvm_now());
    if (!history)
        return fail(error, "out of memory");
    recorder_set_limits(limits);
    return inbox_start(limits.bytes, error);
}

struct history *recorder_history(void)
{
    return history;
}

/* Takes what was in the inbox when it began, so that a flood cannot keep it from its other work. */
static void drain(JNIEnv *jni)
{
    enum { ENTRIES_PER_LOCK = 512 };
    size_t ended = threads_ended();
    uint64_t mark = inbox_put_mark();
    for (bool more = true; more;) {
        entry_writer_begin(history_lock(history), jni);
        struct entry_parts parts;
        const struct entry *entry = NULL;
        int count = 0;
        for (; count < ENTRIES_PER_LOCK && inbox_taken_mark() < mark && (entry = inbox_peek(&parts));
             count++) {
            entry_write(entry, &parts);
            inbox_pop();
        }
        more = count == ENTRIES_PER_LOCK;
        /* A thread's place is free only when nothing that it put is left. */
        if (!more && inbox_taken_mark() >= mark)
            threads_retire(ended, entry_write_farewell);
        if (!more)
            entry_write_lost(cpu_sampler_take_lost_time());
        history_unlock(history);
    }
}

static void measure_cpu(int64_t now)
{
    vm_threads_tick(history_lock(history), now);
    history_unlock(history);
}

/* Only after a drain: a sample that arrived after its segment was sealed would lose its time. */
static void publish(int64_t now)
{
    history_flush(history, now);
    uint64_t open_segment = writer_header(history_lock(history)).id;
    history_unlock(history);
    event_tables_trim(open_segment);
    atomic_store(&namer_bytes, stack_namer_bytes());
    server_wake();
}

/* Threads still come and go while the agent is detached, and their places must be freed. */
static void rest(JNIEnv *jni)
{
    for (bool more = workers_resting(); more;) {
        unsigned rung = atomic_load(&inbox_bell.rung);
        unsigned asked = atomic_load(&flushes_asked);
        more = workers_resting();
        measure_cpu(jvm_now());
        drain(jni);
        history_discard(history, jvm_now());
        if (!more)
            return;
        atomic_store(&flushes_done, asked);
        bell_ring(&flushed);
        bell_wait(&inbox_bell, rung, RESTING_TICK);
    }
}

/* Before JDK 20, a sweeper frees replaced code at any time, and not only in collections. JVMTI's ids go stale
 * too. */
static bool names_are_urgent(void)
{
    return jvm.release < 20 || walker->names_need_jvm;
}

static void run(void *argument)
{
    (void)argument;
    JNIEnv *jni = walker->names_need_jvm ? jvm_enter() : NULL;
    int64_t last_tick = -TICK;
    int64_t last_batch = -BATCH;
    int64_t last_second = 0;
    unsigned answered = 0;
    bool maintaining = false;
    for (;;) {
        rest(jni);
        unsigned rung = atomic_load(&inbox_bell.rung);
        unsigned asked = atomic_load(&flushes_asked);
        bool flush = asked != atomic_load(&flushes_done);
        int64_t now = jvm_now();
        bool tick = now - last_tick >= (flush ? SHORTEST_TICK : TICK);
        bool batch = flush || (tick && now - last_batch >= (names_are_urgent() ? TICK : BATCH));
        if (tick) {
            measure_cpu(now);
            last_tick = now;
        }
        if (batch || rung != answered || maintaining)
            drain(jni);
        answered = rung;
        if (flush || (batch && now - last_second >= SECOND)) {
            probes_tick(now);
            each_second_hook();
            last_second = now;
        }
        if (batch) {
            publish(now);
            last_batch = now;
        }
        if (flush && jni && jvm_exiting()) {
            jvm_leave();
            jni = NULL;
        }
        if (flush) {
            atomic_store(&flushes_done, asked);
            bell_ring(&flushed);
        }
        /* Thinning goes on for as long as it must, with the inbox drained between its steps. */
        maintaining = (batch || maintaining) && history_maintain(history, now);
        if (!maintaining)
            bell_wait(&inbox_bell, rung, last_tick + TICK - jvm_now());
    }
}

bool recorder_start(void (*each_second)(void), struct error *error)
{
    each_second_hook = each_second;
    return worker_start("jspike-recorder", run, NULL, error);
}

void recorder_flush(int64_t patience)
{
    for (const struct recorder_source *source = atomic_load(&sources); source; source = source->next)
        if (source->flush)
            source->flush(patience);
    unsigned wanted = atomic_fetch_add(&flushes_asked, 1) + 1;
    bell_ring(&inbox_bell);
    bell_wait_for(&flushed, &flushes_done, wanted, patience);
}

void recorder_begin_kinds(const struct channel *const *kinds, bool clear)
{
    if (clear)
        history_clear(history, CHANNEL_SAMPLES, kinds[0]->name, jvm_now());
    for (; *kinds; kinds++) {
        struct writer *writer = history_lock(history);
        uint64_t open_segment = writer_header(writer).id;
        writer_sample(writer, *kinds, &(struct sample){ .time = jvm_now() });
        history_unlock(history);
        if (clear)
            history_clear_before(history, CHANNEL_SAMPLES, (*kinds)->name, open_segment);
    }
}

void recorder_clear(enum channel_type type, const char *name)
{
    recorder_flush(SECOND);
    history_clear(history, type, name, jvm_now());
}

void recorder_set_charting(bool on)
{
    atomic_store(&charting, on);
}

bool recorder_charting(void)
{
    return atomic_load(&charting);
}

void recorder_point(const struct channel *series, struct point point)
{
    readings_note(series, point);
    if (!recorder_charting())
        return;
    writer_point(history_lock(history), series, &point);
    history_unlock(history);
}

struct feed *recorder_open_feed(uint64_t from_segment)
{
    /* The server's thread waits here, so only for a moment. It takes a fraction of a millisecond as a rule.
     */
    recorder_flush(50 * MILLISECOND);
    return feed_open(history, from_segment);
}

size_t recorder_bytes(void)
{
    size_t bytes = history_bytes(history) + inbox_bytes() + threads_bytes() + atomic_load(&namer_bytes);
    for (const struct recorder_source *source = atomic_load(&sources); source; source = source->next)
        bytes += source->bytes ? source->bytes() : 0;
    return bytes;
}
