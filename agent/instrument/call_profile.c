#include "instrument/call_profile.h"

#include "collect/entry_writer.h"
#include "collect/notes.h"
#include "collect/recorder.h"
#include "instrument/harvester.h"
#include "instrument/runtime.h"
#include "instrument/sites.h"

#include <pthread.h>
#include <string.h>

#define TRACER RUNTIME_PREFIX "Tracer"
#define COUNTER RUNTIME_PREFIX "Counter"
#define TAKES_CARRIED(name)            \
    {                                  \
        name, "(Ljava/lang/Object;)V", \
        {                              \
            HOOK_CARRIED               \
        }                              \
    }
#define TRACING_HOOK(enter, threw)                                                        \
    {                                                                                     \
        TRACER, { enter, "(I)Ljava/lang/Object;", { HOOK_SITE } }, TAKES_CARRIED("exit"), \
            TAKES_CARRIED(threw), TAKES_CARRIED("caught")                                 \
    }

/* The JIT needs the first calibration's time to compile the hooks. On a busy machine the later ones catch up.
 */
#define FIRST_CALIBRATION (50 * MILLISECOND)
#define LATER_CALIBRATION (2 * MILLISECOND)
enum { LATER_CALIBRATIONS = 20 };

static const struct channel trace_kind = { CHANNEL_SAMPLES, KIND_TRACE, UNIT_MICROSECONDS,
                                           "Traced time",   "",         "" };
static const struct channel calls_kind = { CHANNEL_SAMPLES, KIND_CALLS, UNIT_COUNT, "Calls", "", "" };

/* By whether it is measured only under a root, and whether it is a constructor. */
static const struct hook tracing_hooks[2][2] = {
    { TRACING_HOOK("enter", "exit"), TRACING_HOOK("enter", "exitThrowingConstructor") },
    { TRACING_HOOK("enterIfUnderRoot", "exit"), TRACING_HOOK("enterIfUnderRoot", "exitThrowingConstructor") },
};
static const struct hook counting_hook = { COUNTER, { "count", "(I)V", { HOOK_SITE } } };

static struct call_settings settings;
static bool running;
static jclass harvest_class;
static size_t samples_written;
static int calibrations[2]; /* by whether the clock is the CPU's */
static struct {
    atomic_bool known;
    _Atomic int64_t timed_cost; /* picoseconds, as is the next */
    _Atomic int64_t untimed_cost;
    _Atomic int64_t truncated_calls;
    _Atomic int64_t roots;
} figures;

static bool wants_class(const struct hook_set *set, const struct hooked_class *class)
{
    return call_settings_cover_class(set->context, class);
}

static bool wants_method(const struct hook_set *set, const struct hooked_method *method,
                         struct hook_choice *choice)
{
    if (!call_settings_cover_method(set->context, method))
        return false;
    int32_t site = sites_number(method->class->name, method->name, method->first_line);
    bool constructor = strcmp(method->name, "<init>") == 0;
    bool needs_root = *settings.root && !call_settings_is_root(&settings, method);
    *choice = settings.tracing ? (struct hook_choice){ &tracing_hooks[needs_root][constructor],
                                                       site << 1 | (constructor && !method->has_handlers) }
                               : (struct hook_choice){ &counting_hook, site };
    figures.roots += *settings.root && !needs_root;
    return site != 0;
}

static const struct hook_rule every_method = { 0 };
static const struct hook_set hooks = {
    "CPU profiling", &every_method, 1, wants_class, wants_method, &settings
};

static jlong JNICALL current_recorder_id(JNIEnv *jni, jclass class)
{
    (void)class;
    if (jvm_thread_is_ours())
        return -1;
    struct tracked_thread *thread = threads_current(jni);
    return thread ? (jlong)atomic_load(&thread->id) : 0;
}

static jint JNICALL current_cpu_clock(JNIEnv *jni, jclass class)
{
    (void)jni;
    (void)class;
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    return clock;
}

static jlong JNICALL read_cpu_clock(JNIEnv *jni, jclass class, jint clock)
{
    (void)jni;
    (void)class;
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? now.tv_sec * SECOND * 1000 + now.tv_nsec : -1;
}

static void JNICALL write_tree(JNIEnv *jni, jclass class, jstring thread_name, jlong recorder_id,
                               jlong java_id, jboolean virtual, jboolean ended, jintArray links,
                               jlongArray gains, jint size)
{
    (void)class;
    char name[THREAD_NAME_BYTES];
    jvm_string(jni, thread_name, name, sizeof name);
    if (virtual && !*name)
        virtual_thread_name(&(struct virtual_thread){ java_id }, name, sizeof name);
    int64_t now = jvm_now();
    struct thread thread = { .id =
                                 recorder_id ? (uint64_t)recorder_id : VIRTUAL_THREAD_IDS + (uint64_t)java_id,
                             .name = name,
                             .role = virtual ? ROLE_VIRTUAL : ROLE_JAVA,
                             .java_id = (uint64_t)java_id,
                             .start = now,
                             .end = ended ? now : 0 };
    /* The arrays hold pairs, laid out as these structures are. */
    struct stack_node *nodes = calloc((size_t)size, sizeof *nodes);
    struct site_gain *gained = calloc((size_t)size, sizeof *gained);
    if (nodes && gained) {
        JNI(GetIntArrayRegion, links, 0, 2 * size, (jint *)nodes);
        JNI(GetLongArrayRegion, gains, 0, 2 * size, (jlong *)gained);
        uint32_t truncated = (uint32_t)sites_truncated();
        for (jint i = 1; i < size; i++)
            if (nodes[nodes[i].parent].frame == truncated)
                figures.truncated_calls += gained[i].calls;
        samples_written += sites_write(&trace_kind, &thread, nodes, gained, (size_t)size);
    }
    free(nodes);
    free(gained);
}

/* Counting's results, or the traced calls that found no room at all. */
static void write_counts(const jlong *counts, size_t sites)
{
    struct stack_node *nodes = calloc(sites + 2, sizeof *nodes);
    struct site_gain *gains = calloc(sites + 2, sizeof *gains);
    size_t count = 2;
    for (size_t site = 1; nodes && gains && site < sites; site++) {
        if (counts[site] <= 0)
            continue;
        nodes[count] = (struct stack_node){ settings.tracing, (uint32_t)site };
        gains[count++] = (struct site_gain){ counts[site], settings.tracing ? 0 : counts[site] };
        figures.truncated_calls += settings.tracing ? counts[site] : 0;
    }
    if (count > 2) {
        nodes[1].frame = (uint32_t)sites_truncated();
        samples_written +=
            sites_write(settings.tracing ? &trace_kind : &calls_kind, NULL, nodes, gains, count);
    }
    free(nodes);
    free(gains);
}

static void calibrate(JNIEnv *jni, int64_t duration)
{
    jlong costs[2];
    jlongArray result = jvm_call_static(jni, harvest_class, "calibrate", "(J)[J", (jlong)(duration * 1000)).l;
    if (jvm_threw(jni))
        return;
    JNI(GetLongArrayRegion, result, 0, COUNT_OF(costs), costs);
    figures.timed_cost = costs[0];
    figures.untimed_cost = costs[1];
    calibrations[settings.cpu_time]++;
}

static size_t gather(JNIEnv *jni)
{
    if (settings.tracing && calibrations[settings.cpu_time] <= LATER_CALIBRATIONS && jvm_thread_is_ours())
        calibrate(jni, LATER_CALIBRATION);
    samples_written = 0;
    size_t sites = sites_count();
    jlongArray result = jvm_call_static(jni, harvest_class, "collect", "(I)[J", (jint)sites).l;
    jlong *counts = result ? JNI(GetLongArrayElements, result, NULL) : NULL;
    if (counts) {
        write_counts(counts, sites);
        JNI(ReleaseLongArrayElements, result, counts, JNI_ABORT);
    }
    if (figures.truncated_calls)
        notes_add(
            "Some traced calls found no room in their tree, and are under [truncated] without their callers: "
            "narrow the trace with root= or include=, or raise heap=.");
    return samples_written;
}

static bool define_runtime(JNIEnv *jni, struct error *error)
{
    static const JNINativeMethod track[] = { { "currentRecorderId", "()J", current_recorder_id } };
    static const JNINativeMethod tracer[] = { { "currentCpuClock", "()I", current_cpu_clock },
                                              { "readCpuClock", "(I)J", read_cpu_clock } };
    static const JNINativeMethod harvest[] = { { "writeTree", "(Ljava/lang/String;JJZZ[I[JI)V",
                                                 write_tree } };
    return runtime_define(jni, TRACER, tracer, COUNT_OF(tracer), error) &&
           runtime_define(jni, RUNTIME_PREFIX "Track", track, COUNT_OF(track), error) &&
           runtime_define(jni, COUNTER, NULL, 0, error) &&
           (harvest_class = runtime_define(jni, RUNTIME_PREFIX "Harvest", harvest, COUNT_OF(harvest), error));
}

static void begin_recording(JNIEnv *jni, bool cpu_time)
{
    jvm_call_static(jni, harvest_class, "begin", "(JZJJI)V", (jlong)settings.heap, cpu_time,
                    (jlong)(settings.adaptive ? settings.frequent_calls : INT64_MAX),
                    (jlong)settings.short_nanoseconds, sites_truncated());
}

static void end_recording(JNIEnv *jni)
{
    jvm_call_static(jni, harvest_class, "end", "()V");
    jvm_threw(jni);
}

/* Virtual threads go by the wall clock whatever the setting, so its costs are always needed. */
static void calibrate_at_first_use(JNIEnv *jni)
{
    bool wanted = settings.cpu_time;
    for (int cpu_time = 0; settings.tracing && cpu_time <= wanted; cpu_time++) {
        settings.cpu_time = cpu_time;
        begin_recording(jni, cpu_time);
        calibrate(jni, calibrations[cpu_time] ? LATER_CALIBRATION : FIRST_CALIBRATION);
        end_recording(jni);
    }
}

bool call_profile_start(JNIEnv *jni, const struct call_settings *wanted, struct error *error)
{
    settings = *wanted;
    if (!define_runtime(jni, error))
        return false;
    calibrate_at_first_use(jni);
    figures.roots = 0;
    if (!hooks_install(jni, &hooks, error))
        return false;
    /* Only now, so that all methods start at once and the pause for rewriting is in no method's time. */
    begin_recording(jni, settings.cpu_time);
    figures.truncated_calls = 0;
    figures.known = running = true;
    if (!jvm_threw_error(jni, "the hooks did not start", error) && harvester_add(gather, error))
        return true;
    call_profile_stop(jni);
    return false;
}

void call_profile_stop(JNIEnv *jni)
{
    if (!running)
        return;
    running = false;
    harvester_remove(jni, gather);
    end_recording(jni);
    hooks_remove(jni, &hooks);
}

void call_profile_count_methods(json_object *reply)
{
    json_put_int(reply, "methods", (int64_t)hooks_method_count(&hooks));
    json_put_int(reply, "roots", figures.roots);
}

void call_profile_clear(void)
{
    if (!figures.known)
        return;
    recorder_clear(CHANNEL_SAMPLES, trace_kind.name);
    recorder_clear(CHANNEL_SAMPLES, calls_kind.name);
}

void call_profile_describe(json_object *status)
{
    if (!figures.known)
        return;
    json_object *profile = json_put(status, "callProfile", json_object_new_object());
    call_profile_count_methods(profile);
    json_put_int(profile, "truncatedCalls", figures.truncated_calls);
    if (figures.timed_cost) {
        json_put_int(profile, "timedCallPicoseconds", figures.timed_cost);
        json_put_int(profile, "untimedCallPicoseconds", figures.untimed_cost);
    }
}
