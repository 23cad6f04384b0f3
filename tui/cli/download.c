#include "client/download.h"
#include "cli/subcommands.h"
#include "cli/target.h"
#include "cli/watch.h"

#include <stdio.h>

struct order {
    struct endpoint endpoint;
    const char *remote;
    const char *folder;
    char path[PATH_MAX];
};

static bool fetch(void *context, struct progress *progress, struct error *error)
{
    struct order *order = context;
    return download(&order->endpoint, order->remote, order->folder, order->path, progress, error);
}

static int run(int argc, char **argv)
{
    struct order order = { .folder = "." };
    const struct cli_option options[] = {
        { "dir", 0, "FOLDER", "where to put it, instead of the current folder", .text = &order.folder },
        CLI_CONNECTION_OPTIONS,
        { 0 },
    };
    char **operands = cli_parse(&download_subcommand, options, argc, argv);
    struct error error;
    struct target target;
    order.remote = operands[1];
    if (!target_resolve(operands[0], &target, &error) || !target_endpoint(&target, &order.endpoint, &error) ||
        !cli_watch(fetch, &order, &error))
        return cli_fail(&error);
    puts(order.path);
    return STATUS_DONE;
}

const struct subcommand download_subcommand = {
    .name = "download",
    .usage = "TARGET PATH",
    .summary = "fetch a snapshot or heap dump that the agent wrote, and print where it is now",
    .details = "PATH is what a capture command answered, or its last part:\n"
               "  jspike ctl shop:10001 captureMemorySnapshot\n"
               "  jspike download shop:10001 shop.Main-2027-01-04-14-02-11.snapshot",
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
