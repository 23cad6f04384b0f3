#include "base/clock.h"
#include "base/json.h"
#include "cli/subcommands.h"
#include "cli/target.h"
#include "client/api.h"

#include <stdio.h>
#include <unistd.h>

/* The port closes a moment after the answer has gone out through it. */
static void await_closing(pid_t pid)
{
    struct endpoint endpoint;
    for (int64_t deadline = clock_monotonic() + 5 * SECOND;
         clock_monotonic() < deadline &&
         endpoint_of_process(pid, &endpoint, &(struct error){ 0 }) == AGENT_READY;)
        usleep(2 * MILLISECOND);
}

static int run(int argc, char **argv)
{
    const struct cli_option options[] = { CLI_CONNECTION_OPTIONS, { 0 } };
    char **operands = cli_parse(&detach_subcommand, options, argc, argv);
    struct target target;
    struct endpoint endpoint;
    struct error error;
    json_object *answer = NULL;
    if (target_resolve(operands[0], &target, &error) && target_endpoint(&target, &endpoint, &error))
        answer = api_call(&endpoint, "detach", NULL, API_NO_TIMEOUT, &error);
    if (!answer)
        return cli_fail(&error);
    json_object_put(answer);
    if (endpoint.pid)
        await_closing(endpoint.pid);
    printf("detached from %s\n", endpoint.name);
    return STATUS_DONE;
}

const struct subcommand detach_subcommand = {
    .name = "detach",
    .usage = "TARGET",
    .summary = "stop all recording, restore classes and close the agent's port",
    .details = "The history is discarded: `jspike ctl TARGET capturePerformanceSnapshot` saves it first. "
               "`jspike attach`, on the JVM's "
               "machine, wakes the agent again.",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
