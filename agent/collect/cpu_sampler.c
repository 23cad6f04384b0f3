#include "collect/cpu_sampler.h"

#include "base/random.h"
#include "collect/gc_pauses.h"
#include "collect/inbox.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

const struct channel cpu_kind = { CHANNEL_SAMPLES, "cpu", UNIT_MICROSECONDS, "CPU time" };

/* Other profilers, and the JDK's own CPU sampler, take SIGPROF or SIGVTALRM without asking who has them. */
static const int candidate_signals[] = { SIGSTKFLT, SIGPWR, SIGVTALRM, SIGPROF };

static int sample_signal;
static _Atomic int64_t wanted_interval;
static uint64_t random_state; /* under the threads' lock */
static struct {
    _Atomic uint64_t taken, lost, threads_without_timer;
    _Atomic int64_t lost_time;
} counts;

/* A timer's value holds its thread's place and the low bits of its id. */
static uintptr_t timer_value(const struct tracked_thread *thread)
{
    return (uintptr_t)(atomic_load_explicit(&thread->id, memory_order_relaxed) * MAX_THREADS +
                       (uint64_t)(thread - threads_first()));
}

/* Where a stack did not fit, its thread and its time often still do. */
static void count_loss(struct entry entry)
{
    entry.depth = 0;
    entry.root = MARKER_LOST;
    entry.time = jvm_now();
    atomic_fetch_add(&counts.lost, 1);
    if (!inbox_put(entry, &(struct entry_parts){ 0 }))
        atomic_fetch_add(&counts.lost_time, entry.weight);
}

static void take_sample(struct tracked_thread *thread, int64_t weight, const ucontext_t *context)
{
    struct entry entry = { ENTRY_SAMPLE, .thread = thread, .channel = &cpu_kind, .root = thread->root,
                           .weight = weight };
    if (entry.root && gc_pauses_thread() == thread->os_id)
        entry.root = MARKER_GC;
    struct virtual_thread mounted;
    struct raw_frame *frames = inbox_borrow_frames();
    if (frames) {
        entry.time = jvm_now();
        entry.depth = (uint16_t)walker->walk_interrupted(&thread->java, context, frames);
        if (!entry.depth && !entry.root)
            entry.root = MARKER_VM;
    }
    struct entry_parts parts = { frames, virtual_thread_mounted(&thread->java, &mounted) ? &mounted : NULL };
    if (frames && inbox_put(entry, &parts))
        atomic_fetch_add_explicit(&counts.taken, 1, memory_order_relaxed);
    else
        count_loss(entry);
    inbox_return_frames(frames);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    uintptr_t value = (uintptr_t)info->si_value.sival_ptr;
    struct tracked_thread *thread = threads_first() + value % MAX_THREADS;
    if (info->si_code != SI_TIMER || timer_value(thread) != value)
        return;
    /* The kernel looks at these timers only when it ticks, and counts the expiries that it passed over. */
    int64_t weight = atomic_load(&thread->timer.interval) * (1 + (int64_t)info->si_overrun);
    if (weight <= 0)
        return;
    int saved_errno = errno;
    atomic_fetch_add(&thread->timer.due, weight);
    take_sample(thread, weight, context);
    errno = saved_errno;
}

static bool try_signal(int signal)
{
    struct sigaction current;
    if (sigaction(signal, NULL, &current) != 0 ||
        (current.sa_handler != SIG_DFL && current.sa_handler != SIG_IGN))
        return false;
    /* The handler stays for good: a signal still on its way would otherwise end the process. Go
     * libraries need it to run on their threads' alternate stacks. */
    struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
    sigemptyset(&action.sa_mask);
    if (sigaction(signal, &action, NULL) != 0)
        return false;
    sample_signal = signal;
    return true;
}

bool cpu_sampler_start(int signal, struct error *error)
{
    random_state = (uint64_t)clock_monotonic();
    if (signal)
        return try_signal(signal) || fail(error, "signal %d is in use; choose another with signal=", signal);
    for (size_t i = 0; i < COUNT_OF(candidate_signals); i++)
        if (try_signal(candidate_signals[i]))
            return true;
    return fail(error, "the usual signals are all in use; name a free one with signal=");
}

void cpu_sampler_credit(struct tracked_thread *thread, int64_t cpu_time)
{
    struct raw_frame marker = raw_marker(MARKER_UNSAMPLED);
    struct entry entry = { ENTRY_SAMPLE,         .depth = atomic_load(&thread->role) != ROLE_AGENT,
                           .thread = thread,     .channel = &cpu_kind,
                           .root = thread->root, .time = jvm_now(),
                           .weight = cpu_time };
    if (!inbox_put(entry, &(struct entry_parts){ &marker }))
        count_loss(entry);
}

/* A thread that lives for less than a tick may end with expiries that the kernel never noticed. */
static void disarm(struct tracked_thread *thread)
{
    int64_t interval = atomic_exchange(&thread->timer.interval, 0);
    int64_t overdue = interval ? clock_read(thread->clock) - atomic_load(&thread->timer.due) : -1;
    if (overdue >= 0)
        cpu_sampler_credit(thread, (overdue / interval + 1) * interval);
}

static void arm(struct tracked_thread *thread, int64_t interval)
{
    disarm(thread);
    struct itimerspec setting = { 0 };
    if (interval) {
        /* A random phase gives a thread that uses a tenth of an interval one chance in ten of a sample. */
        int64_t due =
            clock_read(thread->clock) + 1 + (int64_t)random_below(&random_state, (uint64_t)interval);
        setting = (struct itimerspec){ clock_timespec(interval), clock_timespec(due) };
        atomic_store(&thread->timer.due, due);
        atomic_store(&thread->timer.interval, interval);
    }
    timer_settime(thread->timer.handle, TIMER_ABSTIME, &setting, NULL);
}

void cpu_sampler_add(struct tracked_thread *thread)
{
    if (!sample_signal || atomic_load(&thread->role) == ROLE_AGENT)
        return;
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = sample_signal };
    event.sigev_value.sival_ptr = (void *)timer_value(thread);
    event.sigev_notify_thread_id = thread->os_id;
    thread->timer.created = timer_create(thread->clock, &event, &thread->timer.handle) == 0;
    if (!thread->timer.created && errno == EAGAIN)
        atomic_fetch_add(&counts.threads_without_timer, 1);
    if (thread->timer.created && cpu_sampler_interval())
        arm(thread, cpu_sampler_interval());
}

void cpu_sampler_remove(struct tracked_thread *thread)
{
    if (!thread->timer.created)
        return;
    disarm(thread);
    timer_delete(thread->timer.handle);
    thread->timer.created = false;
}

void cpu_sampler_set_interval(int64_t interval)
{
    if (atomic_exchange(&wanted_interval, interval) == interval)
        return;
    FOR_EACH_LIVE_THREAD (thread) {
        threads_lock();
        if (thread->timer.created)
            arm(thread, interval);
        threads_unlock();
    }
}

int64_t cpu_sampler_interval(void)
{
    return atomic_load(&wanted_interval);
}

struct sample_counts cpu_sampler_counts(void)
{
    return (struct sample_counts){ counts.taken, counts.lost, counts.threads_without_timer };
}

int64_t cpu_sampler_take_lost_time(void)
{
    return atomic_exchange(&counts.lost_time, 0);
}
