#include "control/settings_text.h"

#include "base/byte_order_mark.h"
#include "base/trim.h"

#include <stdlib.h>

bool settings_each(const char *text,
                   bool (*apply)(void *target, const char *key, const char *value, struct error *error),
                   void *target, struct error *error)
{
    char *copy = strdup(text + byte_order_mark_length(text, strlen(text)));
    if (!copy)
        return fail(error, "out of memory");
    bool applied = true;
    char *rest = copy;
    for (int number = 1; rest && applied; number++) {
        char *line = rest;
        char *end = line + strcspn(line, "\r\n");
        rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
        *end = 0;
        char *value = trim(line);
        if (!*value || *value == '#')
            continue;
        const char *key = trim(strsep(&value, "="));
        applied =
            value ? apply(target, key, trim(value), error) : fail(error, "\"%.64s\" is not key=value", key);
        if (!applied)
            error_set(error, "settings, line %d: %s", number, error->text);
    }
    free(copy);
    return applied;
}
