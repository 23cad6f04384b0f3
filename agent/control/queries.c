#include "control/queries.h"

#include "analysis/excerpt.h"
#include "analysis/liveness.h"
#include "base/choice.h"
#include "collect/recorder.h"
#include "control/whole_number.h"
#include "export/export.h"
#include "jvm/jvm.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define FLUSH_PATIENCE (500 * MILLISECOND)

enum { MOST_ANSWER_BYTES = 8 << 20, PPROF_SECONDS = 30, MOST_PPROF_SECONDS = 600, MOST_PPROF_WAITERS = 4 };

/* These are empty until something records them. */
static const char *const standard_kinds[] = {
    KIND_CPU,  KIND_WALL,      "trace", "calls",       KIND_ALLOC,
    KIND_LIVE, KIND_COLLECTED, "locks", "lockholders", "exceptions"
};

static bool parse_kind(const char *text, const char **kind, struct error *error)
{
    if (!strncmp(text, "probe:", strlen("probe:"))) {
        *kind = text;
        return true;
    }
    int index =
        choice_find("kind", text, standard_kinds, COUNT_OF(standard_kinds), sizeof *standard_kinds, error);
    if (index >= 0)
        *kind = standard_kinds[index];
    return index >= 0;
}

static bool parse_query(struct query_flags flags, const struct recording *outline, struct query *query,
                        struct error *error)
{
    const char *kind = flags.kind;
    if (!query_check(&flags, error))
        return false;
    flags.kind = NULL; /* an outline does not show all the kinds that were recorded */
    return query_parse(&flags, outline, query, error) && (!kind || parse_kind(kind, &query->kind, error));
}

typedef enum http_status answerer(void *context, struct excerpt *excerpt, struct call *call);

static enum http_status with_excerpt(answerer *answer, void *context, struct call *call)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    /* The JVM has set the user's locale, in which a fraction may have a comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    recorder_flush(FLUSH_PATIENCE);
    pthread_mutex_lock(&turn);
    struct excerpt excerpt;
    enum http_status status = excerpt_open(&excerpt, recorder_history(), &call->error)
                                  ? answer(context, &excerpt, call)
                                  : HTTP_FAILED;
    excerpt_close(&excerpt);
    pthread_mutex_unlock(&turn);
    uselocale(before);
    if (plain)
        freelocale(plain);
    return status;
}

static void replace_reply(struct call *call, json_object *reply)
{
    json_object_put(call->reply);
    call->reply = reply;
}

static enum http_status answer_as_json(void *context, struct excerpt *excerpt, struct call *call)
{
    struct question *question = context;
    struct report report = question->layout;
    report.recording = excerpt->recording;
    report.analyzer = excerpt->analyzer;
    report.thread_sums = &excerpt->thread_sums;
    report.query = QUERY_DEFAULT;
    if (!parse_query(question->flags, excerpt->recording, &report.query, &call->error))
        return HTTP_BAD_REQUEST;
    if (question->not_before && !question->flags.from)
        report.query.range.from = MAX(report.query.range.from, question->not_before);
    question->end = range_recorded(report.recording, report.query.range).to;
    bool of_threads = question->view.write == report_threads;
    if (!(of_threads ? excerpt_read_threads : excerpt_read_stacks)(excerpt, &report.query, &call->error))
        return HTTP_FAILED;
    replace_reply(call, report_json(&question->view, &report, MOST_ANSWER_BYTES, &call->error));
    return call->reply ? HTTP_OK : HTTP_BAD_REQUEST;
}

enum http_status question_answer(struct question *question, struct call *call)
{
    return with_excerpt(answer_as_json, question, call);
}

const struct parameter pprof_parameters[] = {
    { "seconds", json_type_string, "how long to wait and profile, from 1 to 600; 30 by default" },
    { "from", json_type_string, "instead, answer at once with the history from this time, such as -5m" },
    { "to", json_type_string, "and up to this one" },
    { "kind", json_type_string, "cpu (the default), wall, alloc, live, locks and so on" },
    { 0 },
};

struct pprof_request {
    struct query_flags flags;
    struct query query;
};

static enum http_status answer_as_pprof(void *context, struct excerpt *excerpt, struct call *call)
{
    struct pprof_request *request = context;
    if (!parse_query(request->flags, excerpt->recording, &request->query, &call->error))
        return HTTP_BAD_REQUEST;
    if (!excerpt_read_stacks(excerpt, &request->query, &call->error))
        return HTTP_FAILED;
    struct profile *profile = profile_new(excerpt->analyzer, &request->query, NULL, &call->error);
    char *bytes = NULL;
    size_t length = 0;
    bool written = profile && export_and_close(&(struct export_format){ .write = export_pprof }, profile,
                                               open_memstream(&bytes, &length), "the profile", &call->error);
    profile_free(profile);
    replace_reply(call, written ? json_object_new_string_len(bytes, (int)length) : NULL);
    free(bytes);
    return call->reply ? HTTP_OK : written ? call_fail(call, HTTP_FAILED, "out of memory") : HTTP_FAILED;
}

/* Collectors that wait must not take up all the threads for slow commands. */
static bool wait_out(int64_t duration, struct range *range)
{
    static atomic_int waiters;
    bool has_room = ++waiters <= MOST_PPROF_WAITERS;
    range->from = jvm_now();
    range->to = range->from + duration;
    for (int64_t left; has_room && (left = range->to - jvm_now()) > 0;) {
        struct timespec pause = clock_timespec(left);
        nanosleep(&pause, NULL);
    }
    waiters--;
    return has_room;
}

enum http_status get_pprof(struct call *call)
{
    const char *seconds_text = json_object_get_string(json_get(call->parameters, "seconds"));
    struct pprof_request request = { { .kind = json_object_get_string(json_get(call->parameters, "kind")),
                                       .from = json_object_get_string(json_get(call->parameters, "from")),
                                       .to = json_object_get_string(json_get(call->parameters, "to")) },
                                     { KIND_CPU, RANGE_ALL, .level = LEVEL_LINE, .frames = FRAMES_ALL } };
    bool of_the_past = request.flags.from || request.flags.to;
    int64_t seconds = PPROF_SECONDS;
    if (seconds_text && of_the_past)
        return call_fail(call, HTTP_BAD_REQUEST, "seconds is a range of its own; leave out from and to");
    if (seconds_text && !parse_whole_number(seconds_text, 1, MOST_PPROF_SECONDS, &seconds, &call->error))
        return call_fail(call, HTTP_BAD_REQUEST, "seconds: %s", call->error.text);
    if (request.flags.kind && !parse_kind(request.flags.kind, &request.query.kind, &call->error))
        return HTTP_BAD_REQUEST;
    if (!of_the_past && !wait_out(seconds * SECOND, &request.query.range))
        return call_fail(call, HTTP_UNAVAILABLE,
                         "%d profiles are being taken already; try again when one has ended",
                         MOST_PPROF_WAITERS);
    return with_excerpt(answer_as_pprof, &request, call);
}
