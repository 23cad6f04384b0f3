#include "collect/probes.h"

#include "jvm/asgct_walker.h"

#include <string.h>
#include <unistd.h>

const char *const probe_mode_names[PROBE_MODES] = { "off", "on", "auto" };

static struct {
    const char *name;
    enum table table;
    _Atomic enum probe_mode mode;
} probes[PROBES] = {
    [PROBE_THREADS] = { "Threads", TABLE_THREAD, PROBE_ON },
    [PROBE_CLASS_LOADING] = { "ClassLoading", TABLE_CLASS_LOADING, PROBE_AUTO },
};

static atomic_bool cpu_profiling;

const char *probe_name(enum probe probe)
{
    return probes[probe].name;
}

enum table probe_table(enum probe probe)
{
    return probes[probe].table;
}

enum probe_mode probe_mode(enum probe probe)
{
    return atomic_load(&probes[probe].mode);
}

bool probe_recording(enum probe probe)
{
    return probe_mode(probe) == PROBE_ON || (probe_mode(probe) == PROBE_AUTO && atomic_load(&cpu_profiling));
}

void probe_set_mode(enum probe probe, enum probe_mode mode)
{
    atomic_store(&probes[probe].mode, mode);
}

void probes_set_profiling(bool profiling)
{
    atomic_store(&cpu_profiling, profiling);
}

void probes_apply(void)
{
    /* Listening for classes slows the start of virtual threads on some releases, so we listen only when we
     * must. */
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, probe_recording(PROBE_CLASS_LOADING) || walker == &asgct_walker);
}

static void put_thread_event(struct tracked_thread *thread, const char *what, int64_t cpu_time)
{
    char name[THREAD_NAME_BYTES];
    threads_describe(thread, name);
    event_put(TABLE_THREAD, (struct entry){ .thread = thread, .time = jvm_now(), .value = cpu_time },
              &(struct entry_parts){ .subject = name, .detail = what });
}

void probes_on_thread_start(struct tracked_thread *thread)
{
    if (thread && probe_recording(PROBE_THREADS))
        put_thread_event(thread, "started", 0);
}

void probes_on_thread_end(void)
{
    struct tracked_thread *thread = probe_recording(PROBE_THREADS) ? threads_find(gettid()) : NULL;
    if (thread)
        put_thread_event(thread, "ended", clock_read(thread->clock));
}

void probes_on_class_load(JNIEnv *jni, jthread thread, jclass class)
{
    if (!probe_recording(PROBE_CLASS_LOADING) || jvm_thread_is_ours())
        return;
    char name[NAME_BYTES];
    char loader_name[NAME_BYTES] = "bootstrap";
    jobject loader = NULL;
    jvm_class_name(class, name, sizeof name);
    if (JVMTI(GetClassLoader, class, &loader) == JVMTI_ERROR_NONE && loader)
        jvm_class_name(JNI(GetObjectClass, loader), loader_name, sizeof loader_name);

    struct entry entry = { .thread = threads_find(gettid()), .time = jvm_now() };
    struct raw_frame *frames = entry.thread && entry.thread->java.address ? inbox_borrow_frames() : NULL;
    size_t depth = 0;
    if (frames && walker->walk_resting(&entry.thread->java, thread, frames, &depth))
        entry.depth = (uint16_t)depth;
    event_put(TABLE_CLASS_LOADING, entry,
              &(struct entry_parts){ frames, .subject = name, .detail = loader_name });
    inbox_return_frames(frames);
}
