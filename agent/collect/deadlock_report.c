#include "collect/deadlock_report.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"
#include "jvm/management.h"

#include <string.h>

enum { STACK_FRAMES = 128, MOST_THREADS = 512 };

#define RETURNS_STRING "()Ljava/lang/String;"

struct waiter {
    struct stuck_thread thread;
    int64_t owner;
    json_object *json;
    json_object *deadlock; /* that it is part of, borrowed */
};

struct waiters {
    ARRAY(struct waiter) list;
    struct map by_id;
};

static struct waiter *find(const struct waiters *waiters, int64_t java_id)
{
    uint32_t place = map_get(&waiters->by_id, (uint64_t)java_id);
    return place ? &waiters->list.items[place - 1] : NULL;
}

static void add(struct waiters *waiters, struct stuck_thread thread)
{
    struct waiter *known = find(waiters, thread.java_id);
    if (known)
        known->thread = thread;
    else if (waiters->list.count < MOST_THREADS && array_push(&waiters->list, (struct waiter){ thread }))
        map_put(&waiters->by_id, (uint64_t)thread.java_id, (uint32_t)waiters->list.count);
}

static const char *text_of(JNIEnv *jni, jobject object, const char *getter, char text[NAME_BYTES])
{
    jstring string = jvm_call(jni, object, getter, RETURNS_STRING).l;
    jvm_string(jni, string, text, NAME_BYTES);
    if (string)
        JNI(DeleteLocalRef, string);
    return text;
}

static json_object *describe_stack(JNIEnv *jni, jobject info)
{
    json_object *stack = json_object_new_array();
    jobjectArray elements = jvm_call(jni, info, "getStackTrace", "()[Ljava/lang/StackTraceElement;").l;
    jsize count = elements ? JNI(GetArrayLength, elements) : 0;
    for (jsize i = 0; i < count && !(*jni)->ExceptionCheck(jni); i++) {
        jobject element = JNI(GetObjectArrayElement, elements, i);
        char text[NAME_BYTES];
        struct buffer frame = { 0 };
        text_of(jni, element, "getClassName", text);
        /* A hidden class has its address after a slash. */
        buffer_printf(&frame, "%.*s.", (int)strcspn(text, "/"), text);
        buffer_printf(&frame, "%s", text_of(jni, element, "getMethodName", text));
        jint line = jvm_call(jni, element, "getLineNumber", "()I").i;
        if (line > 0)
            buffer_printf(&frame, ":%d", line);
        json_append(stack, json_object_new_string(buffer_text(&frame)));
        buffer_release(&frame);
        JNI(DeleteLocalRef, element);
    }
    return stack;
}

static void describe(JNIEnv *jni, jobject info, struct waiter *waiter)
{
    char text[NAME_BYTES];
    jobject state = jvm_call(jni, info, "getThreadState", "()Ljava/lang/Thread$State;").l;
    waiter->owner = jvm_call(jni, info, "getLockOwnerId", "()J").j;
    waiter->json = json_object_new_object();
    json_put_text(waiter->json, "name", text_of(jni, info, "getThreadName", text));
    json_put_int(waiter->json, "javaId", waiter->thread.java_id);
    json_put_text(waiter->json, "lock", text_of(jni, info, "getLockName", text));
    json_put_text(waiter->json, "lockKind",
                  strcmp(text_of(jni, state, "name", text), "BLOCKED") == 0 ? "monitor" : "lock");
    json_put_text(waiter->json, "owner", text_of(jni, info, "getLockOwnerName", text));
    json_put_int(waiter->json, "ownerJavaId", waiter->owner);
    json_put(waiter->json, "stack", describe_stack(jni, info));
}

static void describe_all(JNIEnv *jni, jobject bean, struct waiters *waiters)
{
    jsize count = (jsize)waiters->list.count;
    jlongArray ids = JNI(NewLongArray, count);
    for (jsize i = 0; ids && i < count; i++)
        JNI(SetLongArrayRegion, ids, i, 1, &(jlong){ waiters->list.items[i].thread.java_id });
    jobjectArray infos =
        jvm_call(jni, bean, "getThreadInfo", "([JI)[Ljava/lang/management/ThreadInfo;", ids, STACK_FRAMES).l;
    for (jsize i = 0; infos && i < count && !(*jni)->ExceptionCheck(jni) && JNI(PushLocalFrame, 16) == JNI_OK;
         i++) {
        jobject info = JNI(GetObjectArrayElement, infos, i);
        if (info)
            describe(jni, info, &waiters->list.items[i]);
        JNI(PopLocalFrame, NULL);
    }
}

/* Following owners for as many steps as there are threads ends inside a cycle, if it leads to one. */
static struct waiter *cycle_behind(const struct waiters *waiters, struct waiter *waiter)
{
    for (size_t step = 0; waiter && step < waiters->list.count; step++)
        waiter = waiter->json ? find(waiters, waiter->owner) : NULL;
    return waiter;
}

static void add_cycle(const struct waiters *waiters, struct waiter *member, json_object *deadlocks)
{
    json_object *deadlock = json_append(deadlocks, json_object_new_object());
    json_object *cycle = json_put(deadlock, "cycle", json_object_new_array());
    json_put(deadlock, "bystanders", json_object_new_array());
    /* It starts with its oldest thread, so that it reads the same each time. */
    struct waiter *first = member;
    for (struct waiter *next = find(waiters, member->owner); next != member;
         next = find(waiters, next->owner))
        first = next->thread.java_id < first->thread.java_id ? next : first;
    int64_t since = 0;
    member = first;
    do {
        member->deadlock = deadlock;
        since = MAX(since, member->thread.since);
        json_append(cycle, json_object_get(member->json));
        member = find(waiters, member->owner);
    } while (member != first);
    json_put_int(deadlock, "since", since);
}

/* The first `deadlocked` waiters are those that the JVM named. Some releases count bystanders among them. */
static json_object *sort_out(const struct waiters *waiters, size_t deadlocked)
{
    json_object *deadlocks = json_object_new_array();
    for (size_t i = 0; i < waiters->list.count; i++) {
        struct waiter *waiter = &waiters->list.items[i];
        struct waiter *member = cycle_behind(waiters, waiter);
        if (member && !member->deadlock && i < deadlocked)
            add_cycle(waiters, member, deadlocks);
        if (member && member->deadlock && !waiter->deadlock)
            json_append(json_get(member->deadlock, "bystanders"), json_object_get(waiter->json));
    }
    return deadlocks;
}

json_object *deadlock_report(JNIEnv *jni, const struct stuck_thread *stuck, size_t count, struct error *error)
{
    static const char cannot[] = "the JVM could not check them";
    if (JNI(PushLocalFrame, 32) != JNI_OK) {
        jvm_threw_error(jni, cannot, error);
        return NULL;
    }
    struct waiters waiters = { 0 };
    jobject bean = management_bean(jni, "getThreadMXBean", "java/lang/management/ThreadMXBean");
    jlongArray ids = jvm_call(jni, bean, "findDeadlockedThreads", "()[J").l;
    for (jsize i = 0; ids && i < JNI(GetArrayLength, ids); i++) {
        jlong id = 0;
        JNI(GetLongArrayRegion, ids, i, 1, &id);
        add(&waiters, (struct stuck_thread){ id, jvm_now() });
    }
    size_t deadlocked = waiters.list.count;
    for (size_t i = 0; deadlocked && i < count; i++)
        add(&waiters, stuck[i]);
    if (deadlocked)
        describe_all(jni, bean, &waiters);
    json_object *deadlocks = jvm_threw_error(jni, cannot, error) ? NULL : sort_out(&waiters, deadlocked);
    JNI(PopLocalFrame, NULL);
    for (size_t i = 0; i < waiters.list.count; i++)
        json_object_put(waiters.list.items[i].json);
    array_release(&waiters.list);
    map_release(&waiters.by_id);
    return deadlocks;
}
