#include "control/options.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/nearest.h"
#include "base/trim.h"
#include "base/units.h"
#include "control/log.h"
#include "control/whole_number.h"
#include "instrument/exceptions.h"
#include "instrument/probe_runtime.h"
#include "recording/snapshot.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define LEAST_MEMORY ((int64_t)8 << 20)

struct parsing {
    struct options options;
    json_object *commands;
    const struct option *option;
    const char *value; /* "" if there is none */
    struct error error;
};

struct option {
    const char *name; /* matched without regard to case or underscores */
    bool (*parse)(struct parsing *parsing);
    const char *argument;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static json_object *errors;
static struct options current = { .snapshot_name_format = SNAPSHOT_NAME_FORMAT,
                                  .telemetry_period = SECOND,
                                  .history_duration = HOUR,
                                  .memory = 64 << 20,
                                  .own_walker = true };

static bool is(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

static bool parse_flag(struct parsing *parsing, bool *flag)
{
    *flag = !is(parsing->value, "false");
    return !*flag || !parsing->value[0] || is(parsing->value, "true") ||
           fail(&parsing->error, "it takes no value");
}

static bool parse_text(struct parsing *parsing, char *text, size_t size)
{
    if (!parsing->value[0] || strlen(parsing->value) >= size)
        return fail(&parsing->error, "it needs a value of 1 to %zu bytes", size - 1);
    memcpy(text, parsing->value, strlen(parsing->value) + 1);
    return true;
}

/* Made absolute, as no shell expands "~" here and a report should name the whole path. */
static bool parse_path(struct parsing *parsing, char path[PATH_MAX])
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

static bool parse_ports(const char *text, struct options *options, struct error *error)
{
    char first_text[32];
    snprintf(first_text, sizeof first_text, "%.*s", (int)strcspn(text, "-"), text);
    const char *dash = strchr(text, '-');
    int64_t first = 0;
    int64_t last = 0;
    if (!parse_whole_number(first_text, 0, UINT16_MAX, &first, error) ||
        (dash && !parse_whole_number(dash + 1, first, UINT16_MAX, &last, error)))
        return false;
    options->first_port = (int)first;
    options->last_port = (int)last;
    return true;
}

static bool parse_port(struct parsing *parsing)
{
    return parse_ports(parsing->value, &parsing->options, &parsing->error);
}

static bool parse_listen(struct parsing *parsing)
{
    char *address = parsing->options.listen;
    if (!parse_text(parsing, address, sizeof parsing->options.listen))
        return false;
    for (char *at = address; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    char *port = strrchr(address, ':');
    bool bracketed = address[0] == '[' && strchr(address, ']');
    if (port && (bracketed ? port[-1] == ']' : port == strchr(address, ':'))) {
        *port = 0;
        if (!parse_ports(port + 1, &parsing->options, &parsing->error))
            return false;
    }
    if (bracketed) {
        *strchr(address, ']') = 0;
        memmove(address, address + 1, strlen(address));
    }
    struct in6_addr binary;
    return is(address, "all") || is(address, "localhost") || inet_pton(AF_INET, address, &binary) == 1 ||
           inet_pton(AF_INET6, address, &binary) == 1 ||
           fail(&parsing->error, "it is localhost, all or a numeric address, with :PORT if you like");
}

static bool parse_only_local(struct parsing *parsing)
{
    bool wanted = false;
    bool parsed = parse_flag(parsing, &wanted);
    if (wanted)
        parsing->options.listen[0] = 0;
    return parsed;
}

static bool parse_auth(struct parsing *parsing)
{
    /* Whoever writes auth= wants more protection than the default, so a typing error must not leave less. */
    parsing->options.token_for_all = true;
    if (!is(parsing->value, "token"))
        options_report("auth", "its one value is token, which is now in effect");
    return true;
}

static bool parse_token_file(struct parsing *parsing)
{
    return parse_path(parsing, parsing->options.token_file);
}

static bool parse_dir(struct parsing *parsing)
{
    return parse_path(parsing, parsing->options.folder);
}

static bool parse_name_format(struct parsing *parsing)
{
    return parse_text(parsing, parsing->options.snapshot_name_format, NAME_MAX);
}

static bool parse_session_name(struct parsing *parsing)
{
    return parse_text(parsing, parsing->options.session_name, NAME_MAX);
}

static bool parse_on_exit(struct parsing *parsing)
{
    parsing->options.snapshot_on_exit = true;
    parsing->options.heap_on_exit = is(parsing->value, "memory");
    return parsing->options.heap_on_exit || is(parsing->value, "snapshot") ||
           fail(&parsing->error, "its values are snapshot and memory");
}

static bool parse_quiet(struct parsing *parsing)
{
    return parse_flag(parsing, &parsing->options.quiet);
}

/* A bare number is in the option's own unit, as the vendor has it. */
static bool parse_span(struct parsing *parsing, const char *unit, int64_t least, int64_t most, int64_t *span)
{
    char text[64];
    bool bare = !parsing->value[strspn(parsing->value, "0123456789.")];
    snprintf(text, sizeof text, "%s%s", parsing->value, bare ? unit : "");
    return (parse_duration(text, span, &parsing->error) && *span >= least && *span <= most) ||
           fail(&parsing->error, "it is a time from %s to %s; a bare number counts %s",
                format_duration(least).text, format_duration(most).text,
                is(unit, "h") ? "hours" : "milliseconds");
}

static bool parse_telemetry_period(struct parsing *parsing)
{
    return parse_span(parsing, "ms", 10 * MILLISECOND, HOUR, &parsing->options.telemetry_period);
}

static bool parse_telemetry_limit(struct parsing *parsing)
{
    return parse_span(parsing, "h", SECOND, 10000 * HOUR, &parsing->options.history_duration);
}

static bool parse_memory(struct parsing *parsing)
{
    return parse_size(parsing->value, &parsing->options.memory, &parsing->error) &&
           (parsing->options.memory >= LEAST_MEMORY || fail(&parsing->error, "the least is 8m"));
}

static bool parse_walker(struct parsing *parsing)
{
    parsing->options.own_walker = is(parsing->value, "own");
    return parsing->options.own_walker || is(parsing->value, "asgct") ||
           fail(&parsing->error, "it is own or asgct");
}

static bool parse_signal(struct parsing *parsing)
{
    int64_t number = 0;
    bool parsed = parse_whole_number(parsing->value, 1, SIGRTMAX, &number, &parsing->error);
    parsing->options.signal = (int)number;
    return parsed;
}

static json_object *add_command(struct parsing *parsing, const char *command)
{
    json_object *entry = json_append(parsing->commands, json_object_new_object());
    json_put_text(entry, "option", parsing->option->name);
    json_put_text(entry, "command", command);
    return json_put(entry, "parameters", json_object_new_object());
}

static bool parse_command_flag(struct parsing *parsing)
{
    bool wanted = false;
    if (!parse_flag(parsing, &wanted))
        return false;
    if (wanted)
        add_command(parsing, parsing->option->argument);
    return true;
}

static bool parse_probe_mode(struct parsing *parsing)
{
    json_put_text(add_command(parsing, "setProbeActivityModes"), parsing->value, parsing->option->argument);
    return true;
}

/* The options for allocation recording add up to one command. */
static json_object *allocation_command(struct parsing *parsing)
{
    for (size_t i = 0; i < json_length(parsing->commands); i++) {
        json_object *entry = json_object_array_get_idx(parsing->commands, i);
        if (is(json_get_text(entry, "command"), "startAllocationRecording"))
            return json_get(entry, "parameters");
    }
    return add_command(parsing, "startAllocationRecording");
}

static bool parse_allocation_mode(struct parsing *parsing)
{
    json_object *parameters = allocation_command(parsing);
    if (parsing->value[0])
        json_put_text(parameters, "mode", parsing->value);
    return true;
}

static bool parse_allocation_flag(struct parsing *parsing)
{
    bool wanted = false;
    bool parsed = parse_flag(parsing, &wanted);
    if (parsed && wanted)
        json_put_text(allocation_command(parsing), "mode", parsing->option->argument);
    return parsed;
}

static bool parse_allocation_number(struct parsing *parsing)
{
    int64_t number = 0;
    bool parsed = is(parsing->option->argument, "recordEach")
                      ? parse_whole_number(parsing->value, 1, INT32_MAX, &number, &parsing->error)
                      : parse_size(parsing->value, &number, &parsing->error);
    if (parsed)
        json_put_int(allocation_command(parsing), parsing->option->argument, number);
    return parsed;
}

/* For a vendor's flag that saves a cost which this agent does not have. */
static bool parse_needless_flag(struct parsing *parsing)
{
    return parse_flag(parsing, &(bool){ false });
}

static bool parse_built_in_probes(struct parsing *parsing)
{
    bool none = is(parsing->value, "none");
    if (none)
        json_put_text(add_command(parsing, "setProbeActivityModes"), "*", "disabled");
    return none || is(parsing->value, "all") || fail(&parsing->error, "it is none or all");
}

/* Commas separate options, so here semicolons separate patterns. */
static bool parse_user_probe(struct parsing *parsing)
{
    const char *colon = strchr(parsing->value, ':');
    char *patterns = colon ? strdup(colon + 1) : NULL;
    if (!patterns)
        return fail(&parsing->error, "it is NAME:PATTERN, such as Orders:com.acme.Orders.place");
    for (char *at = patterns; (at = strchr(at, ';'));)
        *at = ',';
    json_object *parameters = add_command(parsing, "addProbe");
    json_put(parameters, "name", json_object_new_string_len(parsing->value, (int)(colon - parsing->value)));
    json_put_text(parameters, "methods", patterns);
    free(patterns);
    return true;
}

static bool parse_probe_keep(struct parsing *parsing)
{
    unsigned bits = is(parsing->value, "literals")    ? KEEP_LITERALS
                    : is(parsing->value, "queries")   ? KEEP_QUERIES
                    : is(parsing->value, "arguments") ? KEEP_ARGUMENTS
                                                      : 0;
    probe_runtime_keep(bits);
    return bits || fail(&parsing->error, "it is literals, queries or arguments");
}

static bool parse_exceptions(struct parsing *parsing)
{
    const char *value = parsing->option->argument ? parsing->option->argument : parsing->value;
    if (!is(value, "on") && !is(value, "off") && !is(value, "disable"))
        return fail(&parsing->error, "it is on, off or disable");
    exceptions_allow(!is(value, "disable"));
    add_command(parsing, is(value, "on") ? "startExceptionProfiling" : "stopExceptionProfiling");
    return true;
}

static const struct option known_options[] = {
    { "port", parse_port },
    { "listen", parse_listen },
    { "onlylocal", parse_only_local },
    { "auth", parse_auth },
    { "token_file", parse_token_file },
    { "dir", parse_dir },
    { "snapshot_dir", parse_dir },
    { "snapshot_name_format", parse_name_format },
    { "sessionname", parse_session_name },
    { "app_name", parse_session_name },
    { "onexit", parse_on_exit },
    { "quiet", parse_quiet },
    { "telemetryperiod", parse_telemetry_period },
    { "telemetrylimit", parse_telemetry_limit },
    { "memory", parse_memory },
    { "walker", parse_walker },
    { "signal", parse_signal },
    { "sampling", parse_command_flag, "startSampling" },
    { "async_sampling_cpu", parse_command_flag, "startAsyncSamplingCpu" },
    { "async_sampling_periodic", parse_command_flag, "startAsyncSamplingPeriodic" },
    { "tracing", parse_command_flag, "startTracing" },
    { "call_counting", parse_command_flag, "startCallCounting" },
    { "disablestacktelemetry", parse_command_flag, "stopStackTelemetry" },
    { "alloc", parse_allocation_mode },
    { "alloceach", parse_allocation_number, "recordEach" },
    { "allocsizelimit", parse_allocation_number, "sizeLimit" },
    { "allocinterval", parse_allocation_number, "heapSamplingInterval" },
    { "allocsampled", parse_allocation_flag, "sampledStacks" },
    { "alloc_object_counting", parse_allocation_flag, "counting" },
    { "noperclassgc", parse_needless_flag },
    { "monitors", parse_command_flag, "startMonitorProfiling" },
    { "probe_on", parse_probe_mode, "on" },
    { "probe_off", parse_probe_mode, "off" },
    { "probe_auto", parse_probe_mode, "auto" },
    { "probe_disable", parse_probe_mode, "disabled" },
    { "builtinprobes", parse_built_in_probes },
    { "probe", parse_user_probe },
    { "probe_keep", parse_probe_keep },
    { "exceptions", parse_exceptions },
    { "disableexceptiontelemetry", parse_exceptions, "off" },
};

static bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

/* A bad option changes nothing. Its value is never repeated whole, in case it is a secret in the wrong place.
 */
static void parse_option(struct parsing *parsing, const char *name, const char *value)
{
    struct nearest nearest = { .typed = name };
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        nearest_offer(&nearest, known_options[i].name);
        if (!same_name(known_options[i].name, name))
            continue;
        struct options before = parsing->options;
        parsing->option = &known_options[i];
        parsing->value = value;
        if (!known_options[i].parse(parsing)) {
            parsing->options = before;
            error_set(&parsing->error, "%s; ignored", parsing->error.text);
            options_report(name, parsing->error.text);
        }
        return;
    }
    error_set(&parsing->error, "there is no such option, and the nearest is %s; ignored", nearest.name);
    options_report(name, parsing->error.text);
}

/* A container's user often has no home. */
static void set_default_folder(char folder[PATH_MAX])
{
    const char *home = getenv("HOME");
    if (home && home[0] == '/' && access(home, W_OK) == 0)
        snprintf(folder, PATH_MAX, "%s/Snapshots", home);
    else
        snprintf(folder, PATH_MAX, "/tmp");
}

json_object *options_apply(const char *text)
{
    pthread_mutex_lock(&lock);
    struct parsing parsing = { .options = current, .commands = json_object_new_array() };
    json_object_put(errors);
    errors = json_object_new_array();
    pthread_mutex_unlock(&lock);
    if (!parsing.options.folder[0])
        set_default_folder(parsing.options.folder);

    char *copy = strdup(text ? text : "");
    for (char *rest = copy; rest;) {
        char *value = strsep(&rest, ",");
        const char *name = trim(strsep(&value, "="));
        if (name[0] || value)
            parse_option(&parsing, name, value ? trim(value) : "");
    }
    free(copy);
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
