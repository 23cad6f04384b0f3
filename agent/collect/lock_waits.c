#include "collect/lock_waits.h"

#include "analysis/locks.h"
#include "base/random.h"
#include "collect/entry_writer.h"
#include "collect/recorder.h"
#include "collect/tally.h"
#include "collect/thread_poll.h"
#include "collect/waited_lock.h"

#include <pthread.h>
#include <string.h>

#define SHORTEST_PERIOD (10 * MILLISECOND)
#define LONGEST_PERIOD SECOND
#define WRITE_PERIOD (200 * MILLISECOND)

enum { MOST_DUTY = 50 /* a fiftieth of a core */, TALLY_BYTES = 256 << 10, FIRST_WITH_HANDSHAKES = 16 };

#define MARKER_READERS "[readers]"
#define MARKER_NO_HOLDER "[holder not seen]"

static const struct channel waiters_kind = { CHANNEL_SAMPLES, KIND_LOCKS, UNIT_MICROSECONDS, "lock waits",
                                             "Lock" };
static const struct channel holders_kind = { CHANNEL_SAMPLES, KIND_LOCK_HOLDERS, UNIT_MICROSECONDS,
                                             "waits caused", "Lock" };

struct look {
    JNIEnv *jni;
    int64_t time;
    int64_t weight;
    struct map places; /* by a lock's identity and subject: an index into `holders`, plus one */
    ARRAY(struct tally_row *) holders;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t period;
static struct tally tally;
static struct raw_frame *frames;
static int64_t last_look, next_look, last_write, typical_cost;
static bool has_data;

static void write_tally(JNIEnv *jni)
{
    last_write = jvm_now();
    if (!tally_next(&tally, NULL))
        return;
    entry_writer_begin(history_lock(recorder_history()), jni);
    for (struct tally_row *row = NULL; (row = tally_next(&tally, row));)
        tally_write(row);
    history_unlock(recorder_history());
    tally_clear(&tally);
    has_data = true;
}

static struct tally_row *row_for(const struct look *look, const struct channel *kind,
                                 struct tracked_thread *thread, size_t depth, const char *subject)
{
    struct virtual_thread mounted = { 0 };
    bool is_virtual = thread && virtual_thread_mounted(&thread->java, &mounted);
    uint64_t who =
        hash_word((uintptr_t)kind + (thread ? atomic_load(&thread->id) : 0)) + (uint64_t)mounted.java_id;
    uint64_t key = tally_key(who ^ hash_bytes(subject, strlen(subject)), frames, depth);
    struct tally_row *row = tally_find(&tally, key);
    return row ? row
               : tally_insert(&tally, key,
                              (struct entry){ ENTRY_SAMPLE, .depth = (uint16_t)depth, .thread = thread,
                                              .channel = kind, .time = look->time },
                              &(struct entry_parts){ frames, is_virtual ? &mounted : NULL, subject });
}

/* A holder that is running Java code must stop for a moment to be walked. */
static size_t walk_holder(JNIEnv *jni, struct tracked_thread *holder)
{
    size_t depth = 0;
    jthread object = threads_borrow_object(holder);
    if (!object)
        return 0;
    if (!walker->walk_resting(&holder->java, object, frames, &depth) &&
        (walker == &asgct_walker || !asgct_walker.walk_resting(&holder->java, object, frames, &depth)))
        depth = 0;
    threads_return_object(jni, holder, object);
    return depth;
}

static struct tally_row *holder_row(const struct look *look, const struct waited_lock *waited,
                                    const char *subject)
{
    struct tracked_thread *holder = waited_lock_holder(look->jni, waited);
    size_t depth = holder ? walk_holder(look->jni, holder) : 0;
    /* If it let go meanwhile, its stack shows something else. */
    if (depth && waited_lock_holder(look->jni, waited) == holder)
        return row_for(look, &holders_kind, holder, depth, subject);
    frames[0] = raw_marker(!holder && waited->has_readers ? MARKER_READERS : MARKER_NO_HOLDER);
    return row_for(look, &holders_kind, holder, 1, subject);
}

static void charge(struct look *look, struct tracked_thread *waiter, const struct waited_lock *waited,
                   size_t depth)
{
    enum { ROOM_FOR_TWO = 2 * (RAW_STACK_FRAMES * sizeof *frames + 2048) };
    if (tally.size - atomic_load(&tally.used) < ROOM_FOR_TWO) {
        write_tally(look->jni);
        map_release(&look->places);
    }
    char subject[NAME_BYTES];
    waited_lock_name(look->jni, waited, frames, depth, subject);
    struct tally_row *row = row_for(look, &waiters_kind, waiter, depth, subject);
    /* A holder's stack is read once in a look, however many wait for it. */
    uint64_t key = waited->identity ^ hash_bytes(subject, strlen(subject));
    uint32_t place = map_get(&look->places, key);
    bool known = place && place <= look->holders.count;
    struct tally_row *holder = known ? look->holders.items[place - 1] : holder_row(look, waited, subject);
    if (!known && array_push(&look->holders, holder))
        map_put(&look->places, key, (uint32_t)look->holders.count);
    if (row && holder) {
        tally_add(row, look->weight, 1);
        tally_add(holder, look->weight, 1);
    }
}

static void look_at(struct look *look, struct tracked_thread *thread)
{
    JNIEnv *jni = look->jni;
    jthread object = threads_borrow_object(thread);
    if (!object)
        return;
    struct waited_lock waited;
    size_t depth = 0;
    bool waits = waited_lock_find(jni, thread, object, &waited);
    if (waits && !walker->walk_resting(&thread->java, object, frames, &depth))
        depth = 0;
    /* One that has the lock by now may have been walked anywhere. */
    if (waits && !(depth && waited_lock_still(jni, thread, object, &waited))) {
        frames[0] = raw_marker(MARKER_UNWALKABLE);
        depth = 1;
    }
    threads_return_object(jni, thread, object);
    if (waits) {
        charge(look, thread, &waited, depth);
        waited_lock_release(jni, &waited);
    }
}

static void look_at_all(JNIEnv *jni)
{
    static uint64_t random;
    /* Before JDK 16, walking a running holder stops every thread, so then it is elapsed time that counts. */
    clockid_t clock = jvm.release < FIRST_WITH_HANDSHAKES ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
    int64_t before = clock_read(clock);
    struct look look = { jni, jvm_now() };
    look.weight = look.time - last_look;
    last_look = look.time;
    threads_pin();
    FOR_EACH_LIVE_THREAD (thread) {
        if (!thread->root)
            look_at(&look, thread);
    }
    threads_unpin();
    map_release(&look.places);
    array_release(&look.holders);
    typical_cost += (clock_read(clock) - before - typical_cost) / 8;
    int64_t mean = MIN(MAX(typical_cost * MOST_DUTY, SHORTEST_PERIOD), LONGEST_PERIOD);
    atomic_store(&period, mean);
    /* Uneven, so as not to keep step with a program that locks on a timer. */
    next_look = look.time + mean / 2 + (int64_t)random_below(&random, (uint64_t)mean);
    if (look.time - last_write >= WRITE_PERIOD)
        write_tally(jni);
}

void lock_waits_watch(JNIEnv *jni, struct bell *bell, unsigned seen, int64_t until)
{
    do {
        pthread_mutex_lock(&lock);
        if (period && jvm_now() >= next_look)
            look_at_all(jni);
        int64_t due = period ? MIN(until, next_look) : until;
        pthread_mutex_unlock(&lock);
        bell_wait(bell, seen, due - jvm_now());
    } while (jvm_now() < until && atomic_load(&bell->rung) == seen);
}

static void clear(void)
{
    tally_clear(&tally);
    if (has_data || period)
        recorder_begin_kinds((const struct channel *const[]){ &waiters_kind, &holders_kind, NULL }, has_data);
    has_data = false;
    last_look = jvm_now();
}

static void release(void)
{
    tally_release(&tally);
    free(frames);
    frames = NULL;
}

bool lock_waits_start(JNIEnv *jni, struct error *error)
{
    pthread_mutex_lock(&lock);
    bool started = period;
    if (!started && waited_locks_init(jni, error)) {
        frames = malloc(RAW_STACK_FRAMES * sizeof *frames);
        started = (frames && tally_init(&tally, TALLY_BYTES)) || fail(error, "out of memory");
        atomic_store(&period, started ? SHORTEST_PERIOD : 0);
        typical_cost = 0;
        if (started)
            clear();
        else
            release();
    }
    pthread_mutex_unlock(&lock);
    thread_poll_wake();
    return started;
}

void lock_waits_stop(JNIEnv *jni)
{
    pthread_mutex_lock(&lock);
    if (atomic_exchange(&period, 0)) {
        write_tally(jni);
        release();
    }
    pthread_mutex_unlock(&lock);
}

void lock_waits_clear(void)
{
    pthread_mutex_lock(&lock);
    clear();
    pthread_mutex_unlock(&lock);
}

int64_t lock_waits_period(void)
{
    return atomic_load(&period);
}
