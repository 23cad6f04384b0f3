/* jspike without a subcommand: the screen on a target, or on a JVM picked from a list. */
#include "analysis/categories.h"
#include "cli/inquiry.h"
#include "cli/mappings.h"
#include "cli/subcommands.h"
#include "cli/target.h"
#include "client/attach.h"
#include "heap/heap.h"
#include "recording/snapshot.h"
#include "ui/app.h"

static int run_without_arguments(const struct subcommand *subcommand)
{
    char *argv[] = { (char *)subcommand->name, NULL };
    return subcommand->run(1, argv);
}

static int pick(const char *agent_options, const struct app_options *options)
{
    struct error refusal = { "" };
    for (;;) {
        struct jvm jvm;
        struct endpoint endpoint;
        struct error error;
        switch (app_pick(refusal.text[0] ? refusal.text : NULL, &jvm, &error)) {
        case PICK_FAILED:
            return cli_fail(&error);
        case PICK_NOTHING:
            return STATUS_DONE;
        case PICK_DEMO:
            return run_without_arguments(&demo_subcommand);
        case PICK_JVM:
            if (attach(&jvm, agent_options, &endpoint, &refusal))
                return app_run_live(&endpoint, options, &error) ? STATUS_DONE : cli_fail(&error);
        }
    }
}

static bool show_file(const char *path, struct app_options options, struct error *error)
{
    struct recording *recording = snapshot_open(path, error);
    if (!recording)
        return false;
    mappings_apply(recording, MAPPING_OF_TARGET);
    struct error warning = *error;
    if (!recording->complete)
        options.notice = warning.text;
    bool done = app_run_recording(recording, path, &options, error);
    recording_free(recording);
    return done;
}

static bool show(const char *text, const char *agent_options, const struct app_options *options,
                 struct error *error)
{
    struct target target;
    if (!target_resolve(text, &target, error))
        return false;
    if (target.kind == TARGET_FILE)
        return show_file(text, *options, error);
    struct endpoint endpoint;
    return app_check_terminal(error) && target_attach(&target, agent_options, &endpoint, error) &&
           app_run_live(&endpoint, options, error);
}

static int run_open(int argc, char **argv)
{
    const char *agent_options = NULL;
    struct app_options screen = { 0 };
    const struct cli_option options[] = {
        CLI_AGENT_OPTION(&agent_options),
        { "baseline", 0, "FILE", "show differences from this snapshot or heap dump",
          .text = &screen.baseline_name },
        CATEGORIES_OPTION(&screen.categories),
        { .group = mapping_options },
        CLI_CONNECTION_OPTIONS,
        { 0 },
    };
    char **operands = cli_parse(&open_subcommand, options, argc, argv);
    if (operands[0] && operands[1])
        return cli_usage(&open_subcommand, "there is no subcommand '%s'", operands[0]);

    struct error error = { "" };
    if (!operands[0] && !app_check_terminal(&error))
        return run_without_arguments(&ps_subcommand);
    if (!inquiry_read_categories(&screen.categories, &error) ||
        !categories_check(screen.categories, NULL, &error) || !mappings_open(&error))
        return cli_fail(&error);
    if (operands[0] &&
        (heap_is_dump(operands[0]) || (screen.baseline_name && heap_is_dump(screen.baseline_name))))
        return app_run_heap(operands[0], screen.baseline_name, &error) ? STATUS_DONE : cli_fail(&error);
    screen.mapping = mappings_get(MAPPING_OF_TARGET);
    struct recording *baseline = NULL;
    if (screen.baseline_name && !(baseline = target_load(screen.baseline_name, &error)))
        return cli_fail(&error);
    if (baseline)
        mappings_apply(baseline, MAPPING_OF_BASELINE);
    screen.baseline = baseline;

    int status = STATUS_DONE;
    if (!operands[0])
        status = pick(agent_options, &screen);
    else if (!show(operands[0], agent_options, &screen, &error))
        status = cli_fail(&error);
    recording_free(baseline);
    return status;
}

const struct subcommand open_subcommand = {
    .name = "",
    .usage = "[TARGET]",
    .summary = "open the screen, attaching first if need be; without TARGET, pick a local JVM",
    .details = "TARGET is a pid, part of a main class or jar name, HOST:PORT, or a snapshot or HPROF file.\n"
               "`jspike --version` prints the version. Exit status: 0 done, 1 failed, 2 wrong usage.",
    .max_operands = INT_MAX, /* run_open has the better message for a mistyped subcommand */
    .run = run_open,
};
