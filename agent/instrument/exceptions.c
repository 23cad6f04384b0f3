#include "instrument/exceptions.h"

#include "collect/notes.h"
#include "collect/recorder.h"
#include "instrument/fast_throws.h"
#include "instrument/hooks.h"
#include "instrument/probe_runtime.h"
#include "instrument/runtime.h"

#include <pthread.h>

#define EXCEPTION_RUNTIME RUNTIME_PREFIX "Exceptions"

struct meter exception_meter = {
    { CHANNEL_SAMPLES, "exceptions", UNIT_COUNT, "Exceptions", "Exception", "" },
    NO_TABLE,
    true,
    { CHANNEL_SERIES, "exceptions.rate", UNIT_RATE, "Exceptions", "", "" },
};

const struct parameter start_exception_parameters[] = {
    { "preallocated", json_type_boolean,
      "also count what the JIT throws preallocated, which slows those throws; true by default" },
    { 0 }
};

/* None of Throwable's constructors calls another, so each exception is seen once. */
static const struct hook hook = { EXCEPTION_RUNTIME,
                                  .returned = { "made", "(Ljava/lang/Object;)V", { HOOK_THIS } } };
static const struct hook_rule rule = { "java.lang.Throwable", NULL, "<init>", NULL, &hook };
static const struct hook_set hooks = { "exceptions", &rule, 1 };

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static jclass runtime;
static atomic_bool profiling;
static atomic_bool forbidden;

bool exceptions_profiling(void)
{
    return atomic_load(&profiling);
}

void exceptions_allow(bool allowed)
{
    atomic_store(&forbidden, !allowed);
}

static void JNICALL record(JNIEnv *jni, jclass class, jstring type)
{
    (void)class;
    if (jvm_thread_is_ours())
        return;
    char name[METER_SUBJECT_BYTES];
    probe_runtime_text(jni, type, name);
    meter_put(&exception_meter, &(struct occurrence){ name });
}

static void activate(JNIEnv *jni, bool on)
{
    jvm_call_static(jni, runtime, "activate", "(Z)V", (jboolean)on);
    jvm_threw(jni);
    atomic_store(&profiling, on);
    event_mark("mode", on ? "exception profiling started" : "exception profiling stopped");
}

static bool start(struct call *call)
{
    static const JNINativeMethod native = { "record", "(Ljava/lang/String;)V", record };
    runtime = runtime_define(call->jni, EXCEPTION_RUNTIME, &native, 1, &call->error);
    if (!runtime || !hooks_install(call->jni, &hooks, &call->error))
        return false;
    clear_exceptions(call);
    json_object *implicit = json_get(call->parameters, "preallocated");
    if ((!implicit || json_object_get_boolean(implicit)) && !fast_throws_suspend(call->jni))
        notes_add("Exceptions that code compiled earlier throws preallocated are not counted on this JVM.");
    activate(call->jni, true);
    return true;
}

enum http_status start_exception_profiling(struct call *call)
{
    if (atomic_load(&forbidden) && call->dialect == DIALECT_OPTIONS)
        return HTTP_OK; /* a later option took this one back */
    if (atomic_load(&forbidden))
        return call_fail(call, HTTP_BAD_REQUEST,
                         "the option exceptions=disable is in effect; attach with exceptions=off to lift it");
    pthread_mutex_lock(&changing);
    bool started = exceptions_profiling() || start(call);
    pthread_mutex_unlock(&changing);
    return started ? HTTP_OK : HTTP_FAILED;
}

void exceptions_stop(JNIEnv *jni)
{
    pthread_mutex_lock(&changing);
    if (exceptions_profiling()) {
        activate(jni, false);
        fast_throws_resume(jni);
    }
    pthread_mutex_unlock(&changing);
}

enum http_status stop_exception_profiling(struct call *call)
{
    exceptions_stop(call->jni);
    return HTTP_OK;
}

enum http_status clear_exceptions(struct call *call)
{
    (void)call;
    if (atomic_load(&exception_meter.count))
        recorder_clear(CHANNEL_SAMPLES, exception_meter.kind.name);
    return HTTP_OK;
}
