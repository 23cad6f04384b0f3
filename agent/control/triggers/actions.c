#include "control/triggers/actions.h"

#include "collect/probes.h"
#include "control/log.h"
#include "control/triggers/disk_use.h"
#include "control/triggers/list.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t acting;

static void create_key(void)
{
    pthread_key_create(&acting, NULL);
}

bool actions_under_way(void)
{
    pthread_once(&once, create_key);
    return pthread_getspecific(acting) != NULL;
}

static void print_message(JNIEnv *jni, const struct trigger_action *action, const struct watched_call *call,
                          struct buffer *outcome)
{
    struct buffer text = { 0 };
    message_expand(jni, action->text, call, &text);
    if (action->output == TO_LOG)
        log_note("%s", buffer_text(&text));
    else if (action->output != TO_EVENTS)
        dprintf(action->output == TO_STDOUT ? STDOUT_FILENO : STDERR_FILENO, "%s\n", buffer_text(&text));
    probes_message("trigger", buffer_text(&text));
    buffer_printf(outcome, "%s", buffer_text(&text));
    buffer_release(&text);
}

static bool run_command(JNIEnv *jni, const struct trigger_action *action, struct buffer *outcome)
{
    json_object *parameters = json_tokener_parse(action->text);
    json_object *reply = NULL;
    bool done = action_saves_file(action)
                    ? disk_use_capture(jni, action, parameters, &reply)
                    : command_run(action->command, DIALECT_OWN, parameters, &reply) == HTTP_OK;
    const char *name = action->command->name;
    if (!done) {
        buffer_printf(outcome, "%s failed: %s", name, json_get_text(reply, "error"));
        log_note("a trigger's %s failed: %s", name, json_get_text(reply, "error"));
    } else if (action_saves_file(action)) {
        buffer_printf(outcome, "saved %s", json_get_text(reply, "path"));
    } else {
        buffer_printf(outcome, "%s", name);
    }
    json_object_put(reply);
    json_object_put(parameters);
    return done;
}

void actions_run(JNIEnv *jni, struct trigger *trigger, enum trigger_phase phase,
                 const struct watched_call *call)
{
    if (actions_under_way())
        return;
    pthread_setspecific(acting, trigger);
    int64_t start = jvm_now();
    struct buffer outcome = { 0 };
    bool failed = false;
    for (size_t i = 0; i < trigger->actions.count; i++) {
        const struct trigger_action *action = &trigger->actions.items[i];
        if (action->phase != phase)
            continue;
        bool framed = JNI(PushLocalFrame, 32) == JNI_OK;
        jvm_threw(jni);
        buffer_printf(&outcome, "%s", outcome.length ? "; " : "");
        if (action->command)
            failed |= !run_command(jni, action, &outcome);
        else
            print_message(jni, action, call, &outcome);
        jvm_threw(jni);
        if (framed)
            JNI(PopLocalFrame, NULL);
    }
    trigger_report(trigger, start, outcome.length ? buffer_text(&outcome) : "fired", failed);
    buffer_release(&outcome);
    pthread_setspecific(acting, NULL);
}

void actions_fire_all(JNIEnv *jni, enum trigger_event event)
{
    struct trigger_set set;
    trigger_list_hold(&set);
    for (size_t i = 0; i < set.count; i++)
        if (set.items[i]->event == event && trigger_claim(set.items[i]))
            actions_run(jni, set.items[i], AT_ENTER, NULL);
    trigger_set_release(&set);
}
