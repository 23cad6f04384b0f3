#include "collect/gc_pauses.h"

#include "collect/event_tables.h"
#include "collect/inbox.h"
#include "jvm/unloading.h"

#include <pthread.h>
#include <unistd.h>

/* A running total: while it runs, it holds the total less the clock, and else the total. */
struct stopwatch {
    clockid_t clock;
    int64_t value;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stopwatch elapsed = { CLOCK_MONOTONIC };
static struct stopwatch cpu;
static int64_t started;
static _Atomic int64_t longest;
static _Atomic uint32_t begun;
static _Atomic pid_t running_thread;

void JNICALL gc_pauses_on_start(jvmtiEnv *ti)
{
    (void)ti;
    atomic_fetch_add(&begun, 1);
    unloading_may_follow();
    /* A collection may unload the classes behind the samples that wait. The recorder names them while it
     * marks. */
    if (inbox_put_mark() != inbox_taken_mark())
        bell_ring(&inbox_bell);
    pthread_mutex_lock(&lock);
    started = jvm_now();
    pthread_getcpuclockid(pthread_self(), &cpu.clock);
    elapsed.value -= clock_read(elapsed.clock);
    cpu.value -= clock_read(cpu.clock);
    atomic_store(&running_thread, gettid());
    pthread_mutex_unlock(&lock);
}

void JNICALL gc_pauses_on_finish(jvmtiEnv *ti)
{
    (void)ti;
    /* The agent may have arrived in the middle of a pause. */
    if (!gc_pauses_thread())
        return;
    pthread_mutex_lock(&lock);
    elapsed.value += clock_read(elapsed.clock);
    cpu.value += clock_read(cpu.clock);
    atomic_store(&running_thread, 0);
    pthread_mutex_unlock(&lock);
    int64_t pause = jvm_now() - started;
    atomic_store(&longest, MAX(atomic_load(&longest), MAX(pause, 1)));
    event_put(TABLE_GC, (struct entry){ .time = started, .weight = pause },
              &(struct entry_parts){ .subject = "pause" });
}

uint32_t gc_pauses_begun(void)
{
    return atomic_load_explicit(&begun, memory_order_relaxed);
}

pid_t gc_pauses_thread(void)
{
    return atomic_load_explicit(&running_thread, memory_order_relaxed);
}

static int64_t read_total(const struct stopwatch *watch)
{
    pthread_mutex_lock(&lock);
    int64_t total = watch->value + (gc_pauses_thread() ? clock_read(watch->clock) : 0);
    pthread_mutex_unlock(&lock);
    return total;
}

int64_t gc_pauses_time(void)
{
    return read_total(&elapsed);
}

int64_t gc_pauses_cpu(void)
{
    return read_total(&cpu);
}

int64_t gc_pauses_take_longest(void)
{
    return atomic_exchange(&longest, 0);
}
