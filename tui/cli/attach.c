#include "base/json.h"
#include "cli/subcommands.h"
#include "cli/target.h"
#include "client/api.h"

#include <stdio.h>

static int run_attach(int argc, char **argv)
{
    const char *agent_options = NULL;
    const struct cli_option options[] = { CLI_AGENT_OPTION(&agent_options), CLI_CONNECTION_OPTIONS, { 0 } };
    char **operands = cli_parse(&attach_subcommand, options, argc, argv);

    struct target target;
    struct endpoint endpoint;
    struct error error;
    if (!target_resolve(operands[0], &target, &error) ||
        !target_attach(&target, agent_options, &endpoint, &error))
        return cli_fail(&error);
    json_object *status = api_call(&endpoint, "getStatus", NULL, API_TIMEOUT, &error);
    if (!status)
        return cli_fail(&error);
    json_object_put(status);
    printf("%s answers on port %d\n", endpoint.name, endpoint.port);
    return STATUS_DONE;
}

const struct subcommand attach_subcommand = {
    .name = "attach",
    .usage = "TARGET [--agent OPTIONS]",
    .summary = "load the agent into a running JVM, which then records",
    .details = "TARGET is a pid, or part of a main class or jar name. An agent that is already there takes "
               "the options.",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_attach,
};
