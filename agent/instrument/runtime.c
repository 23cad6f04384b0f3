#include "instrument/runtime.h"

#include "base/array.h"

#include <pthread.h>
#include <string.h>

struct embedded_class {
    const char *name;
    const char *bytes;
    size_t length;
};

static const struct embedded_class embedded[] = {
#include "runtime_classes.inc"
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jclass defined[COUNT_OF(embedded)];
static bool ready[COUNT_OF(embedded)];

static bool belongs_to(size_t index, const char *outer)
{
    size_t length = strlen(outer);
    const char *name = embedded[index].name;
    return strncmp(name, outer, length) == 0 && (name[length] == 0 || name[length] == '$');
}

/* A class cannot be defined before its superclass, so go round for as long as that gets further. */
static bool define_family(JNIEnv *jni, const char *outer, struct error *error)
{
    bool progress = true;
    bool complete = false;
    while (progress && !complete) {
        progress = false;
        complete = true;
        for (size_t i = 0; i < COUNT_OF(embedded); i++) {
            if (defined[i] || !belongs_to(i, outer))
                continue;
            jclass class = JNI(DefineClass, embedded[i].name, NULL, (const jbyte *)embedded[i].bytes,
                               (jsize)embedded[i].length);
            if (jvm_threw_error(jni, "the JVM refused the hooks' classes", error)) {
                complete = false;
            } else {
                defined[i] = JNI(NewGlobalRef, class);
                JNI(DeleteLocalRef, class);
                progress = true;
            }
        }
    }
    return complete;
}

/* Under the lock. */
static struct {
    jclass class;
    const JNINativeMethod *natives;
    size_t count;
} unbound;

static void JNICALL bind_when_linked(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)ti;
    (void)thread;
    if (unbound.count && JNI(IsSameObject, class, unbound.class)) {
        JNI(RegisterNatives, class, unbound.natives, (jint)unbound.count);
        unbound.count = 0;
    }
}

/* The JVM warns on the application's standard output when natives of java.base are bound by anything but its
 * own code. So Class.forName links the class, and they are bound from within that call. */
static void bind_natives(JNIEnv *jni, size_t index, const JNINativeMethod *natives, size_t count)
{
    unbound.class = defined[index];
    unbound.natives = natives;
    unbound.count = count;
    jvmtiEnv *ti = NULL;
    jthread self = NULL;
    if (JVMTI(GetCurrentThread, &self) == JVMTI_ERROR_NONE &&
        (*jvm.vm)->GetEnv(jvm.vm, (void **)&ti, JVMTI_VERSION_1_2) == JNI_OK) {
        char name[NAME_BYTES];
        jvm_class_name(defined[index], name, sizeof name);
        (*ti)->SetEventCallbacks(ti, &(jvmtiEventCallbacks){ .ClassPrepare = bind_when_linked },
                                 sizeof(jvmtiEventCallbacks));
        (*ti)->SetEventNotificationMode(ti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, self);
        jclass classes = jvm_class(jni, "java/lang/Class");
        jstring dotted = classes ? JNI(NewStringUTF, name) : NULL;
        jvm_call_static(jni, classes, "forName",
                        "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;", dotted, JNI_TRUE,
                        NULL);
        (*ti)->DisposeEnvironment(ti);
    }
    if (!(*jni)->ExceptionCheck(jni))
        bind_when_linked(NULL, jni, NULL, defined[index]);
}

static bool prepare(JNIEnv *jni, size_t index, const JNINativeMethod *natives, size_t native_count,
                    struct error *error)
{
    const char *outer = embedded[index].name;
    if (!define_family(jni, outer, error))
        return false;
    if (native_count)
        bind_natives(jni, index, natives, native_count);
    /* FindClass initialises, which a hook should never be the one to start. */
    for (size_t i = 0; i < COUNT_OF(embedded); i++)
        if (belongs_to(i, outer))
            JNI(DeleteLocalRef, jvm_class(jni, embedded[i].name));
    return !jvm_threw_error(jni, "the hooks' classes did not start", error);
}

jclass runtime_define(JNIEnv *jni, const char *name, const JNINativeMethod *natives, size_t native_count,
                      struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(embedded); i++) {
        if (strcmp(embedded[i].name, name) != 0)
            continue;
        pthread_mutex_lock(&lock);
        ready[i] = ready[i] || prepare(jni, i, natives, native_count, error);
        jclass class = ready[i] ? defined[i] : NULL;
        pthread_mutex_unlock(&lock);
        return class;
    }
    error_set(error, "the agent was built without %s", name);
    return NULL;
}
