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

static bool prepare(JNIEnv *jni, size_t index, const JNINativeMethod *natives, size_t native_count,
                    struct error *error)
{
    const char *outer = embedded[index].name;
    if (!define_family(jni, outer, error))
        return false;
    if (native_count)
        JNI(RegisterNatives, defined[index], natives, (jint)native_count);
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
