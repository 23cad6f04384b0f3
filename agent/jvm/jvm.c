#include "jvm/jvm.h"

#include "jvm/java_text.h"
#include "jvm/perf_counters.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct jvm jvm;

static pthread_key_t ours;
static jthreadGroup system_group;
static atomic_bool exiting;
static atomic_int inside;

/* The JVM's age: by its own counter, or where performance data is off, the age of its process. */
static int64_t uptime(void)
{
    const volatile int64_t *counter = perf_counter("sun.rt.createVmBeginTime");
    int64_t created = counter ? *counter : 0;
    if (created > 0 && created * MILLISECOND < clock_read(CLOCK_REALTIME))
        return clock_read(CLOCK_REALTIME) - created * MILLISECOND;
    enum { FIELDS_BEFORE_START_TIME = 20 };
    char stat[1024] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return 0;
    const char *field = fread(stat, 1, sizeof stat - 1, file) ? strrchr(stat, ')') : NULL;
    fclose(file);
    for (int i = 0; field && i < FIELDS_BEFORE_START_TIME; i++)
        field = strchr(field + 1, ' ');
    int64_t age = field ? clock_read(CLOCK_BOOTTIME) - atoll(field) * SECOND / sysconf(_SC_CLK_TCK) : 0;
    return age > 0 ? age : 0;
}

bool jvm_connect(JavaVM *vm, bool attached, struct error *error)
{
    jvm.vm = vm;
    jvm.attached = attached;
    if ((*vm)->GetEnv(vm, (void **)&jvm.ti, JVMTI_VERSION_1_2) != JNI_OK)
        return fail(error, "this JVM has no JVMTI");
    if (pthread_key_create(&ours, NULL) != 0)
        return fail(error, "the process has no thread-local key left");
    /* A program that embeds the JVM may not have made its symbols global. */
    Dl_info place;
    if (dladdr((void *)(*vm)->GetEnv, &place))
        jvm.library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    jint version = 0;
    JVMTI(GetVersionNumber, &version);
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    jvm.release = major < 9 ? 8 : major;
    jvm.origin = clock_monotonic() - (attached ? uptime() : 0);

    /* Asked for one by one: a request is all or nothing. Holding these costs the application nothing. */
    JVMTI(AddCapabilities, &(jvmtiCapabilities){ .can_generate_garbage_collection_events = 1 });
    JVMTI(AddCapabilities, &(jvmtiCapabilities){ .can_get_line_numbers = 1 });
    return true;
}

void jvm_set_event(jvmtiEvent event, bool enabled)
{
    JVMTI(SetEventNotificationMode, enabled ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

void jvm_deallocate(void *memory)
{
    if (memory)
        JVMTI(Deallocate, memory);
}

void jvm_property(const char *name, char *value, size_t size)
{
    char *text = NULL;
    JVMTI(GetSystemProperty, name, &text);
    java_text(value, size, text);
    jvm_deallocate(text);
}

bool jvm_thread_is_ours(void)
{
    return pthread_getspecific(ours) != NULL;
}

JNIEnv *jvm_enter(void)
{
    char name[16] = "";
    pthread_setspecific(ours, &jvm);
    pthread_getname_np(pthread_self(), name, sizeof name);
    JavaVMAttachArgs arguments = { JNI_VERSION_1_6, name, __atomic_load_n(&system_group, __ATOMIC_ACQUIRE) };
    JNIEnv *jni = NULL;
    atomic_fetch_add(&inside, 1);
    if (!jvm_exiting() && (*jvm.vm)->AttachCurrentThreadAsDaemon(jvm.vm, (void **)&jni, &arguments) == JNI_OK)
        return jni;
    atomic_fetch_sub(&inside, 1);
    return NULL;
}

void jvm_find_system_group(JNIEnv *jni)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    if (JVMTI(GetTopThreadGroups, &count, &groups) == JVMTI_ERROR_NONE && count > 0)
        __atomic_store_n(&system_group, JNI(NewGlobalRef, groups[0]), __ATOMIC_RELEASE);
    jvm_deallocate(groups);
}

void jvm_leave(void)
{
    (*jvm.vm)->DetachCurrentThread(jvm.vm);
    atomic_fetch_sub(&inside, 1);
}

void jvm_begin_exit(void)
{
    atomic_store(&exiting, true);
}

bool jvm_exiting(void)
{
    return atomic_load(&exiting);
}

void jvm_await_leaving(int64_t patience)
{
    for (int64_t deadline = clock_monotonic() + patience;
         atomic_load(&inside) && clock_monotonic() < deadline;)
        usleep(50);
}

bool jvm_threw(JNIEnv *jni)
{
    if (!(*jni)->ExceptionCheck(jni))
        return false;
    (*jni)->ExceptionClear(jni);
    return true;
}

bool jvm_threw_error(JNIEnv *jni, const char *what, struct error *error)
{
    jthrowable exception = (*jni)->ExceptionOccurred(jni);
    if (!jvm_threw(jni))
        return false;
    char text[NAME_BYTES];
    jvm_string(jni, jvm_call(jni, exception, "toString", "()Ljava/lang/String;").l, text, sizeof text);
    jvm_threw(jni);
    error_set(error, "%s: %s", what, *text ? text : "the Java heap is full");
    return true;
}

jclass jvm_class(JNIEnv *jni, const char *name)
{
    return (*jni)->ExceptionCheck(jni) ? NULL : JNI(FindClass, name);
}

static jvalue checked(JNIEnv *jni, jvalue result)
{
    return (*jni)->ExceptionCheck(jni) ? (jvalue){ .j = 0 } : result;
}

jvalue jvm_call(JNIEnv *jni, jobject object, const char *name, const char *signature, ...)
{
    jvalue result = { .j = 0 };
    if (!object || (*jni)->ExceptionCheck(jni))
        return result;
    jclass class = JNI(GetObjectClass, object);
    jmethodID method = JNI(GetMethodID, class, name, signature);
    JNI(DeleteLocalRef, class);
    if (!method)
        return result;
    va_list arguments;
    va_start(arguments, signature);
    switch (strchr(signature, ')')[1]) {
    case 'V':
        JNI(CallVoidMethodV, object, method, arguments);
        break;
    case 'I':
        result.i = JNI(CallIntMethodV, object, method, arguments);
        break;
    case 'J':
        result.j = JNI(CallLongMethodV, object, method, arguments);
        break;
    default:
        result.l = JNI(CallObjectMethodV, object, method, arguments);
    }
    va_end(arguments);
    return checked(jni, result);
}

jvalue jvm_call_static(JNIEnv *jni, jclass class, const char *name, const char *signature, ...)
{
    jvalue result = { .j = 0 };
    jmethodID method =
        class && !(*jni)->ExceptionCheck(jni) ? JNI(GetStaticMethodID, class, name, signature) : NULL;
    if (!method)
        return result;
    va_list arguments;
    va_start(arguments, signature);
    if (strchr(signature, ')')[1] == 'V')
        JNI(CallStaticVoidMethodV, class, method, arguments);
    else
        result.l = JNI(CallStaticObjectMethodV, class, method, arguments);
    va_end(arguments);
    return checked(jni, result);
}

jfieldID jvm_field(JNIEnv *jni, jclass class, const char *name, const char *signature)
{
    return class && !(*jni)->ExceptionCheck(jni) ? JNI(GetFieldID, class, name, signature) : NULL;
}

void jvm_string(JNIEnv *jni, jstring string, char *text, size_t size)
{
    const char *bytes = string && !(*jni)->ExceptionCheck(jni) ? JNI(GetStringUTFChars, string, NULL) : NULL;
    java_text(text, size, bytes);
    if (bytes)
        JNI(ReleaseStringUTFChars, string, bytes);
}

void jvm_class_name(jclass class, char *name, size_t size)
{
    char *signature = NULL;
    JVMTI(GetClassSignature, class, &signature, NULL);
    java_text(name, size, signature);
    java_type_name(name, size);
    jvm_deallocate(signature);
}
