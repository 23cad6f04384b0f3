/* The options for the always-on history, for snapshots and for the log. */
#include "control/options/parsing.h"

#include "base/clock.h"
#include "base/units.h"
#include "control/text_file.h"
#include "control/whole_number.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LEAST_MEMORY ((int64_t)8 << 20)

static bool take_folder(void *folder, char *line, bool indented, struct error *error)
{
    (void)indented;
    struct parsing parsing = { .value = line };
    return parse_path(&parsing, folder) || fail(error, "%s", parsing.error.text);
}

void default_folder(char folder[PATH_MAX])
{
    /* A container's user often has no home. */
    const char *home = getenv("HOME");
    if (home && home[0] == '/' && access(home, W_OK) == 0)
        snprintf(folder, PATH_MAX, "%s/Snapshots", home);
    else
        snprintf(folder, PATH_MAX, "/tmp");
    char path[PATH_MAX];
    struct buffer text = { 0 };
    struct error error;
    if (vendor_file("snapshotdir.txt", path) &&
        !(text_file_read(path, &text, &error) &&
          text_each_line(buffer_text(&text), path, take_folder, folder, &error)))
        options_report("dir", error.text);
    buffer_release(&text);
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

static bool parse_log_folder(struct parsing *parsing)
{
    return parse_path(parsing, parsing->options.log_folder);
}

static bool parse_delay(struct parsing *parsing)
{
    int64_t delay = 0;
    if (!parse_span(parsing, "ms", 0, 24 * HOUR, &delay))
        return false;
    if (delay >= MILLISECOND)
        json_put_int(add_command(parsing, "stopTelemetry"), "milliseconds", delay / MILLISECOND);
    else
        add_command(parsing, "startTelemetry");
    return true;
}

static bool parse_threads(struct parsing *parsing)
{
    if (!is(parsing->value, "full") && !is(parsing->value, "states") && !is(parsing->value, "off"))
        return fail(&parsing->error, "it is full, states or off");
    add_command(parsing, is(parsing->value, "off") ? "stopStackTelemetry" : "startStackTelemetry");
    return true;
}

const struct option recording_options[] = {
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
    { "disablestacktelemetry", parse_command_flag, "stopStackTelemetry" },
    { "threads", parse_threads },
    { "delay", parse_delay },
    { "logdir", parse_log_folder },
    { "tmpdir", parse_needless, "the agent has no temporary folder" },
    { "deadthreadlimit", parse_needless, "a thread that has ended is kept for as long as its samples" },
    { 0 },
};
