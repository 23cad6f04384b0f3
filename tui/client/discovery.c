#include "client/discovery.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/endpoint_file.h"
#include "base/perf_data.h"
#include "client/jvm_arguments.h"

#include <dirent.h>
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* How long a new `java` process may take to map libjvm.so. */
#define LAUNCHER_PATIENCE (3 * SECOND)

/* JDK 8 keeps its library deepest: HOME/jre/lib/amd64/server/libjvm.so. */
enum { MAX_LIBJVM_DEPTH = 5 };

static void find_jdk_version(const struct process *process, const char *libjvm, struct jvm *jvm)
{
    char home[PATH_MAX];
    snprintf(home, sizeof home, "%s", libjvm);
    struct buffer content = { 0 };
    char *slash;
    for (int depth = 0; depth < MAX_LIBJVM_DEPTH && !jvm->jdk[0] && (slash = strrchr(home, '/')); depth++) {
        *slash = 0;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/release", home);
        const char *line = NULL;
        if (process_read_rooted(process, path, &content) &&
            (line = strstr(buffer_text(&content), "JAVA_VERSION=")))
            sscanf(line, "JAVA_VERSION=\"%31[^\"\n]", jvm->jdk);
    }
    /* Some builds, such as conda's, have no such file. The library's banner is slower to find. */
    static const char banner[] = " JRE (";
    const char *found = NULL;
    if (!jvm->jdk[0] && process_read_rooted(process, libjvm, &content))
        found = memmem(content.data, content.length, banner, strlen(banner));
    /* A vendor's own name may come first, also in parentheses. */
    while (found && (found = strchr(found, '(')) && sscanf(++found, "%31[0-9._]", jvm->jdk) != 1)
        continue;
    buffer_release(&content);
}

static void find_user(struct jvm *jvm)
{
    const struct passwd *account = getpwuid(jvm->uid);
    if (account)
        snprintf(jvm->user, sizeof jvm->user, "%s", account->pw_name);
    else
        snprintf(jvm->user, sizeof jvm->user, "%u", jvm->uid);
}

static void find_agent(struct jvm *jvm)
{
    struct endpoint_file file;
    struct error ignored;
    bool found = false;
    jvm->has_agent = endpoint_file_read(jvm->pid, &file, &found, &ignored) && found;
    jvm->port = jvm->has_agent ? file.port : 0;
}

/* Returns false if the process is not a JVM. */
static bool describe(const struct process *process, struct jvm *jvm)
{
    struct process_files files;
    if (process->threads < 2)
        return false;
    bool restricted = !process_read_files(process, &files);
    if (restricted ? strcmp(process->command, "java") != 0 && !process_has_thread(process, "VM Thread")
                   : !files.libjvm[0])
        return false;

    clockid_t cpu_clock;
    *jvm = (struct jvm){
        .pid = process->pid,
        .inner_pid = process->inner_pid,
        .uid = process->uid,
        .gid = process->gid,
        .start_ticks = process->start_ticks,
        .uptime = process->uptime,
        .cpu_time = clock_getcpuclockid(process->pid, &cpu_clock) == 0 ? clock_read(cpu_clock) : 0,
        .resident_bytes = process->resident_bytes,
        .stopped = process->stopped,
        .restricted = restricted,
    };
    struct jvm_arguments arguments;
    jvm_arguments_read(&arguments, process, &files);
    jvm_arguments_name(&arguments, jvm->name, sizeof jvm->name);
    const char *version = perf_data_text(&arguments.perf_data, "java.property.java.version");
    if (version)
        snprintf(jvm->jdk, sizeof jvm->jdk, "%s", version);
    else
        find_jdk_version(process, files.libjvm, jvm);
    jvm_arguments_release(&arguments);
    find_user(jvm);
    find_agent(jvm);
    return true;
}

static void measure_cpu(struct jvm *jvm, const struct jvm_list *earlier)
{
    int64_t used = jvm->cpu_time;
    int64_t elapsed = jvm->uptime;
    for (size_t i = 0; i < earlier->count; i++) {
        if (earlier->items[i].pid == jvm->pid && earlier->items[i].start_ticks == jvm->start_ticks) {
            used -= earlier->items[i].cpu_time;
            elapsed -= earlier->items[i].uptime;
        }
    }
    jvm->cpu_percent = used > 0 && elapsed > 0 ? 100.0 * (double)used / (double)elapsed : 0;
}

bool discovery_scan(struct jvm_list *list, struct error *error)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return fail(error, "cannot read /proc: %s; mount it to find JVMs", strerror(errno));
    struct jvm_list found = { 0 };
    bool complete = true;
    for (struct dirent *entry; complete && (entry = readdir(processes));) {
        pid_t pid = atoi(entry->d_name);
        struct process process;
        struct error ended;
        if (pid <= 0 || !process_open(&process, pid, &ended))
            continue;
        struct jvm jvm;
        if (describe(&process, &jvm)) {
            measure_cpu(&jvm, list);
            complete = array_push(&found, jvm);
        }
        process_close(&process);
    }
    closedir(processes);
    array_release(list);
    *list = found;
    return complete || fail(error, "out of memory");
}

static bool describe_or_explain(struct process *process, struct jvm *jvm, struct error *error)
{
    if (process->leader != process->pid)
        return fail(error, "%d is a thread of process %d; give that pid", process->pid, process->leader);
    while (!describe(process, jvm)) {
        if (strcmp(process->command, "java") != 0 || process->uptime > LAUNCHER_PATIENCE)
            return fail(error, "process %d (%s) is not a JVM; `jspike ps` lists the running JVMs",
                        process->pid, process->command);
        usleep(2 * MILLISECOND);
        if (!process_refresh(process, error))
            return false;
    }
    measure_cpu(jvm, &(struct jvm_list){ 0 });
    return true;
}

bool discovery_inspect(pid_t pid, struct jvm *jvm, struct error *error)
{
    struct process process;
    if (!process_open(&process, pid, error))
        return false;
    bool found = describe_or_explain(&process, jvm, error);
    process_close(&process);
    return found;
}
