#include "client/hotspot_attach.h"

#include "base/array.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* A JVM older than this is taken to have finished starting, whatever its threads are called. */
#define START_PATIENCE (10 * SECOND)
#define LISTENER_PATIENCE (6 * SECOND)
#define REPLY_PATIENCE (15 * SECOND)

enum listener { LISTENER_ABSENT, LISTENER_CONNECTED, LISTENER_FAILED };

static enum listener try_connect(const struct process *process, int *connection, struct error *error)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    snprintf(address.sun_path, sizeof address.sun_path, "tmp/.java_pid%d", process->inner_pid);
    struct stat status;
    if (lstat(address.sun_path, &status) != 0)
        return LISTENER_ABSENT;
    if (!S_ISSOCK(status.st_mode) || status.st_uid != process->uid) {
        error_set(error, "/%s is not a socket of process %d; remove it", address.sun_path, process->pid);
        return LISTENER_FAILED;
    }

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval patience = { .tv_sec = REPLY_PATIENCE / SECOND };
    struct ucred peer;
    socklen_t size = sizeof peer;
    enum listener result = LISTENER_FAILED;
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        connect(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
        /* A refusal means that a dead JVM with the same pid left the socket. Ours will replace it. */
        if (errno == ECONNREFUSED || errno == ENOENT)
            result = LISTENER_ABSENT;
        error_set(error, "cannot connect to process %d through /%s: %s; start the JVM with -agentpath",
                  process->pid, address.sun_path, strerror(errno));
    } else if (peer.pid != process->pid) {
        error_set(error, "/%s belongs to process %d, not to %d; give each container a /tmp of its own",
                  address.sun_path, peer.pid, process->pid);
    } else {
        *connection = fd;
        return LISTENER_CONNECTED;
    }
    if (fd >= 0)
        close(fd);
    return result;
}

/*
 * Early in its start, a JVM dies of SIGQUIT, later it drops the signal, and later still it would load an
 * agent before JVMTI can serve one. These threads are among the last that it creates.
 */
static bool await_start(struct process *process, int release, struct error *error)
{
    const char *last_thread = release >= 14 ? "Notification Thread" : "VM Periodic Task Thread";
    for (;;) {
        if (!process_refresh(process, error))
            return false;
        if (process->uptime > START_PATIENCE || process_has_thread(process, last_thread))
            return true;
        usleep(2 * MILLISECOND);
    }
}

static bool check_signal_is_safe(struct process *process, int release, struct error *error)
{
    if (!process_refresh(process, error))
        return false;
    /* Any program may catch SIGQUIT in order to end. Early updates of JDK 8 leave their threads unnamed. */
    if (process->catches_quit && (process_has_thread(process, "Signal Dispatcher") ||
                                  (release == 8 && !process_has_thread(process, "VM Thread"))))
        return true;
    return fail(
        error,
        "process %d has no attach socket, and the signal that opens one could kill it (-Xrs?); restart it, "
        "or use -agentpath",
        process->pid);
}

/* Without this file, the JVM takes SIGQUIT as a request to print its threads. */
static bool create_trigger(const struct process *process, const char *trigger, bool *created,
                           struct error *error)
{
    struct stat status;
    if (lstat(trigger, &status) == 0) {
        if (!S_ISREG(status.st_mode) || status.st_uid != process->uid)
            return fail(error, "/%s is in the way of attaching to process %d; remove it", trigger,
                        process->pid);
        if (time(NULL) - status.st_mtime > 1)
            unlink(trigger);
    }
    int fd = open(trigger, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    *created = fd >= 0;
    if (*created)
        close(fd);
    /* A fresh file is that of another client, which sends the signal for both of us. */
    return *created || errno == EEXIST ||
           fail(error, "process %d cannot open an attach socket in its /tmp: %s; start it with -agentpath",
                process->pid, strerror(errno));
}

static bool is_interrupted(const sigset_t *interruptions)
{
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, interruptions);
    return !sigisemptyset(&pending);
}

static enum listener await_listener(struct process *process, const sigset_t *interruptions, int *connection,
                                    struct error *error)
{
    int64_t start = clock_monotonic();
    for (int64_t waited = 0; waited < LISTENER_PATIENCE && !is_interrupted(interruptions);
         waited = clock_monotonic() - start) {
        usleep(250 + waited / 16);
        enum listener listener = try_connect(process, connection, error);
        if (listener != LISTENER_ABSENT)
            return listener;
        if (!process_refresh(process, error))
            return LISTENER_FAILED;
    }
    const char *cause = process_has_thread(process, "Attach Listener")
                            ? "the socket was deleted from /tmp, and this JDK makes no new one"
                            : "it hangs or is frozen, or it has -XX:+DisableAttachMechanism";
    error_set(error,
              "process %d opened no attach socket within %d s, probably as %s; restart it with -agentpath",
              process->pid, (int)(LISTENER_PATIENCE / SECOND), cause);
    return LISTENER_FAILED;
}

static enum listener wake_listener(struct process *process, int *connection, struct error *error)
{
    /* Held back until the trigger is gone again. */
    sigset_t interruptions, before;
    sigemptyset(&interruptions);
    sigaddset(&interruptions, SIGINT);
    sigaddset(&interruptions, SIGTERM);
    sigaddset(&interruptions, SIGHUP);
    sigprocmask(SIG_BLOCK, &interruptions, &before);

    char trigger[40];
    snprintf(trigger, sizeof trigger, "tmp/.attach_pid%d", process->inner_pid);
    bool created = false;
    /* Another client may have finished since we looked, and a second signal would print the threads. */
    enum listener listener = create_trigger(process, trigger, &created, error)
                                 ? try_connect(process, connection, error)
                                 : LISTENER_FAILED;
    if (listener == LISTENER_ABSENT) {
        if (!created || process_signal(process, SIGQUIT))
            listener = await_listener(process, &interruptions, connection, error);
        else
            error_set(error, "cannot signal process %d: %s; run jspike as root", process->pid,
                      strerror(errno));
    }
    if (created)
        unlink(trigger);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return listener;
}

int hotspot_connect(struct process *process, int release, struct error *error)
{
    int connection = -1;
    if (await_start(process, release, error) && try_connect(process, &connection, error) == LISTENER_ABSENT &&
        check_signal_is_safe(process, release, error))
        wake_listener(process, &connection, error);
    return connection;
}

/*
 * The first line is the listener's status. If the library was called, its result follows: bare on JDK 8,
 * later after "return code: ". From JDK 21 on the status is 0 even if it was not, and only the text tells.
 */
static bool check_reply(const struct process *process, char *reply, const char *library, struct error *error)
{
    if (strcmp(reply, "0\n0\n") == 0 || strstr(reply, "0\nreturn code: 0\n") == reply)
        return true;
    if (!reply[0])
        return fail(error, "process %d hung up on the attach request; run jspike with its user and group",
                    process->pid);
    if (strstr(reply, "EnableDynamicAgentLoading"))
        return fail(error, "process %d runs with -XX:-EnableDynamicAgentLoading; restart it with -agentpath",
                    process->pid);
    for (char *at = reply; (at = strchr(at, '\n'));)
        *at = at[1] ? ' ' : 0;
    return fail(error,
                "process %d did not load %s (it answered: %.250s); see its stderr, or try JSPIKE_STAGING_DIR",
                process->pid, library, reply);
}

bool hotspot_load(const struct process *process, int connection, const char *library, const char *options,
                  struct error *error)
{
    /* The protocol's version, the command, and three arguments. "true" says that the path is absolute. */
    const char *words[] = { "1", "load", library, "true", options };
    struct iovec parts[COUNT_OF(words)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        parts[i] = (struct iovec){ .iov_base = (void *)words[i], .iov_len = strlen(words[i]) + 1 };
    ssize_t count = sendmsg(connection, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = COUNT_OF(parts) },
                            MSG_NOSIGNAL);

    char reply[2048] = "";
    for (size_t length = 0; count > 0; length += count > 0 ? (size_t)count : 0)
        count = read(connection, reply + length, sizeof reply - 1 - length);
    if (count < 0 && errno == EAGAIN)
        return fail(error,
                    "process %d did not answer within %d s: it is frozen, or in a long pause; try again",
                    process->pid, (int)(REPLY_PATIENCE / SECOND));
    return check_reply(process, reply, library, error);
}
