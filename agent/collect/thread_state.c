#include "collect/thread_state.h"

#include "collect/vm_threads.h"

#include <string.h>

/* A thread that waits for a monitor wakes now and then to try it again, but uses less CPU time than this. */
#define SOME_PROGRESS (2 * MILLISECOND)

static struct {
    bool tried;
    jfieldID blocker;
    jfieldID owner;
    jclass ownable;
    jclass read_write;
} locks;

static jclass keep_class(JNIEnv *jni, const char *name)
{
    jclass class = jvm_class(jni, name);
    return class ? JNI(NewGlobalRef, class) : NULL;
}

static bool find_lock_classes(JNIEnv *jni)
{
    if (!locks.tried) {
        locks.ownable = keep_class(jni, "java/util/concurrent/locks/AbstractOwnableSynchronizer");
        locks.read_write = keep_class(jni, "java/util/concurrent/locks/ReentrantReadWriteLock$Sync");
        locks.owner = jvm_field(jni, locks.ownable, "exclusiveOwnerThread", "Ljava/lang/Thread;");
        locks.blocker =
            jvm_field(jni, jvm_class(jni, "java/lang/Thread"), "parkBlocker", "Ljava/lang/Object;");
        locks.tried = true;
        jvm_threw(jni);
    }
    return locks.blocker != NULL;
}

/* Latches, semaphores and queues park their threads too, but only a lock has an owner, or readers. */
static bool parked_on_lock(JNIEnv *jni, jthread object, int64_t *owner_id)
{
    jobject blocker = find_lock_classes(jni) ? JNI(GetObjectField, object, locks.blocker) : NULL;
    if (!blocker)
        return false;
    jthread owner =
        JNI(IsInstanceOf, blocker, locks.ownable) ? JNI(GetObjectField, blocker, locks.owner) : NULL;
    bool is_lock = owner || JNI(IsInstanceOf, blocker, locks.read_write);
    *owner_id = java_thread_of(jni, owner).java_id;
    if (owner)
        JNI(DeleteLocalRef, owner);
    JNI(DeleteLocalRef, blocker);
    return is_lock;
}

/* Java calls a thread runnable while it sleeps in a system call, or inside the JVM. */
static bool asleep(const struct tracked_thread *thread, int64_t cpu)
{
    if (clock_read(thread->clock) != cpu)
        return false;
    char stat[96];
    read_task_file(thread->os_id, "stat", stat, sizeof stat);
    const char *name_end = strrchr(stat, ')');
    return name_end && name_end[1] && name_end[2] != 'R';
}

void thread_state_read(JNIEnv *jni, struct tracked_thread *thread, jthread object, int64_t cpu, int64_t now)
{
    jint bits = 0;
    JVMTI(GetThreadState, object, &bits);
    enum thread_state state = STATE_WAITING;
    uintptr_t lock = 0;
    int64_t owner = 0;
    if (!(bits & JVMTI_THREAD_STATE_ALIVE)) {
        state = STATE_GONE;
    } else if (bits & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) {
        state = STATE_BLOCKED;
        /* One that takes its monitor back after Object.wait has none pending. */
        lock = MAX(java_thread_pending_monitor(&thread->java), UNKNOWN_MONITOR);
    } else if (bits & JVMTI_THREAD_STATE_PARKED && parked_on_lock(jni, object, &owner)) {
        state = STATE_BLOCKED;
        /* A thread owns any number of locks, but for finding cycles they are one. A timed wait ends by
         * itself. */
        lock = bits & JVMTI_THREAD_STATE_WAITING_INDEFINITELY ? (uintptr_t)owner : 0;
    } else if (bits & JVMTI_THREAD_STATE_RUNNABLE) {
        state = !asleep(thread, cpu)                  ? STATE_RUNNING
                : bits & JVMTI_THREAD_STATE_IN_NATIVE ? STATE_IO
                                                      : STATE_WAITING;
    }
    if (lock != thread->poll.lock || cpu - thread->poll.cpu > SOME_PROGRESS)
        thread->poll.blocked_since = now;
    thread->poll.lock = lock;
    thread->poll.lock_is_monitor = bits & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
    thread->poll.state = state;
    thread->poll.cpu = cpu;
}
