/* The options that set triggers: a file of them, or short forms of the usual ones. */
#include "control/options/parsing.h"

#include "base/clock.h"
#include "base/units.h"
#include "control/text_file.h"
#include "control/whole_number.h"

#include <stdio.h>

static json_object *add_triggers(struct parsing *parsing, const char *text)
{
    json_object *parameters = add_command(parsing, "setTriggers");
    json_put_text(parameters, "triggers", text);
    json_put_bool(parameters, "append", true);
    return parameters;
}

static bool add_file(struct parsing *parsing, const char *path)
{
    struct buffer text = { 0 };
    bool read = text_file_read(path, &text, &parsing->error);
    if (read)
        add_triggers(parsing, buffer_text(&text));
    buffer_release(&text);
    return read;
}

static bool parse_triggers(struct parsing *parsing)
{
    char path[PATH_MAX];
    parsing->names_triggers = true;
    return parse_path(parsing, path) && add_file(parsing, path);
}

void default_triggers(struct parsing *parsing)
{
    char path[PATH_MAX];
    parsing->option = &trigger_options[0];
    if (!parsing->names_triggers && vendor_file("triggers.txt", path) && !add_file(parsing, path))
        options_report(parsing->option->name, parsing->error.text);
}

static bool parse_periodic(struct parsing *parsing)
{
    int64_t period = 0;
    char text[128];
    if (!parse_span(parsing, "s", SECOND, 10000 * HOUR, &period))
        return false;
    snprintf(text, sizeof text, "TimerListener delay=%" PRId64 "%s maxTriggerCount=-1\n  %s\n",
             period / (period % SECOND ? MILLISECOND : SECOND), period % SECOND ? "ms" : "s",
             parsing->option->argument);
    return add_triggers(parsing, text);
}

static bool parse_used_memory(struct parsing *parsing)
{
    int64_t percent = 0;
    char text[128];
    if (!parse_whole_number(parsing->value, 1, 100, &percent, &parsing->error))
        return false;
    snprintf(text, sizeof text, "MemoryUsageListener threshold=%d maxTriggerCount=1\n  %s\n", (int)percent,
             parsing->option->argument);
    return add_triggers(parsing, text);
}

static bool parse_on_out_of_memory(struct parsing *parsing)
{
    const char *kind = is(parsing->value, "snapshot") ? "Performance"
                       : is(parsing->value, "memory") ? "Memory"
                       : is(parsing->value, "hprof")  ? "Hprof"
                                                      : NULL;
    char text[128];
    if (!kind)
        return fail(&parsing->error, "it is snapshot, memory or hprof");
    snprintf(text, sizeof text, "OutOfMemoryListener maxTriggerCount=1\n  Capture%sSnapshot\n", kind);
    return add_triggers(parsing, text);
}

static bool parse_disk_limit(struct parsing *parsing)
{
    int64_t bytes = 0;
    if (!parse_size(parsing->value, &bytes, &parsing->error))
        return false;
    json_put_int(add_triggers(parsing, ""), "diskLimit", bytes);
    return true;
}

const struct option trigger_options[] = {
    { "triggers", parse_triggers },
    { "periodicperf", parse_periodic, "CapturePerformanceSnapshot" },
    { "periodicmem", parse_periodic, "CaptureMemorySnapshot" },
    { "periodichprof", parse_periodic, "CaptureHprofSnapshot" },
    { "usedmem", parse_used_memory, "CaptureMemorySnapshot" },
    { "usedmemhprof", parse_used_memory, "CaptureHprofSnapshot" },
    { "on_oome", parse_on_out_of_memory },
    { "trigger_disk_limit", parse_disk_limit },
    { "disableoomedumper", parse_needless,
      "nothing is saved on OutOfMemoryError unless on_oome asks for it" },
    { 0 },
};
