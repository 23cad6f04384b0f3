/* The least that a sampler built on AsyncGetCallTrace can do: every 10 ms of CPU time, call it and drop the
 * result. */
#include <dlfcn.h>
#include <jvmti.h>
#include <signal.h>
#include <sys/time.h>

enum { DEPTH = 2048 };

struct call_frame {
    jint bci;
    jmethodID method;
};

struct call_trace {
    JNIEnv *jni;
    jint depth;
    struct call_frame *frames;
};

static void (*async_get_call_trace)(struct call_trace *trace, jint depth, void *context);
static __thread JNIEnv *thread_jni __attribute__((tls_model("initial-exec")));

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    struct call_frame frames[DEPTH];
    if (thread_jni)
        async_get_call_trace(&(struct call_trace){ thread_jni, 0, frames }, DEPTH, context);
}

static void JNICALL on_class(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)jni, (void)thread;
    jint count = 0;
    jmethodID *methods = NULL;
    if ((*ti)->GetClassMethods(ti, class, &count, &methods) == JVMTI_ERROR_NONE)
        (*ti)->Deallocate(ti, (unsigned char *)methods);
}

static void JNICALL on_thread_start(jvmtiEnv *ti, JNIEnv *jni, jthread thread)
{
    (void)ti, (void)thread;
    thread_jni = jni;
}

static void JNICALL on_thread_end(jvmtiEnv *ti, JNIEnv *jni, jthread thread)
{
    (void)ti, (void)jni, (void)thread;
    thread_jni = NULL;
}

static void JNICALL on_vm_init(jvmtiEnv *ti, JNIEnv *jni, jthread thread)
{
    jint count = 0;
    jclass *classes = NULL;
    (*ti)->GetLoadedClasses(ti, &count, &classes);
    for (jint i = 0; i < count; i++)
        on_class(ti, jni, thread, classes[i]);
    thread_jni = jni;
    sigaction(SIGPROF, &(struct sigaction){ .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART },
              NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 10000 }, { 0, 10000 } }, NULL);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    static const jvmtiEventCallbacks callbacks = { .VMInit = on_vm_init,
                                                   .ThreadStart = on_thread_start,
                                                   .ThreadEnd = on_thread_end,
                                                   .ClassLoad = on_class,
                                                   .ClassPrepare = on_class };
    static const jvmtiEvent events[] = { JVMTI_EVENT_VM_INIT, JVMTI_EVENT_THREAD_START,
                                         JVMTI_EVENT_THREAD_END, JVMTI_EVENT_CLASS_LOAD,
                                         JVMTI_EVENT_CLASS_PREPARE };
    jvmtiEnv *ti = NULL;
    *(void **)&async_get_call_trace = dlsym(RTLD_DEFAULT, "AsyncGetCallTrace");
    if (!async_get_call_trace || (*vm)->GetEnv(vm, (void **)&ti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    (*ti)->SetEventCallbacks(ti, &callbacks, sizeof callbacks);
    for (size_t i = 0; i < sizeof events / sizeof events[0]; i++)
        (*ti)->SetEventNotificationMode(ti, JVMTI_ENABLE, events[i], NULL);
    return JNI_OK;
}
