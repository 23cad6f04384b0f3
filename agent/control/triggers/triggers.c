#include "control/triggers/triggers.h"

#include "collect/worker.h"
#include "control/triggers/actions.h"
#include "control/triggers/disk_use.h"
#include "control/triggers/list.h"
#include "control/triggers/method_hooks.h"
#include "control/triggers/out_of_memory.h"
#include "control/triggers/watch.h"

#include <pthread.h>
#include <string.h>

/* Held while the list or its hooks change, and never while an action runs. */
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static bool watching;
static struct bell bell;

/* Takes the hooks of exhausted triggers out. Returns whether any trigger is set. */
static bool tidy(JNIEnv *jni)
{
    struct trigger_set set;
    pthread_mutex_lock(&changing);
    trigger_list_hold(&set);
    for (size_t i = 0; i < set.count; i++) {
        struct trigger *trigger = set.items[i];
        int methods = trigger->event == ON_METHOD ? (int)hooks_method_count(&trigger->hooks) : 0;
        if (methods > atomic_load(&trigger->hooked_methods)) {
            atomic_store(&trigger->hooked_methods, methods);
            trigger_list_touch();
        }
        if (methods && trigger_is_exhausted(trigger))
            method_hooks_remove(jni, trigger);
    }
    bool any = watching = set.count > 0;
    trigger_set_release(&set);
    pthread_mutex_unlock(&changing);
    return any;
}

static void watch(void *argument)
{
    (void)argument;
    JNIEnv *jni = NULL;
    while (!jvm_exiting() && !(jni = jvm_enter()))
        bell_wait(&bell, atomic_load(&bell.rung), SECOND);
    if (!jni)
        return;
    for (unsigned rung = atomic_load(&bell.rung); !jvm_exiting() && tidy(jni);
         rung = atomic_load(&bell.rung)) {
        struct trigger_set set;
        trigger_list_hold(&set);
        int64_t next = watch_look(jni, &set);
        trigger_set_release(&set);
        trigger_list_publish();
        bell_wait(&bell, rung, next - jvm_now());
    }
    jvm_leave();
}

static void unhook(JNIEnv *jni, const struct trigger_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        method_hooks_remove(jni, set->items[i]);
}

static bool prepare(JNIEnv *jni, struct trigger_set *added, struct error *error)
{
    trigger_list_number(added);
    for (size_t i = 0; i < added->count; i++) {
        struct trigger *trigger = added->items[i];
        if (!method_hooks_install(jni, trigger, error))
            return false;
        if (trigger->event == ON_METHOD)
            atomic_store(&trigger->hooked_methods, (int)hooks_method_count(&trigger->hooks));
        watch_begin(trigger);
    }
    watching = watching || (added->count && worker_start("jspike-triggers", watch, NULL, error));
    return watching || !added->count;
}

/* All or nothing. Empties `added`. */
static bool change(JNIEnv *jni, struct trigger_set *added, bool append, int64_t disk_limit,
                   struct error *error)
{
    struct trigger_set set;
    pthread_mutex_lock(&changing);
    trigger_list_hold(&set);
    bool changed =
        (!append || set.count + added->count <= MAX_TRIGGERS ||
         fail(error, "there can be at most %d triggers, and %zu are set", MAX_TRIGGERS, set.count)) &&
        prepare(jni, added, error);
    if (changed) {
        disk_use_set_limit(jni, disk_limit);
        trigger_list_adopt(added, append);
    }
    if (!changed || !append)
        unhook(jni, changed ? &set : added);
    trigger_set_release(added);
    trigger_set_release(&set);
    trigger_list_hold(&set);
    out_of_memory_watch(jni, &set);
    trigger_set_release(&set);
    pthread_mutex_unlock(&changing);
    trigger_list_publish();
    bell_ring(&bell);
    return changed;
}

enum http_status get_triggers(struct call *call)
{
    trigger_list_describe(call->reply);
    return HTTP_OK;
}

enum http_status set_triggers(struct call *call)
{
    json_object *text = json_get(call->parameters, "triggers");
    json_object *disk_limit = json_get(call->parameters, "diskLimit");
    if (!text)
        return call_fail(call, HTTP_BAD_REQUEST, "\"triggers\" is missing; an empty text removes them all");
    if (disk_limit && json_object_get_int64(disk_limit) < 1)
        return call_fail(call, HTTP_BAD_REQUEST, "\"diskLimit\" must be a positive number of bytes");
    struct trigger_set added = { 0 };
    return trigger_set_parse(&added, json_object_get_string(text), &call->error) &&
                   change(call->jni, &added, json_get_bool(call->parameters, "append"),
                          json_object_get_int64(disk_limit), &call->error)
               ? HTTP_OK
               : HTTP_BAD_REQUEST;
}

void triggers_on_start(JNIEnv *jni)
{
    actions_fire_all(jni, ON_JVM_START);
}

void triggers_on_exit(JNIEnv *jni)
{
    actions_fire_all(jni, ON_JVM_EXIT);
    trigger_list_publish();
}

void triggers_remove_all(JNIEnv *jni)
{
    struct trigger_set set;
    trigger_list_hold(&set);
    bool any = set.count;
    trigger_set_release(&set);
    if (any)
        change(jni, &set, false, 0, &(struct error){ 0 });
}

void triggers_wake(void)
{
    bell_ring(&bell);
}
