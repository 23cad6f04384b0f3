#include "control/triggers/out_of_memory.h"

#include "collect/notes.h"
#include "collect/telemetry.h"
#include "control/triggers/actions.h"

#include <pthread.h>

static jvmtiEnv *ti;
/* Asking the JVM for a heap dump takes some of the heap, so this much is put by until then. */
static _Atomic(jobject) reserve;

static void release_reserve(JNIEnv *jni)
{
    jobject held = atomic_exchange(&reserve, NULL);
    if (held)
        JNI(DeleteGlobalRef, held);
}

/* Large enough to free a whole region of G1, which is a 2,048th of the heap, rounded up. */
static void take_reserve(JNIEnv *jni)
{
    int64_t bytes = MIN(MAX(telemetry_heap(jni).max / 512, 4 << 20), 64 << 20);
    jobject array = JNI(NewByteArray, (jsize)bytes);
    if (!jvm_threw(jni))
        atomic_store(&reserve, JNI(NewGlobalRef, array));
    JNI(DeleteLocalRef, array);
}

static void JNICALL on_exhausted(jvmtiEnv *env, JNIEnv *jni, jint flags, const void *reserved,
                                 const char *description)
{
    /* Other threads that run out meanwhile wait here, or their errors might end the JVM in mid-snapshot. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)env;
    (void)reserved;
    (void)description;
    if (!(flags & JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR) || jvm_thread_is_ours() || actions_under_way())
        return;
    /* Not for ever: the actions may need a lock that this thread holds. */
    struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + MINUTE);
    if (pthread_mutex_timedlock(&lock, &deadline) != 0)
        return;
    release_reserve(jni);
    actions_fire_all(jni, ON_OUT_OF_MEMORY);
    pthread_mutex_unlock(&lock);
}

static bool connect(void)
{
    static const jvmtiEventCallbacks callbacks = { .ResourceExhausted = on_exhausted };
    static const jvmtiCapabilities wanted = { .can_generate_resource_exhaustion_heap_events = 1,
                                              .can_generate_resource_exhaustion_threads_events = 1 };
    return (ti || (*jvm.vm)->GetEnv(jvm.vm, (void **)&ti, JVMTI_VERSION_1_2) == JNI_OK) &&
           (*ti)->AddCapabilities(ti, &wanted) == JVMTI_ERROR_NONE &&
           (*ti)->SetEventCallbacks(ti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE;
}

void out_of_memory_watch(JNIEnv *jni, const struct trigger_set *set)
{
    bool wanted = false;
    bool saves_heap = false;
    for (size_t i = 0; i < set->count; i++) {
        const struct trigger *trigger = set->items[i];
        wanted |= trigger->event == ON_OUT_OF_MEMORY;
        for (size_t k = 0; trigger->event == ON_OUT_OF_MEMORY && k < trigger->actions.count; k++)
            saves_heap |= action_saves_heap(&trigger->actions.items[k]);
    }
    if (wanted && !connect())
        notes_add("This JVM does not report OutOfMemoryError, so no trigger fires on it.");
    if (ti)
        (*ti)->SetEventNotificationMode(ti, wanted ? JVMTI_ENABLE : JVMTI_DISABLE,
                                        JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL);
    if (!saves_heap)
        release_reserve(jni);
    else if (!atomic_load(&reserve))
        take_reserve(jni);
}
