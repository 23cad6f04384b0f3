#include "base/buffer.h"
#include "cli/child.h"
#include "cli/subcommands.h"
#include "client/attach.h"
#include "client/stage.h"
#include "ui/app.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* So that every tab has something to show. */
#define MODES "probe_on=ClassLoading,probe_on=Databases,exceptions=on,monitors,alloc"

struct demo {
    pid_t pid;
    int lifeline; /* its input: the demo ends when this closes, even if we are killed */
    int output;
};

static void find_java(char java[PATH_MAX])
{
    const char *home = getenv("JAVA_HOME");
    snprintf(java, PATH_MAX, "%s/bin/java", home ? home : "");
    if (!home || !home[0] || access(java, X_OK) != 0)
        snprintf(java, PATH_MAX, "java");
}

static bool demo_start(struct demo *demo, const char *agent_options, struct error *error)
{
    char java[PATH_MAX], agent[PATH_MAX], jar[PATH_MAX];
    find_java(java);
    if (!stage(STAGED_AGENT, stage_place_here(false), agent, error) ||
        !stage(STAGED_DEMO, stage_place_here(false), jar, error))
        return false;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot create a pipe: %s", strerror(errno));
    demo->lifeline = ends[1];
    demo->output = memfd_create("demo-output", MFD_CLOEXEC);

    struct buffer flag = { 0 };
    buffer_printf(&flag, "-agentpath:%s=quiet," MODES "%s%s", agent, agent_options[0] ? "," : "",
                  agent_options);
    /* A small young generation makes the heap's sawtooth visible within seconds. */
    char *command[] = { java, (char *)buffer_text(&flag), "-Xms192m", "-Xmx192m", "-Xmn48m", "-cp",
                        jar,  "jspike.demo.Main",         NULL };
    struct child_setup setup = { .streams = { ends[0], demo->output, demo->output }, .own_session = true };
    demo->pid = child_start(command, &setup, error);
    if (demo->pid < 0 && errno == ENOENT)
        error_set(error, "the demo needs Java 8 or newer; put java on the PATH, or set JAVA_HOME");
    buffer_release(&flag);
    close(ends[0]);
    return demo->pid > 0;
}

static void demo_stop(const struct demo *demo)
{
    close(demo->lifeline);
    close(demo->output);
    if (demo->pid > 0) {
        kill(demo->pid, SIGCONT);
        kill(demo->pid, SIGTERM);
        waitpid(demo->pid, NULL, 0);
    }
}

static bool demo_await(const struct demo *demo, struct endpoint *endpoint, struct error *error)
{
    if (attach_await(demo->pid, endpoint, error))
        return true;
    char output[300] = "";
    if (pread(demo->output, output, sizeof output - 1, 0) > 0)
        error_set(error, "the demo did not start: %s", output);
    return false;
}

static int run_demo(int argc, char **argv)
{
    const char *agent_options = "";
    const struct cli_option options[] = { CLI_AGENT_OPTION(&agent_options), { 0 } };
    cli_parse(&demo_subcommand, options, argc, argv);

    struct demo demo = { -1, -1, -1 };
    struct endpoint endpoint;
    struct error error;
    bool done = app_check_terminal(&error) && demo_start(&demo, agent_options, &error) &&
                demo_await(&demo, &endpoint, &error) && app_run_live(&endpoint, NULL, &error);
    demo_stop(&demo);
    return done ? STATUS_DONE : cli_fail(&error);
}

const struct subcommand demo_subcommand = {
    .name = "demo",
    .usage = "[--agent OPTIONS]",
    .summary = "run a small web shop with built-in faults, and open the screen on it",
    .details = "It has a CPU spike every 7 s, a GC spike after 12 s and a deadlock after 20 s, as well as "
               "slow SQL, a swallowed exception and a leak. It ends with the screen.",
    .run = run_demo,
};
