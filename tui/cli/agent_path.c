#include "cli/subcommands.h"
#include "client/stage.h"

#include <stdio.h>

static int run_agent_path(int argc, char **argv)
{
    cli_parse(&agent_path_subcommand, NULL, argc, argv);
    char path[PATH_MAX];
    struct error error;
    if (!stage(STAGED_AGENT, stage_place_here(true), path, &error))
        return cli_fail(&error);
    puts(path);
    return STATUS_DONE;
}

const struct subcommand agent_path_subcommand = {
    .name = "agent-path",
    .usage = "",
    .summary = "print the path of an agent file, for -agentpath",
    .details = "For example: java -agentpath:$(jspike agent-path)=port=10005 -jar app.jar\n"
               "The file lies under JSPIKE_STAGING_DIR if that is set, else under /var/cache for root, or "
               "under HOME.",
    .run = run_agent_path,
};
