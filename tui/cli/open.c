/* jspike without a subcommand. */
#include "cli/subcommands.h"

static int run_open(int argc, char **argv)
{
    cli_parse(&open_subcommand, NULL, argc, argv);
    return ps_subcommand.run(argc, argv);
}

const struct subcommand open_subcommand = {
    .name = "",
    .usage = "",
    .summary = "list the local JVMs",
    .run = run_open,
};
