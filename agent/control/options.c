#include "control/options.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/nearest.h"
#include "base/trim.h"
#include "control/log.h"
#include "control/options/parsing.h"
#include "recording/snapshot.h"

#include <ctype.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static json_object *errors;
static struct options current = { .snapshot_name_format = SNAPSHOT_NAME_FORMAT,
                                  .telemetry_period = SECOND,
                                  .history_duration = HOUR,
                                  .memory = 64 << 20,
                                  .own_walker = true };

static bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static const struct option *find_option(const char *name, struct error *error)
{
    static const struct option *const groups[] = { access_options, recording_options, mode_options,
                                                   trigger_options };
    struct nearest nearest = { .typed = name };
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (const struct option *option = groups[i]; option->name; option++) {
            if (same_name(option->name, name))
                return option;
            nearest_offer(&nearest, option->name);
        }
    }
    error_set(error, "there is no such option, and the nearest is %s", nearest.name);
    return NULL;
}

/* A bad option changes nothing. Its value is never repeated whole, as it may be a misplaced secret. */
static void parse_option(struct parsing *parsing, const char *name, const char *value)
{
    struct options before = parsing->options;
    parsing->option = find_option(name, &parsing->error);
    parsing->value = value;
    if (parsing->option && parsing->option->parse(parsing))
        return;
    parsing->options = before;
    error_set(&parsing->error, "%s; ignored", parsing->error.text);
    options_report(name, parsing->error.text);
}

json_object *options_apply(const char *text)
{
    pthread_mutex_lock(&lock);
    struct parsing parsing = { .options = current, .commands = json_object_new_array() };
    json_object_put(errors);
    errors = json_object_new_array();
    pthread_mutex_unlock(&lock);
    bool first = !parsing.options.folder[0];
    if (first)
        default_folder(parsing.options.folder);

    char *copy = strdup(text ? text : "");
    for (char *rest = copy; rest;) {
        char *value = strsep(&rest, ",");
        const char *name = trim(strsep(&value, "="));
        if (name[0] || value)
            parse_option(&parsing, name, value ? trim(value) : "");
    }
    free(copy);
    if (first)
        default_triggers(&parsing);
    pthread_mutex_lock(&lock);
    current = parsing.options;
    pthread_mutex_unlock(&lock);
    return parsing.commands;
}

struct options options_current(void)
{
    pthread_mutex_lock(&lock);
    struct options copy = current;
    pthread_mutex_unlock(&lock);
    return copy;
}

const char *options_settings_path(struct options *options, enum settings_file file)
{
    if (file == NO_SETTINGS_FILE)
        return NULL;
    char *path = options->settings_paths[file];
    const char *usual = file == SETTINGS_OF_TRACING ? "tracing.txt" : "sampling.txt";
    return path[0] || vendor_file(usual, path) ? path : NULL;
}

void options_report(const char *option, const char *problem)
{
    struct error line;
    error_set(&line, "option %.64s: %s", option, problem);
    agent_log("%s", line.text);
    pthread_mutex_lock(&lock);
    json_append(errors, json_object_new_string(line.text));
    pthread_mutex_unlock(&lock);
}

json_object *options_errors(void)
{
    json_object *copy = NULL;
    pthread_mutex_lock(&lock);
    if (errors)
        json_object_deep_copy(errors, &copy, NULL);
    pthread_mutex_unlock(&lock);
    return copy;
}
