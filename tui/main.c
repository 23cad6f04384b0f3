#include "base/array.h"
#include "cli/subcommands.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define ADDRESS_OF(name) &name##_subcommand,
static const struct subcommand *const subcommands[] = { SUBCOMMANDS(ADDRESS_OF) };

static const struct subcommand *find_subcommand(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (strcmp(subcommands[i]->name, name) == 0)
            return subcommands[i];
    return NULL;
}

static int dispatch(int argc, char **argv)
{
    const char *first = argc > 1 ? argv[1] : "";
    if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0) {
        puts("jspike " JSPIKE_VERSION);
        return STATUS_DONE;
    }
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0) {
        const struct subcommand *topic = argc > 2 ? find_subcommand(argv[2]) : NULL;
        char *request[] = { argv[0], "--help", NULL };
        if (topic)
            return topic->run(2, request);
        puts("jspike shows what a JVM is doing now, and what it was doing then.\n\nSubcommands:");
        for (size_t i = 0; i < COUNT_OF(subcommands); i++)
            printf("  %-12s%s\n", subcommands[i]->name, subcommands[i]->summary);
        puts("\n`jspike SUBCOMMAND --help` describes each. Without a subcommand:\n");
        return open_subcommand.run(2, request);
    }
    const struct subcommand *subcommand = find_subcommand(first);
    return subcommand ? subcommand->run(argc - 1, argv + 1) : open_subcommand.run(argc, argv);
}

static void do_nothing(int number)
{
    (void)number;
}

/* A closed socket must not end us. A handler does not pass to the programs that we start, as SIG_IGN would.
 */
static void survive_broken_pipes(void)
{
    struct sigaction inherited;
    if (sigaction(SIGPIPE, NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
        sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART }, NULL);
}

int main(int argc, char **argv)
{
    survive_broken_pipes();
    return cli_finish(dispatch(argc, argv));
}
