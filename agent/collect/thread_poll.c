#include "collect/thread_poll.h"

#include "collect/cpu_sampler.h"
#include "collect/deadlocks.h"
#include "collect/inbox.h"
#include "collect/lock_waits.h"
#include "collect/recorder.h"
#include "collect/thread_state.h"

enum { MOST_DUTY = 20 /* a twentieth of a core */ };

static const struct channel thread_cpu_kind = { CHANNEL_SAMPLES, KIND_THREAD_CPU, UNIT_MICROSECONDS,
                                                "CPU time by thread" };

static const struct channel allocation_series = { CHANNEL_SERIES, "alloc.rate", UNIT_BYTE_RATE,
                                                  "Allocation rate" };
static const struct channel state_series[THREAD_STATES] = {
    [STATE_RUNNING] = { CHANNEL_SERIES, "threads.running", UNIT_COUNT, "Running threads" },
    [STATE_BLOCKED] = { CHANNEL_SERIES, "threads.blocked", UNIT_COUNT, "Blocked threads" },
    [STATE_WAITING] = { CHANNEL_SERIES, "threads.waiting", UNIT_COUNT, "Waiting threads" },
    [STATE_IO] = { CHANNEL_SERIES, "threads.io", UNIT_COUNT, "Threads in I/O" },
};

static struct bell bell;
static _Atomic int64_t wanted_period;
static _Atomic int64_t series_period = SECOND;
static _Atomic int64_t achieved_period;
static struct raw_frame frames[RAW_STACK_FRAMES];

struct round {
    JNIEnv *jni;
    int64_t time;
    bool record;  /* states and stacks */
    bool account; /* counts, CPU time, allocation and names */
    int64_t counts[THREAD_STATES];
};

static void put_amount(const struct round *round, struct tracked_thread *thread, const struct channel *kind,
                       int64_t amount)
{
    if (amount > 0)
        inbox_put_patiently((struct entry){ ENTRY_SAMPLE, .thread = thread, .channel = kind,
                                            .time = round->time, .weight = amount },
                            &(struct entry_parts){ 0 });
}

static void account(const struct round *round, struct tracked_thread *thread, int64_t cpu)
{
    /* Many threads wake for a few microseconds now and then. Their time is recorded when it adds up to
     * something. */
    int64_t used = cpu - thread->poll.counted_cpu;
    if (used < MILLISECOND)
        return;
    thread->poll.counted_cpu = cpu;
    put_amount(round, thread, &thread_cpu_kind, used);
    if (cpu_sampler_interval() && !atomic_load(&thread->timer.interval))
        cpu_sampler_credit(thread, used);
}

static void record_state(struct tracked_thread *thread, jthread object)
{
    struct entry entry = { ENTRY_STATE, thread->poll.state, .thread = thread };
    size_t depth = 0;
    /* JVMTI would stop a running thread to walk it. */
    bool walkable = entry.state != STATE_RUNNING || !walker->names_need_jvm;
    bool walked = walkable && walker->walk_resting(&thread->java, object, frames, &depth);
    if (!walked) {
        entry.type = ENTRY_BUSY;
        entry.state = STATE_RUNNING;
    }
    entry.depth = walked ? (uint16_t)depth : 0;
    entry.time = jvm_now();
    thread->poll.recorded = inbox_put_patiently(entry, &(struct entry_parts){ frames });
}

static void poll_java_thread(struct round *round, struct tracked_thread *thread, int64_t cpu)
{
    bool moved = cpu != thread->poll.cpu;
    bool look = moved || thread->poll.lock || (round->record && !thread->poll.recorded);
    thread->poll.stale |= moved;
    bool refresh = round->account && thread->poll.stale;
    jthread object = look || refresh ? threads_borrow_object(thread) : NULL;
    if (object) {
        enum thread_state before = thread->poll.state;
        if (look)
            thread_state_read(round->jni, thread, object, cpu, round->time);
        if (round->record && (moved || !thread->poll.recorded || thread->poll.state != before))
            record_state(thread, object);
        if (refresh) {
            char name[THREAD_NAME_BYTES];
            threads_read_name(round->jni, object, name);
            threads_rename(thread, name);
            put_amount(round, thread, &thread_alloc_kind, threads_count_allocation(thread));
            thread->poll.stale = false;
        }
        threads_return_object(round->jni, thread, object);
    }
    round->counts[thread->poll.state]++;
}

static void poll_threads(struct round *round, bool was_recording)
{
    if (round->record || was_recording)
        inbox_put_patiently((struct entry){ ENTRY_POLL, .time = round->time }, &(struct entry_parts){ 0 });
    FOR_EACH_LIVE_THREAD (thread) {
        int64_t cpu = clock_read(thread->clock);
        if (cpu < 0) {
            threads_end(thread);
            continue;
        }
        if (round->account)
            account(round, thread, cpu);
        if (thread->root)
            continue;
        poll_java_thread(round, thread, cpu);
        if (!round->record && was_recording) {
            inbox_put_patiently((struct entry){ ENTRY_STATE, STATE_GONE, .thread = thread },
                                &(struct entry_parts){ 0 });
            thread->poll.recorded = false;
        }
    }
}

static void write_series(const struct round *round, int64_t since)
{
    static int64_t allocated_before;
    int64_t span = round->time - since;
    for (enum thread_state state = STATE_RUNNING; state < THREAD_STATES; state++)
        recorder_point(&state_series[state], (struct point){ round->time, span, round->counts[state] });
    int64_t allocated = threads_total_allocation();
    /* Bytes are counted a buffer at a time, so a rate over a moment would dwarf the chart. They wait. */
    if (span < 50 * MILLISECOND)
        return;
    if (allocated)
        recorder_point(&allocation_series, (struct point){ round->time, span,
                                                           (int64_t)((double)(allocated - allocated_before) *
                                                                     SECOND / (double)span) });
    allocated_before = allocated;
}

static void run(void *argument)
{
    (void)argument;
    int64_t last_series = jvm_now();
    int64_t series_due = 0;
    int64_t typical_cost = 0;
    bool was_recording = false;
    JNIEnv *jni = NULL;
    /* Joining the JVM needs a little of its heap. */
    while (!jvm_exiting() && !(jni = jvm_enter()))
        bell_wait(&bell, atomic_load(&bell.rung), SECOND);
    for (unsigned rung = 0; worker_rest(), rung = atomic_load(&bell.rung), !jvm_exiting();) {
        int64_t period = atomic_load(&wanted_period);
        struct round round = { .jni = jni, .time = jvm_now(), .record = period != 0 };
        round.account = round.time >= series_due;
        int64_t cpu_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
        threads_pin();
        poll_threads(&round, was_recording);
        typical_cost += (clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before - typical_cost) / 8;
        int64_t deadlock_due = deadlocks_watch(round.time);
        threads_unpin();
        deadlocks_confirm(jni);
        was_recording = round.record;
        if (round.account) {
            write_series(&round, last_series);
            last_series = round.time;
            series_due = round.time + atomic_load(&series_period);
        }
        period = period ? MAX(period, MIN(typical_cost * MOST_DUTY, SECOND)) : 0;
        atomic_store(&achieved_period, period);
        int64_t due = MIN(series_due, deadlock_due);
        lock_waits_watch(jni, &bell, rung, period ? MIN(due, round.time + period) : due);
    }
    if (jni)
        jvm_leave();
}

void thread_poll_wake(void)
{
    bell_ring(&bell);
}

bool thread_poll_start(struct error *error)
{
    return worker_start("jspike-threads", run, NULL, error);
}

void thread_poll_configure(struct poll_settings settings)
{
    atomic_store(&series_period, settings.series_period);
    if (atomic_exchange(&wanted_period, settings.period) != settings.period) {
        atomic_store(&achieved_period, settings.period);
        bell_ring(&bell);
    }
}

int64_t thread_poll_period(void)
{
    return atomic_load(&achieved_period);
}
