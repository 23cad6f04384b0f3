#include "collect/worker.h"

#include "base/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 20 };

void bell_ring(struct bell *bell)
{
    atomic_fetch_add(&bell->rung, 1);
    syscall(SYS_futex, &bell->rung, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void bell_wait(struct bell *bell, unsigned seen, int64_t timeout)
{
    struct timespec span = clock_timespec(timeout);
    if (timeout > 0)
        syscall(SYS_futex, &bell->rung, FUTEX_WAIT_PRIVATE, seen, &span, NULL, 0);
}

void bell_wait_for(struct bell *bell, const atomic_uint *count, unsigned wanted, int64_t patience)
{
    for (int64_t deadline = clock_monotonic() + patience; clock_monotonic() < deadline;) {
        unsigned rung = atomic_load(&bell->rung);
        if ((int)(atomic_load(count) - wanted) >= 0)
            return;
        bell_wait(bell, rung, deadline - clock_monotonic());
    }
}

struct job {
    const char *name;
    void (*run)(void *argument);
    void *argument;
};

static void *run_job(void *argument)
{
    struct job job = *(struct job *)argument;
    free(argument);
    pthread_setname_np(pthread_self(), job.name);
    /* A snapshot that passes the limit on file size must fail, not end the process. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    job.run(job.argument);
    return NULL;
}

bool worker_start(const char *name, void (*run)(void *argument), void *argument, struct error *error)
{
    struct job *job = malloc(sizeof *job);
    if (!job)
        return fail(error, "cannot start %s: out of memory", name);
    *job = (struct job){ name, run, argument };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, run_job, job);
    pthread_attr_destroy(&attributes);
    if (failure)
        free(job);
    return !failure || fail(error, "cannot start %s: %s", name, strerror(failure));
}

static atomic_bool all_resting;
static struct bell rest_ended;

void workers_set_resting(bool resting)
{
    atomic_store(&all_resting, resting);
    bell_ring(&rest_ended);
}

bool workers_resting(void)
{
    return atomic_load(&all_resting);
}

void worker_rest(void)
{
    for (unsigned rung = 0; rung = atomic_load(&rest_ended.rung), workers_resting();)
        bell_wait(&rest_ended, rung, HOUR);
}
