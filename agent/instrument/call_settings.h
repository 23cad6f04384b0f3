/* The settings of tracing and of call counting. */
#pragma once

#include "instrument/hooks.h"
#include "instrument/method_patterns.h"

struct call_settings {
    bool tracing;                        /* else counting, which has only `include`, `exclude` and `heap` */
    char include[METHOD_PATTERNS_BYTES]; /* empty for all that is outside the JDK */
    char exclude[METHOD_PATTERNS_BYTES];
    char root[METHOD_PATTERNS_BYTES];
    bool cpu_time;
    bool adaptive;
    int64_t frequent_calls;
    int64_t short_nanoseconds;
    int64_t heap; /* bytes; 0 for the default */
};

bool call_settings_parse(struct call_settings *settings, bool tracing, const char *text, struct error *error);
/* False for the classes that the hooks and the JVM's scheduler run themselves. */
bool class_can_be_timed(const char *name);
bool call_settings_cover_class(const struct call_settings *settings, const struct hooked_class *class);
bool call_settings_cover_method(const struct call_settings *settings, const struct hooked_method *method);
bool call_settings_is_root(const struct call_settings *settings, const struct hooked_method *method);
