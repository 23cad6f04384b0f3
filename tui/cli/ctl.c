#include "base/byte_order_mark.h"
#include "base/json.h"
#include "cli/subcommands.h"
#include "cli/target.h"
#include "client/api.h"

#include <stdio.h>

static json_object *parse_parameters(const char *text, struct error *error)
{
    text += byte_order_mark_length(text, strlen(text));
    json_object *parameters = json_parse(text, strlen(text), error);
    if (!parameters || json_object_is_type(parameters, json_type_object))
        return parameters;
    json_object_put(parameters);
    error_set(error, "the parameters must be a JSON object");
    return NULL;
}

static int run(int argc, char **argv)
{
    const struct cli_option options[] = { CLI_CONNECTION_OPTIONS, { 0 } };
    char **operands = cli_parse(&ctl_subcommand, options, argc, argv);
    struct error error;
    json_object *parameters = operands[2] ? parse_parameters(operands[2], &error) : NULL;
    if (operands[2] && !parameters)
        return cli_usage(&ctl_subcommand, "%s", error.text);

    struct target target;
    struct endpoint endpoint;
    json_object *answer = NULL;
    if (target_resolve(operands[0], &target, &error) && target_endpoint(&target, &endpoint, &error))
        answer = api_call(&endpoint, operands[1], parameters, API_NO_TIMEOUT, &error);
    json_object_put(parameters);
    if (!answer)
        return cli_fail(&error);
    puts(json_object_to_json_string_ext(answer, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                    JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(answer);
    return STATUS_DONE;
}

const struct subcommand ctl_subcommand = {
    .name = "ctl",
    .usage = "TARGET COMMAND [JSON]",
    .summary = "run an API command and print its answer",
    .details = "Examples:\n"
               "  jspike ctl 4711 getStatus\n"
               "  jspike ctl shop.Main capturePerformanceSnapshot",
    .min_operands = 2,
    .max_operands = 3,
    .run = run,
};
