#include "instrument/regions.h"

#include "base/trim.h"
#include "collect/recorder.h"
#include "control/whole_number.h"
#include "instrument/call_settings.h"
#include "instrument/harvester.h"
#include "instrument/runtime.h"
#include "instrument/sites.h"

#include <pthread.h>
#include <stdio.h>

#define RUNTIME RUNTIME_PREFIX "Regions"
#define EXIT                        \
    {                               \
        "exit", "(JI)V",            \
        {                           \
            HOOK_CARRIED, HOOK_SITE \
        }                           \
    }

/* These three, and `struct figures`, are as JspikeRegions has them. */
enum { PLACES = 16, BUCKETS = 64, LATEST_KEPT = 1000 };

/* In nanoseconds. */
struct figures {
    jlong id;
    jlong count;
    jlong total;
    jlong longest;
    jlong buckets[BUCKETS];
    jlong latest[LATEST_KEPT];
};

/* Its place is its id modulo PLACES. Once stopped, it stays until the place is needed. */
struct region {
    int id; /* 0 for a free place */
    bool running;
    char method[NAME_BYTES];
    uint16_t first_line; /* 0 for the whole method */
    uint16_t last_line;
    struct hook_set hooks;
    _Atomic int32_t site;
    struct figures figures;
};

static const struct channel regions_kind = { CHANNEL_SAMPLES,   KIND_REGIONS, UNIT_MICROSECONDS,
                                             "Time in regions", "",           "" };
static const struct hook method_hook = { RUNTIME, { "enter", "()J" }, EXIT, EXIT };
static const struct hook lines_hook = {
    RUNTIME, .returned = EXIT, .threw = EXIT, .enter_lines = { "enterLines", "(J)J", { HOOK_CARRIED } },
    .leave_lines = { "leaveLines", "(JI)J", { HOOK_CARRIED, HOOK_SITE } }
};
static const struct hook_rule every_method = { 0 };

/* `commanding` is taken before the harvester's lock, and `gathering`, which guards the regions, after it. */
static pthread_mutex_t commanding = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t gathering = PTHREAD_MUTEX_INITIALIZER;
static struct region *regions;
static size_t running_count;
static int last_id;
static jclass runtime;

static bool wants_class(const struct hook_set *set, const struct hooked_class *class)
{
    const struct region *region = set->context;
    return method_patterns_may_match(region->method, class->name) && class_can_be_timed(class->name);
}

static bool wants_method(const struct hook_set *set, const struct hooked_method *method,
                         struct hook_choice *choice)
{
    struct region *region = set->context;
    if (!method_patterns_match(region->method, method->class->name, method->name) ||
        (region->first_line &&
         (region->last_line < method->first_line || region->first_line > method->last_line)))
        return false;
    *choice = (struct hook_choice){ region->first_line ? &lines_hook : &method_hook, region->id,
                                    region->first_line, region->last_line };
    if (!region->site)
        region->site =
            sites_number(method->class->name, method->name, MAX(region->first_line, method->first_line));
    return true;
}

static json_object *describe(const struct region *region)
{
    const struct figures *figures = &region->figures;
    json_object *json = json_object_new_object();
    json_put_int(json, "id", region->id);
    json_put_text(json, "method", region->method);
    if (region->first_line) {
        json_put_int(json, "firstLine", region->first_line);
        json_put_int(json, "lastLine", region->last_line);
    }
    json_put_bool(json, "running", region->running);
    json_put_int(json, "methods", (int64_t)hooks_method_count(&region->hooks));
    json_put_int(json, "count", figures->count);
    json_put_int(json, "totalNanos", figures->total);
    json_put_int(json, "longestNanos", figures->longest);
    json_object *latest = json_put(json, "latestNanos", json_object_new_array());
    for (jlong run = MAX(figures->count - LATEST_KEPT, 0); run < figures->count; run++)
        if (figures->latest[run % LATEST_KEPT])
            json_append(latest, json_object_new_int64(figures->latest[run % LATEST_KEPT]));
    json_object *distribution = json_put(json, "distribution", json_object_new_array());
    for (int i = 0; i < BUCKETS - 1; i++) {
        if (!figures->buckets[i])
            continue;
        json_object *bucket = json_append(distribution, json_object_new_object());
        json_put_int(bucket, "underNanos", (int64_t)1 << i);
        json_put_int(bucket, "count", figures->buckets[i]);
    }
    return json;
}

static json_object *describe_all(void)
{
    json_object *list = json_object_new_array();
    for (int after = 1; regions && after <= PLACES; after++)
        if (regions[(last_id + after) % PLACES].id)
            json_append(list, describe(&regions[(last_id + after) % PLACES]));
    return list;
}

static void publish(void)
{
    json_object *document = json_object_new_object();
    json_put(document, "regions", describe_all());
    history_set_document(recorder_history(), "regions", document);
}

static size_t gather_one(JNIEnv *jni, struct region *region)
{
    jlongArray array = jvm_call_static(jni, runtime, "read", "(I)[J", region->id).l;
    if (jvm_threw(jni))
        return 0;
    struct figures *figures = &region->figures;
    struct site_gain before = { figures->count, figures->total / 1000 };
    JNI(GetLongArrayRegion, array, 0, sizeof *figures / sizeof(jlong), (jlong *)figures);
    struct site_gain gains[] = { { 0 },
                                 { figures->count - before.calls, figures->total / 1000 - before.weight } };
    return sites_write(&regions_kind, NULL, (struct stack_node[]){ { 0 }, { 0, (uint32_t)region->site } },
                       gains, COUNT_OF(gains));
}

static size_t gather(JNIEnv *jni)
{
    size_t samples = 0;
    pthread_mutex_lock(&gathering);
    for (size_t i = 0; i < PLACES; i++)
        if (regions[i].running)
            samples += gather_one(jni, &regions[i]);
    publish();
    pthread_mutex_unlock(&gathering);
    return samples;
}

static void stop(JNIEnv *jni, struct region *region)
{
    hooks_remove(jni, &region->hooks);
    pthread_mutex_lock(&gathering);
    gather_one(jni, region);
    region->running = false;
    publish();
    pthread_mutex_unlock(&gathering);
    jvm_call_static(jni, runtime, "close", "(I)V", region->id);
    jvm_threw(jni);
    if (--running_count == 0)
        harvester_remove(jni, gather);
}

static bool parse_lines(const char *text, struct region *region, struct error *error)
{
    char copy[32];
    snprintf(copy, sizeof copy, "%s", text);
    char *last = copy;
    int64_t lines[2];
    if (!parse_whole_number(trim(strsep(&last, "-")), 1, UINT16_MAX, &lines[0], error) ||
        !parse_whole_number(trim(last ? last : copy), lines[0], UINT16_MAX, &lines[1], error))
        return fail(error, "lines \"%.32s\": %s; write 40-52, or 40", text, error->text);
    region->first_line = (uint16_t)lines[0];
    region->last_line = (uint16_t)lines[1];
    return true;
}

static bool parse_region(json_object *parameters, struct region *region, struct error *error)
{
    const char *method = json_get_text(parameters, "method");
    if (!*method ||
        snprintf(region->method, sizeof region->method, "%s", method) >= (int)sizeof region->method)
        return fail(error,
                    "\"method\" must name the method to time, as com.acme.Cart.total, in under %d bytes",
                    NAME_BYTES);
    return method_patterns_check(method, error) &&
           (!json_get(parameters, "lines") || parse_lines(json_get_text(parameters, "lines"), region, error));
}

static enum http_status start(struct call *call, struct region *wanted)
{
    JNIEnv *jni = call->jni;
    if (running_count == PLACES)
        return call_fail(call, HTTP_BAD_REQUEST, "%d regions are running, which is the most; stop one",
                         PLACES);
    if (!(runtime = runtime_define(jni, RUNTIME, NULL, 0, &call->error)))
        return HTTP_FAILED;
    if (!regions && !(regions = calloc(PLACES, sizeof *regions)))
        return call_fail(call, HTTP_FAILED, "out of memory");
    for (wanted->id = last_id + 1; regions[wanted->id % PLACES].running;)
        wanted->id++;
    struct region *region = &regions[wanted->id % PLACES];
    wanted->hooks = (struct hook_set){ "A code region", &every_method, 1, wants_class, wants_method, region };
    jvm_call_static(jni, runtime, "open", "(I)V", wanted->id);
    if (jvm_threw_error(jni, "the region did not start", &call->error) ||
        (!running_count && !harvester_add(gather, &call->error)))
        return HTTP_FAILED;
    pthread_mutex_lock(&gathering);
    *region = *wanted;
    last_id = region->id;
    running_count++;
    pthread_mutex_unlock(&gathering);
    if (!hooks_install(jni, &region->hooks, &call->error)) {
        stop(jni, region);
        return HTTP_FAILED;
    }
    json_put_int(call->reply, "id", region->id);
    json_put_int(call->reply, "methods", (int64_t)hooks_method_count(&region->hooks));
    return HTTP_OK;
}

enum http_status start_code_region(struct call *call)
{
    struct region wanted = { .running = true };
    if (!parse_region(call->parameters, &wanted, &call->error))
        return HTTP_BAD_REQUEST;
    pthread_mutex_lock(&commanding);
    enum http_status status = start(call, &wanted);
    pthread_mutex_unlock(&commanding);
    return status;
}

/* With NULL for an id, all. Returns whether the id is known. */
static bool stop_chosen(JNIEnv *jni, json_object *id)
{
    bool known = !id;
    for (size_t i = 0; regions && i < PLACES; i++) {
        bool chosen = regions[i].id && (!id || regions[i].id == json_object_get_int64(id));
        known |= chosen;
        if (chosen && regions[i].running)
            stop(jni, &regions[i]);
    }
    return known;
}

enum http_status stop_code_region(struct call *call)
{
    json_object *id = json_get(call->parameters, "id");
    pthread_mutex_lock(&commanding);
    bool known = stop_chosen(call->jni, id);
    pthread_mutex_unlock(&commanding);
    return known ? HTTP_OK
                 : call_fail(call, HTTP_BAD_REQUEST, "there is no region %s; getCodeRegions lists them",
                             json_text(id));
}

enum http_status get_code_regions(struct call *call)
{
    pthread_mutex_lock(&commanding);
    if (running_count)
        gather(call->jni);
    pthread_mutex_lock(&gathering);
    json_put(call->reply, "regions", describe_all());
    pthread_mutex_unlock(&gathering);
    pthread_mutex_unlock(&commanding);
    return HTTP_OK;
}

void regions_shut_down(JNIEnv *jni)
{
    pthread_mutex_lock(&commanding);
    if (regions) {
        stop_chosen(jni, NULL);
        free(regions);
        regions = NULL;
        publish();
    }
    pthread_mutex_unlock(&commanding);
}
