/* What /proc says about one process. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

struct process {
    int folder; /* /proc/PID, held open so that a later process with the same pid is never taken for this one
                 */
    pid_t pid;
    pid_t leader; /* differs from `pid` if that is a thread's id */
    pid_t inner_pid;
    pid_t parent;
    uid_t uid; /* effective, as is gid */
    gid_t gid;
    char command[16];
    bool stopped;
    bool catches_quit;
    int threads;
    uint64_t start_ticks;
    int64_t uptime;
    int64_t resident_bytes;
};

/* The mapped files that matter to us, by their paths as the process sees them. Empty where there is none. */
struct process_files {
    char libjvm[PATH_MAX];
    char perf_data[PATH_MAX];
    char agent[PATH_MAX];
    bool agent_deleted;
    bool openj9;
    bool musl;
};

/* Fails for a process that has ended, even if nobody has reaped it yet. So does process_refresh. */
bool process_open(struct process *process, pid_t pid, struct error *error);
bool process_refresh(struct process *process, struct error *error);
void process_close(struct process *process);

/* Replaces `content` with a file such as "cmdline". */
bool process_read(const struct process *process, const char *name, struct buffer *content);
/* The same for a regular file of the process's own root. Follows no link, as the process may have planted it.
 */
bool process_read_rooted(const struct process *process, const char *path, struct buffer *content);
/* Fails for another user's process. */
bool process_read_files(const struct process *process, struct process_files *files);
/* Looks a variable up in the content of "environ". */
const char *process_variable(const struct buffer *environment, const char *name);
/* The kernel keeps 15 characters of a thread's name. */
bool process_has_thread(const struct process *process, const char *name);
bool process_signal(const struct process *process, int number);
