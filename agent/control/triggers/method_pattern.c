#include "control/triggers/method_pattern.h"

#include "base/trim.h"
#include "instrument/method_patterns.h"
#include "jvm/java_text.h"

#include <stdio.h>

bool method_pattern_parse(struct method_pattern *pattern, const char *text, struct error *error)
{
    char copy[NAME_BYTES];
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        if (length == sizeof copy - 1)
            return fail(error, "it is longer than %zu bytes", length);
        if (*at != ' ')
            copy[length++] = *at;
    }
    copy[length] = 0;
    char *types = copy;
    char *method = strsep(&types, "(");
    const char *class = strsep(&method, ":");
    if (!method || (types && copy[length - 1] != ')'))
        return fail(error, "write it as com.acme.Job\\s:\\srun\\s(\\sString\\s), with * for any part");
    if (types)
        copy[length - 1] = 0;
    snprintf(pattern->class, sizeof pattern->class, "%s", class);
    snprintf(pattern->method, sizeof pattern->method, "%s", method);
    snprintf(pattern->types, sizeof pattern->types, "%s", types ? types : "*");
    return method_patterns_check(class, error) && method_patterns_check(method, error);
}

const char *descriptor_next_type(const char *descriptor, char name[NAME_BYTES])
{
    static const char codes[] = "ZBCSIJFDV";
    static const char *const primitives[] = { "boolean", "byte",  "char",   "short", "int",
                                              "long",    "float", "double", "void" };
    size_t dimensions = strspn(descriptor, "[");
    const char *at = descriptor + dimensions;
    const char *code = *at ? strchr(codes, *at) : NULL;
    size_t length = code ? 0 : strcspn(at, ";");
    if (code)
        snprintf(name, NAME_BYTES, "%s", primitives[code - codes]);
    else
        snprintf(name, NAME_BYTES, "%.*s", (int)length - 1, at + 1);
    java_class_name(name);
    while (dimensions--)
        snprintf(name + strlen(name), NAME_BYTES - strlen(name), "[]");
    return at + length + 1;
}

/* "String" is java.lang.String, and "Entry" is java.util.Map$Entry. */
static bool names_type(const char *wanted, const char *type)
{
    if (strcmp(wanted, "*") == 0 || strcmp(wanted, type) == 0)
        return true;
    const char *tail = strlen(type) > strlen(wanted) ? type + strlen(type) - strlen(wanted) : NULL;
    return tail && strchr(".$", tail[-1]) && strcmp(tail, wanted) == 0;
}

bool method_pattern_takes(const struct method_pattern *pattern, const char *descriptor)
{
    if (strcmp(pattern->types, "*") == 0)
        return true;
    char copy[NAME_BYTES];
    memcpy(copy, pattern->types, sizeof copy);
    char *wanted = copy[0] ? copy : NULL;
    for (const char *at = descriptor + 1; *at != ')';) {
        char type[NAME_BYTES];
        at = descriptor_next_type(at, type);
        if (!wanted || !names_type(strsep(&wanted, ","), type))
            return false;
    }
    return !wanted;
}
