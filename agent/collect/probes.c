#include "collect/probes.h"

#include "collect/notes.h"
#include "collect/open_resources.h"
#include "collect/recorder.h"
#include "instrument/exceptions.h"
#include "instrument/probe_rules.h"
#include "instrument/probe_runtime.h"
#include "jvm/asgct_walker.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KIND_PREFIX "probe:"

const char *const probe_mode_names[PROBE_MODES] = { "off", "on", "auto", "disabled" };

#define BUILT_IN(name, mode, hooks, table, unit, title, subject)                 \
    {                                                                            \
        name, mode, hooks, .meter = {                                            \
            { CHANNEL_SAMPLES, KIND_PREFIX name, unit, title, subject, "" },     \
            table,                                                               \
            false,                                                               \
            { CHANNEL_SERIES, "probe." name, UNIT_RATE, name " events", "", "" } \
        }                                                                        \
    }
#define HOOKED(name, mode, hooks, table, title, subject) \
    BUILT_IN(name, mode, hooks, table, UNIT_MICROSECONDS, title, subject)

struct probe_state {
    const char *name;
    _Atomic enum probe_mode mode;
    const struct hook_set *hooks; /* NULL if the JVM itself tells us */
    bool was_recording;           /* at the last probes_apply */
    struct meter meter;
};

static struct probe_state built_in[BUILT_IN_PROBES] = {
    [PROBE_DATABASES] =
        HOOKED("Databases", PROBE_AUTO, &database_hooks, TABLE_DATABASE, "Database time", "Statement"),
    [PROBE_SERVLETS] =
        HOOKED("Servlets", PROBE_AUTO, &servlet_hooks, TABLE_SERVLET, "Request time", "Request"),
    [PROBE_HTTP_CLIENT] =
        HOOKED("HttpClient", PROBE_AUTO, &http_client_hooks, TABLE_HTTP_CLIENT, "HTTP call time", "Request"),
    [PROBE_FILES] = HOOKED("Files", PROBE_AUTO, &file_hooks, TABLE_FILE, "File time", "Path"),
    [PROBE_SOCKETS] = HOOKED("Sockets", PROBE_AUTO, &socket_hooks, TABLE_SOCKET, "Socket time", "Peer"),
    [PROBE_PROCESSES] =
        HOOKED("Processes", PROBE_AUTO, &process_hooks, TABLE_PROCESS, "Child process time", "Program"),
    [PROBE_SYNC] = HOOKED("Sync", PROBE_OFF, &sync_hooks, TABLE_SYNC, "Waiting time", "Waited on"),
    [PROBE_MESSAGES] = BUILT_IN("Messages", PROBE_ON, NULL, TABLE_MESSAGE, UNIT_COUNT, "Messages", "Message"),
    [PROBE_THREADS] = BUILT_IN("Threads", PROBE_ON, NULL, TABLE_THREAD, UNIT_COUNT, "Thread events", "Name"),
    [PROBE_CLASS_LOADING] = BUILT_IN("ClassLoading", PROBE_AUTO, NULL, TABLE_CLASS_LOADING, UNIT_COUNT,
                                     "Classes loaded", "Class"),
};

static struct {
    struct probe_state state;
    char kind[sizeof KIND_PREFIX + PROBE_NAME_BYTES];
    char series[sizeof KIND_PREFIX + PROBE_NAME_BYTES];
} added[MAX_PROBES - BUILT_IN_PROBES];

static _Atomic enum probe count = BUILT_IN_PROBES;
static atomic_bool cpu_profiling;
static atomic_bool holding;
static pthread_mutex_t applying = PTHREAD_MUTEX_INITIALIZER;

static struct probe_state *state_of(enum probe probe)
{
    return probe < BUILT_IN_PROBES ? &built_in[probe] : &added[probe - BUILT_IN_PROBES].state;
}

enum probe probes_count(void)
{
    return atomic_load(&count);
}

const char *probe_name(enum probe probe)
{
    return state_of(probe)->name;
}

struct meter *probe_meter(enum probe probe)
{
    return &state_of(probe)->meter;
}

enum probe_mode probe_mode(enum probe probe)
{
    return atomic_load(&state_of(probe)->mode);
}

bool probe_recording(enum probe probe)
{
    return probe_mode(probe) == PROBE_ON || (probe_mode(probe) == PROBE_AUTO && atomic_load(&cpu_profiling));
}

size_t probe_hooked_methods(enum probe probe)
{
    return state_of(probe)->hooks ? hooks_method_count(state_of(probe)->hooks) : 0;
}

void probes_describe(json_object *status)
{
    json_object *probes = json_put(status, "probes", json_object_new_object());
    for (enum probe probe = 0; probe < probes_count(); probe++) {
        const struct probe_state *state = state_of(probe);
        json_object *description = json_put(probes, state->name, json_object_new_object());
        json_put_text(description, "mode", probe_mode_names[probe_mode(probe)]);
        json_put_bool(description, "recording", probe_recording(probe));
        json_put_text(description, "table", event_table_name(state->meter.table));
        if (state->hooks)
            json_put_int(description, "methods", (int64_t)probe_hooked_methods(probe));
    }
}

void probes_add(const char *name, const char *subject_heading, const struct hook_set *hooks)
{
    enum probe probe = probes_count();
    __auto_type own = &added[probe - BUILT_IN_PROBES];
    snprintf(own->kind, sizeof own->kind, KIND_PREFIX "%s", name);
    snprintf(own->series, sizeof own->series, "probe.%s", name);
    name = own->kind + strlen(KIND_PREFIX);
    struct probe_state *state = &own->state;
    state->name = name;
    state->hooks = hooks;
    state->meter.kind =
        (struct channel){ CHANNEL_SAMPLES, own->kind, UNIT_MICROSECONDS, name, subject_heading, "" };
    state->meter.rate = (struct channel){ CHANNEL_SERIES, own->series, UNIT_RATE, name, "", "" };
    state->meter.table =
        event_table_add(&(struct channel){ CHANNEL_EVENTS, name, "", "", subject_heading, "Threw" });
    atomic_store(&count, probe + 1);
}

void probe_set_mode(enum probe probe, enum probe_mode mode)
{
    atomic_store(&state_of(probe)->mode, mode);
}

void probes_set_profiling(bool profiling)
{
    atomic_store(&cpu_profiling, profiling);
}

static bool install(JNIEnv *jni, struct probe_state *state, struct error *error)
{
    struct error cause;
    bool with_values = state->hooks == &database_hooks && probe_runtime_keeps(KEEP_VALUES);
    if (probe_runtime_start(jni, &cause) && hooks_install(jni, state->hooks, &cause) &&
        (!with_values || hooks_install(jni, &bound_value_hooks, &cause)))
        return true;
    atomic_store(&state->mode, PROBE_OFF);
    return fail(error, "the %s probe is off: %s", state->name, cause.text);
}

bool probes_try_to_apply(struct error *error)
{
    JNIEnv *jni = NULL;
    if (atomic_load(&holding) || (*jvm.vm)->GetEnv(jvm.vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK)
        return true;
    pthread_mutex_lock(&applying);
    bool applied = true;
    uint64_t active = 0;
    for (enum probe probe = 0; probe < probes_count(); probe++) {
        struct probe_state *state = state_of(probe);
        if (state->hooks && probe_recording(probe))
            applied &= install(jni, state, error);
        bool recording = probe_recording(probe);
        if (recording != state->was_recording) {
            open_resources_forget(probe, false);
            atomic_store(&state->meter.value, 0);
        }
        state->was_recording = recording;
        active |= (uint64_t)recording << probe;
    }
    probe_runtime_activate(jni, active);
    /* Listening for classes slows the start of virtual threads on some releases, so we listen only when we
     * must. */
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, probe_recording(PROBE_CLASS_LOADING) || walker == &asgct_walker);
    pthread_mutex_unlock(&applying);
    return applied;
}

void probes_apply(void)
{
    struct error error;
    if (!probes_try_to_apply(&error))
        notes_add(error.text);
}

void probes_hold(bool held)
{
    atomic_store(&holding, held);
    probes_apply();
}

void probes_shut_down(JNIEnv *jni)
{
    (void)jni;
    for (enum probe probe = 0; probe < probes_count(); probe++)
        if (state_of(probe)->hooks && probe_mode(probe) == PROBE_ON)
            probe_set_mode(probe, PROBE_OFF);
    probes_set_profiling(false);
    probes_apply();
}

void probes_clear_table(enum table table)
{
    if (!event_table_total(table))
        return;
    event_table_clear(table);
    for (enum probe probe = 0; probe < probes_count(); probe++) {
        if (probe_meter(probe)->table == table) {
            recorder_clear(CHANNEL_SAMPLES, probe_meter(probe)->kind.name);
            open_resources_forget(probe, true);
        }
    }
}

void probes_clear_auto(void)
{
    for (enum probe probe = 0; probe < probes_count(); probe++)
        if (probe_mode(probe) == PROBE_AUTO)
            probes_clear_table(probe_meter(probe)->table);
}

static void chart_bytes(struct meter *meter, const struct channel *series, int64_t now, int64_t span)
{
    int64_t bytes = atomic_exchange(&meter->value, 0);
    recorder_point(series, (struct point){ now, span, (int64_t)((double)bytes * SECOND / (double)span) });
}

static void tick_meter(struct meter *meter, int64_t now, int64_t span, bool charted)
{
    meter_flush(meter);
    if (span)
        meter_end_second(meter, now, span, charted);
}

void probes_tick(int64_t now)
{
    static int64_t second_began;
    second_began = second_began ? second_began : now;
    int64_t span = now - second_began >= SECOND ? now - second_began : 0;
    second_began += span;
    for (enum probe probe = 0; probe < probes_count(); probe++) {
        struct probe_state *state = state_of(probe);
        tick_meter(&state->meter, now, span,
                   probe_recording(probe) && (state->hooks || atomic_load(&state->meter.count)));
    }
    static const struct channel file_bytes = {
        CHANNEL_SERIES, "io.files", UNIT_BYTE_RATE, "File I/O", "", ""
    };
    static const struct channel socket_bytes = { CHANNEL_SERIES, "io.sockets", UNIT_BYTE_RATE,
                                                 "Socket I/O",   "",           "" };
    if (span && probe_recording(PROBE_FILES))
        chart_bytes(probe_meter(PROBE_FILES), &file_bytes, now, span);
    if (span && probe_recording(PROBE_SOCKETS))
        chart_bytes(probe_meter(PROBE_SOCKETS), &socket_bytes, now, span);
    tick_meter(&exception_meter, now, span, exceptions_profiling());
    open_resources_publish(now);
}

void probes_message(const char *category, const char *text)
{
    if (probe_recording(PROBE_MESSAGES))
        meter_put(probe_meter(PROBE_MESSAGES), &(struct occurrence){ text, category, .precious = true });
}

/* A thread has no stack at either end of its life, and its rows are too small to need a meter's care. */
static void put_thread_event(struct tracked_thread *thread, const char *what, int64_t cpu_time)
{
    char name[THREAD_NAME_BYTES];
    threads_describe(thread, name);
    atomic_fetch_add(&probe_meter(PROBE_THREADS)->count, 1);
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

void probes_on_class_load(JNIEnv *jni, jclass class)
{
    if (!probe_recording(PROBE_CLASS_LOADING) || jvm_thread_is_ours())
        return;
    char name[NAME_BYTES];
    char loader_name[NAME_BYTES] = "bootstrap";
    jobject loader = NULL;
    jvm_class_name(class, name, sizeof name);
    if (JVMTI(GetClassLoader, class, &loader) == JVMTI_ERROR_NONE && loader)
        jvm_class_name(JNI(GetObjectClass, loader), loader_name, sizeof loader_name);
    meter_put(probe_meter(PROBE_CLASS_LOADING), &(struct occurrence){ name, loader_name, .precious = true });
}
