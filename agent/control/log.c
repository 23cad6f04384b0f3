#include "control/log.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/new_file.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 4608, MOST_FILE_BYTES = 8 << 20 };
enum weight { DETAIL, NOTE, PROBLEM };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool configured;
    bool quiet;
    bool unwritable;
    int fd;
    char folder[PATH_MAX];
    char path[PATH_MAX];
    struct buffer waiting; /* lines, each after its weight as a digit */
} file = { .fd = -1 };
/* The status must not wait for a disk, so it has a lock and a copy of its own. */
static pthread_mutex_t showing = PTHREAD_MUTEX_INITIALIZER;
static char shown_path[PATH_MAX];

static void close_file(void)
{
    if (file.fd >= 0)
        close(file.fd);
    file.fd = -1;
}

static bool open_file(void)
{
    if (file.fd >= 0 || file.unwritable)
        return file.fd >= 0;
    if (file.folder[0] && folder_create(file.folder, &(struct error){ 0 }))
        file.fd = open(file.path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    file.unwritable = file.fd < 0;
    pthread_mutex_lock(&showing);
    snprintf(shown_path, sizeof shown_path, "%s", file.unwritable ? "" : file.path);
    pthread_mutex_unlock(&showing);
    return !file.unwritable;
}

/* A trigger may write without end, so only the file and the one before it are kept. */
static void rotate_if_full(void)
{
    if (lseek(file.fd, 0, SEEK_CUR) < MOST_FILE_BYTES)
        return;
    char older[PATH_MAX];
    snprintf(older, sizeof older, "%s.1", file.path);
    close_file();
    file.unwritable = rename(file.path, older) != 0;
    open_file();
}

static void put(enum weight weight, const char *line)
{
    if (!file.configured) {
        buffer_printf(&file.waiting, "%d%s\n", weight, line);
    } else if (file.fd >= 0 || (weight == NOTE && open_file())) {
        dprintf(file.fd, "%s %s\n", format_iso_time(clock_read(CLOCK_REALTIME)).text, line);
        rotate_if_full();
    } else if (weight == NOTE && !file.quiet) {
        dprintf(STDERR_FILENO, "jspike: %s\n", line);
    }
}

static void say(enum weight weight, const char *format, va_list arguments)
{
    char line[LINE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    if (weight == PROBLEM)
        dprintf(STDERR_FILENO, "jspike: %s\n", line);
    pthread_mutex_lock(&lock);
    put(weight, line);
    pthread_mutex_unlock(&lock);
}

#define DEFINE_LOGGER(name, weight)     \
    void name(const char *format, ...)  \
    {                                   \
        va_list arguments;              \
        va_start(arguments, format);    \
        say(weight, format, arguments); \
        va_end(arguments);              \
    }

DEFINE_LOGGER(agent_log, PROBLEM)
DEFINE_LOGGER(log_note, NOTE)
DEFINE_LOGGER(log_detail, DETAIL)

void log_configure(const char *folder, const char *session_name, bool quiet)
{
    char name[NAME_MAX - 32];
    snprintf(name, sizeof name, "%s", session_name);
    file_name_clean(name);
    const char *home = getenv("HOME");
    pthread_mutex_lock(&lock);
    close_file();
    if (folder[0])
        snprintf(file.folder, sizeof file.folder, "%s", folder);
    else if (home && home[0] == '/')
        snprintf(file.folder, sizeof file.folder, "%s/.jspike/log", home);
    snprintf(file.path, sizeof file.path, "%s/%s-%d.log", file.folder, name, getpid());
    file.configured = true;
    file.quiet = quiet;
    file.unwritable = false;
    if ((folder[0] || shown_path[0]) && !open_file())
        dprintf(STDERR_FILENO, "jspike: cannot write the log %s: %s; choose another folder with logdir=\n",
                file.path, strerror(errno));
    char *rest = (char *)file.waiting.data;
    for (const char *line; rest && *(line = strsep(&rest, "\n"));)
        put(line[0] - '0', line + 1);
    buffer_release(&file.waiting);
    pthread_mutex_unlock(&lock);
}

void log_describe(json_object *status)
{
    pthread_mutex_lock(&showing);
    if (shown_path[0])
        json_put_text(status, "logFile", shown_path);
    pthread_mutex_unlock(&showing);
}
