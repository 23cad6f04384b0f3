#include "control/query_commands.h"

#include "analysis/liveness.h"
#include "analysis/patterns.h"
#include "base/choice.h"
#include "control/queries.h"
#include "control/status.h"

#include <stdatomic.h>
#include <string.h>

enum { DEFAULT_TOP = 10000, MOST_PAYLOADS = 64 };

/* clang-format off */
#define RANGE_PARAMETERS \
    { "from", json_type_string, "where the range starts: -30s, 12.5s, 14:02:11 or ISO 8601; the history's start" }, \
    { "to", json_type_string, "where it ends; now" }, \
    { "profiled", json_type_boolean, "true takes the range of the last explicit CPU profiling" }, \
    { "top", json_type_int, "rows at most, or 0 for all; 10000" }
#define THREAD_PARAMETERS \
    { "threads", json_type_array, "threads' names, globs or Java ids; all threads" }, \
    { "status", json_type_string, "running, blocked, waiting, io or all" }
#define STACK_PARAMETERS \
    { "level", json_type_string, "method (the default), line, class, package, category, thread, pool, state or subject" }, \
    { "frames", json_type_string, "all; java (the default), without native code; or app, which charges libraries to their callers" }, \
    { "focus", json_type_string, "keep only stacks through frames that match these patterns" }, \
    { "ignore", json_type_string, "drop such stacks" }, \
    { "fold", json_type_string, "charge such frames to their callers" }, \
    { "categories", json_type_string, "lines of NAME = PATTERNS; the built-in categories" }, \
    { "category", json_type_string, "keep only the stacks of this category" }, \
    { "count", json_type_boolean, "true weighs by the number of samples, events, calls or objects" }, \
    { "sort", json_type_string, "hot spots: self (the default) or total" }, \
    { "min", json_type_double, "trees: leave out branches under this percentage; 0.1" }, \
    { "hotspot", json_type_string, "back traces: a hot spot's name; the heaviest" }
#define RANGE_FIELDS \
    { "view", json_type_string, "the view of `jspike report` that gives the same answer" }, \
    { "from", json_type_int, "the range's start, in microseconds since the JVM started" }, \
    { "to", json_type_int, "its end" }, \
    { "fromTime", json_type_string, "the start in ISO 8601" }, \
    { "toTime", json_type_string, "the end in ISO 8601" }
#define PROFILE_FIELDS \
    { "kind", json_type_string, "what was weighed" }, \
    { "unit", json_type_string, "of weights: us, bytes or count" }, \
    { "by", json_type_string, "the level" }, \
    { "weight", json_type_int, "of all that matched" }, \
    { "samples", json_type_int, "that the figures rest on" }, \
    { "thinned", json_type_boolean, "whether light samples were merged to save memory" }

const struct parameter thread_query_parameters[] = {
    RANGE_PARAMETERS, THREAD_PARAMETERS,
    { "stacks", json_type_boolean, "true adds the threads' stacks at the range's end" }, { 0 }
};
const struct parameter cpu_query_parameters[] = {
    RANGE_PARAMETERS, THREAD_PARAMETERS, STACK_PARAMETERS,
    { "kind", json_type_string, "cpu, wall, trace, calls or another kind; cpu, or wall for any status but running" }, { 0 }
};
const struct parameter payload_query_parameters[] = {
    { "payloadName", json_type_string, "required: a name from getProbeInfo" },
    RANGE_PARAMETERS, THREAD_PARAMETERS, STACK_PARAMETERS, { 0 }
};
const struct parameter allocation_query_parameters[] = {
    { "liveness", json_type_string, "live (the default), collected or all" },
    { "classes", json_type_array, "classes' names or globs; all classes" },
    { "packageName", json_type_string, "the classes in and below this package" },
    { "resetGc", json_type_boolean, "true makes later queries of collected objects start where this one ends" },
    RANGE_PARAMETERS, STACK_PARAMETERS, { 0 }
};

const struct parameter thread_query_reply[] = {
    RANGE_FIELDS,
    { "pools", json_type_array, "threads whose names differ only in a number, added up" },
    { "threads", json_type_array, "live and ended threads: name, javaId, alive, state, cpu, allocated, timeIn" },
    { "stacks", json_type_array, "if asked for: threads with the same stack" }, { 0 }
};
const struct parameter hotspots_reply[] = {
    RANGE_FIELDS, PROFILE_FIELDS,
    { "hotspots", json_type_array, "heaviest first: name, self, total, line, library, subject, thread" }, { 0 }
};
const struct parameter tree_reply[] = {
    RANGE_FIELDS, PROFILE_FIELDS,
    { "nodes", json_type_array, "each parent before its children: name, depth, folded, self, total" },
    { "branchesLeftOut", json_type_int, "how many were lighter than min" }, { 0 }
};
const struct parameter probe_info_reply[] = {
    { "probes", json_type_array, "payloadName, the kind of its samples, and for a probe its mode and whether it is recording" }, { 0 }
};
/* clang-format on */

/* Other profilers' words for ours. */
struct synonym {
    const char *word;
    const char *meaning;
};

static const struct synonym synonyms[] = {
    { "component", "category" },
    { "runnable", "running" },
    { "blocking", "blocked" },
    { "netio", "io" },
    { "gc", "collected" },
    { "builtin.JdbcProbe", "Databases" },
    { "builtin.HttpServerProbe", "Servlets" },
    { "builtin.HttpClientProbe", "HttpClient" },
    { "builtin.FileProbe", "Files" },
    { "builtin.SocketProbe", "Sockets" },
    { "builtin.ProcessProbe", "Processes" },
    { "builtin.ClassLoaderProbe", "ClassLoading" },
    { "builtin.ExceptionProbe", "exceptions" },
};

/* Kinds with subjects that no probe records. */
static const char *const other_payloads[] = { "exceptions", "locks" };

static const struct report_view threads_view = { "threads", false, report_threads };
static const struct report_view hotspots_view = { "hotspots", false, report_hotspots };
static const struct report_view tree_view = { "tree", false, report_tree };
static const struct report_view callers_view = { "callers", false, report_callers };

/* NULL if absent. */
static const char *text_of(const struct call *call, const char *name)
{
    return json_object_get_string(json_get(call->parameters, name));
}

static const char *word_of(const struct call *call, const char *name)
{
    const char *word = text_of(call, name);
    for (size_t i = 0; word && i < COUNT_OF(synonyms); i++)
        if (!strcasecmp(word, synonyms[i].word))
            return synonyms[i].meaning;
    return word;
}

/* A question, and the texts that were put together for it. */
struct draft {
    struct question question;
    struct buffer threads, subjects, kind;
};

/* An empty array selects nothing, which is never what its sender wants to know. */
static bool join_patterns(struct call *call, const char *name, struct buffer *patterns)
{
    json_object *list = json_get(call->parameters, name);
    if (list && !json_length(list))
        return fail(&call->error, "\"%s\" is empty; leave it out to take them all", name);
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        bool is_id = json_object_is_type(item, json_type_int) && !strcmp(name, "threads");
        if (!is_id && !json_object_get_string_len(item))
            return fail(&call->error, "item %zu of \"%s\" must be a name or a glob", i + 1, name);
        buffer_printf(patterns, "%s%s", i ? "," : "", is_id ? "#" : "");
        for (const char *at = json_object_get_string(item); *at; at++)
            buffer_printf(patterns, *at == ',' || *at == '[' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    return !patterns->failed || fail(&call->error, "out of memory");
}

static bool read_layout(struct call *call, struct report *layout)
{
    static const char *const orders[] = { "self", "total" };
    json_object *top = json_get(call->parameters, "top"), *min = json_get(call->parameters, "min");
    int64_t rows = top ? json_object_get_int64(top) : DEFAULT_TOP;
    const char *sort = text_of(call, "sort");
    int order = sort ? choice_find("sort", sort, orders, COUNT_OF(orders), sizeof *orders, &call->error) : 0;
    *layout = (struct report){ .top = rows ? (size_t)rows : SIZE_MAX,
                               .least_share = min ? json_object_get_double(min) / 100 : JSON_LEAST_SHARE,
                               .by_total = order == 1,
                               .method = text_of(call, "hotspot"),
                               .stacks = json_get_bool(call->parameters, "stacks") };
    if (rows < 0)
        return fail(&call->error, "\"top\" is a number of rows, or 0 for all");
    if (!(layout->least_share >= 0 && layout->least_share <= 1))
        return fail(&call->error, "\"min\" is a percentage from 0 to 100");
    return order >= 0;
}

static bool is_choice(struct call *call, const char *name, const char *const *choices, size_t count)
{
    const char *word = word_of(call, name);
    return !word || choice_find(name, word, choices, count, sizeof *choices, &call->error) >= 0;
}

static bool begin(struct draft *draft, const struct report_view *view, struct call *call)
{
    *draft = (struct draft){ { .view = *view } };
    bool valid = is_choice(call, "level", level_names, LEVELS) &&
                 is_choice(call, "status", state_names, THREAD_STATES) &&
                 is_choice(call, "frames", frame_mode_names, FRAME_MODES) &&
                 read_layout(call, &draft->question.layout) &&
                 join_patterns(call, "threads", &draft->threads);
    draft->question.flags = (struct query_flags){
        .kind = text_of(call, "kind"),
        .from = text_of(call, "from"),
        .to = text_of(call, "to"),
        .profiled = json_get_bool(call->parameters, "profiled"),
        .threads = buffer_text(&draft->threads),
        .state = word_of(call, "status"),
        .by = word_of(call, "level"),
        .frames = text_of(call, "frames"),
        .focus = text_of(call, "focus"),
        .ignore = text_of(call, "ignore"),
        .fold = text_of(call, "fold"),
        .categories = text_of(call, "categories"),
        .category = text_of(call, "category"),
        .count = json_get_bool(call->parameters, "count"),
    };
    return valid;
}

static enum http_status finish(struct draft *draft, bool valid, struct call *call)
{
    enum http_status status = valid ? question_answer(&draft->question, call) : HTTP_BAD_REQUEST;
    buffer_release(&draft->threads);
    buffer_release(&draft->subjects);
    buffer_release(&draft->kind);
    return status;
}

enum http_status get_thread_infos(struct call *call)
{
    struct draft draft;
    return finish(&draft, begin(&draft, &threads_view, call), call);
}

/* `level` is NULL where the caller may choose. */
static enum http_status ask_of_time(const struct report_view *view, const char *level, struct call *call)
{
    struct draft draft;
    bool valid = begin(&draft, view, call);
    struct query_flags *flags = &draft.question.flags;
    if (!flags->kind && flags->state && !strcasecmp(flags->state, state_names[STATE_GONE]))
        flags->kind = KIND_WALL;
    if (level)
        flags->by = level;
    return finish(&draft, valid, call);
}

enum http_status get_cpu_tree(struct call *call)
{
    return ask_of_time(&tree_view, NULL, call);
}

enum http_status get_cpu_hotspots(struct call *call)
{
    return ask_of_time(&hotspots_view, NULL, call);
}

enum http_status get_cpu_hotspot_backtrace(struct call *call)
{
    return ask_of_time(&callers_view, NULL, call);
}

enum http_status get_category_times(struct call *call)
{
    return ask_of_time(&hotspots_view, level_names[LEVEL_CATEGORY], call);
}

static json_object *add_payload(json_object *list, const char *prefix, const char *name)
{
    char kind[128];
    snprintf(kind, sizeof kind, "%s%s", prefix, name);
    json_object *row = json_append(list, json_object_new_object());
    json_put_text(row, "payloadName", name);
    json_put_text(row, "kind", kind);
    return row;
}

static json_object *list_payloads(void)
{
    struct call status = { .reply = json_object_new_object() };
    get_status(&status);
    json_object *list = json_object_new_array(), *probes = json_get(status.reply, "probes");
    if (probes) {
        json_object_object_foreach (probes, name, probe) {
            json_object *row = add_payload(list, "probe:", name);
            json_put_text(row, "mode", json_get_text(probe, "mode"));
            json_put_bool(row, "recording", json_get_bool(probe, "recording"));
        }
    }
    for (size_t i = 0; i < COUNT_OF(other_payloads); i++)
        add_payload(list, "", other_payloads[i]);
    json_object_put(status.reply);
    return list;
}

enum http_status get_probe_info(struct call *call)
{
    json_put(call->reply, "probes", list_payloads());
    return HTTP_OK;
}

static bool read_payload(struct call *call, struct draft *draft)
{
    const char *names[MOST_PAYLOADS], *name = word_of(call, "payloadName");
    if (!name)
        return fail(&call->error, "\"payloadName\" is missing; getProbeInfo lists the names");
    json_object *list = list_payloads();
    size_t count = MIN(json_length(list), COUNT_OF(names));
    for (size_t i = 0; i < count; i++)
        names[i] = json_get_text(json_object_array_get_idx(list, i), "payloadName");
    int payload = choice_find("payloadName", name, names, count, sizeof *names, &call->error);
    if (payload >= 0)
        buffer_printf(&draft->kind, "%s", json_get_text(json_object_array_get_idx(list, payload), "kind"));
    draft->question.flags.kind = buffer_text(&draft->kind);
    json_object_put(list);
    return payload >= 0;
}

enum http_status get_payload_hotspots(struct call *call)
{
    struct draft draft;
    bool valid = begin(&draft, &hotspots_view, call) && read_payload(call, &draft);
    draft.question.flags.by = level_names[LEVEL_SUBJECT];
    return finish(&draft, valid, call);
}

enum http_status get_payload_hotspot_backtrace(struct call *call)
{
    struct draft draft;
    bool valid = begin(&draft, &callers_view, call) && read_payload(call, &draft);
    struct report *layout = &draft.question.layout;
    draft.question.flags.subjects = patterns_given(layout->method) ? layout->method : "*";
    layout->method = NULL;
    return finish(&draft, valid, call);
}

static bool read_objects(struct call *call, struct draft *draft)
{
    static const struct synonym kinds[] = { { "live", KIND_LIVE },
                                            { "collected", KIND_COLLECTED },
                                            { "all", KIND_ALLOC } };
    const char *liveness = word_of(call, "liveness"), *package = text_of(call, "packageName");
    int choice =
        liveness ? choice_find("liveness", liveness, kinds, COUNT_OF(kinds), sizeof *kinds, &call->error) : 0;
    if (choice < 0 || !join_patterns(call, "classes", &draft->subjects))
        return false;
    if (package && *package)
        buffer_printf(&draft->subjects, "%s%s.*", draft->subjects.length ? "," : "", package);
    draft->question.flags.kind = kinds[choice].meaning;
    draft->question.flags.subjects = buffer_text(&draft->subjects);
    return true;
}

static enum http_status ask_of_objects(const struct report_view *view, const char *level, struct call *call)
{
    /* Nothing is erased, so the screen and other callers' ranges lose nothing by a reset. */
    static _Atomic int64_t last_reset;
    struct draft draft;
    bool valid = begin(&draft, view, call) && read_objects(call, &draft);
    if (valid && !strcmp(draft.question.flags.kind, KIND_COLLECTED))
        draft.question.not_before = last_reset;
    if (level)
        draft.question.flags.by = level;
    enum http_status status = finish(&draft, valid, call);
    if (status == HTTP_OK && json_get_bool(call->parameters, "resetGc"))
        last_reset = draft.question.end;
    return status;
}

enum http_status get_recorded_heap_usage(struct call *call)
{
    return ask_of_objects(&hotspots_view, level_names[LEVEL_SUBJECT], call);
}

enum http_status get_allocation_tree(struct call *call)
{
    return ask_of_objects(&tree_view, NULL, call);
}

enum http_status get_allocation_hotspots(struct call *call)
{
    return ask_of_objects(&hotspots_view, NULL, call);
}

enum http_status get_allocation_hotspot_backtrace(struct call *call)
{
    return ask_of_objects(&callers_view, NULL, call);
}
