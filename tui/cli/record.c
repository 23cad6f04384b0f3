#include "base/clock.h"
#include "base/new_file.h"
#include "base/units.h"
#include "cli/subcommands.h"
#include "cli/target.h"
#include "client/link.h"
#include "recording/format.h"
#include "recording/recording.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOREVER INT64_MAX
#define PATIENCE (30 * SECOND) /* with a broken link */

/* The file has everything. The decoded copy serves only to check the stream and to resume it. */
enum { DECODED_BYTES = 32 << 20 };

struct session {
    const char *path;
    bool force;
    int64_t duration;
    struct new_file file;
    struct recording *recording;
    struct link *link;
    struct buffer unwritten;
    int64_t written;
    int64_t first_time;
    int64_t deadline;
    int64_t broken_since; /* 0 while the link holds */
    sigset_t waiting_mask;
};

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
    interrupted = number;
}

/* They arrive only inside ppoll. One that was ignored, as nohup does it, stays so. */
static void catch_signals(sigset_t *waiting_mask)
{
    const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&caught, numbers[i]);
        if (signal(numbers[i], interrupt) == SIG_IGN && numbers[i] == SIGHUP)
            signal(SIGHUP, SIG_IGN);
    }
    sigprocmask(SIG_BLOCK, &caught, waiting_mask);
}

static bool is_named(const struct session *session)
{
    return session->file.path[0];
}

/* The file gets its name with the first data, so a run that fails at once leaves an older file alone. */
static bool write_arrivals(struct session *session, struct error *error)
{
    if (session->unwritten.failed)
        return fail(error, "there is no memory left for the stream; %s holds what came before",
                    session->path);
    if (!new_file_write(&session->file, session->unwritten.data, session->unwritten.length, error))
        return false;
    session->written += (int64_t)session->unwritten.length;
    buffer_clear(&session->unwritten);
    if (session->recording->segments.count == 0)
        return true;
    session->first_time = MIN(session->first_time, recording_start(session->recording));
    if (session->recording->complete)
        recording_trim(session->recording, DECODED_BYTES);
    if (is_named(session))
        return true;
    if (!new_file_replace(&session->file, session->path, error))
        return false;
    if (session->duration == FOREVER)
        cli_note("recording to %s; Ctrl-C stops", session->path);
    else
        session->deadline = clock_monotonic() + session->duration;
    return true;
}

static void follow_link_state(struct session *session)
{
    bool broken = link_state(session->link) == LINK_BROKEN;
    if (broken && !session->broken_since && is_named(session))
        cli_note("%s (trying again for %s)", link_reason(session->link), format_duration(PATIENCE).text);
    if (!broken)
        session->broken_since = 0;
    else if (!session->broken_since)
        session->broken_since = clock_monotonic();
}

/* The time at which to stop unless something arrives. The history is awaited even past the deadline. */
static int64_t stop_time(const struct session *session)
{
    if (link_state(session->link) == LINK_ENDED || (session->broken_since && !is_named(session)))
        return 0;
    if (session->broken_since)
        return MIN(session->deadline, session->broken_since + PATIENCE);
    return session->recording->complete ? session->deadline : FOREVER;
}

static bool stream_to_file(struct session *session, struct error *error)
{
    format_header(&session->unwritten);
    link_copy_records(session->link, &session->unwritten);
    for (int64_t left; !interrupted && (left = stop_time(session) - clock_monotonic()) > 0;) {
        struct timespec timeout = clock_timespec(MIN(left, HOUR));
        ppoll(&(struct pollfd){ link_fd(session->link), POLLIN }, 1, &timeout, &session->waiting_mask);
        link_pump(session->link);
        if (!write_arrivals(session, error))
            return false;
        follow_link_state(session);
    }
    const char *reason = link_reason(session->link);
    if (!is_named(session))
        return fail(error, "nothing was recorded: %s", *reason ? reason : "interrupted before any data came");
    if (fdatasync(session->file.fd) != 0)
        return fail(error, "cannot write %s: %s; choose another place", session->path, strerror(errno));
    cli_note("%s%swrote %s (%s, %s)", reason, *reason ? "; " : "", session->path,
             format_duration(recording_end(session->recording) - session->first_time).text,
             format_bytes(session->written).text);
    return true;
}

static bool record(struct session *session, const struct target *target, const char *agent_options,
                   struct error *error)
{
    struct stat existing;
    bool exists = stat(session->path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return fail(error, "%s is not a regular file; give -o the name of a file", session->path);
    if (exists && existing.st_size > 0 && !session->force)
        return fail(error, "%s exists; choose another name, or replace it with --force", session->path);
    if (!new_file_open_beside(&session->file, session->path, error))
        return false;
    struct endpoint endpoint;
    session->recording = recording_new();
    if (!session->recording) {
        error_set(error, "there is no memory left; close other programs");
    } else if (target_attach(target, agent_options, &endpoint, error)) {
        catch_signals(&session->waiting_mask);
        session->link = link_open(&endpoint, session->recording, error);
    }
    bool recorded = session->link && stream_to_file(session, error);
    link_close(session->link);
    recording_free(session->recording);
    buffer_release(&session->unwritten);
    new_file_close(&session->file);
    return recorded;
}

static int run(int argc, char **argv)
{
    struct session session = { .duration = FOREVER, .first_time = FOREVER, .deadline = FOREVER };
    const char *duration = NULL, *agent_options = NULL;
    const struct cli_option options[] = {
        { "output", 'o', "FILE", "the snapshot to write", .text = &session.path },
        { "duration", 'd', "DURATION", "stop after this long, such as 30s or 5m", .text = &duration },
        { "force", 0, NULL, "replace FILE if it exists", .flag = &session.force },
        CLI_AGENT_OPTION(&agent_options),
        CLI_CONNECTION_OPTIONS,
        { 0 },
    };
    char **operands = cli_parse(&record_subcommand, options, argc, argv);
    struct error error;
    if (!session.path || !*session.path || strcmp(session.path, "-") == 0)
        return cli_usage(&record_subcommand, "name the snapshot with -o FILE");
    if (duration && !parse_duration(duration, &session.duration, &error))
        return cli_usage(&record_subcommand, "%s", error.text);

    struct target target;
    if (!target_resolve(operands[0], &target, &error) || !record(&session, &target, agent_options, &error))
        return cli_fail(&error);
    return STATUS_DONE;
}

const struct subcommand record_subcommand = {
    .name = "record",
    .usage = "TARGET [-d DURATION] -o FILE",
    .summary = "stream a JVM's history, and then its live data, to a snapshot",
    .details = "Without -d it runs until Ctrl-C or the JVM's end. The file is usable at every moment.",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
