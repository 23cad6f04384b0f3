#include "cli/cli.h"

#include "base/text.h"

#include <errno.h>
#include <getopt.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_OPTIONS = 64, FIRST_LONG_CODE = 256, HELP_COLUMN = 26 };

struct connection_flags cli_connection;

const struct cli_option cli_connection_options[] = {
    { "token-file", 0, "FILE", "holds the token for HOST:PORT; JSPIKE_TOKEN works too",
      .text = &cli_connection.token_file },
    { "fingerprint", 0, "SHA256", "trust the agent whose certificate has this fingerprint",
      .text = &cli_connection.fingerprint },
    { "cacert", 0, "FILE", "trust an agent whose certificate this one has signed",
      .text = &cli_connection.cacert },
    { 0 },
};

static void print_line(const char *format, va_list arguments, const char *ending)
{
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    struct buffer harmless = { 0 };
    text_append(&harmless, message ? message : "out of memory");
    fprintf(stderr, "jspike: %s%s\n", buffer_text(&harmless), ending);
    buffer_release(&harmless);
    free(message);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments, "");
    va_end(arguments);
}

int cli_fail(const struct error *error)
{
    cli_note("%s", error->text);
    return STATUS_FAILED;
}

int cli_finish(int status)
{
    if (status != STATUS_DONE || (fflush(stdout) == 0 && !ferror(stdout)))
        return status;
    /* A reader that has seen enough, such as `head`, is no failure. */
    struct pollfd output = { .fd = STDOUT_FILENO };
    if (poll(&output, 1, 0) == 1 && output.revents & (POLLERR | POLLHUP))
        return status;
    cli_note("cannot write to standard output: %s", strerror(errno));
    return STATUS_FAILED;
}

/* "jspike NAME", or "jspike" alone for the subcommand without a name. */
static const char *invocation(const struct subcommand *subcommand)
{
    static char text[64];
    snprintf(text, sizeof text, "jspike%s%s", subcommand->name[0] ? " " : "", subcommand->name);
    return text;
}

int cli_usage(const struct subcommand *subcommand, const char *format, ...)
{
    char ending[96];
    snprintf(ending, sizeof ending, "; see `%s --help`", invocation(subcommand));
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments, ending);
    va_end(arguments);
    return STATUS_USAGE;
}

/* The options of one subcommand, with its groups opened up, and in the forms that getopt_long takes. */
struct parser {
    const struct cli_option *rows[MAX_OPTIONS];
    size_t count;
    struct option long_options[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
};

static int code_of(const struct parser *parser, size_t row)
{
    return parser->rows[row]->letter ? parser->rows[row]->letter : FIRST_LONG_CODE + (int)row;
}

static void add_options(struct parser *parser, const struct cli_option *table)
{
    for (const struct cli_option *row = table; row && (row->name || row->group); row++) {
        if (row->group) {
            add_options(parser, row->group);
        } else if (parser->count < MAX_OPTIONS) {
            size_t at = parser->count++;
            parser->rows[at] = row;
            parser->long_options[at] =
                (struct option){ row->name, row->argument ? required_argument : no_argument, NULL,
                                 code_of(parser, at) };
            if (row->letter)
                sprintf(strchr(parser->letters, 0), "%c%s", row->letter, row->argument ? ":" : "");
        }
    }
}

static const struct cli_option *find_option(const struct parser *parser, int code)
{
    for (size_t i = 0; i < parser->count; i++)
        if (code_of(parser, i) == code)
            return parser->rows[i];
    return NULL;
}

static void print_help(const struct subcommand *subcommand, const struct parser *parser)
{
    printf("usage: %s %s\n  %s\n\nOptions:\n", invocation(subcommand),
           subcommand->usage ? subcommand->usage : "", subcommand->summary);
    for (size_t i = 0; i < parser->count; i++) {
        const struct cli_option *row = parser->rows[i];
        int width = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
        width += printf("--%s %s", row->name, row->argument ? row->argument : "");
        printf("%*s  %s\n", MAX(0, HELP_COLUMN - width), "", row->help);
    }
    const char *details = subcommand->details;
    if (details && details[0])
        printf("\n%s%s", details, details[strlen(details) - 1] == '\n' ? "" : "\n");
}

static int refuse_option(const struct subcommand *subcommand, const struct parser *parser, const char *word)
{
    const struct cli_option *row = find_option(parser, optopt);
    if (row && row->argument)
        return cli_usage(subcommand, "--%s needs its %s", row->name, row->argument);
    if (row)
        return cli_usage(subcommand, "--%s takes no value", row->name);
    if (optopt)
        return cli_usage(subcommand, "unknown option -%c", optopt);
    return cli_usage(subcommand, "unknown option %s", word);
}

char **cli_parse(const struct subcommand *subcommand, const struct cli_option *options, int argc, char **argv)
{
    bool help = false;
    const struct cli_option common[] = { { "help", 'h', NULL, "print this help", .flag = &help }, { 0 } };
    struct parser parser = { .letters = { subcommand->runs_command ? '+' : 0 } };
    add_options(&parser, options);
    add_options(&parser, common);

    opterr = 0;
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, parser.letters, parser.long_options, NULL)) != -1;) {
        const struct cli_option *row = find_option(&parser, code);
        if (!row)
            exit(refuse_option(subcommand, &parser, argv[optind - 1]));
        if (row->flag)
            *row->flag = true;
        if (row->text)
            *row->text = optarg;
        if (row->values && !array_push(row->values, optarg))
            exit(cli_fail(&(struct error){ "out of memory" }));
        if (help) {
            print_help(subcommand, &parser);
            exit(cli_finish(STATUS_DONE));
        }
    }
    char **operands = argv + optind;
    if (argc - optind < subcommand->min_operands)
        exit(cli_usage(subcommand, "too few arguments for `%s %s`", invocation(subcommand),
                       subcommand->usage));
    if (argc - optind > subcommand->max_operands)
        exit(cli_usage(subcommand, "unexpected argument '%s'", operands[subcommand->max_operands]));
    return operands;
}
