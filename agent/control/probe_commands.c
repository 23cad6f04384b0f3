#include "control/probe_commands.h"

#include "base/nearest.h"
#include "instrument/user_probes.h"
#include "jvm/java_text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { SPELLING_BYTES = sizeof PROBE_VENDOR_PREFIX + PROBE_NAME_BYTES };

const struct parameter add_probe_parameters[] = {
    { "name", json_type_string, "of the probe and of its table: letters, digits, _ and -" },
    { "methods", json_type_string,
      "patterns separated by commas, such as com.acme.Cart.total or com.acme.dao.*" },
    { "argument", json_type_int, "which argument is the subject, from 0; by default the method's name is" },
    { "mode", json_type_string, "on, off or auto; on by default" },
    { 0 },
};
const struct parameter add_probe_reply[] = {
    { "methods", json_type_int, "how many methods are hooked so far; classes that load later add to them" },
    { 0 }
};
const struct parameter add_message_parameters[] = {
    { "message", json_type_string, "the text; cut after 2,047 bytes" },
    { "category", json_type_string, "any word; none by default" },
    { 0 },
};

static const char *spelling(enum probe probe, enum dialect dialect, char name[SPELLING_BYTES])
{
    snprintf(name, SPELLING_BYTES, "%s%s",
             dialect == DIALECT_VENDOR && probe < BUILT_IN_PROBES ? PROBE_VENDOR_PREFIX : "",
             probe_name(probe));
    return name;
}

enum http_status get_probe_activity_modes(struct call *call)
{
    char name[SPELLING_BYTES];
    for (enum probe probe = 0; probe < probes_count(); probe++)
        if (probe_mode(probe) != PROBE_DISABLED)
            json_put_text(call->reply, spelling(probe, call->dialect, name),
                          probe_mode_names[probe_mode(probe)]);
    return HTTP_OK;
}

static bool parse_mode(struct call *call, const char *probe, const char *text, enum probe_mode *mode)
{
    for (*mode = 0; *mode < (call->dialect == DIALECT_OPTIONS ? PROBE_MODES : PROBE_DISABLED); ++*mode)
        if (strcasecmp(probe_mode_names[*mode], text) == 0)
            return true;
    return fail(&call->error, "the mode of %.96s must be on, off or auto, not \"%.32s\"", probe, text);
}

/* A pattern is a name in either dialect, and may hold wildcards. */
static bool choose(struct call *call, const char *pattern, const char *mode_name,
                   enum probe_mode modes[MAX_PROBES])
{
    enum probe_mode mode = 0;
    if (!parse_mode(call, pattern, mode_name, &mode))
        return false;
    const char *last_part = strrchr(pattern, '.');
    struct nearest nearest = { .typed = last_part ? last_part + 1 : pattern };
    const char *disabled = NULL;
    bool matched = false;
    for (enum probe probe = 0; probe < probes_count(); probe++) {
        char name[SPELLING_BYTES];
        nearest_offer(&nearest, probe_name(probe));
        if (fnmatch(pattern + (pattern[0] == '.'), probe_name(probe), FNM_CASEFOLD) != 0 &&
            fnmatch(pattern, spelling(probe, DIALECT_VENDOR, name), FNM_CASEFOLD) != 0)
            continue;
        if (probe_mode(probe) == PROBE_DISABLED && call->dialect != DIALECT_OPTIONS) {
            disabled = probe_name(probe);
        } else {
            modes[probe] = mode;
            matched = true;
        }
    }
    if (!matched && disabled)
        return fail(&call->error, "an option disabled the probe %s; attach with probe_off=%s to enable it",
                    disabled, disabled);
    return matched ||
           fail(&call->error, "there is no probe \"%.96s\"; the nearest is %s", pattern, nearest.name);
}

static void change_mode(const struct call *call, enum probe probe, enum probe_mode mode)
{
    char text[SPELLING_BYTES];
    snprintf(text, sizeof text, "%s probe %s", probe_name(probe), probe_mode_names[mode]);
    if (mode != probe_mode(probe) && (call->dialect != DIALECT_OPTIONS || mode == PROBE_ON))
        event_mark("mode", text);
    probe_set_mode(probe, mode);
}

enum http_status set_probe_activity_modes(struct call *call)
{
    if (!call->parameters)
        return HTTP_OK;
    enum probe_mode modes[MAX_PROBES];
    for (enum probe probe = 0; probe < MAX_PROBES; probe++)
        modes[probe] = PROBE_MODES;
    json_object_object_foreach (call->parameters, pattern, value) {
        if (!choose(call, pattern, json_object_get_string(value), modes))
            return HTTP_BAD_REQUEST;
    }
    for (enum probe probe = 0; probe < MAX_PROBES; probe++)
        if (modes[probe] != PROBE_MODES)
            change_mode(call, probe, modes[probe]);
    return probes_try_to_apply(&call->error) ? HTTP_OK : HTTP_FAILED;
}

enum http_status add_probe(struct call *call)
{
    const char *name = json_get_text(call->parameters, "name");
    const char *methods = json_get_text(call->parameters, "methods");
    bool by_argument = json_get(call->parameters, "argument") != NULL;
    int64_t argument = by_argument ? json_get_int(call->parameters, "argument") : NO_ARGUMENT;
    enum probe_mode mode = PROBE_ON;
    enum probe probe = 0;
    if (!*name || !*methods)
        return call_fail(
            call, HTTP_BAD_REQUEST,
            "a probe needs a \"name\" and \"methods\", such as Orders and com.acme.Orders.place");
    if (by_argument && (argument < 0 || argument > LAST_SUBJECT_ARGUMENT))
        return call_fail(call, HTTP_BAD_REQUEST, "\"argument\" must be from 0 to %d", LAST_SUBJECT_ARGUMENT);
    if ((json_get(call->parameters, "mode") &&
         !parse_mode(call, name, json_get_text(call->parameters, "mode"), &mode)) ||
        !user_probe_add(name, methods, (int)argument, &probe, &call->error))
        return HTTP_BAD_REQUEST;
    change_mode(call, probe, mode);
    if (!probes_try_to_apply(&call->error))
        return HTTP_FAILED;
    json_put_int(call->reply, "methods", (int64_t)probe_hooked_methods(probe));
    return HTTP_OK;
}

enum http_status add_message(struct call *call)
{
    char text[METER_SUBJECT_BYTES];
    char category[NAME_BYTES];
    java_text(text, sizeof text, json_get_text(call->parameters, "message"));
    java_text(category, sizeof category, json_get_text(call->parameters, "category"));
    if (!*text)
        return call_fail(call, HTTP_BAD_REQUEST, "there is no \"message\"; give the text to record");
    probes_message(category, text);
    return HTTP_OK;
}
