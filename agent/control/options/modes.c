/* The options that start a mode or a probe, or forbid one. */
#include "control/log.h"
#include "control/options/parsing.h"

#include "base/array.h"
#include "base/choice.h"
#include "base/units.h"
#include "control/whole_number.h"
#include "instrument/exceptions.h"
#include "instrument/probe_runtime.h"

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
                    : is(parsing->value, "values")    ? KEEP_VALUES
                    : is(parsing->value, "queries")   ? KEEP_QUERIES
                    : is(parsing->value, "arguments") ? KEEP_ARGUMENTS
                                                      : 0;
    probe_runtime_keep(bits);
    return bits || fail(&parsing->error, "it is literals, values, queries or arguments");
}

/* Command lines written for the vendor's agent may ask for more rows than we keep. */
static bool parse_table_limit(struct parsing *parsing)
{
    int64_t rows = 0;
    if (!parse_whole_number(parsing->value, 1, INT32_MAX, &rows, &parsing->error))
        return false;
    event_tables_set_limit((size_t)MIN(rows, EVENT_TABLE_ROWS));
    if (rows > EVENT_TABLE_ROWS)
        agent_log("probetablelengthlimit: each table keeps its latest 20,000 rows at most");
    return true;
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

static bool parse_cpu_mode(struct parsing *parsing)
{
    static const struct {
        const char *name;
        const char *command;
    } modes[] = { { "sampling", "startSampling" },
                  { "async_sampling_cpu", "startAsyncSamplingCpu" },
                  { "async_sampling_periodic", "startAsyncSamplingPeriodic" },
                  { "tracing", "startTracing" },
                  { "call_counting", "startCallCounting" },
                  { "counting", "startCallCounting" },
                  { "off", "stopCpuProfiling" } };
    int mode = choice_find("mode", parsing->value, modes, COUNT_OF(modes), sizeof modes[0], &parsing->error);
    return mode >= 0 && add_command(parsing, modes[mode].command);
}

static bool parse_settings_path(struct parsing *parsing)
{
    enum settings_file file =
        is(parsing->option->argument, "tracing") ? SETTINGS_OF_TRACING : SETTINGS_OF_SAMPLING;
    return parse_path(parsing, parsing->options.settings_paths[file]);
}

static bool forbid(struct parsing *parsing, enum feature feature)
{
    bool forbidden = false;
    bool parsed = parse_flag(parsing, &forbidden);
    parsing->options.disabled_by[feature] = forbidden ? parsing->option->name : NULL;
    return parsed;
}

static bool parse_disable_tracing(struct parsing *parsing)
{
    return forbid(parsing, FEATURE_TRACING);
}

static bool parse_disable_allocations(struct parsing *parsing)
{
    return forbid(parsing, FEATURE_ALLOCATIONS);
}

static bool parse_disable_all(struct parsing *parsing)
{
    if (!forbid(parsing, FEATURE_TRACING) || !forbid(parsing, FEATURE_ALLOCATIONS))
        return false;
    bool forbidden = parsing->options.disabled_by[FEATURE_TRACING];
    exceptions_allow(!forbidden);
    if (!forbidden)
        return true;
    add_command(parsing, "stopStackTelemetry");
    add_command(parsing, "stopExceptionProfiling");
    json_put_text(add_command(parsing, "setProbeActivityModes"), "*", "disabled");
    return true;
}

#define NO_EARLY_HOOKS "no class is rewritten until a probe records"
#define NO_PROBE_CLASSES "a probe of your own is a pattern; see the option probe"

const struct option mode_options[] = {
    { "sampling", parse_command_flag, "startSampling" },
    { "async_sampling_cpu", parse_command_flag, "startAsyncSamplingCpu" },
    { "async_sampling_periodic", parse_command_flag, "startAsyncSamplingPeriodic" },
    { "tracing", parse_command_flag, "startTracing" },
    { "call_counting", parse_command_flag, "startCallCounting" },
    { "alloc", parse_allocation_mode },
    { "alloceach", parse_allocation_number, "recordEach" },
    { "allocsizelimit", parse_allocation_number, "sizeLimit" },
    { "allocinterval", parse_allocation_number, "heapSamplingInterval" },
    { "allocsampled", parse_allocation_flag, "sampledStacks" },
    { "alloc_object_counting", parse_allocation_flag, "counting" },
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
    { "cpu", parse_cpu_mode },
    { "sampling_settings_path", parse_settings_path, "sampling" },
    { "tracing_settings_path", parse_settings_path, "tracing" },
    { "disabletracing", parse_disable_tracing },
    { "disablealloc", parse_disable_allocations },
    { "disableall", parse_disable_all },
    { "noperclassgc", parse_needless, "only the recorded objects are followed" },
    { "disablej2ee", parse_needless, NO_EARLY_HOOKS },
    { "noj2ee", parse_needless, NO_EARLY_HOOKS },
    { "probeclasspath", parse_needless, NO_PROBE_CLASSES },
    { "probebootclasspath", parse_needless, NO_PROBE_CLASSES },
    { "probetablelengthlimit", parse_table_limit },
    { 0 },
};
