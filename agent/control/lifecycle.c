#include "control/lifecycle.h"

#include "collect/cpu_sampler.h"
#include "collect/gc_pauses.h"
#include "collect/jvm_info.h"
#include "collect/notes.h"
#include "collect/probes.h"
#include "collect/recorder.h"
#include "collect/telemetry.h"
#include "collect/thread_poll.h"
#include "control/log.h"
#include "control/memory_commands.h"
#include "control/options.h"
#include "control/profiling.h"
#include "control/snapshots.h"
#include "control/status.h"
#include "control/suspension.h"
#include "control/telemetry_switch.h"
#include "control/triggers/triggers.h"
#include "instrument/exceptions.h"
#include "instrument/hooks.h"
#include "instrument/regions.h"
#include "jvm/asgct_walker.h"
#include "jvm/hotspot_tables.h"
#include "jvm/stub_names.h"
#include "server/server.h"

#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

enum phase { PHASE_UNLOADED, PHASE_LOADED, PHASE_RECORDING, PHASE_DETACHED, PHASE_FAILED, PHASE_ENDED };

static _Atomic enum phase phase;
static struct error failure;
static json_object *start_up_commands;
/* Two locks, as the JVM's exit may wait for the server's start, but never for a thread that is inside the
 * JVM. */
static pthread_mutex_t configuring = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t serving = PTHREAD_MUTEX_INITIALIZER;

static void give_up(void)
{
    atomic_store(&phase, PHASE_FAILED);
    error_set(&failure, "the agent is off: %s", failure.text);
    agent_log("%s", failure.text);
    server_announce(&failure);
}

static void note(const char *what, const struct error *reason)
{
    struct error sentence;
    error_set(&sentence, "%s: %s.", what, reason->text);
    notes_add(sentence.text);
}

static struct history_limits limits_of(const struct options *options)
{
    return (struct history_limits){ options->history_duration, (size_t)options->memory };
}

static void watch_collections(bool watching)
{
    /* A collection may come between the two calls, and a pause whose start was seen must be seen to end. */
    if (watching)
        jvm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, true);
    jvm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_START, watching);
    if (!watching)
        jvm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, false);
}

static bool start_recording(JNIEnv *jni, const struct options *options, struct error *error)
{
    struct error reason;
    if (!recorder_init(limits_of(options), error) || !threads_start(error))
        return false;
    jvm_find_system_group(jni);
    if (!java_thread_init(jni, &reason))
        note("Threads that are older than the agent are not sampled", &reason);
    if (!walker_choose(jni, options->own_walker, &reason))
        note("Stacks come from AsyncGetCallTrace, which loses some and shows no native frames, as our own "
             "walker is off",
             &reason);
    if (!cpu_sampler_start(options->signal, &reason))
        note("CPU samples are off", &reason);
    if (jvm.attached && !hotspot_flag("DebugNonSafepoints"))
        notes_add("In code compiled before the attach, time may be charged to a neighbouring line or inlined "
                  "method.");
    /* Compiled code then says which line each instruction belongs to, not only those at safepoints. */
    hotspot_flag_enable("DebugNonSafepoints");
    jvm_info_publish(jni, options->session_name);

    static const jvmtiEvent events[] = { JVMTI_EVENT_THREAD_END, JVMTI_EVENT_THREAD_START,
                                         JVMTI_EVENT_VM_DEATH };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        jvm_set_event(events[i], true);
    watch_collections(true);
    threads_adopt(jni);
    return recorder_start(status_publish, error);
}

static void run_commands(json_object *commands)
{
    for (size_t i = 0; i < json_length(commands); i++) {
        json_object *entry = json_object_array_get_idx(commands, i);
        json_object *reply = NULL;
        const struct command *command = command_find(json_get_text(entry, "command"), &(struct error){ 0 });
        if (command_run(command, DIALECT_OPTIONS, json_get(entry, "parameters"), &reply) != HTTP_OK)
            options_report(json_get_text(entry, "option"), json_get_text(reply, "error"));
        json_object_put(reply);
    }
}

static void start_pollers(void)
{
    struct error reason;
    if (!thread_poll_start(&reason))
        note("Thread states and the deadlock watch are off", &reason);
    if (!telemetry_start(&reason))
        note("Memory charts are off", &reason);
}

/* What `detach` stops, in this order, and what the next attach starts again. Either may be NULL. Commands are
 * refused by the time that `stop` runs. */
static const struct {
    void (*stop)(JNIEnv *jni);
    void (*wake)(JNIEnv *jni);
} features[] = {
    { triggers_remove_all }, { telemetry_switch_reset }, { profiling_reset }, { memory_shut_down },
    { regions_shut_down },   { probes_shut_down },       { exceptions_stop }, { hooks_remove_all },
};

static void wake(JNIEnv *jni)
{
    workers_set_resting(false);
    recorder_flush(SECOND);
    watch_collections(true);
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i].wake)
            features[i].wake(jni);
}

static void close_port(void *argument)
{
    (void)argument;
    pthread_mutex_lock(&serving);
    if (lifecycle_detached())
        server_stop();
    pthread_mutex_unlock(&serving);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

enum http_status lifecycle_detach(struct call *call)
{
    suspension_end();
    pthread_mutex_lock(&configuring);
    if (atomic_compare_exchange_strong(&phase, &(enum phase){ PHASE_RECORDING }, PHASE_DETACHED)) {
        for (size_t i = 0; i < COUNT_OF(features); i++)
            if (features[i].stop)
                features[i].stop(call->jni);
        watch_collections(false);
        workers_set_resting(true);
        recorder_flush(SECOND);
    }
    pthread_mutex_unlock(&configuring);
    /* Stopping the server waits for this command's answer. */
    return worker_start("jspike-detach", close_port, NULL, &call->error) ? HTTP_OK : HTTP_FAILED;
}

bool lifecycle_recording(void)
{
    return atomic_load(&phase) == PHASE_RECORDING;
}

bool lifecycle_detached(void)
{
    return atomic_load(&phase) == PHASE_DETACHED;
}

static void open_log(const struct options *options)
{
    char name[NAME_BYTES];
    jvm_info_name(name);
    log_configure(options->log_folder, name, options->quiet);
    log_detail("jspike " JSPIKE_VERSION " is recording %s on JDK %d", name, jvm.release);
}

/* On a Java thread, in the live phase. Takes over the commands. */
static void configure(JNIEnv *jni, json_object *commands)
{
    pthread_mutex_lock(&configuring);
    struct options options = options_current();
    bool first = atomic_load(&phase) == PHASE_LOADED;
    if (first && start_recording(jni, &options, &failure))
        atomic_compare_exchange_strong(&phase, &(enum phase){ PHASE_LOADED }, PHASE_RECORDING);
    else if (first)
        give_up();
    else if (atomic_compare_exchange_strong(&phase, &(enum phase){ PHASE_DETACHED }, PHASE_RECORDING))
        wake(jni);
    if (atomic_load(&phase) == PHASE_RECORDING) {
        if (!first)
            jvm_info_publish(jni, options.session_name);
        open_log(&options);
        recorder_set_limits(limits_of(&options));
        probes_hold(true);
        run_commands(commands);
        probes_hold(false);
        profiling_configure(options.telemetry_period);
        if (first) {
            start_pollers();
            triggers_on_start(jni);
        }
    }
    pthread_mutex_unlock(&configuring);
    json_object_put(commands);
}

static void serve(void *argument)
{
    (void)argument;
    struct options options = options_current();
    struct server_config config = { options.listen, options.first_port, options.last_port,
                                    options.token_for_all, options.token_file };
    struct error error = { "" };
    pthread_mutex_lock(&serving);
    if (atomic_load(&phase) == PHASE_RECORDING && (!server_start(&config, &error) || error.text[0]))
        agent_log("%s", error.text);
    if (server_port())
        log_detail("listening on port %d", server_port());
    pthread_mutex_unlock(&serving);
}

static void attach(void *commands)
{
    JNIEnv *jni = jvm_enter();
    if (!jni) {
        struct error error = { "the JVM has no room for the agent's thread; is its heap full?" };
        server_announce(&error);
        json_object_put(commands);
        return;
    }
    configure(jni, commands);
    jvm_leave();
    serve(NULL);
}

static void JNICALL on_thread_start(jvmtiEnv *ti, JNIEnv *jni, jthread thread)
{
    (void)ti;
    if (!jvm_thread_is_ours())
        probes_on_thread_start(threads_add_java(jni, thread, gettid()));
}

static void JNICALL on_thread_end(jvmtiEnv *ti, JNIEnv *jni, jthread thread)
{
    (void)ti;
    (void)thread;
    if (jvm_thread_is_ours())
        return;
    probes_on_thread_end();
    threads_end_current(jni);
}

static void JNICALL on_class_load(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)ti;
    (void)thread;
    probes_on_class_load(jni, class);
}

static void JNICALL on_class_prepare(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)ti;
    (void)jni;
    (void)thread;
    asgct_prepare_class(class);
}

static void JNICALL on_vm_init(jvmtiEnv *ti, JNIEnv *jni, jthread thread)
{
    (void)ti;
    (void)thread;
    struct error reason;
    configure(jni, start_up_commands);
    /* Making a key takes a millisecond, which main need not wait for. */
    if (!worker_start("jspike-start", serve, NULL, &reason))
        server_announce(&reason);
}

static void JNICALL on_vm_death(jvmtiEnv *ti, JNIEnv *jni)
{
    (void)ti;
    enum phase last = atomic_exchange(&phase, PHASE_ENDED);
    if (last != PHASE_RECORDING && last != PHASE_DETACHED)
        return;
    suspension_end();
    triggers_on_exit(jni);
    jvm_begin_exit();
    triggers_wake();
    workers_set_resting(false);
    thread_poll_wake();
    telemetry_wake();
    telemetry_sample(jni);
    profiling_shut_down();
    recorder_flush(2 * SECOND);
    history_end(recorder_history());
    struct options options = options_current();
    options.snapshot_on_exit &= last == PHASE_RECORDING;
    options.heap_on_exit &= last == PHASE_RECORDING;
    char path[PATH_MAX];
    struct error error;
    bool with_heap = options.heap_on_exit && snapshots_save_at_exit(jni, path, &error);
    if (options.heap_on_exit && !with_heap)
        agent_log("the heap is left out of the snapshot: %s", error.text);
    if (options.snapshot_on_exit && !with_heap && !snapshots_save(SNAPSHOT_EXIT_SUFFIX, path, &error))
        agent_log("no snapshot was saved: %s", error.text);
    else if (options.snapshot_on_exit && !options.quiet)
        agent_log("saved %s", path);
    /* The server's start may be stuck in reading a token file: a pipe, or one on a dead mount. */
    struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + SECOND);
    if (pthread_mutex_timedlock(&serving, &deadline) == 0) {
        server_stop();
        pthread_mutex_unlock(&serving);
    }
    jvm_await_leaving(100 * MILLISECOND);
}

static bool connect_once(JavaVM *vm, bool attached)
{
    static const jvmtiEventCallbacks callbacks = { .VMInit = on_vm_init,
                                                   .VMDeath = on_vm_death,
                                                   .ThreadStart = on_thread_start,
                                                   .ThreadEnd = on_thread_end,
                                                   .ClassLoad = on_class_load,
                                                   .ClassPrepare = on_class_prepare,
                                                   .DynamicCodeGenerated = stub_names_on_generated,
                                                   .GarbageCollectionStart = gc_pauses_on_start,
                                                   .GarbageCollectionFinish = gc_pauses_on_finish };
    if (atomic_load(&phase) != PHASE_UNLOADED)
        return atomic_load(&phase) != PHASE_FAILED;
    atomic_store(&phase, PHASE_LOADED);
    if (!jvm_connect(vm, attached, &failure)) {
        give_up();
        return false;
    }
    JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks);
    if (!attached) {
        hotspot_flag_enable("DebugNonSafepoints");
        jvm_set_event(JVMTI_EVENT_VM_INIT, true);
    }
    return true;
}

void lifecycle_load(JavaVM *vm, const char *options, bool attached)
{
    if (!connect_once(vm, attached))
        return;
    server_announce(NULL);
    json_object *commands = options_apply(options);
    struct error error;
    if (attached && !worker_start("jspike-start", attach, commands, &error)) {
        server_announce(&error);
        json_object_put(commands);
    } else if (!attached) {
        /* -agentpath may be given twice, as by JAVA_TOOL_OPTIONS and the command line. */
        start_up_commands = start_up_commands ? start_up_commands : json_object_new_array();
        for (size_t i = 0; i < json_length(commands); i++)
            json_append(start_up_commands, json_object_get(json_object_array_get_idx(commands, i)));
        json_object_put(commands);
    }
}
