#include "collect/waited_lock.h"

#include "jvm/monitors.h"

#include <stdio.h>
#include <string.h>

#define LOCKS "java/util/concurrent/locks/"

static struct {
    jfieldID blocker, owner;
    jclass ownable, reentrant, read_write, stamped;
} known;

static jclass keep_class(JNIEnv *jni, const char *name)
{
    jclass class = jvm_class(jni, name);
    return class ? JNI(NewGlobalRef, class) : NULL;
}

bool waited_locks_init(JNIEnv *jni, struct error *error)
{
    if (known.blocker)
        return true;
    monitors_init();
    known.ownable = keep_class(jni, LOCKS "AbstractOwnableSynchronizer");
    known.reentrant = keep_class(jni, LOCKS "ReentrantLock$Sync");
    known.read_write = keep_class(jni, LOCKS "ReentrantReadWriteLock$Sync");
    known.stamped = keep_class(jni, LOCKS "StampedLock");
    known.owner = jvm_field(jni, known.ownable, "exclusiveOwnerThread", "Ljava/lang/Thread;");
    known.blocker = jvm_field(jni, jvm_class(jni, "java/lang/Thread"), "parkBlocker", "Ljava/lang/Object;");
    return !jvm_threw_error(jni, "the JDK's locks cannot be read", error);
}

static uintptr_t blocking_monitor(const struct tracked_thread *thread, jthread object)
{
    uintptr_t monitor = java_thread_pending_monitor(&thread->java);
    if (monitor || !(monitor = monitor_waited_on(&thread->java)))
        return monitor;
    /* After a notification, it must get the monitor back before Object.wait returns. */
    jint state = 0;
    JVMTI(GetThreadState, object, &state);
    return state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER ? monitor : 0;
}

/* 0 if nobody owns it. */
static int64_t owner_id(JNIEnv *jni, jobject blocker)
{
    jthread owner =
        JNI(IsInstanceOf, blocker, known.ownable) ? JNI(GetObjectField, blocker, known.owner) : NULL;
    int64_t id = java_thread_of(jni, owner).java_id;
    if (owner)
        JNI(DeleteLocalRef, owner);
    return id;
}

bool waited_lock_find(JNIEnv *jni, const struct tracked_thread *thread, jthread object,
                      struct waited_lock *lock)
{
    *lock = (struct waited_lock){ blocking_monitor(thread, object) };
    lock->identity = lock->monitor;
    if (lock->monitor)
        return true;
    if (!(lock->blocker = JNI(GetObjectField, object, known.blocker)))
        return false;
    bool ownable = JNI(IsInstanceOf, lock->blocker, known.ownable);
    lock->has_readers = JNI(IsInstanceOf, lock->blocker, ownable ? known.read_write : known.stamped);
    if (!lock->has_readers &&
        !(ownable && (JNI(IsInstanceOf, lock->blocker, known.reentrant) || owner_id(jni, lock->blocker)))) {
        waited_lock_release(jni, lock);
        return false;
    }
    jint hash = 0;
    JVMTI(GetObjectHashCode, lock->blocker, &hash);
    lock->identity = (uint32_t)hash;
    lock->has_readers &= ownable; /* a StampedLock does not say who has it, or how */
    return true;
}

bool waited_lock_still(JNIEnv *jni, const struct tracked_thread *thread, jthread object,
                       const struct waited_lock *lock)
{
    if (lock->monitor)
        return blocking_monitor(thread, object) == lock->monitor;
    jobject blocker = JNI(GetObjectField, object, known.blocker);
    bool same = JNI(IsSameObject, blocker, lock->blocker);
    if (blocker)
        JNI(DeleteLocalRef, blocker);
    return same;
}

void waited_lock_release(JNIEnv *jni, struct waited_lock *lock)
{
    if (lock->blocker)
        JNI(DeleteLocalRef, lock->blocker);
    lock->blocker = NULL;
}

/* Since JDK 23 a monitor may say only that some thread has it on its stack of locks. */
static struct tracked_thread *monitor_holder(uintptr_t monitor)
{
    struct tracked_thread *candidate = NULL;
    size_t candidates = 0;
    FOR_EACH_LIVE_THREAD (thread) {
        if (thread->root || !java_thread_may_own(&thread->java, monitor))
            continue;
        if (monitor_on_lock_stack(&thread->java, monitor))
            return thread;
        candidate = thread;
        candidates++;
    }
    return candidates == 1 ? candidate : NULL;
}

struct tracked_thread *waited_lock_holder(JNIEnv *jni, const struct waited_lock *lock)
{
    if (lock->monitor)
        return monitor_holder(lock->monitor);
    int64_t id = owner_id(jni, lock->blocker);
    FOR_EACH_LIVE_THREAD (thread) {
        if (id && thread->java.java_id == id)
            return thread;
    }
    return NULL;
}

static bool begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_locking_code(const char *class)
{
    return begins(class, "java.util.concurrent.locks.") || begins(class, "jdk.internal.misc.") ||
           strcmp(class, "sun.misc.Unsafe") == 0 || strcmp(class, "java.lang.Object") == 0;
}

static bool find_taker(JNIEnv *jni, struct raw_frame frame, struct method_names *names)
{
    uint32_t line = 0;
    if (frame.kind == RAW_METHOD_ID)
        return asgct_describe(jni, frame, names, &line) && !is_locking_code(names->owner);
    struct scope scopes[MAX_SCOPES];
    size_t count =
        frame.kind == RAW_INTERPRETED || frame.kind == RAW_COMPILED ? method_scopes(frame, scopes) : 0;
    for (size_t i = 0; i < count; i++)
        if (method_read_names(scopes[i].method, names) && !is_locking_code(names->owner))
            return true;
    return false;
}

void waited_lock_name(JNIEnv *jni, const struct waited_lock *lock, const struct raw_frame *frames,
                      size_t depth, char name[NAME_BYTES])
{
    char class[NAME_BYTES];
    if (lock->blocker) {
        jclass type = JNI(GetObjectClass, lock->blocker);
        jvm_class_name(type, class, sizeof class);
        JNI(DeleteLocalRef, type);
        /* ReentrantLock$NonfairSync and its like */
        if (begins(class, "java.util.concurrent.locks."))
            class[strcspn(class, "$")] = 0;
    } else if (!monitor_class_name(lock->monitor, class)) {
        snprintf(class, sizeof class, "a monitor");
    }
    bool telling = strchr(class, '.') ? !begins(class, "java.") : !strpbrk(class, " [");
    struct method_names taker;
    for (size_t i = 0; i < depth && !telling; i++) {
        if (!find_taker(jni, frames[i], &taker))
            continue;
        /* Inner classes and lambdas take their outer class's locks. */
        taker.owner[strcspn(taker.owner, "$")] = 0;
        if (begins(class, taker.owner))
            break;
        snprintf(name, NAME_BYTES, "%s in %s", class, taker.owner);
        return;
    }
    snprintf(name, NAME_BYTES, "%s", class);
}
