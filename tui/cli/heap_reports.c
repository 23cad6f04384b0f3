#include "cli/heap_reports.h"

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

bool histogram_request(const char *text, bool garbage, struct error *error)
{
    struct target target;
    struct endpoint endpoint;
    if (!target_resolve(text, &target, error))
        return false;
    if (target.kind == TARGET_FILE)
        return true;
    json_object *parameters = json_object_new_object(), *answer = NULL;
    json_put_bool(parameters, "garbage", garbage);
    if (target_endpoint(&target, &endpoint, error))
        answer = api_call(&endpoint, HISTOGRAM_COMMAND, parameters, API_NO_TIMEOUT, error);
    bool answered = answer;
    json_object_put(parameters);
    json_object_put(answer);
    return answered;
}
