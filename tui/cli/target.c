#include "cli/target.h"

#include "cli/cli.h"
#include "client/api.h"
#include "client/attach.h"
#include "client/link.h"
#include "heap/heap.h"
#include "recording/snapshot.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

/* `jspike app.jar` means the JVM that runs it, even in the folder that holds it. */
static bool names_a_program(const char *text)
{
    return fnmatch("*.@(jar|war|java)", text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool looks_like_a_file(const char *text)
{
    return strchr(text, '/') ||
           fnmatch("*.@(snapshot|hprof|hprof.gz)", text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

enum match { MATCH_NONE, MATCH_PART, MATCH_WHOLE };

static enum match match_name(const char *name, const char *text)
{
    const char *dot = strrchr(name, '.');
    if (strcasecmp(name, text) == 0 || (dot && !names_a_program(name) && strcasecmp(dot + 1, text) == 0))
        return MATCH_WHOLE;
    return strcasestr(name, text) ? MATCH_PART : MATCH_NONE;
}

/* Returns how many JVMs match best, and fills `jvm` with one of them. `error` explains any number but 1. */
static size_t find_by_name(const char *text, struct jvm *jvm, struct error *error)
{
    enum { MAX_LISTED = 6 };
    struct jvm_list list = { 0 };
    if (!discovery_scan(&list, error))
        return 0;
    enum match best = MATCH_PART;
    for (size_t i = 0; i < list.count; i++)
        best = MAX(best, match_name(list.items[i].name, text));
    struct buffer names = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (match_name(list.items[i].name, text) != best)
            continue;
        *jvm = list.items[i];
        if (++count <= MAX_LISTED)
            buffer_printf(&names, "%s%d %.50s", count > 1 ? ", " : "", jvm->pid, jvm->name);
    }
    if (count)
        error_set(error, "%zu JVMs match '%s' (%s%s); give a pid", count, text, buffer_text(&names),
                  count > MAX_LISTED ? ", ..." : "");
    else
        error_set(error, "no JVM or file is called '%s'; `jspike ps` lists the running JVMs", text);
    buffer_release(&names);
    array_release(&list);
    return count;
}

bool target_resolve(const char *text, struct target *target, struct error *error)
{
    *target = (struct target){ .kind = TARGET_LOCAL, .text = text };
    if (!text[0])
        return fail(error, "the target is empty; give a pid, a name, HOST:PORT or a file");
    if (!text[strspn(text, "0123456789")]) {
        long long pid = strtoll(text, NULL, 10);
        if (pid > INT_MAX)
            return fail(error, "there is no process %s; `jspike ps` lists the running JVMs", text);
        return discovery_inspect((pid_t)pid, &target->jvm, error);
    }
    if (names_a_program(text))
        return find_by_name(basename(text), &target->jvm, error) == 1;

    struct stat status;
    bool exists = stat(text, &status) == 0;
    if (!exists && looks_like_a_file(text))
        return fail(error, "cannot open %s: %s; check the path", text, strerror(errno));
    if (!exists && endpoint_is_address(text)) {
        target->kind = TARGET_ADDRESS;
        return true;
    }
    /* A folder or a start script often has the name of its application. */
    if (!looks_like_a_file(text) && (!exists || status.st_mode & S_IXUSR)) {
        size_t matches = find_by_name(text, &target->jvm, error);
        if (matches || !exists)
            return matches == 1;
    }
    target->kind = TARGET_FILE;
    return true;
}

bool target_endpoint(const struct target *target, struct endpoint *endpoint, struct error *error)
{
    if (target->kind == TARGET_FILE)
        return fail(error, "%s is a file; give a running JVM by pid, name or HOST:PORT", target->text);
    if (target->kind == TARGET_ADDRESS) {
        struct endpoint_options options = { cli_connection.token_file, cli_connection.fingerprint,
                                            cli_connection.cacert };
        return endpoint_of_address(target->text, &options, endpoint, error);
    }
    if (!attach_check_running(&target->jvm, error))
        return false;
    enum agent_state state = endpoint_of_process(target->jvm.pid, endpoint, error);
    return state == AGENT_READY ||
           (state == AGENT_STARTING && attach_await(target->jvm.pid, endpoint, error));
}

/* The agent carries on without a bad option, and says so only on the JVM's stderr, where our user is not. */
static bool print_option_errors(const struct endpoint *endpoint, struct error *error)
{
    json_object *status = api_call(endpoint, "getStatus", NULL, API_TIMEOUT, error);
    if (!status)
        return false;
    json_object *messages = json_get(status, "optionErrors");
    for (size_t i = 0; i < json_length(messages); i++)
        cli_note("%s", json_object_get_string(json_object_array_get_idx(messages, i)));
    json_object_put(status);
    return true;
}

bool target_attach(const struct target *target, const char *agent_options, struct endpoint *endpoint,
                   struct error *error)
{
    if (target->kind == TARGET_LOCAL)
        return attach(&target->jvm, agent_options, endpoint, error) &&
               (!agent_options || print_option_errors(endpoint, error));
    if (target->kind == TARGET_ADDRESS && agent_options)
        return fail(error, "agent options reach only a local JVM; use `jspike ctl %s`", target->text);
    return target_endpoint(target, endpoint, error);
}

struct recording *target_load(const char *text, struct error *error)
{
    struct target target;
    if (!target_resolve(text, &target, error))
        return NULL;
    if (target.kind == TARGET_FILE && heap_is_dump(text)) {
        error_set(error, "%s holds no recording; for a heap dump, use `jspike report heap`", text);
        return NULL;
    }
    if (target.kind == TARGET_FILE) {
        struct recording *recording = snapshot_open(text, error);
        if (recording && !recording->complete)
            cli_note("%s", error->text);
        return recording;
    }
    struct endpoint endpoint;
    if (!target_endpoint(&target, &endpoint, error))
        return NULL;
    struct recording *recording = recording_new();
    if (!recording) {
        error_set(error, "out of memory");
    } else if (!link_fetch(&endpoint, recording, error)) {
        recording_free(recording);
        recording = NULL;
    }
    return recording;
}
