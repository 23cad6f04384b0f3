#include "control/triggers/method_hooks.h"

#include "control/triggers/actions.h"
#include "control/triggers/list.h"
#include "instrument/runtime.h"

#include <string.h>

#define RUNTIME RUNTIME_PREFIX "Triggers"
#define OBJECT "Ljava/lang/Object;"
/* Each is passed both as a reference and as a number, so that one hook fits every method. */
#define ARGUMENTS \
    HOOK_ARGUMENT(0), HOOK_ARGUMENT(1), HOOK_ARGUMENT(2), HOOK_ARGUMENT(3), HOOK_ARGUMENT(4), HOOK_ARGUMENT(5)
#define ENTER                                                                            \
    {                                                                                    \
        "enter", "(I" OBJECT OBJECT OBJECT OBJECT OBJECT OBJECT OBJECT "JJJJJJ)" OBJECT, \
        {                                                                                \
            HOOK_SITE, HOOK_THIS, ARGUMENTS, ARGUMENTS                                   \
        }                                                                                \
    }
#define THREW                            \
    {                                    \
        "threw", "(" OBJECT OBJECT ")V", \
        {                                \
            HOOK_EXCEPTION, HOOK_CARRIED \
        }                                \
    }

static const struct hook reference_hook = {
    RUNTIME, ENTER, { "returned", "(" OBJECT OBJECT ")V", { HOOK_RESULT, HOOK_CARRIED } }, THREW
};
static const struct hook number_hook = {
    RUNTIME, ENTER, { "returned", "(J" OBJECT ")V", { HOOK_RESULT, HOOK_CARRIED } }, THREW
};

/* The places in JspikeTriggers' two arrays that follow the arguments. */
enum { SELF = WATCHED_ARGUMENTS, NUMBERS };
enum { METHOD = WATCHED_ARGUMENTS, TRIGGER_ID, NUMBER_COUNT };

/* The hooked method, or 0 if this call of it is to be left alone. */
static jlong JNICALL begin(JNIEnv *jni, jclass class, jint id)
{
    enum { HOOKED_METHOD_DEPTH = 2 };
    (void)jni;
    (void)class;
    jmethodID method = NULL;
    jlocation location = 0;
    if (trigger_is_ready(id) && !jvm_thread_is_ours() && !actions_under_way() && !jvm_exiting())
        JVMTI(GetFrameLocation, NULL, HOOKED_METHOD_DEPTH, &method, &location);
    return (jlong)(intptr_t)method;
}

/* A call counts as one firing, at the first of its phases that has actions. Returns whether to follow it on.
 */
static bool act(JNIEnv *jni, struct trigger *trigger, enum trigger_phase phase,
                const struct watched_call *call)
{
    bool counted_on_entry = trigger_acts_at(trigger, AT_ENTER) || !trigger->actions.count;
    if (phase == AT_ENTER ? !counted_on_entry : !trigger_acts_at(trigger, phase))
        return true;
    if ((phase == AT_ENTER || !counted_on_entry) && !trigger_claim(trigger))
        return false;
    actions_run(jni, trigger, phase, call);
    return true;
}

static jboolean JNICALL reach(JNIEnv *jni, jclass class, jobjectArray references, jint phase, jobject outcome,
                              jlong number)
{
    (void)class;
    jlong numbers[NUMBER_COUNT];
    JNI(GetLongArrayRegion, JNI(GetObjectArrayElement, references, NUMBERS), 0, NUMBER_COUNT, numbers);
    if (jvm_threw(jni) || jvm_exiting())
        return false;
    struct watched_call call = { .method = (jmethodID)(intptr_t)numbers[METHOD],
                                 .self = JNI(GetObjectArrayElement, references, SELF),
                                 .returned = phase == AT_RETURN,
                                 .result = outcome,
                                 .result_number = number,
                                 .exception = phase == AT_EXCEPTION ? outcome : NULL };
    for (jsize i = 0; i < WATCHED_ARGUMENTS; i++) {
        call.references[i] = JNI(GetObjectArrayElement, references, i);
        call.numbers[i] = numbers[i];
    }
    struct trigger *trigger = trigger_list_find((int)numbers[TRIGGER_ID]);
    bool follow = trigger && act(jni, trigger, phase, &call);
    trigger_release(trigger);
    return follow;
}

static bool wants_method(const struct hook_set *set, const struct hooked_method *method,
                         struct hook_choice *choice)
{
    struct trigger *trigger = set->context;
    choice->hook = strchr("ZBCSIJ", strchr(method->descriptor, ')')[1]) ? &number_hook : &reference_hook;
    return method_pattern_takes(&trigger->method, method->descriptor);
}

bool method_hooks_install(JNIEnv *jni, struct trigger *trigger, struct error *error)
{
    static const JNINativeMethod natives[] = {
        { "begin", "(I)J", (void *)begin },
        { "reach", "([" OBJECT "I" OBJECT "J)Z", (void *)reach },
    };
    if (trigger->event != ON_METHOD)
        return true;
    const struct method_pattern *pattern = &trigger->method;
    trigger->rule = (struct hook_rule){ .classes = pattern->class,
                                        .supertypes = pattern->supertype[0] ? pattern->supertype : NULL,
                                        .methods = pattern->method,
                                        .hook = &reference_hook,
                                        .site = trigger->id };
    trigger->hooks = (struct hook_set){ "a trigger", &trigger->rule, 1, NULL, wants_method, trigger };
    return runtime_define(jni, RUNTIME, natives, COUNT_OF(natives), error) &&
           hooks_install(jni, &trigger->hooks, error);
}

void method_hooks_remove(JNIEnv *jni, struct trigger *trigger)
{
    if (trigger->event == ON_METHOD)
        hooks_remove(jni, &trigger->hooks);
}
