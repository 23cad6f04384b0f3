/* What every subcommand shares: its description, option parsing, help, and messages on stderr. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdbool.h>

enum exit_status { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

/* Each lives in tui/cli/NAME.c as `NAME_subcommand` and has a row in SUBCOMMANDS, in subcommands.h. */
struct subcommand {
    const char *name;
    const char *usage;   /* what follows the name, such as "TARGET COMMAND [JSON]" */
    const char *summary; /* one line for the overview, starting in lower case, without a full stop */
    const char *details; /* optional: lines that end its own --help */
    int min_operands;
    int max_operands;
    bool runs_command; /* options end at the first operand, as the rest belongs to another program */
    int (*run)(int argc, char **argv); /* argv[0] is the name; returns the exit status */
};

struct cli_values {
    const char **items;
    size_t count;
    size_t capacity;
};

/* A row sets one of `text`, `flag`, `values` and `group`. A zeroed row ends a table. */
struct cli_option {
    const char *name;     /* without the dashes */
    char letter;          /* or 0 */
    const char *argument; /* its name in the help, such as "FILE"; NULL for a flag */
    const char *help;
    const char **text;              /* receives the argument; the last one given wins */
    bool *flag;                     /* becomes true */
    struct cli_values *values;      /* collects every use; free with array_release */
    const struct cli_option *group; /* a table shared with other subcommands */
};

/* How to trust an agent and prove ourselves to it. NULL where not given. */
struct connection_flags {
    const char *token_file;
    const char *fingerprint;
    const char *cacert;
};

/* The row for --token-file, --fingerprint and --cacert. What they say is then in cli_connection. */
#define CLI_CONNECTION_OPTIONS          \
    {                                   \
        .group = cli_connection_options \
    }
extern const struct cli_option cli_connection_options[];
extern struct connection_flags cli_connection;

/* The row for --agent. */
#define CLI_AGENT_OPTION(options)                                                              \
    {                                                                                          \
        "agent", 0, "OPTIONS", "for the agent, such as sampling,port=10005", .text = (options) \
    }

/*
 * Fills the options and returns the operands, which a NULL ends. Ends the program after --help, and on wrong
 * usage. `options` may be NULL.
 *
 *     const char *output = NULL;
 *     const struct cli_option options[] = {
 *         { "output", 'o', "FILE", "where to write", .text = &output }, CLI_CONNECTION_OPTIONS, { 0 } };
 *     char **operands = cli_parse(&record_subcommand, options, argc, argv);
 */
char **cli_parse(const struct subcommand *subcommand, const struct cli_option *options, int argc,
                 char **argv);

/* Each prints "jspike: ..." as one line on stderr, with control characters made harmless. */
void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns STATUS_FAILED. */
int cli_fail(const struct error *error);
/* Adds a pointer to the subcommand's help, and returns STATUS_USAGE. */
int cli_usage(const struct subcommand *subcommand, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The status to end with: `status`, unless what went to stdout was lost. */
int cli_finish(int status);
