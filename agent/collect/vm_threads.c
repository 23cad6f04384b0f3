#include "collect/vm_threads.h"

#include "collect/cpu_sampler.h"
#include "collect/gc_pauses.h"
#include "collect/readings.h"
#include "collect/recorder.h"
#include "jvm/stack_namer.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_QUIET (450 * MILLISECOND)

struct pattern {
    const char *glob;
    enum thread_role role;
};

/* The kernel keeps 15 characters of a name. */
static const struct pattern thread_names[] = {
    { "jspike-*", ROLE_AGENT },
    { "C[12] Compiler*", ROLE_JIT },
    { "JVMCI*", ROLE_JIT },
    { "Sweeper thread", ROLE_JIT },
    { "GC Thread*", ROLE_GC },
    { "G1 *", ROLE_GC },
    { "ParGC Thread*", ROLE_GC },
    { "CMS *", ROLE_GC },
    { "Shenandoah*", ROLE_GC },
    { "[XZ]Worker*", ROLE_GC },
    { "[XZ]Driver*", ROLE_GC },
    { "[XZ]Director", ROLE_GC },
    { "[XZ]Stat", ROLE_GC },
    { "[XZ]Un[cm]*", ROLE_GC },
    { "RuntimeWorker*", ROLE_GC },
    { "Str*Dedup*", ROLE_GC },
    { "VM *", ROLE_VM },
    { "Service Thread", ROLE_VM },
    { "Monitor Deflati", ROLE_VM },
    { "JFR *", ROLE_VM },
    { "AsyncLog Thread", ROLE_VM },
};

/* What HotSpot calls the threads whose names are cut there. */
static const char *const long_names[] = {
    "C1 CompilerThread",           "C2 CompilerThread",       "JVMCI CompilerThread",
    "JVMCI-native CompilerThread", "VM Periodic Task Thread", "Monitor Deflation Thread",
    "StringDedupThread",           "StringDedupProcessor",    "Shenandoah GC Threads",
    "Shenandoah Control Thread",   "JFR Recorder Thread",     "JFR Thread Sampler",
    "Notification Thread",         "Signal Dispatcher",
};

static const struct {
    const char *function;
    const char *name;
    enum thread_role role;
} thread_functions[] = {
    { "CompileBroker::compiler_thread_loop", "CompilerThread", ROLE_JIT },
    { "GCTaskThread::run", "GC task thread", ROLE_GC },
    { "GangWorker::*", "GC worker", ROLE_GC },
    { "Concurrent*Thread::run", "Concurrent GC thread", ROLE_GC },
    { "VMThread::*", "VM Thread", ROLE_VM },
    { "WatcherThread::run", "VM Periodic Task Thread", ROLE_VM },
    { "ServiceThread::*", "Service Thread", ROLE_VM },
};

static const char *const role_markers[THREAD_ROLES] = {
    [ROLE_GC] = MARKER_GC, [ROLE_JIT] = MARKER_JIT, [ROLE_VM] = MARKER_VM, [ROLE_AGENT] = MARKER_AGENT
};

enum part { APPLICATION, GC, JIT, OTHER, PARTS };

static const struct channel part_series[PARTS] = {
    { CHANNEL_SERIES, "cpu.application", UNIT_PERMILLE, "Application CPU" },
    { CHANNEL_SERIES, "cpu.gc", UNIT_PERMILLE, "GC CPU" },
    { CHANNEL_SERIES, "cpu.jit", UNIT_PERMILLE, "JIT CPU" },
    { CHANNEL_SERIES, "cpu.other", UNIT_PERMILLE, "Other CPU" },
};

static struct map strangers; /* seen once, under a name that says nothing */
static ARRAY(struct tracked_thread *) watched;
static _Atomic int64_t agent_cpu;
static struct {
    int64_t time;
    int64_t process_cpu;
    int64_t pause_cpu;
    uint64_t samples;
    int64_t quiet_until;
    int64_t owed; /* by the application's part, where the clocks were read a moment apart */
} last;

void read_task_file(pid_t os_id, const char *file, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", os_id, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    text[MAX(length, 0)] = 0;
}

static const char *whole_name(const char *name)
{
    enum { KEPT_BY_KERNEL = 15 };
    for (size_t i = 0; strlen(name) == KEPT_BY_KERNEL && i < COUNT_OF(long_names); i++)
        if (strncmp(long_names[i], name, KEPT_BY_KERNEL) == 0)
            return long_names[i];
    return name;
}

/* Returns false to leave the thread for the next look. */
static bool adopt(pid_t os_id)
{
    char name[32];
    read_task_file(os_id, "comm", name, sizeof name);
    name[strcspn(name, "\n")] = 0;
    const struct pattern *known = thread_names;
    while (known < thread_names + COUNT_OF(thread_names) && fnmatch(known->glob, name, 0) != 0)
        known++;
    bool recognised = known < thread_names + COUNT_OF(thread_names);
    enum thread_role role = recognised ? known->role : ROLE_VM;
    /* It may be a Java thread that is just starting or ending, or still bear the name of the one that started
     * it. */
    if (role == ROLE_VM && last.time && !map_get(&strangers, (uint64_t)os_id))
        return false;
    struct tracked_thread *thread = NULL;
    if (array_reserve(&watched, watched.count + 1))
        thread = threads_add_native(os_id, whole_name(name), role,
                                    recognised ? role_markers[role] : MARKER_NATIVE_THREAD);
    if (!thread)
        return true;
    watched.items[watched.count++] = thread;
    /* Collectors and compilers start their workers when there is work: it is theirs from their first moment.
     */
    if (last.time && (role == ROLE_GC || role == ROLE_JIT) && thread->record.split_cpu > 0) {
        if (cpu_sampler_interval())
            cpu_sampler_credit(thread, thread->record.split_cpu);
        thread->record.split_cpu = 0;
    }
    return true;
}

static void discover(void)
{
    /* The folder's link count follows the number of threads, and costs far less than listing them. */
    static int folder = -1;
    struct stat status;
    if (folder < 0)
        folder = open("/proc/self/task", O_PATH | O_CLOEXEC);
    if (fstat(folder, &status) == 0 && status.st_nlink == threads_live() + 2)
        return;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return;
    struct map waiting = { 0 };
    for (const struct dirent *task = NULL; (task = readdir(tasks));) {
        pid_t os_id = atoi(task->d_name);
        if (os_id > 0 && !threads_find(os_id) && !adopt(os_id))
            map_put(&waiting, (uint64_t)os_id, 1);
    }
    closedir(tasks);
    map_release(&strangers);
    strangers = waiting;
}

void vm_threads_classify(struct tracked_thread *thread, const struct raw_frame *frames, size_t depth)
{
    enum { TRIES = 8, OUTER_FRAMES = 8 };
    if (jvm.release > 8 || thread->java.address || thread->record.classifications >= TRIES)
        return;
    thread->record.classifications++;
    for (size_t at = depth; at > 0 && at + OUTER_FRAMES > depth; at--) {
        char function[NAME_BYTES];
        stack_namer_native_name(frames[at - 1], function, sizeof function);
        for (size_t i = 0; i < COUNT_OF(thread_functions); i++) {
            if (fnmatch(thread_functions[i].function, function, 0) != 0)
                continue;
            atomic_store(&thread->role, thread_functions[i].role);
            atomic_store(&thread->root, role_markers[thread_functions[i].role]);
            threads_rename(thread, thread_functions[i].name);
            thread->record.classifications = TRIES;
            return;
        }
    }
}

/* Adds what each thread used since the last look to its part, and forgets those that are gone. */
static void read_clocks(int64_t used[PARTS])
{
    size_t kept = 0;
    for (size_t i = 0; i < watched.count; i++) {
        struct tracked_thread *thread = watched.items[i];
        /* One that joined the JVM has ended here, and its place may be a Java thread's by now. */
        if (!atomic_load(&thread->id) || atomic_load(&thread->ended) || !thread->root)
            continue;
        int64_t cpu = clock_read(thread->clock);
        if (cpu < thread->record.split_cpu) {
            threads_end(thread);
            continue;
        }
        enum thread_role role = atomic_load(&thread->role);
        used[role == ROLE_GC ? GC : role == ROLE_JIT ? JIT : OTHER] += cpu - thread->record.split_cpu;
        if (role == ROLE_AGENT)
            atomic_fetch_add(&agent_cpu, cpu - thread->record.split_cpu);
        thread->record.split_cpu = cpu;
        watched.items[kept++] = thread;
    }
    watched.count = kept;
}

/* To read the process's clock, the kernel visits every thread. With many of them and no sample since the last
 * look, there is nothing to see that would be worth that ten times a second. */
static bool can_wait(int64_t now)
{
    enum { MANY_THREADS = 300 };
    uint64_t samples = cpu_sampler_counts().taken;
    bool quiet = samples == last.samples && cpu_sampler_interval();
    last.samples = samples;
    return quiet && threads_live() > MANY_THREADS && last.time && now - last.time < LONGEST_QUIET;
}

static void write_parts(struct writer *writer, int64_t start, int64_t end, const int64_t used[PARTS])
{
    int64_t span = end - start;
    for (size_t part = 0; span > 0 && part < PARTS; part++) {
        struct point point = { end, span, (used[part] * 1000 + span / 2) / span };
        if (recorder_charting())
            writer_point(writer, &part_series[part], &point);
        readings_note(&part_series[part], point);
    }
}

void vm_threads_tick(struct writer *writer, int64_t now)
{
    if (can_wait(now)) {
        last.quiet_until = now;
        return;
    }
    int64_t used[PARTS] = { 0 };
    read_clocks(used);
    discover();
    int64_t process_cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    /* The thread that runs all of the JVM's pauses is the collector's only during the collector's. */
    int64_t paused = MAX(MIN(gc_pauses_cpu() - last.pause_cpu, used[OTHER]), 0);
    used[GC] += paused;
    used[OTHER] -= paused;
    int64_t rest = process_cpu - last.process_cpu - used[GC] - used[JIT] - used[OTHER] - last.owed;
    used[APPLICATION] = MAX(rest, 0);
    /* More than a sample's worth after a quiet stretch was used since that ended. */
    if (last.quiet_until > last.time && process_cpu - last.process_cpu > 2 * cpu_sampler_interval()) {
        write_parts(writer, last.time, last.quiet_until, (int64_t[PARTS]){ 0 });
        last.time = last.quiet_until;
    }
    if (last.time)
        write_parts(writer, last.time, now, used);
    last.owed = last.time ? MAX(-rest, 0) : 0;
    last.time = MAX(now, 1);
    last.process_cpu = process_cpu;
    last.pause_cpu += paused;
}

int64_t vm_threads_agent_cpu(void)
{
    return atomic_load(&agent_cpu);
}
