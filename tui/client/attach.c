#include "client/attach.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/perf_data.h"
#include "client/hotspot_attach.h"
#include "client/jvm_arguments.h"
#include "client/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define AGENT_PATIENCE (20 * SECOND)

#ifdef __GLIBC__
#define BUILT_FOR_MUSL false
#else
#define BUILT_FOR_MUSL true
#endif

struct attempt {
    const struct jvm *jvm;
    const char *options;
    struct process process;
    struct process_files files;
    struct jvm_arguments arguments;
};

static bool check_identity(const struct jvm *jvm, struct error *error)
{
    if (geteuid() != 0 && geteuid() != jvm->uid)
        return fail(error, "process %d belongs to %s; run jspike as that user or as root", jvm->pid,
                    jvm->user);
    if (geteuid() != 0 && getegid() != jvm->gid)
        return fail(
            error,
            "process %d runs with group %u, and admits no other; run jspike with that group or as root",
            jvm->pid, jvm->gid);
    return !jvm->restricted ||
           fail(error,
                "the kernel does not let us inspect process %d; run jspike as root, with CAP_SYS_PTRACE",
                jvm->pid);
}

static bool check_runtime(const struct attempt *attempt, struct error *error)
{
    const struct process_files *files = &attempt->files;
    pid_t pid = attempt->jvm->pid;
    if (attempt->process.start_ticks != attempt->jvm->start_ticks || !files->libjvm[0])
        return fail(error, "process %d is no longer that JVM; `jspike ps` lists the running JVMs", pid);
    if (files->openj9)
        return fail(error, "process %d is an OpenJ9 JVM; jspike needs HotSpot", pid);
    if (files->musl != BUILT_FOR_MUSL)
        return fail(error, "process %d uses %s; use a jspike built for that C library", pid,
                    files->musl ? "musl" : "glibc");
    /* Only the very same library may be loaded again: a second copy would fight the first over signals. */
    if (files->agent[0] ? files->agent_deleted && !stage_named(files->agent) : attempt->jvm->has_agent)
        return fail(error,
                    "the agent in process %d was renamed or replaced on disk, so it takes no new options; "
                    "use `jspike ctl`, or restart the JVM",
                    pid);
    return true;
}

/* Asking in vain would print every thread's stack into the application's output. */
static bool check_flags(const struct attempt *attempt, struct error *error)
{
    const char *abilities = perf_data_text(&attempt->arguments.perf_data, "sun.rt.jvmCapabilities");
    const char *flag = NULL;
    if ((abilities && abilities[0] == '0') ||
        jvm_arguments_flag(&attempt->arguments, "DisableAttachMechanism") == '+')
        flag = "-XX:+DisableAttachMechanism";
    else if (jvm_arguments_flag(&attempt->arguments, "EnableDynamicAgentLoading") == '-')
        flag = "-XX:-EnableDynamicAgentLoading";
    return !flag || fail(error, "process %d runs with %s; restart it with -agentpath:$(jspike agent-path)",
                         attempt->jvm->pid, flag);
}

static bool is_our_root(void)
{
    struct stat ours, here;
    return stat("/", &ours) == 0 && stat(".", &here) == 0 && ours.st_dev == here.st_dev &&
           ours.st_ino == here.st_ino;
}

/* Afterwards no link in the JVM's folders can lead us to anything that the JVM could not reach itself. */
static bool become_its_user(const struct process *process, struct error *error)
{
    int root = openat(process->folder, "root", O_PATH | O_CLOEXEC);
    bool done = root >= 0 && fchdir(root) == 0 && (geteuid() != 0 || chroot(".") == 0 || is_our_root());
    if (done && (geteuid() != process->uid || getegid() != process->gid))
        done = setgroups(0, NULL) == 0 && setgid(process->gid) == 0 && setuid(process->uid) == 0;
    return done ||
           fail(error,
                "cannot act as the user of process %d in its root folder: %s; run jspike as that user, "
                "in its container",
                process->pid, strerror(errno));
}

static int jdk_release(const char *version)
{
    return atoi(strstr(version, "1.") == version ? version + 2 : version);
}

static bool load_as_its_user(struct attempt *attempt, struct error *error)
{
    if (!become_its_user(&attempt->process, error))
        return false;
    int connection = hotspot_connect(&attempt->process, jdk_release(attempt->jvm->jdk), error);
    if (connection < 0)
        return false;
    /* A JVM that was still starting may have loaded an agent meanwhile. */
    struct process_files now;
    char *library =
        process_read_files(&attempt->process, &now) && now.agent[0] ? now.agent : attempt->files.agent;
    struct stage_place place = { .root = ".",
                                 .home = process_variable(&attempt->arguments.environment, "HOME") };
    return (library[0] || stage(STAGED_AGENT, place, library, error)) &&
           hotspot_load(&attempt->process, connection, library, attempt->options, error);
}

/* A child does it, as a change of user and root cannot be undone. It reports one error, empty on success. */
static bool load_in_child(struct attempt *attempt, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot create a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        *error = (struct error){ 0 };
        if (load_as_its_user(attempt, error))
            error->text[0] = 0;
        _exit(write(ends[1], error, sizeof *error) < 0);
    }
    close(ends[1]);
    if (child < 0)
        error_set(error, "cannot start a process: %s", strerror(errno));
    else if (TEMP_FAILURE_RETRY(read(ends[0], error, sizeof *error)) != sizeof *error)
        error_set(error, "attaching to process %d was interrupted; try again", attempt->jvm->pid);
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return !error->text[0];
}

static bool load(const struct jvm *jvm, const char *options, struct error *error)
{
    if (strlen(options) >= ATTACH_MAX_ARGUMENT)
        return fail(error, "a running JVM takes less than %d bytes of agent options; shorten them",
                    ATTACH_MAX_ARGUMENT);
    struct attempt attempt = { .jvm = jvm, .options = options };
    if (!check_identity(jvm, error) || !process_open(&attempt.process, jvm->pid, error))
        return false;
    process_read_files(&attempt.process, &attempt.files);
    jvm_arguments_read(&attempt.arguments, &attempt.process, &attempt.files);
    bool done =
        check_runtime(&attempt, error) && check_flags(&attempt, error) && load_in_child(&attempt, error);
    jvm_arguments_release(&attempt.arguments);
    process_close(&attempt.process);
    return done;
}

bool attach_await(pid_t pid, struct endpoint *endpoint, struct error *error)
{
    struct process process;
    if (!process_open(&process, pid, error))
        return false;
    int64_t start = clock_monotonic();
    enum agent_state state;
    while ((state = endpoint_of_process(pid, endpoint, error)) != AGENT_READY && state != AGENT_FAILED &&
           process_refresh(&process, error)) {
        int64_t waited = clock_monotonic() - start;
        if (waited > AGENT_PATIENCE) {
            error_set(error, "the agent in process %d opened no port within %d s; see the JVM's stderr", pid,
                      (int)(AGENT_PATIENCE / SECOND));
            break;
        }
        usleep(500 + MIN(waited / 16, 50 * MILLISECOND));
    }
    process_close(&process);
    return state == AGENT_READY;
}

bool attach_check_running(const struct jvm *jvm, struct error *error)
{
    return !jvm->stopped ||
           fail(error, "process %d is stopped; resume it with `kill -CONT %d`", jvm->pid, jvm->pid);
}

bool attach(const struct jvm *jvm, const char *options, struct endpoint *endpoint, struct error *error)
{
    if (!attach_check_running(jvm, error))
        return false;
    if (!options)
        options = "";
    enum agent_state state = endpoint_of_process(jvm->pid, endpoint, error);
    if (state == AGENT_READY && !options[0])
        return true;
    bool on_its_way = state == AGENT_STARTING && !options[0];
    return (on_its_way || load(jvm, options, error)) && attach_await(jvm->pid, endpoint, error);
}
