#include "cli/heap_reports.h"
#include "analysis/liveness.h"

#include "analysis/histogram.h"
#include "cli/cli.h"
#include "cli/target.h"
#include "cli/watch.h"
#include "client/api.h"
#include "report/heap.h"

struct analysis {
    const struct heap_request *request;
    struct heap *heap;
    struct survey survey;
    struct inspections inspections;
};

static bool analyse(void *context, struct progress *progress, struct error *error)
{
    struct analysis *analysis = context;
    const struct heap_request *request = analysis->request;
    analysis->heap = survey_file(&analysis->survey, request->target, request->baseline, progress, error);
    return analysis->heap &&
           (!request->inspect || inspections_run(&analysis->inspections, analysis->heap, progress, error));
}

static bool check_file(const char *text, struct error *error)
{
    struct target target;
    return target_resolve(text, &target, error) &&
           (target.kind == TARGET_FILE || fail(error,
                                               "report heap reads a file; `jspike ctl %s "
                                               "captureMemorySnapshot` pauses the JVM and writes one",
                                               text));
}

int heap_report_run(const struct heap_request *request)
{
    struct error error;
    struct analysis analysis = { request };
    bool done = check_file(request->target, &error) && cli_watch(analyse, &analysis, &error);
    struct heap_report report = { analysis.heap, &analysis.survey,
                                  request->inspect ? &analysis.inspections : NULL, request->top };
    done = done && report_heap_print(&report, request->json, stdout, &error);
    inspections_release(&analysis.inspections);
    survey_release(&analysis.survey);
    heap_free(analysis.heap);
    return done ? STATUS_DONE : cli_fail(&error);
}

/* Takes over the parameters. For a file it does nothing, and leaves no answer. */
static bool ask_if_running(const char *text, const char *command, json_object *parameters,
                           json_object **answer, struct error *error)
{
    struct target target;
    struct endpoint endpoint;
    bool found = target_resolve(text, &target, error);
    *answer = found && target.kind != TARGET_FILE && target_endpoint(&target, &endpoint, error)
                  ? api_call(&endpoint, command, parameters, API_NO_TIMEOUT, error)
                  : NULL;
    json_object_put(parameters);
    return *answer || (found && target.kind == TARGET_FILE);
}

bool histogram_request(const char *target, bool garbage, struct error *error)
{
    json_object *parameters = json_object_new_object(), *answer;
    json_put_bool(parameters, "garbage", garbage);
    bool answered = ask_if_running(target, HISTOGRAM_COMMAND, parameters, &answer, error);
    json_object_put(answer);
    return answered;
}

bool leaks_request(const char *target, int64_t max_pause, struct error *error)
{
    if (!max_pause)
        return true;
    json_object *parameters = json_object_new_object(), *answer;
    json_put_int(parameters, "maxPause", MIN(max_pause, HOUR));
    bool answered = ask_if_running(target, LEAKS_COMMAND, parameters, &answer, error);
    if (answer && !json_get_bool(answer, "complete"))
        cli_note("confirming leaks and finding what holds them could pause the JVM for about %s; allow that "
                 "with --max-pause",
                 format_duration(MAX(json_get_int(answer, "expectedPause"), 2 * max_pause)).text);
    json_object_put(answer);
    return answered;
}
