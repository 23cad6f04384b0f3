#include "cli/subcommands.h"
#include "cli/target.h"
#include "client/endpoint.h"

#include <stdio.h>

static int run(int argc, char **argv)
{
    bool bare = false;
    const struct cli_option options[] = {
        { "bare", 0, NULL, "print the token alone, as --token-file takes it", .flag = &bare },
        { 0 },
    };
    char **operands = cli_parse(&token_subcommand, options, argc, argv);
    struct error error;
    struct target target;
    struct endpoint endpoint;
    if (!target_resolve(operands[0], &target, &error))
        return cli_fail(&error);
    if (target.kind != TARGET_LOCAL)
        return cli_usage(&token_subcommand,
                         "only the JVM's own host knows its token; give a pid or a name there");
    if (!target_endpoint(&target, &endpoint, &error))
        return cli_fail(&error);
    if (bare)
        puts(endpoint.token);
    else
        printf("port         %d\ntoken        %s\nfingerprint  %s\n", endpoint.port, endpoint.token,
               endpoint.fingerprint);
    return STATUS_DONE;
}

const struct subcommand token_subcommand = {
    .name = "token",
    .usage = "TARGET",
    .summary = "print what a remote client needs to reach a local agent",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
