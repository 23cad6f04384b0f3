#include "base/clock.h"
#include "cli/child.h"
#include "cli/harvest.h"
#include "cli/inject.h"
#include "cli/subcommands.h"
#include "client/attach.h"
#include "client/process.h"
#include "client/stage.h"
#include "ui/app.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* As in a shell. */
enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

struct run {
    const char *agent_options;
    bool screen;
    bool children;
    struct harvest harvest;

    sigset_t awaited; /* blocked, and taken with sigtimedwait */
    sigset_t original_mask;
    pid_t pid;
    bool ended;
    int status;      /* as waitpid gives it */
    FILE *held_back; /* what the program printed while the screen had the terminal */
    off_t replayed;
};

static void block_signals(struct run *run)
{
    static const int signals[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };
    sigemptyset(&run->awaited);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&run->awaited, signals[i]);
    sigprocmask(SIG_BLOCK, &run->awaited, &run->original_mask);
}

/* Waits up to `patience` for a signal and passes it on. Returns whether the program is still running. */
static bool supervise(struct run *run, int64_t patience)
{
    run->ended = run->ended || waitpid(run->pid, &run->status, WNOHANG) != 0;
    if (run->ended)
        return false;
    struct timespec timeout = clock_timespec(patience);
    siginfo_t origin;
    int number = sigtimedwait(&run->awaited, &origin, &timeout);
    /* The terminal signals our whole group, program included, but hangs up on a session's leader alone. */
    if (number > 0 && number != SIGCHLD &&
        (origin.si_code != SI_KERNEL || (number == SIGHUP && getsid(0) == getpid())))
        kill(run->pid, number);
    return true;
}

/* The screen needs the terminal for itself. Streams that lead elsewhere stay the program's. */
static bool divert_terminal(struct run *run, struct child_setup *setup, struct error *error)
{
    run->held_back = tmpfile();
    setup->streams[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (!run->held_back || fcntl(fileno(run->held_back), F_SETFD, FD_CLOEXEC) != 0)
        return fail(error, "cannot keep the program's output in /tmp: %s; run without --ui", strerror(errno));
    setup->streams[STDOUT_FILENO] = fileno(run->held_back);
    if (isatty(STDERR_FILENO))
        setup->streams[STDERR_FILENO] = fileno(run->held_back);
    return true;
}

static void replay_output(struct run *run)
{
    char block[16 * 1024];
    for (ssize_t count;
         run->held_back && (count = pread(fileno(run->held_back), block, sizeof block, run->replayed)) > 0;) {
        fwrite(block, 1, (size_t)count, stdout);
        run->replayed += count;
    }
    fflush(stdout);
}

/* Returns STATUS_DONE, or the status to end with. */
static int start_program(struct run *run, char *const *command, struct error *error)
{
    struct child_setup setup = { .streams = { INHERIT, INHERIT, INHERIT }, .mask = &run->original_mask };
    char agent[PATH_MAX];
    if (!stage(STAGED_AGENT, stage_place_here(false), agent, error) ||
        (run->screen && !divert_terminal(run, &setup, error)))
        return STATUS_FAILED;

    struct buffer flag = { 0 };
    buffer_printf(
        &flag,
        "-agentpath:%s=quiet,onexit=snapshot,snapshot_name_format={sessionname}-{datetime}-{pid},dir=%s%s%s",
        agent, run->harvest.folder, run->agent_options[0] ? "," : "", run->agent_options);
    struct injection injection;
    int status = STATUS_DONE;
    if (!injection_init(&injection, command, buffer_text(&flag), run->children)) {
        error_set(error, "out of memory");
        status = STATUS_FAILED;
    } else if ((run->pid = child_start(injection.command, &setup, error)) < 0) {
        status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
    }
    injection_release(&injection);
    buffer_release(&flag);
    return status;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
    struct process process;
    struct error ended;
    while (pid != ancestor && process_open(&process, pid, &ended)) {
        pid = process.parent;
        process_close(&process);
    }
    return pid == ancestor;
}

/* The first JVM with an agent that the program is or starts; 0 if the program ends before. */
static pid_t await_jvm(struct run *run)
{
    struct jvm_list list = { 0 };
    struct error error;
    pid_t found = 0;
    while (!found && supervise(run, 30 * MILLISECOND) && discovery_scan(&list, &error))
        for (size_t i = 0; i < list.count && !found; i++)
            if (list.items[i].has_agent && descends_from(list.items[i].pid, run->pid))
                found = list.items[i].pid;
    array_release(&list);
    return found;
}

static void show_screen(struct run *run)
{
    pid_t jvm = await_jvm(run);
    if (!jvm)
        return;
    struct endpoint endpoint;
    struct error error;
    sigprocmask(SIG_SETMASK, &run->original_mask, NULL);
    bool shown = attach_await(jvm, &endpoint, &error) && app_run_live(&endpoint, NULL, &error);
    sigprocmask(SIG_BLOCK, &run->awaited, NULL);
    replay_output(run);
    if (!shown)
        cli_note("no screen: %s", error.text);
    if (supervise(run, 0))
        cli_note("the program is still running; Ctrl-C ends it and saves its snapshot");
}

static void explain_missing_snapshot(const struct run *run, const char *command)
{
    if (WIFSIGNALED(run->status))
        cli_note(
            "no snapshot: %s died of signal %d (%s); `jspike record` keeps the data of a JVM that is killed",
            command, WTERMSIG(run->status), strsignal(WTERMSIG(run->status)));
    else
        cli_note("no snapshot: %s ran no JVM with the agent to its end; %s", command,
                 run->children ? "attach to a daemon with `jspike PID`"
                               : "if it starts other JVMs, add --children");
}

/* A shell stops a script only if Ctrl-C has killed the command, so a death by signal must look like one. */
static int end_alike(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(status));
    return STATUS_SIGNALLED + WTERMSIG(status);
}

static bool chooses_folder(const char *agent_options)
{
    return fnmatch("?(*,)*( )?(snapshot?(_))dir=*", agent_options, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static int run_program(int argc, char **argv)
{
    struct run run = { .agent_options = "" };
    const struct cli_option options[] = {
        { "output", 'o', "FILE", "the snapshot; by default a new file in this folder",
          .text = &run.harvest.output },
        { "force", 'f', NULL, "replace FILE if it exists", .flag = &run.harvest.overwrite },
        CLI_AGENT_OPTION(&run.agent_options),
        { "children", 0, NULL, "profile every JVM that the command starts, too", .flag = &run.children },
        { "ui", 0, NULL, "show the live screen, and the program's output after it", .flag = &run.screen },
        { 0 },
    };
    char **command = cli_parse(&run_subcommand, options, argc, argv);
    if (chooses_folder(run.agent_options))
        return cli_usage(&run_subcommand, "use -o, not the agent's dir=, to say where the snapshot goes");

    struct error error;
    block_signals(&run);
    if ((run.screen && !app_check_terminal(&error)) || !harvest_prepare(&run.harvest, &error))
        return cli_fail(&error);
    int status = start_program(&run, command, &error);
    if (status != STATUS_DONE) {
        harvest_collect(&run.harvest);
        cli_fail(&error);
        return status;
    }
    if (run.screen)
        show_screen(&run);
    while (supervise(&run, run.screen ? 100 * MILLISECOND : HOUR))
        replay_output(&run);
    replay_output(&run);
    if (!harvest_collect(&run.harvest))
        explain_missing_snapshot(&run, command[0]);
    return end_alike(run.status);
}

const struct subcommand run_subcommand = {
    .name = "run",
    .usage = "[-o FILE] [--agent OPTIONS] [--ui] -- COMMAND...",
    .summary = "run a Java program under the agent; save a snapshot and print its hot spots",
    .details = "COMMAND is java, a JDK tool such as javac, mvn, gradle, or any script that starts a JVM.\n"
               "It keeps its input, output, signals and exit status. The hot spots go to stderr.",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .runs_command = true,
    .run = run_program,
};
