/* The text of triggers: a line for an event, and under it an indented line for each action. A line is a name
 * and then key=value pairs. */
#include "control/triggers/trigger.h"

#include "base/choice.h"
#include "base/nearest.h"
#include "base/units.h"
#include "control/text_file.h"
#include "control/whole_number.h"
#include "instrument/method_patterns.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t"
#define SNAPSHOT_COOLDOWN MINUTE
#define LONGEST (10000 * HOUR)

static const struct {
    const char *name;
    const char *required; /* a key */
} events[TRIGGER_EVENTS] = {
    [ON_TIMER] = { "TimerListener", "delay" },
    [ON_METHOD] = { "MethodListener", "methodPattern" },
    [ON_CPU_USE] = { "CpuUsageListener", "threshold" },
    [ON_MEMORY_USE] = { "MemoryUsageListener", "threshold" },
    [ON_OUT_OF_MEMORY] = { "OutOfMemoryListener" },
    [ON_JVM_START] = { "JvmStartListener" },
    [ON_JVM_EXIT] = { "JvmExitListener" },
    [ON_DEADLOCK] = { "DeadlockListener" },
    [ON_GC_PAUSE] = { "GcPauseListener", "threshold" },
};

static const char *const phases[TRIGGER_PHASES] = { "onenter", "onreturn", "onexception" };
static const char *const outputs[] = { "agentlog", "stdout", "stderr", "events" };

/* Any other action has its command's name. */
static const struct {
    const char *name;
    const char *command;
} renamed_actions[] = {
    { "StartCPUSampling", "startSampling" },
    { "StartCPUTracing", "startTracing" },
    { "StartCPUCallCounting", "startCallCounting" },
};

static bool is(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

/* Cuts the next word off a line. NULL at its end. */
static char *next_word(char **rest)
{
    return strtok_r(NULL, BLANKS, rest);
}

static void unescape(char *text)
{
    static const char codes[] = "snt\\";
    static const char meanings[] = " \n\t\\";
    char *out = text;
    for (const char *at = text; *at; at++) {
        const char *code = at[0] == '\\' && at[1] ? strchr(codes, at[1]) : NULL;
        *out++ = *(code ? &meanings[code - codes] : at);
        at += code != NULL;
    }
    *out = 0;
}

/* Leaves the key in `word`. */
static bool split_pair(char *word, char **value, struct error *error)
{
    *value = word;
    strsep(value, "=");
    if (*value)
        unescape(*value);
    return *value || fail(error, "\"%.64s\" is not key=value; write a space in a value as \\s", word);
}

static bool parse_boolean(const char *value, struct error *error)
{
    return is(value, "true") || is(value, "false") || fail(error, "it is true or false");
}

/* A bare number is refused: seconds and milliseconds are equally likely to be meant. */
static bool parse_time(const char *value, int64_t least, int64_t *time, struct error *error)
{
    bool has_unit = value[strspn(value, "0123456789.")] || is(value, "0");
    return (has_unit && parse_duration(value, time, error) && *time >= least && *time <= LONGEST) ||
           fail(error, "\"%.32s\" is not a time of %s or more with a unit, such as 500ms, 30s, 5m or 1h",
                value, format_duration(least).text);
}

static bool parse_most_firings(struct trigger *trigger, char *value, struct error *error)
{
    return parse_whole_number(value, -1, INT32_MAX, &trigger->most_firings, error);
}

static bool parse_cooldown(struct trigger *trigger, char *value, struct error *error)
{
    return parse_time(value, 0, &trigger->cooldown, error);
}

static bool parse_period(struct trigger *trigger, char *value, struct error *error)
{
    return parse_time(value, (trigger->event == ON_TIMER ? 10 : 100) * MILLISECOND, &trigger->period, error);
}

static bool parse_threshold(struct trigger *trigger, char *value, struct error *error)
{
    if (trigger->event == ON_GC_PAUSE)
        return parse_time(value, 0, &trigger->threshold, error);
    if (value[0] && value[strlen(value) - 1] == '%')
        value[strlen(value) - 1] = 0;
    return parse_whole_number(value, 1, trigger->event == ON_CPU_USE ? 100000 : 100, &trigger->threshold,
                              error);
}

static bool parse_method(struct trigger *trigger, char *value, struct error *error)
{
    return method_pattern_parse(&trigger->method, value, error);
}

static bool parse_supertype(struct trigger *trigger, char *value, struct error *error)
{
    snprintf(trigger->method.supertype, NAME_BYTES, "%s", value);
    return !value[0] || method_patterns_check(value, error);
}

/* A message can always name the call's values, so these need only be well formed. */
static bool parse_fill(struct trigger *trigger, char *value, struct error *error)
{
    (void)trigger;
    return !value[0] || parse_boolean(value, error);
}

static const struct {
    const char *name;
    unsigned events;
    bool (*parse)(struct trigger *trigger, char *value, struct error *error);
} event_keys[] = {
    { "maxTriggerCount", ~0U, parse_most_firings },
    { "cooldown", ~0U, parse_cooldown },
    { "delay", 1 << ON_TIMER, parse_period },
    { "duration", 1 << ON_CPU_USE, parse_period },
    { "threshold", 1 << ON_CPU_USE | 1 << ON_MEMORY_USE | 1 << ON_GC_PAUSE, parse_threshold },
    { "methodPattern", 1 << ON_METHOD, parse_method },
    { "instanceOf", 1 << ON_METHOD, parse_supertype },
    { "fillThis", 1 << ON_METHOD, parse_fill },
    { "fillParams", 1 << ON_METHOD, parse_fill },
    { "fillReturnValue", 1 << ON_METHOD, parse_fill },
};

static bool parse_event_key(struct trigger *trigger, const char *key, char *value, struct error *error)
{
    struct nearest nearest = { .typed = key };
    for (size_t i = 0; i < COUNT_OF(event_keys); i++) {
        if (!(event_keys[i].events & 1U << trigger->event))
            continue;
        if (is(key, event_keys[i].name))
            return event_keys[i].parse(trigger, value, error) || fail(error, "%s: %s", key, error->text);
        nearest_offer(&nearest, event_keys[i].name);
    }
    return fail(error, "%s has no \"%.64s\"; the nearest is %s", events[trigger->event].name, key,
                nearest.name);
}

static bool parse_event(struct trigger *trigger, char *rest, struct error *error)
{
    const char *missing = events[trigger->event].required;
    char *value = NULL;
    for (char *key; (key = next_word(&rest));) {
        if (!split_pair(key, &value, error) || !parse_event_key(trigger, key, value, error))
            return false;
        if (missing && is(key, missing))
            missing = NULL;
    }
    return !missing || fail(error, "%s needs %s=", events[trigger->event].name, missing);
}

static bool parse_message(struct trigger_action *action, char *rest, struct error *error)
{
    const char *message = NULL;
    char *value = NULL;
    for (char *key; (key = next_word(&rest));) {
        if (!split_pair(key, &value, error))
            return false;
        if (is(key, "message")) {
            message = value;
            continue;
        }
        if (!is(key, "output"))
            return fail(error, "PrintMessage has message and output, but no \"%.64s\"", key);
        int output =
            choice_find("output", value, (const void *)outputs, COUNT_OF(outputs), sizeof outputs[0], error);
        if (output < 0)
            return false;
        action->output = output;
    }
    if (!message)
        return fail(error, "PrintMessage needs message=");
    return (action->text = strdup(message)) || fail(error, "out of memory");
}

/* Whatever starts, stops, clears or saves something, but nothing that ends the JVM or the triggers. */
static bool is_action(const struct command *command)
{
    static const char *const verbs[] = { "start", "stop",    "capture", "clear",
                                         "reset", "advance", "force",   "setProbe" };
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (strstr(command->name, verbs[i]) == command->name)
            return true;
    return false;
}

static const struct command *find_action(const char *name, struct error *error)
{
    struct nearest nearest = { .typed = name };
    nearest_offer(&nearest, "PrintMessage");
    for (size_t i = 0; i < COUNT_OF(renamed_actions); i++) {
        if (is(name, renamed_actions[i].name))
            return command_find(renamed_actions[i].command, error);
        nearest_offer(&nearest, renamed_actions[i].name);
    }
    for (const struct command *command = command_table; command->name; command++) {
        if (is_action(command) && is(name, command->name))
            return command;
        if (is_action(command))
            nearest_offer(&nearest, command->name);
    }
    error_set(error, "there is no action \"%.64s\"; the nearest is %c%s", name, toupper(nearest.name[0]),
              nearest.name + 1);
    return NULL;
}

/* The value in the type that the command's row asks for. One that does not fit stays text, which the row's
 * check then refuses. */
static json_object *typed_value(const struct command *command, const char *key, char *value)
{
    const struct parameter *parameter = command->parameters;
    while (parameter && parameter->name && strcmp(parameter->name, key) != 0)
        parameter++;
    json_type type = parameter && parameter->name ? parameter->type : json_type_string;
    struct error ignored;
    int64_t number = 0;
    if (type == json_type_int && parse_whole_number(value, INT64_MIN, INT64_MAX, &number, &ignored))
        return json_object_new_int64(number);
    if (type == json_type_boolean && parse_boolean(value, &ignored))
        return json_object_new_boolean(is(value, "true"));
    if (type != json_type_array)
        return json_object_new_string(value);
    json_object *list = json_object_new_array();
    while (value)
        json_append(list, json_object_new_string(strsep(&value, ",")));
    return list;
}

static bool parse_command(struct trigger_action *action, const char *name, char *rest, struct error *error)
{
    if (!(action->command = find_action(name, error)))
        return false;
    json_object *parameters = json_object_new_object();
    bool parsed = true;
    char *value = NULL;
    for (char *key; parsed && (key = next_word(&rest));)
        if ((parsed = split_pair(key, &value, error)))
            json_put(parameters, key, typed_value(action->command, key, value));
    parsed = parsed && command_check(action->command, parameters, error) &&
             ((action->text = strdup(json_text(parameters))) || fail(error, "out of memory"));
    json_object_put(parameters);
    return parsed;
}

static bool parse_action(struct trigger *trigger, char *name, char *rest, struct error *error)
{
    struct trigger_action action = { 0 };
    if (strchr(name, ':')) {
        const char *prefix = strsep(&name, ":");
        int phase =
            choice_find("phase", prefix, (const void *)phases, COUNT_OF(phases), sizeof phases[0], error);
        if (phase < 0)
            return false;
        if (trigger->event != ON_METHOD)
            return fail(error, "only the actions of a MethodListener take \"%s:\"", phases[phase]);
        action.phase = phase;
        if (!name[0] && !(name = next_word(&rest)))
            return fail(error, "an action must follow \"%s:\"", phases[phase]);
    }
    if (trigger->actions.count == MAX_TRIGGER_ACTIONS)
        return fail(error, "a trigger has at most %d actions", MAX_TRIGGER_ACTIONS);
    if (!array_push(&trigger->actions, action))
        return fail(error, "out of memory");
    struct trigger_action *added = &trigger->actions.items[trigger->actions.count - 1];
    return is(name, "PrintMessage") ? parse_message(added, rest, error)
                                    : parse_command(added, name, rest, error);
}

static struct trigger *add_trigger(struct trigger_set *set, enum trigger_event event, const char *line,
                                   struct error *error)
{
    if (set->count == MAX_TRIGGERS) {
        error_set(error, "there can be at most %d triggers", MAX_TRIGGERS);
        return NULL;
    }
    struct trigger *trigger = malloc(sizeof *trigger);
    if (trigger) {
        *trigger = (struct trigger){ .event = event,
                                     .heading = strdup(line),
                                     .most_firings = -1,
                                     .cooldown = -1,
                                     .period = 5 * SECOND,
                                     .holders = 1 };
        buffer_printf(&trigger->text, "%s\n", line);
        set->items[set->count++] = trigger;
    }
    error_set(error, "out of memory");
    return trigger && trigger->heading ? trigger : NULL;
}

/* The event that a line's first word names, or -1. */
static int find_event(const char *line, struct error *error)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(line, BLANKS), line);
    if (is(name, "PrintMessage") || strchr(name, ':') || find_action(name, error)) {
        error_set(error, "%s is an action: indent it under an event", name);
        return -1;
    }
    return choice_find("event", name, events, COUNT_OF(events), sizeof events[0], error);
}

static bool take_line(void *target, char *line, bool indented, struct error *error)
{
    struct trigger_set *set = target;
    char *rest = NULL;
    int event = find_event(line, error);
    if (event >= 0) {
        struct trigger *trigger = add_trigger(set, event, line, error);
        strtok_r(line, BLANKS, &rest);
        return trigger && parse_event(trigger, rest, error);
    }
    if (!indented || !set->count)
        return false;
    struct trigger *trigger = set->items[set->count - 1];
    buffer_printf(&trigger->text, "  %s\n", line);
    char *name = strtok_r(line, BLANKS, &rest);
    return parse_action(trigger, name, rest, error);
}

/* A timer's delay says how often already. */
static int64_t default_cooldown(const struct trigger *trigger)
{
    for (size_t i = 0; trigger->event != ON_TIMER && i < trigger->actions.count; i++)
        if (action_saves_file(&trigger->actions.items[i]))
            return SNAPSHOT_COOLDOWN;
    return 0;
}

bool trigger_set_parse(struct trigger_set *set, const char *text, struct error *error)
{
    bool parsed = text_each_line(text, "triggers", take_line, set, error);
    if (!parsed)
        trigger_set_release(set);
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i]->cooldown < 0)
            set->items[i]->cooldown = default_cooldown(set->items[i]);
    return parsed;
}
