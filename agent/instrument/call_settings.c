#include "instrument/call_settings.h"

#include "analysis/patterns.h"
#include "base/array.h"
#include "base/nearest.h"
#include "base/units.h"
#include "control/settings_text.h"
#include "control/whole_number.h"

#include <stdio.h>
#include <string.h>

enum key { INCLUDE, EXCLUDE, HEAP, ROOT, TIME, ADAPTIVE, FREQUENT_CALLS, SHORT_TIME, WALLTIME, KEYS };
enum { COUNTING_KEYS = ROOT };

static const char *const keys[KEYS] = { "include",
                                        "exclude",
                                        "heap",
                                        "root",
                                        "time",
                                        "adaptive",
                                        "adaptive_min_method_invocation_count",
                                        "adaptive_max_average_method_time_ns",
                                        "walltime" };

/* A key may be repeated. */
static bool add_patterns(char all[METHOD_PATTERNS_BYTES], const char *patterns, struct error *error)
{
    size_t length = strlen(all);
    size_t room = METHOD_PATTERNS_BYTES - length;
    return method_patterns_check(patterns, error) &&
           ((size_t)snprintf(all + length, room, "%s%s", length ? "," : "", patterns) < room ||
            fail(error, "the patterns are longer than %d bytes in all", METHOD_PATTERNS_BYTES - 1));
}

static bool parse_choice(const char *value, const char *yes, const char *no, bool *chosen,
                         struct error *error)
{
    *chosen = strcasecmp(value, yes) == 0;
    return *chosen || strcasecmp(value, no) == 0 ||
           fail(error, "it is %s or %s, not \"%.32s\"", yes, no, value);
}

static bool parse_value(struct call_settings *settings, enum key key, const char *value, struct error *error)
{
    switch (key) {
    case INCLUDE:
        return add_patterns(settings->include, value, error);
    case EXCLUDE:
        return add_patterns(settings->exclude, value, error);
    case ROOT:
        return add_patterns(settings->root, value, error);
    case HEAP:
        return parse_size(value, &settings->heap, error) &&
               (settings->heap >= 4096 || fail(error, "the least is 4k"));
    case TIME:
        return parse_choice(value, "cpu", "wall", &settings->cpu_time, error);
    case ADAPTIVE:
        return parse_choice(value, "true", "false", &settings->adaptive, error);
    case FREQUENT_CALLS:
        return parse_whole_number(value, 0, INT32_MAX, &settings->frequent_calls, error);
    case SHORT_TIME:
        return parse_whole_number(value, 0, INT32_MAX, &settings->short_nanoseconds, error);
    default:
        /* The vendor's list of methods to time by the wall clock. A tree here has one clock. */
        return true;
    }
}

static bool apply_setting(void *target, const char *name, const char *value, struct error *error)
{
    struct call_settings *settings = target;
    struct nearest nearest = { .typed = name };
    for (int key = 0; key < (settings->tracing ? KEYS : COUNTING_KEYS); key++) {
        if (strcasecmp(name, keys[key]) == 0)
            return parse_value(settings, key, value, error) || fail(error, "%s: %s", keys[key], error->text);
        nearest_offer(&nearest, keys[key]);
    }
    return fail(error, "%s has no setting \"%.64s\"; the nearest is %s",
                settings->tracing ? "tracing" : "call counting", name, nearest.name);
}

bool call_settings_parse(struct call_settings *settings, bool tracing, const char *text, struct error *error)
{
    *settings = (struct call_settings){
        .tracing = tracing, .adaptive = true, .frequent_calls = 100, .short_nanoseconds = 2000
    };
    return settings_each(text, apply_setting, settings, error);
}

bool class_can_be_timed(const char *name)
{
    return !patterns_match_name("java.lang.*,java.util.concurrent.*,jdk.internal.*,sun.invoke.*,sun.misc.*",
                                name);
}

static bool may_match(const char *patterns, const struct hooked_class *class)
{
    return *patterns && method_patterns_may_match(patterns, class->name);
}

static bool matches(const char *patterns, const struct hooked_method *method)
{
    return *patterns && method_patterns_match(patterns, method->class->name, method->name);
}

bool call_settings_cover_class(const struct call_settings *settings, const struct hooked_class *class)
{
    /* What matches a method without a name matches the class as a whole. */
    bool excluded = *settings->exclude && method_patterns_match(settings->exclude, class->name, "");
    bool included = *settings->include ? may_match(settings->include, class) : !class->in_jdk;
    return ((included && !excluded) || may_match(settings->root, class)) &&
           (!class->in_jdk || class_can_be_timed(class->name));
}

bool call_settings_is_root(const struct call_settings *settings, const struct hooked_method *method)
{
    return matches(settings->root, method);
}

bool call_settings_cover_method(const struct call_settings *settings, const struct hooked_method *method)
{
    bool included = *settings->include ? matches(settings->include, method) : !method->class->in_jdk;
    return (included && !matches(settings->exclude, method)) || call_settings_is_root(settings, method);
}
