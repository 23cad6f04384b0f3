#include "cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void execute(char *const *command, const struct child_setup *setup, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent)
        return;
    if (setup->own_session)
        setsid();
    for (int stream = 0; stream < 3; stream++)
        if (setup->streams[stream] != INHERIT)
            dup2(setup->streams[stream], stream);
    if (setup->mask)
        sigprocmask(SIG_SETMASK, setup->mask, NULL);
    execvp(command[0], command);
}

pid_t child_start(char *const *command, const struct child_setup *setup, struct error *error)
{
    /* If our parent left SIGCHLD ignored, the kernel would discard the exit status. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    int ends[2] = { -1, -1 };
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) {
        execute(command, setup, parent);
        _exit(write(ends[1], &errno, sizeof errno) < 0);
    }
    int cause = errno;
    close(ends[1]);
    /* A successful exec closes the pipe with nothing in it. */
    if (child > 0 && TEMP_FAILURE_RETRY(read(ends[0], &cause, sizeof cause)) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(ends[0]);
    if (child < 0)
        error_set(error, "cannot run %s: %s; check the command and the PATH", command[0], strerror(cause));
    errno = cause;
    return child;
}
