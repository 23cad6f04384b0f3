/* One thread suspends the application, waits, and resumes it. It joins the JVM first and takes no lock in
 * between, as a suspended thread may hold any lock, even the one that joining the JVM needs. */
#include "control/suspension.h"

#include "collect/event_tables.h"
#include "control/log.h"

#include <pthread.h>
#include <string.h>

enum { DEFAULT_SECONDS = 30, MOST_SECONDS = 3600 };
enum state { IDLE, STARTING, SUSPENDED };

/* JDK 21's additions, by number: the agent may be built with an older header. */
enum { VIRTUAL_THREADS_CAPABILITY = 44, SUSPEND_ALL_VIRTUAL_THREADS = 118, RESUME_ALL_VIRTUAL_THREADS = 119 };
typedef jvmtiError JNICALL virtual_threads_function(jvmtiEnv *ti, jint except_count, const jthread *except);

static pthread_mutex_t commanding = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum state state;
static _Atomic int64_t deadline;
static struct bell bell;
static atomic_int suspended_count;
static struct error failure;

struct suspension {
    jvmtiEnv *ti; /* of its own: only one holder can have the capability, and a debugger needs it too */
    bool virtual_threads;
    ARRAY(jthread) threads;
};

static void enter_state(enum state next)
{
    atomic_store(&state, next);
    bell_ring(&bell);
}

static void await_leaving(enum state left)
{
    for (unsigned rung = atomic_load(&bell.rung); atomic_load(&state) == left; rung = atomic_load(&bell.rung))
        bell_wait(&bell, rung, SECOND);
}

static bool call_on_virtual_threads(jvmtiEnv *ti, int number)
{
    virtual_threads_function *const *functions = (const void *)*ti;
    return functions[number - 1](ti, 0, NULL) == JVMTI_ERROR_NONE;
}

/* Suspending a carrier leaves the virtual thread that is on it running. */
static bool suspend_virtual_threads(jvmtiEnv *ti)
{
    jvmtiCapabilities capability = { 0 };
    ((uint8_t *)&capability)[VIRTUAL_THREADS_CAPABILITY / 8] = 1 << VIRTUAL_THREADS_CAPABILITY % 8;
    return jvm.release >= 21 && (*ti)->AddCapabilities(ti, &capability) == JVMTI_ERROR_NONE &&
           call_on_virtual_threads(ti, SUSPEND_ALL_VIRTUAL_THREADS);
}

/* The system group has the agent's threads, and those that handle signals and attaches. */
static bool is_the_applications(JNIEnv *jni, jthread thread)
{
    jvmtiThreadInfo info = { 0 };
    jvmtiThreadGroupInfo group = { 0 };
    bool known = JVMTI(GetThreadInfo, thread, &info) == JVMTI_ERROR_NONE && info.thread_group &&
                 JVMTI(GetThreadGroupInfo, info.thread_group, &group) == JVMTI_ERROR_NONE;
    jvm_deallocate(info.name);
    jvm_deallocate(group.name);
    bool in_subgroup = known && group.parent;
    JNI(DeleteLocalRef, info.thread_group);
    JNI(DeleteLocalRef, info.context_class_loader);
    JNI(DeleteLocalRef, group.parent);
    return in_subgroup;
}

/* Returns how many it found running. */
static size_t suspend_running(JNIEnv *jni, struct suspension *suspension)
{
    jint count = 0;
    jthread *threads = NULL;
    size_t before = suspension->threads.count;
    JVMTI(GetAllThreads, &count, &threads);
    JNI(EnsureLocalCapacity, (jint)before + count + 16);
    jvm_threw(jni);
    for (jint i = 0; i < count; i++) {
        if (is_the_applications(jni, threads[i]) &&
            array_reserve(&suspension->threads, suspension->threads.count + 1) &&
            (*suspension->ti)->SuspendThread(suspension->ti, threads[i]) == JVMTI_ERROR_NONE)
            suspension->threads.items[suspension->threads.count++] = threads[i];
        else
            JNI(DeleteLocalRef, threads[i]);
    }
    jvm_deallocate(threads);
    return suspension->threads.count - before;
}

static bool suspend(JNIEnv *jni, struct suspension *suspension)
{
    enum { MOST_ROUNDS = 8 };
    if ((*jvm.vm)->GetEnv(jvm.vm, (void **)&suspension->ti, JVMTI_VERSION_1_2) != JNI_OK ||
        (*suspension->ti)->AddCapabilities(suspension->ti, &(jvmtiCapabilities){ .can_suspend = 1 }) !=
            JVMTI_ERROR_NONE)
        return fail(&failure, "the JVM lets only one agent suspend threads; is a debugger loaded?");
    suspension->virtual_threads = suspend_virtual_threads(suspension->ti);
    /* A thread may start another before its turn comes. */
    for (int round = 0; round < MOST_ROUNDS && suspend_running(jni, suspension); round++)
        continue;
    atomic_store(&suspended_count, (int)suspension->threads.count);
    event_mark("mode", "threads suspended");
    return true;
}

static void resume(struct suspension *suspension)
{
    for (size_t i = 0; i < suspension->threads.count; i++)
        (*suspension->ti)->ResumeThread(suspension->ti, suspension->threads.items[i]);
    if (suspension->virtual_threads)
        call_on_virtual_threads(suspension->ti, RESUME_ALL_VIRTUAL_THREADS);
    event_mark("mode", "threads resumed");
}

static void hold(void *argument)
{
    (void)argument;
    struct suspension suspension = { 0 };
    JNIEnv *jni = jvm_enter();
    if (!jni)
        error_set(&failure, "the JVM has no room for another thread, or is exiting");
    if (jni && suspend(jni, &suspension)) {
        enter_state(SUSPENDED);
        for (unsigned rung = atomic_load(&bell.rung); jvm_now() < atomic_load(&deadline);
             rung = atomic_load(&bell.rung))
            bell_wait(&bell, rung, atomic_load(&deadline) - jvm_now());
        resume(&suspension);
    }
    if (suspension.ti)
        (*suspension.ti)->DisposeEnvironment(suspension.ti);
    array_release(&suspension.threads);
    enter_state(IDLE);
    if (jni)
        jvm_leave();
}

enum http_status suspend_threads(struct call *call)
{
    json_object *given = json_get(call->parameters, "seconds");
    int64_t seconds = given ? json_object_get_int64(given) : DEFAULT_SECONDS;
    if (seconds < 1 || seconds > MOST_SECONDS)
        return call_fail(call, HTTP_BAD_REQUEST, "\"seconds\" must be from 1 to %d", MOST_SECONDS);
    pthread_mutex_lock(&commanding);
    /* A suspension that is past its deadline is ending, and cannot be extended. */
    if (atomic_load(&deadline) < jvm_now() + 10 * MILLISECOND)
        await_leaving(SUSPENDED);
    atomic_store(&deadline, jvm_now() + seconds * SECOND);
    bell_ring(&bell);
    failure.text[0] = 0;
    if (atomic_load(&state) == IDLE) {
        enter_state(STARTING);
        if (!worker_start("jspike-suspend", hold, NULL, &failure))
            enter_state(IDLE);
        await_leaving(STARTING);
    }
    call->error = failure;
    json_put_int(call->reply, "threads", atomic_load(&suspended_count));
    json_put_int(call->reply, "until", atomic_load(&deadline));
    pthread_mutex_unlock(&commanding);
    return call->error.text[0] ? HTTP_UNAVAILABLE : HTTP_OK;
}

void suspension_end(void)
{
    pthread_mutex_lock(&commanding);
    atomic_store(&deadline, 0);
    bell_ring(&bell);
    await_leaving(SUSPENDED);
    pthread_mutex_unlock(&commanding);
}

enum http_status resume_threads(struct call *call)
{
    (void)call;
    suspension_end();
    return HTTP_OK;
}

void suspension_describe(json_object *status)
{
    bool suspended = atomic_load(&state) == SUSPENDED;
    json_put_bool(status, "suspended", suspended);
    if (suspended)
        json_put_int(status, "suspendedUntil", atomic_load(&deadline));
}

static struct {
    atomic_int status;
    atomic_bool halt;
} ending;

/* On a thread of its own, as the caller is owed an answer and this never returns. */
static void end_jvm(void *argument)
{
    (void)argument;
    JNIEnv *jni = jvm_enter();
    if (!jni) {
        if (!jvm_exiting())
            agent_log("cannot terminate the JVM: it has no room for another thread");
        return;
    }
    jobject runtime =
        jvm_call_static(jni, jvm_class(jni, "java/lang/Runtime"), "getRuntime", "()Ljava/lang/Runtime;").l;
    jvm_call(jni, runtime, ending.halt ? "halt" : "exit", "(I)V", (jint)ending.status);
    struct error error;
    if (jvm_threw_error(jni, "cannot terminate the JVM", &error))
        agent_log("%s", error.text);
    jvm_leave();
}

enum http_status terminate_jvm(struct call *call)
{
    json_object *given = json_get(call->parameters, "status");
    int64_t status = given ? json_object_get_int64(given) : UINT8_MAX;
    if (status < 0 || status > UINT8_MAX)
        return call_fail(call, HTTP_BAD_REQUEST, "\"status\" must be from 0 to %d", UINT8_MAX);
    suspension_end();
    ending.status = (int)status;
    ending.halt = json_get_bool(call->parameters, "halt");
    event_mark("mode", "terminated");
    return worker_start("jspike-exit", end_jvm, NULL, &call->error) ? HTTP_OK : HTTP_UNAVAILABLE;
}
