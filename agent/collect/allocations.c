#include "collect/allocations.h"

#include "analysis/liveness.h"
#include "analysis/patterns.h"
#include "collect/entry_writer.h"
#include "collect/gc_pauses.h"
#include "collect/liveness.h"
#include "collect/recorder.h"
#include "collect/tally.h"
#include "jvm/heap_sampler.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

#define TICK (100 * MILLISECOND)
/* How long a mode that counts every object holds a thread back, when the batch is full, before it gives up.
 */
#define LONGEST_WAIT (5 * SECOND)

enum { BUDGET_FRACTION = 4, STRIPES = 32, NAP = 200, LARGEST_TALLY = 1 << 20, MOST_PATTERN_BYTES = 16 << 10 };

static const struct channel alloc_kind = { CHANNEL_SAMPLES, KIND_ALLOC, UNIT_BYTES, "allocation", "Class" };
static const struct channel objects_series = { CHANNEL_SERIES, "objects.rate", UNIT_RATE, "Objects created" };

struct newborn {
    const struct tally_row *row;
    struct watched object;
};

struct batch {
    atomic_int writers;
    struct tally tally;
    struct newborn *newborns;
    size_t capacity;
    atomic_size_t count; /* may pass the capacity */
};

/* Totals of all objects, recorded or not, spread out so that threads seldom share a cache line. */
static struct stripe {
    alignas(64) _Atomic uint64_t events;
    _Atomic int64_t objects;
    _Atomic int64_t bytes;
} stripes[STRIPES];

static struct batch batches[2];
static struct batch *_Atomic filling; /* NULL unless it is recording */
static _Atomic int64_t lost_bytes, lost_objects;
/* They change only while nothing is recorded, but a late event may still be reading them. */
static _Atomic enum allocation_mode mode;
static _Atomic int64_t size_limit, record_each, interval;

/* Held across calls into the JVM, so only our own Java threads take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer dropped;
static int64_t reserved;
static struct point last_total;
static atomic_bool has_data;
static atomic_size_t batch_bytes;
static struct bell bell, flushed;
static atomic_uint flushes_asked, flushes_done;

struct allocation {
    JNIEnv *jni;
    jthread thread;
    jobject object;
    jclass class;
    int64_t weight;
    int64_t count;
    uint64_t random;
};

/* Rounds up or down, so that the mean stays what it is. */
static int64_t round_fairly(double value, uint64_t random)
{
    return (int64_t)(value + (double)(random >> 11) * 0x1p-53);
}

static struct batch *enter_batch(void)
{
    for (struct batch *batch = NULL; (batch = atomic_load(&filling));) {
        atomic_fetch_add(&batch->writers, 1);
        if (batch == atomic_load(&filling))
            return batch;
        atomic_fetch_sub(&batch->writers, 1);
    }
    return NULL;
}

static struct tally_row *find_row(struct batch *batch, const struct allocation *allocation,
                                  struct raw_frame *frames)
{
    struct tracked_thread *thread = threads_current(allocation->jni);
    size_t depth = 0;
    if (!thread || !walker->walk_resting(&thread->java, allocation->thread, frames, &depth)) {
        frames[0] = raw_marker(MARKER_UNWALKABLE);
        depth = 1;
    }
    /* Compiled code allocates by way of a stub. */
    for (; depth > 1 && frames->kind == RAW_STUB; depth--)
        frames++;
    if (mode == ALLOCATION_COUNTING) {
        depth = MIN(depth, 1);
        thread = NULL;
    }
    struct virtual_thread mounted = { 0 };
    bool is_virtual = thread && virtual_thread_mounted(&thread->java, &mounted);
    jint class_hash = 0;
    JVMTI(GetObjectHashCode, allocation->class, &class_hash);
    uint64_t who = hash_word(thread ? atomic_load(&thread->id) : 0) + (uint64_t)mounted.java_id;
    uint64_t key = tally_key(hash_word(who) + (uint32_t)class_hash, frames, depth);
    struct tally_row *row = tally_find(&batch->tally, key);
    if (row)
        return row;
    char name[NAME_BYTES];
    jvm_class_name(allocation->class, name, sizeof name);
    return tally_insert(&batch->tally, key,
                        (struct entry){ ENTRY_SAMPLE, .depth = (uint16_t)depth, .thread = thread,
                                        .channel = &alloc_kind, .time = jvm_now() },
                        &(struct entry_parts){ frames, is_virtual ? &mounted : NULL, name });
}

/* Returns false if the batch has no room. */
static bool add_to_batch(struct batch *batch, const struct allocation *allocation, struct raw_frame *frames)
{
    JNIEnv *jni = allocation->jni;
    struct tally_row *row = find_row(batch, allocation, frames);
    if (!row)
        return false;
    struct watched object = { .weight = allocation->weight, .count = (float)allocation->count };
    if (mode != ALLOCATION_COUNTING && liveness_admits(&object, hash_word(allocation->random + 1))) {
        size_t place = atomic_fetch_add(&batch->count, 1);
        if (place < batch->capacity) {
            object.reference = JNI(NewWeakGlobalRef, allocation->object);
            object.born = jvm_now();
            object.collections = gc_pauses_begun();
            batch->newborns[place] = (struct newborn){ row, object };
        } else if (!interval) {
            return false; /* heap sampling cannot wait, so it counts the object without watching it */
        }
        if (place == batch->capacity / 2)
            bell_ring(&bell);
    }
    bool first = !atomic_load_explicit(&row->count, memory_order_relaxed);
    tally_add(row, allocation->weight, allocation->count);
    size_t from_middle = batch->tally.size / 2 - (size_t)((uint8_t *)row - batch->tally.rows);
    if (first && from_middle < row->length)
        bell_ring(&bell);
    return true;
}

static void record(const struct allocation *allocation)
{
    for (int64_t waited = 0;; waited += NAP) {
        struct batch *batch = enter_batch();
        if (!batch)
            return;
        struct raw_frame *frames = inbox_borrow_frames();
        bool added = frames && add_to_batch(batch, allocation, frames);
        inbox_return_frames(frames);
        atomic_fetch_sub(&batch->writers, 1);
        if (added)
            return;
        if (interval || waited >= LONGEST_WAIT)
            break;
        bell_ring(&bell);
        usleep(NAP);
    }
    atomic_fetch_add(&lost_objects, allocation->count);
    atomic_fetch_add(&lost_bytes, allocation->weight);
}

static void weigh(struct allocation *allocation, int64_t size, double chance)
{
    allocation->weight = (int64_t)((double)size / chance);
    allocation->count = round_fairly(1 / chance, allocation->random);
}

/* Keeps the part of the JVM's samples that the interval which was asked for would have given. */
static bool thin_to_interval(struct allocation *allocation, int64_t size, double chance,
                             int64_t bytes_between)
{
    double wanted = heap_sampler_chance(size, bytes_between);
    weigh(allocation, size, wanted);
    return round_fairly(wanted / chance, hash_word(hash_word(allocation->random + 2)));
}

static void on_allocation(JNIEnv *jni, jthread thread, jobject object, jclass class, int64_t size)
{
    size_t index = hash_word((uintptr_t)jni) % STRIPES;
    struct stripe *stripe = &stripes[index];
    uint64_t number = atomic_fetch_add_explicit(&stripe->events, 1, memory_order_relaxed);
    struct allocation allocation = {
        jni, thread, object, class, size, 1, hash_word(hash_word(number * STRIPES + index + 1))
    };
    int64_t bytes_between = interval;
    double chance = heap_sampler_chance(size, heap_sampler_fine_interval(bytes_between));
    if (bytes_between)
        weigh(&allocation, size, chance);
    atomic_fetch_add_explicit(&stripe->objects, allocation.count, memory_order_relaxed);
    atomic_fetch_add_explicit(&stripe->bytes, allocation.weight, memory_order_relaxed);
    uint64_t each = (uint64_t)record_each;
    if (each > 1 && size < size_limit) {
        /* One of every run, at a place that changes: a fixed one would keep step with the program's loops. */
        if (number % each != hash_word(hash_word(number / each + 1)) % each)
            return;
        allocation.weight *= (int64_t)each;
        allocation.count *= (int64_t)each;
    }
    if (bytes_between && !thin_to_interval(&allocation, size, chance, bytes_between))
        return;
    record(&allocation);
}

static bool is_dropped(const char *class)
{
    return dropped.length && patterns_match_name(buffer_text(&dropped), class);
}

static void write_batch(JNIEnv *jni, struct batch *batch)
{
    struct map sites = { 0 }; /* by row */
    struct writer *writer = history_lock(recorder_history());
    entry_writer_begin(writer, jni);
    for (struct tally_row *row = NULL; (row = tally_next(&batch->tally, row));) {
        if (is_dropped(row->parts.subject))
            continue;
        uint32_t stack = tally_write(row);
        uint32_t class = liveness_count(row->parts.subject, row->weight, row->count);
        uint32_t site = mode == ALLOCATION_COUNTING ? 0 : liveness_site(writer, stack, class);
        if (site)
            map_put(&sites, (uintptr_t)row, site);
    }
    struct entry lost = { ENTRY_SAMPLE, .channel = &alloc_kind, .root = MARKER_LOST, .time = jvm_now() };
    if ((lost.weight = atomic_exchange(&lost_bytes, 0))) {
        lost.value = atomic_exchange(&lost_objects, 0);
        entry_write_sample(&lost, &(struct entry_parts){ .subject = "" });
    }
    history_unlock(recorder_history());

    size_t asked = atomic_exchange(&batch->count, 0), count = MIN(asked, batch->capacity);
    for (struct newborn *newborn = batch->newborns; newborn < batch->newborns + count; newborn++) {
        newborn->object.site = map_get(&sites, (uintptr_t)newborn->row);
        liveness_watch(jni, newborn->object);
    }
    map_release(&sites);
    tally_clear(&batch->tally);
}

/* Gives application threads the next batch, or none, and writes the one that they had. */
static void swap_batch(JNIEnv *jni, struct batch *next)
{
    struct batch *full = atomic_exchange(&filling, next);
    while (atomic_load(&full->writers))
        usleep(NAP);
    write_batch(jni, full);
}

static void write_rate(void)
{
    struct point total = { jvm_now(), .value = allocations_state().objects };
    int64_t span = total.time - last_total.time;
    if (span < SECOND)
        return;
    double rate = (double)(total.value - last_total.value) * SECOND / (double)span;
    recorder_point(&objects_series, (struct point){ total.time, span, (int64_t)rate });
    last_total = total;
}

/* With the lock held. */
static void tick(JNIEnv *jni, bool publish)
{
    if (!atomic_load(&has_data))
        return;
    /* Before the batch, which then has every object that the collection examined. */
    liveness_notice_collections(jni);
    struct batch *batch = atomic_load(&filling);
    if (batch) {
        swap_batch(jni, &batches[batch == batches]);
        write_rate();
    }
    liveness_update(jni, publish);
}

static void release_batches(void)
{
    for (struct batch *batch = batches; batch < batches + COUNT_OF(batches); batch++) {
        tally_release(&batch->tally);
        free(batch->newborns);
        batch->newborns = NULL;
    }
    atomic_store(&batch_bytes, 0);
}

static void stop(JNIEnv *jni)
{
    if (!atomic_load(&filling))
        return;
    heap_sampler_stop();
    liveness_notice_collections(jni);
    swap_batch(jni, NULL);
    release_batches();
    liveness_stop();
    liveness_update(jni, true);
}

static void run(void *argument)
{
    (void)argument;
    JNIEnv *jni = NULL;
    while (!jvm_exiting() && !(jni = jvm_enter()))
        bell_wait(&bell, atomic_load(&bell.rung), SECOND);
    while (jni) {
        unsigned rung = atomic_load(&bell.rung);
        unsigned asked = atomic_load(&flushes_asked);
        bool exiting = jvm_exiting();
        pthread_mutex_lock(&lock);
        if (exiting)
            stop(jni);
        tick(jni, exiting || asked != atomic_load(&flushes_done));
        pthread_mutex_unlock(&lock);
        if (exiting)
            break;
        if (atomic_exchange(&flushes_done, asked) != asked)
            bell_ring(&flushed);
        bell_wait(&bell, rung, atomic_load(&filling) ? TICK : atomic_load(&has_data) ? SECOND : HOUR);
    }
    /* Every flush from now on finds itself done. */
    atomic_fetch_add(&flushes_done, INT32_MAX / 2);
    bell_ring(&flushed);
    if (jni)
        jvm_leave();
}

static void flush(int64_t patience)
{
    if (!atomic_load(&has_data) && !jvm_exiting())
        return;
    unsigned wanted = atomic_fetch_add(&flushes_asked, 1) + 1;
    bell_ring(&bell);
    bell_wait_for(&flushed, &flushes_done, wanted, patience);
}

static size_t bytes_in_use(void)
{
    return atomic_load(&batch_bytes) + liveness_bytes();
}

static bool start_thread(struct error *error)
{
    static struct recorder_source source = { flush, bytes_in_use };
    static bool started;
    if (!started && (started = worker_start("jspike-memory", run, NULL, error)))
        recorder_add_source(&source);
    return started;
}

static bool make_batches(size_t budget, struct error *error)
{
    size_t size = 128 << 10;
    while (size < LARGEST_TALLY && size * 2 <= budget / 32)
        size *= 2;
    for (struct batch *batch = batches; batch < batches + COUNT_OF(batches); batch++) {
        batch->capacity = size / 2 / sizeof *batch->newborns;
        batch->newborns = malloc(size / 2);
        if (!batch->newborns || !tally_init(&batch->tally, size))
            return fail(error, "out of memory");
        atomic_fetch_add(&batch_bytes, tally_bytes(&batch->tally) + size / 2);
    }
    return true;
}

/* Leaves it as if it had just begun, or as if it never had. */
static void clear(JNIEnv *jni, size_t budget)
{
    for (struct stripe *stripe = stripes; stripe < stripes + STRIPES; stripe++)
        stripe->objects = stripe->bytes = 0;
    last_total = (struct point){ jvm_now() };
    bool had_data = atomic_exchange(&has_data, budget != 0);
    if (had_data || budget)
        recorder_begin_kinds(
            (const struct channel *const[]){ &alloc_kind, &live_kind, &collected_kind, NULL }, had_data);
    recorder_reserve((int64_t)budget - reserved);
    reserved = (int64_t)budget;
    liveness_reset(jni, budget, mode != ALLOCATION_COUNTING);
}

bool allocations_start(JNIEnv *jni, struct allocation_settings settings, size_t budget, struct error *error)
{
    pthread_mutex_lock(&lock);
    stop(jni);
    budget /= BUDGET_FRACTION;
    bool started =
        make_batches(budget, error) &&
        heap_sampler_start(jni, (int32_t)heap_sampler_fine_interval(settings.interval), on_allocation, error);
    if (started && !(started = start_thread(error)))
        heap_sampler_stop();
    if (started) {
        mode = settings.mode;
        size_limit = settings.size_limit;
        record_each = settings.record_each;
        interval = settings.interval;
        buffer_release(&dropped);
        clear(jni, budget);
        atomic_store(&filling, batches);
        bell_ring(&bell);
    } else {
        release_batches();
    }
    pthread_mutex_unlock(&lock);
    return started;
}

void allocations_stop(JNIEnv *jni)
{
    pthread_mutex_lock(&lock);
    stop(jni);
    pthread_mutex_unlock(&lock);
}

void allocations_clear(JNIEnv *jni)
{
    pthread_mutex_lock(&lock);
    tick(jni, false);
    clear(jni, atomic_load(&filling) ? (size_t)reserved : 0);
    pthread_mutex_unlock(&lock);
}

bool allocations_drop_classes(JNIEnv *jni, const char *patterns, struct error *error)
{
    pthread_mutex_lock(&lock);
    bool done = false;
    if (!atomic_load(&has_data)) {
        error_set(error, "no allocations are recorded; start allocation recording first");
    } else if (dropped.length + strlen(patterns) >= MOST_PATTERN_BYTES) {
        error_set(error, "the patterns would pass %d bytes in all; use wildcards", MOST_PATTERN_BYTES);
    } else {
        tick(jni, false);
        buffer_printf(&dropped, "%s%s", dropped.length ? "," : "", patterns);
        liveness_forget(jni, is_dropped);
        done = true;
    }
    pthread_mutex_unlock(&lock);
    return done;
}

void allocations_check_leaks(JNIEnv *jni, int64_t deadline)
{
    pthread_mutex_lock(&lock);
    tick(jni, false);
    (*jvm.ti)->ForceGarbageCollection(jvm.ti);
    liveness_assume_full_collection();
    tick(jni, false);
    liveness_trace_leaks(jni, deadline);
    pthread_mutex_unlock(&lock);
}

struct allocation_state allocations_state(void)
{
    struct allocation_state state = { atomic_load(&filling),
                                      atomic_load(&has_data),
                                      { mode, size_limit, record_each, interval } };
    for (const struct stripe *stripe = stripes; stripe < stripes + STRIPES; stripe++) {
        state.objects += stripe->objects;
        state.bytes += stripe->bytes;
    }
    return state;
}
