/* What every command goes through: its name, its parameters, what options forbid, and the JVM. */
#include "control/commands.h"

#include "base/array.h"
#include "base/nearest.h"
#include "control/leases.h"
#include "control/lifecycle.h"
#include "control/log.h"
#include "control/options.h"
#include "control/status.h"
#include "control/text_file.h"

#include <string.h>

/* The commands that options bear on. */
static const struct ruled_command {
    const char *name;
    enum settings_file settings;
    enum feature feature;
} ruled_commands[] = {
    { "startSampling", SETTINGS_OF_SAMPLING },
    { "startAsyncSamplingCpu", SETTINGS_OF_SAMPLING },
    { "startAsyncSamplingPeriodic", SETTINGS_OF_SAMPLING },
    { "startTracing", SETTINGS_OF_TRACING, FEATURE_TRACING },
    { "startCallCounting", NO_SETTINGS_FILE, FEATURE_TRACING },
    { "startCodeRegion", NO_SETTINGS_FILE, FEATURE_TRACING },
    { "startAllocationRecording", NO_SETTINGS_FILE, FEATURE_ALLOCATIONS },
};

const struct command *command_find(const char *name, struct error *error)
{
    for (const struct alias *alias = command_aliases; alias->name; alias++)
        if (strcmp(alias->name, name) == 0)
            name = alias->command;
    for (const struct command *command = command_table; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    struct nearest nearest = { .typed = name };
    for (const struct command *command = command_table; command->name; command++)
        nearest_offer(&nearest, command->name);
    error_set(error, "there is no command \"%.64s\"; the nearest is %s", name, nearest.name);
    return NULL;
}

static bool check_parameter(const struct command *command, const char *name, json_object *value,
                            struct error *error)
{
    struct nearest nearest = { .typed = name };
    for (const struct parameter *parameter = command->parameters; parameter && parameter->name; parameter++) {
        bool any = strcmp(parameter->name, "*") == 0;
        if (any || strcmp(parameter->name, name) == 0)
            return (!value && !any) || json_object_is_type(value, parameter->type) ||
                   (parameter->type == json_type_double && json_object_is_type(value, json_type_int)) ||
                   fail(error, "\"%.64s\" must be a JSON %s: %s", name, json_type_to_name(parameter->type),
                        parameter->help);
        nearest_offer(&nearest, parameter->name);
    }
    if (!nearest.name)
        return fail(error, "%s takes no parameters, but got \"%.64s\"", command->name, name);
    return fail(error, "%s has no parameter \"%.64s\"; the nearest is %s", command->name, name, nearest.name);
}

bool command_check(const struct command *command, json_object *parameters, struct error *error)
{
    if (!parameters)
        return true;
    if (!json_object_is_type(parameters, json_type_object))
        return fail(error, "the parameters must be a JSON object");
    json_object_object_foreach (parameters, name, value) {
        if (!check_parameter(command, name, value, error))
            return false;
        if (json_object_get_string_len(value) &&
            json_object_get_string_len(value) != (int)strlen(json_object_get_string(value)))
            return fail(error, "\"%.64s\" holds a NUL character; is its text in UTF-16?", name);
    }
    return true;
}

static enum http_status run_row(const struct command *command, struct call *call)
{
    return command->undo ? leases_run(command, call) : command->run(call);
}

static enum http_status run_where_needed(const struct command *command, struct call *call)
{
    if (!command->needs_jvm)
        return run_row(command, call);
    if (jvm_exiting())
        return call_fail(call, HTTP_UNAVAILABLE, "the JVM is exiting");
    bool was_inside = (*jvm.vm)->GetEnv(jvm.vm, (void **)&call->jni, JNI_VERSION_1_6) == JNI_OK;
    if (!was_inside && !(call->jni = jvm_enter()))
        return call_fail(call, HTTP_UNAVAILABLE, "the JVM has no room for another thread; is its heap full?");
    enum http_status status = run_row(command, call);
    if (!was_inside)
        jvm_leave();
    return status;
}

/* The file is read anew at each start, so it can be edited while the application runs. */
static enum http_status run_with_settings(const struct command *command, const char *path, struct call *call)
{
    struct buffer text = { 0 };
    enum http_status status = HTTP_BAD_REQUEST;
    if (text_file_read(path, &text, &call->error)) {
        json_object *given = call->parameters;
        call->parameters = NULL;
        if (!given || json_object_deep_copy(given, &call->parameters, NULL) != 0)
            call->parameters = json_object_new_object();
        json_put_text(call->parameters, "settings", buffer_text(&text));
        status = run_where_needed(command, call);
        if (status == HTTP_BAD_REQUEST)
            error_set(&call->error, "%s: %s", path, call->error.text);
        json_object_put(call->parameters);
    }
    buffer_release(&text);
    return status;
}

static enum http_status run_as_options_allow(const struct command *command, struct call *call)
{
    const struct ruled_command *rule = ruled_commands;
    while (rule < ruled_commands + COUNT_OF(ruled_commands) && strcmp(rule->name, command->name) != 0)
        rule++;
    if (rule == ruled_commands + COUNT_OF(ruled_commands))
        return run_where_needed(command, call);
    struct options options = options_current();
    const char *option = options.disabled_by[rule->feature];
    if (option)
        return call_fail(call, HTTP_BAD_REQUEST,
                         "the agent's option %s forbids %s; `jspike attach --agent %s=false` lifts that",
                         option, command->name, option);
    const char *path =
        json_get(call->parameters, "settings") ? NULL : options_settings_path(&options, rule->settings);
    return path ? run_with_settings(command, path, call) : run_where_needed(command, call);
}

enum http_status command_run(const struct command *command, enum dialect dialect, json_object *parameters,
                             json_object **reply)
{
    struct call call = { .parameters = parameters, .reply = json_object_new_object(), .dialect = dialect };
    enum http_status status = HTTP_BAD_REQUEST;
    if (lifecycle_detached())
        status = call_fail(&call, HTTP_UNAVAILABLE, "the agent is detached; `jspike attach` wakes it");
    else if (command_check(command, parameters, &call.error))
        status = run_as_options_allow(command, &call);
    if (status != HTTP_OK) {
        json_object_put(call.reply);
        call.reply = json_object_new_object();
        json_put_text(call.reply, "error", call.error.text);
    } else if (command->slow) {
        status_publish();
        const char *path = json_get_text(call.reply, "path");
        if (strstr(command->name, "get") != command->name)
            log_detail("%s%s%s", command->name, path[0] ? ": " : "", path);
    }
    *reply = call.reply;
    return status;
}
