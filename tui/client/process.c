#include "client/process.h"

#include "base/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READ_STEP = 4096, MAX_FILE_BYTES = 32 << 20 };

static bool read_at(int folder, const char *name, struct buffer *content)
{
    buffer_clear(content);
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t count = -1;
    while (content->length < MAX_FILE_BYTES) {
        size_t step = READ_STEP + content->length;
        uint8_t *room = buffer_reserve(content, step);
        count = room ? read(fd, room, step) : -1;
        buffer_commit(content, count > 0 ? (size_t)count : 0);
        if (count <= 0)
            break;
    }
    close(fd);
    return count >= 0;
}

bool process_read(const struct process *process, const char *name, struct buffer *content)
{
    return read_at(process->folder, name, content);
}

bool process_read_rooted(const struct process *process, const char *path, struct buffer *content)
{
    char components[PATH_MAX];
    snprintf(components, sizeof components, "%s", path);
    /* O_PATH opens nothing for real, so a pipe or a device in the file's place does no harm. */
    int fd = openat(process->folder, "root", O_PATH | O_CLOEXEC);
    char *rest = NULL;
    for (char *name = strtok_r(components, "/", &rest); name && fd >= 0; name = strtok_r(NULL, "/", &rest)) {
        int next = openat(fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        close(fd);
        fd = next;
    }
    if (fd < 0)
        return false;
    char own_name[32];
    snprintf(own_name, sizeof own_name, "/proc/self/fd/%d", fd);
    struct stat status;
    bool done = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && read_at(AT_FDCWD, own_name, content);
    close(fd);
    return done;
}

/* The text after a key of the file "status". */
static const char *field(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? line + strlen(key) : "";
}

static void parse_status(struct process *process, const char *status)
{
    process->leader = atoi(field(status, "\nTgid:"));
    sscanf(field(status, "\nUid:"), "%*u %u", &process->uid);
    sscanf(field(status, "\nGid:"), "%*u %u", &process->gid);
    process->resident_bytes = atoll(field(status, "\nVmRSS:")) * 1024;
    process->catches_quit = strtoull(field(status, "\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1;
    /* One pid per namespace, the innermost last. */
    process->inner_pid = process->pid;
    char *end = NULL;
    for (const char *at = field(status, "\nNSpid:"); *at == '\t'; at = end)
        process->inner_pid = (pid_t)strtol(at + 1, &end, 10);
}

static bool parse_stat(struct process *process, const char *stat)
{
    const char *open = strchr(stat, '(');
    const char *close = strrchr(stat, ')');
    char state = 0;
    if (!open || !close ||
        sscanf(close + 1,
               " %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d %*s %" SCNu64, &state,
               &process->parent, &process->threads, &process->start_ticks) != 4)
        return false;
    snprintf(process->command, sizeof process->command, "%.*s", (int)(close - open - 1), open + 1);
    process->stopped = state == 'T' || state == 't';
    process->uptime =
        clock_read(CLOCK_BOOTTIME) - (int64_t)process->start_ticks * SECOND / sysconf(_SC_CLK_TCK);
    return state != 'Z' && state != 'X';
}

bool process_refresh(struct process *process, struct error *error)
{
    struct buffer text = { 0 };
    bool alive = process_read(process, "stat", &text) && parse_stat(process, buffer_text(&text)) &&
                 process_read(process, "status", &text);
    if (alive)
        parse_status(process, buffer_text(&text));
    buffer_release(&text);
    return alive || fail(error, "process %d has ended; `jspike ps` lists the running JVMs", process->pid);
}

bool process_open(struct process *process, pid_t pid, struct error *error)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct process){ .pid = pid, .folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
    if (process->folder < 0)
        return fail(error, "there is no process %d; `jspike ps` lists the running JVMs", pid);
    if (process_refresh(process, error))
        return true;
    process_close(process);
    return false;
}

void process_close(struct process *process)
{
    close(process->folder);
    process->folder = -1;
}

static void note_mapping(struct process_files *files, char *line, const char *root)
{
    char *path = strchr(line, '/');
    if (!path)
        return;
    path[strcspn(path, "\n")] = 0;
    char *deleted = strstr(path, " (deleted)");
    if (deleted)
        *deleted = 0;
    /* Under chroot, the kernel prints the path as we would see it. */
    if (strncmp(path, root, strlen(root)) == 0 && path[strlen(root)] == '/')
        path += strlen(root);

    const char *name = basename(path);
    bool executable = strstr(line, " r-xp ") != NULL;
    if (executable && strcmp(name, "libjvm.so") == 0) {
        snprintf(files->libjvm, sizeof files->libjvm, "%s", path);
    } else if (executable && strstr(name, "libjspike") == name) {
        snprintf(files->agent, sizeof files->agent, "%s", path);
        files->agent_deleted = deleted != NULL;
    } else if (!deleted && strstr(path, "/hsperfdata_") && strstr(line, " rw-s ")) {
        snprintf(files->perf_data, sizeof files->perf_data, "%s", path);
    }
    files->openj9 |= strstr(name, "libj9vm") == name;
    files->musl |= strstr(name, "ld-musl") == name;
}

bool process_read_files(const struct process *process, struct process_files *files)
{
    *files = (struct process_files){ 0 };
    char root[PATH_MAX] = "";
    if (readlinkat(process->folder, "root", root, sizeof root - 1) < 0)
        return false;
    int fd = openat(process->folder, "maps", O_RDONLY | O_CLOEXEC);
    FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
    if (!maps)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, maps) > 0)
        note_mapping(files, line, root);
    free(line);
    fclose(maps);
    return true;
}

const char *process_variable(const struct buffer *environment, const char *name)
{
    const char *first = buffer_text(environment);
    size_t length = strlen(name);
    for (const char *at = first; at < first + environment->length; at += strlen(at) + 1)
        if (strncmp(at, name, length) == 0 && at[length] == '=')
            return at + length + 1;
    return NULL;
}

bool process_has_thread(const struct process *process, const char *name)
{
    int fd = openat(process->folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *tasks = fd < 0 ? NULL : fdopendir(fd);
    if (!tasks)
        return false;
    char wanted[20];
    snprintf(wanted, sizeof wanted, "%.15s\n", name);
    struct buffer text = { 0 };
    bool found = false;
    for (struct dirent *task; !found && (task = readdir(tasks));) {
        char path[NAME_MAX + 8];
        snprintf(path, sizeof path, "%s/comm", task->d_name);
        found = read_at(fd, path, &text) && strcmp(buffer_text(&text), wanted) == 0;
    }
    buffer_release(&text);
    closedir(tasks);
    return found;
}

bool process_signal(const struct process *process, int number)
{
    if (syscall(SYS_pidfd_send_signal, process->folder, number, NULL, 0) == 0)
        return true;
    /* Linux before 5.1 lacks that call, and some container runtimes forbid it. */
    return (errno == ENOSYS || errno == EPERM) && faccessat(process->folder, "stat", F_OK, 0) == 0 &&
           kill(process->pid, number) == 0;
}
