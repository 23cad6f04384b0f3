#include "control/probe_commands.h"

#include "base/nearest.h"
#include "collect/probes.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { PROBE_NAME_BYTES = 96 };

static const char *spelling(enum probe probe, enum dialect dialect, char name[PROBE_NAME_BYTES])
{
    snprintf(name, PROBE_NAME_BYTES, "%s%s", dialect == DIALECT_VENDOR ? PROBE_VENDOR_PREFIX : "",
             probe_name(probe));
    return name;
}

enum http_status get_probe_activity_modes(struct call *call)
{
    char name[PROBE_NAME_BYTES];
    for (enum probe probe = 0; probe < PROBES; probe++)
        json_put_text(call->reply, spelling(probe, call->dialect, name), probe_mode_names[probe_mode(probe)]);
    return HTTP_OK;
}

/* A pattern is a name in either dialect, and may hold wildcards. */
static bool choose(const char *pattern, const char *mode_name, enum probe_mode modes[PROBES],
                   struct error *error)
{
    enum probe_mode mode = 0;
    while (mode < PROBE_MODES && strcasecmp(probe_mode_names[mode], mode_name) != 0)
        mode++;
    if (mode == PROBE_MODES)
        return fail(error, "the mode of %.96s must be on, off or auto, not \"%.32s\"", pattern, mode_name);
    const char *last_part = strrchr(pattern, '.');
    struct nearest nearest = { .typed = last_part ? last_part + 1 : pattern };
    bool matched = false;
    for (enum probe probe = 0; probe < PROBES; probe++) {
        char name[PROBE_NAME_BYTES];
        if (fnmatch(pattern + (pattern[0] == '.'), probe_name(probe), FNM_CASEFOLD) == 0 ||
            fnmatch(pattern, spelling(probe, DIALECT_VENDOR, name), FNM_CASEFOLD) == 0) {
            modes[probe] = mode;
            matched = true;
        }
        nearest_offer(&nearest, probe_name(probe));
    }
    return matched || fail(error, "there is no probe \"%.96s\"; the nearest is %s", pattern, nearest.name);
}

enum http_status set_probe_activity_modes(struct call *call)
{
    if (!call->parameters)
        return HTTP_OK;
    enum probe_mode modes[PROBES];
    for (enum probe probe = 0; probe < PROBES; probe++)
        modes[probe] = PROBE_MODES;
    json_object_object_foreach (call->parameters, pattern, value) {
        if (!choose(pattern, json_object_get_string(value), modes, &call->error))
            return HTTP_BAD_REQUEST;
    }
    for (enum probe probe = 0; probe < PROBES; probe++) {
        if (modes[probe] == PROBE_MODES || modes[probe] == probe_mode(probe))
            continue;
        char text[PROBE_NAME_BYTES];
        snprintf(text, sizeof text, "%s probe %s", probe_name(probe), probe_mode_names[modes[probe]]);
        event_mark("mode", text);
        probe_set_mode(probe, modes[probe]);
    }
    probes_apply();
    return HTTP_OK;
}
