#include "control/options/parsing.h"

#include "base/units.h"
#include "control/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool parse_flag(struct parsing *parsing, bool *flag)
{
    *flag = !is(parsing->value, "false");
    return !*flag || !parsing->value[0] || is(parsing->value, "true") ||
           fail(&parsing->error, "it takes no value");
}

bool parse_text(struct parsing *parsing, char *text, size_t size)
{
    if (!parsing->value[0] || strlen(parsing->value) >= size)
        return fail(&parsing->error, "it needs a value of 1 to %zu bytes", size - 1);
    memcpy(text, parsing->value, strlen(parsing->value) + 1);
    return true;
}

/* Made absolute, as no shell expands "~" here and a report should name the whole path. */
bool parse_path(struct parsing *parsing, char path[PATH_MAX])
{
    char base[PATH_MAX] = "";
    const char *rest = parsing->value;
    const char *home = getenv("HOME");
    if (rest[0] == '~' && (!rest[1] || rest[1] == '/') && home) {
        snprintf(base, sizeof base, "%s", home);
        rest++;
    } else if (rest[0] != '/' && getcwd(base, sizeof base - 1)) {
        base[strlen(base)] = '/';
    }
    return (parsing->value[0] && snprintf(path, PATH_MAX, "%s%s", base, rest) < PATH_MAX) ||
           fail(&parsing->error, "it needs a path of fewer than %d bytes", PATH_MAX);
}

bool parse_span(struct parsing *parsing, const char *unit, int64_t least, int64_t most, int64_t *span)
{
    char text[64];
    bool bare = !parsing->value[strspn(parsing->value, "0123456789.")];
    snprintf(text, sizeof text, "%s%s", parsing->value, bare ? unit : "");
    return (parse_duration(text, span, &parsing->error) && *span >= least && *span <= most) ||
           fail(&parsing->error, "it is a time from %s to %s; a bare number counts %s",
                format_duration(least).text, format_duration(most).text,
                is(unit, "h")   ? "hours"
                : is(unit, "s") ? "seconds"
                                : "milliseconds");
}

json_object *add_command(struct parsing *parsing, const char *command)
{
    json_object *entry = json_append(parsing->commands, json_object_new_object());
    json_put_text(entry, "option", parsing->option->name);
    json_put_text(entry, "command", command);
    return json_put(entry, "parameters", json_object_new_object());
}

bool parse_command_flag(struct parsing *parsing)
{
    bool wanted = false;
    if (!parse_flag(parsing, &wanted))
        return false;
    if (wanted)
        add_command(parsing, parsing->option->argument);
    return true;
}

bool parse_needless(struct parsing *parsing)
{
    log_note("option %s has no effect: %s", parsing->option->name, parsing->option->argument);
    return true;
}

bool vendor_file(const char *name, char path[PATH_MAX])
{
    const char *home = getenv("HOME");
    return home && home[0] == '/' && snprintf(path, PATH_MAX, "%s/.yjp/%s", home, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}
