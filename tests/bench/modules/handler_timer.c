/* Preloaded into a JVM, times any profiler's signal handler from outside. At exit it writes to the file named
 * by HANDLER_TIMES a line for each thread: samples, nanoseconds in the handler, nanoseconds of CPU time, and
 * name. */
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { THREAD_SLOTS = 1 << 14, LONGEST_UNPREEMPTED = 1000000 /* ns */ };

static FILE *out;
static pthread_key_t exit_key;
static void (*handlers[NSIG])(int, siginfo_t *, void *);
static struct {
    uint64_t samples;
    uint64_t nanoseconds;
} threads[THREAD_SLOTS];

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void timed(int signal, siginfo_t *info, void *context)
{
    size_t slot = (size_t)gettid() % THREAD_SLOTS;
    now(); /* brings the clock's own code and data into the cache */
    uint64_t start = now();
    handlers[signal](signal, info, context);
    uint64_t spent = now() - start;
    /* A longer one lost its core meanwhile, which is not the profiler's doing. */
    if (spent < LONGEST_UNPREEMPTED) {
        threads[slot].samples++;
        threads[slot].nanoseconds += spent;
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int sigaction(int signal, const struct sigaction *action,
                                                     struct sigaction *old)
{
    __typeof__(sigaction) *real = (__typeof__(sigaction) *)dlsym(RTLD_NEXT, "sigaction");
    if (!action || !(action->sa_flags & SA_SIGINFO) || (signal != SIGPROF && signal != SIGSTKFLT))
        return real(signal, action, old);
    struct sigaction wrapped = *action;
    handlers[signal] = action->sa_sigaction;
    wrapped.sa_sigaction = timed;
    return real(signal, &wrapped, old);
}

static void read_line(int thread, const char *file, char *line, int size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, file);
    FILE *in = fopen(path, "r");
    if (!in || !fgets(line, size, in))
        snprintf(line, (size_t)size, "0\n");
    if (in)
        fclose(in);
}

static void report_thread(int thread)
{
    char name[32];
    char schedule[64];
    read_line(thread, "comm", name, sizeof name);
    read_line(thread, "schedstat", schedule, sizeof schedule);
    if (out)
        fprintf(out, "%lu %lu %lld %s", threads[thread % THREAD_SLOTS].samples,
                threads[thread % THREAD_SLOTS].nanoseconds, atoll(schedule), name);
}

static void on_thread_exit(void *value)
{
    (void)value;
    report_thread(gettid());
}

/* Threads name themselves, which lets us see the end of those that leave before the process does. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int pthread_setname_np(pthread_t thread, const char *name)
{
    pthread_setspecific(exit_key, &exit_key);
    return ((__typeof__(pthread_setname_np) *)dlsym(RTLD_NEXT, "pthread_setname_np"))(thread, name);
}

__attribute__((constructor)) static void begin(void)
{
    const char *path = getenv("HANDLER_TIMES");
    out = path ? fopen(path, "we") : NULL;
    pthread_key_create(&exit_key, on_thread_exit);
}

__attribute__((destructor)) static void end(void)
{
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task = NULL; tasks && (task = readdir(tasks));)
        if (atoi(task->d_name))
            report_thread(atoi(task->d_name));
    if (tasks)
        closedir(tasks);
}
