#include "control/memory_commands.h"

#include "base/choice.h"
#include "collect/allocations.h"
#include "collect/event_tables.h"
#include "collect/liveness.h"
#include "collect/lock_waits.h"
#include "collect/notes.h"
#include "collect/telemetry.h"
#include "control/leases.h"
#include "control/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_SIZE_LIMIT = 4096, DEFAULT_RECORD_EACH = 10, DEFAULT_INTERVAL = 128 << 10 };

/* Bytes of a heap of small objects, for each microsecond of the pause. */
enum { COLLECTION_SPEED = 400, WALK_SPEED = 100 };

static const char *const mode_names[ALLOCATION_MODES] = { "counting", "exactStacks", "sampledStacks",
                                                          "heapSampling" };

const struct parameter allocation_parameters[] = {
    { "mode", json_type_string,
      "heapSampling, exactStacks, sampledStacks or counting; exactStacks if sizeLimit or recordEach is "
      "given, and "
      "else heapSampling" },
    { "sizeLimit", json_type_int,
      "exactStacks, sampledStacks: record every object of this many bytes or more (4096)" },
    { "recordEach", json_type_int, "exactStacks, sampledStacks: record one in so many smaller objects (10)" },
    { "heapSamplingInterval", json_type_int,
      "heapSampling: the mean number of bytes between samples (131072)" },
    LEASE_PARAMETER,
    { 0 }
};
const struct parameter created_objects_reply[] = {
    { "count", json_type_int, "objects created while recording, whether or not each was recorded" },
    { "size", json_type_int, "their bytes" },
    { "estimated", json_type_boolean, "whether both are estimates, as they are in heapSampling" },
    { 0 }
};
const struct parameter dropped_classes_parameters[] = {
    { "classes", json_type_array, "names or patterns, such as byte[] and com.acme.*" }, { 0 }
};
const struct parameter generation_parameters[] = {
    { "description", json_type_string, "of the new generation, 255 bytes at most" }, { 0 }
};
const struct parameter generation_reply[] = { { "generation", json_type_int, "the new one's number" },
                                              { 0 } };
const struct parameter leaks_parameters[] = { { "maxPause", json_type_int,
                                                "microseconds: do nothing if the collection alone would take "
                                                "longer, and end the search then (no limit)" },
                                              { 0 } };
const struct parameter leaks_reply[] = {
    { "checked", json_type_boolean, "whether it paused; the results are in the `liveness` document" },
    { "complete", json_type_boolean, "whether it also finished within maxPause" },
    { "expectedPause", json_type_int, "microseconds, should it have to search the whole heap" },
    { "pause", json_type_int, "microseconds that it took" },
    { 0 }
};

/* Leaves the value as it is if the parameter is absent. */
static bool read_number(struct call *call, const char *name, int64_t least, int64_t most, int64_t *value)
{
    if (!json_get(call->parameters, name))
        return true;
    *value = json_get_int(call->parameters, name);
    return (*value >= least && *value <= most) ||
           fail(&call->error, "\"%s\" must be from %" PRId64 " to %" PRId64, name, least, most);
}

static bool read_settings(struct call *call, struct allocation_settings *settings)
{
    bool selects = json_get(call->parameters, "sizeLimit") || json_get(call->parameters, "recordEach");
    int mode = selects ? ALLOCATION_EXACT_STACKS : ALLOCATION_HEAP_SAMPLING;
    if (json_get(call->parameters, "mode"))
        mode = choice_find("mode", json_get_text(call->parameters, "mode"), mode_names, ALLOCATION_MODES,
                           sizeof *mode_names, &call->error);
    if (mode < 0)
        return false;
    /* What does not apply to the mode is passed over, so the status's settings can be sent back as they are.
     */
    *settings = (struct allocation_settings){ mode };
    if (mode == ALLOCATION_HEAP_SAMPLING) {
        settings->interval = DEFAULT_INTERVAL;
        return read_number(call, "heapSamplingInterval", 0, INT32_MAX, &settings->interval);
    }
    if (mode == ALLOCATION_COUNTING)
        return true;
    *settings = (struct allocation_settings){ mode, DEFAULT_SIZE_LIMIT, DEFAULT_RECORD_EACH };
    return read_number(call, "sizeLimit", 0, INT32_MAX, &settings->size_limit) &&
           read_number(call, "recordEach", 1, INT32_MAX, &settings->record_each);
}

enum http_status start_allocation_recording(struct call *call)
{
    struct allocation_settings settings;
    if (!read_settings(call, &settings))
        return HTTP_BAD_REQUEST;
    if (!allocations_start(call->jni, settings, (size_t)options_current().memory, &call->error))
        return HTTP_FAILED;
    if (call->error.text[0])
        notes_add(call->error.text);
    event_mark("mode", "allocation recording started");
    return HTTP_OK;
}

enum http_status stop_allocation_recording(struct call *call)
{
    if (allocations_state().recording)
        event_mark("mode", "allocation recording stopped");
    allocations_stop(call->jni);
    return HTTP_OK;
}

enum http_status clear_allocation_data(struct call *call)
{
    allocations_clear(call->jni);
    return HTTP_OK;
}

enum http_status get_total_created_objects(struct call *call)
{
    struct allocation_state state = allocations_state();
    json_put_int(call->reply, "count", state.objects);
    json_put_int(call->reply, "size", state.bytes);
    json_put_bool(call->reply, "estimated", state.settings.interval);
    return HTTP_OK;
}

enum http_status drop_allocation_classes(struct call *call)
{
    json_object *classes = json_get(call->parameters, "classes");
    struct buffer patterns = { 0 };
    bool valid = json_length(classes);
    for (size_t i = 0; i < json_length(classes) && valid; i++) {
        json_object *name = json_object_array_get_idx(classes, i);
        valid = json_object_get_string_len(name) > 0;
        buffer_printf(&patterns, "%s%s", i ? "," : "", valid ? json_object_get_string(name) : "");
    }
    bool done = valid ? allocations_drop_classes(call->jni, buffer_text(&patterns), &call->error)
                      : fail(&call->error, "\"classes\" must list names or patterns, as in [\"com.acme.*\"]");
    buffer_release(&patterns);
    return done ? HTTP_OK : HTTP_BAD_REQUEST;
}

enum http_status advance_generation(struct call *call)
{
    const char *description = json_get_text(call->parameters, "description");
    if (strlen(description) > GENERATION_DESCRIPTION_BYTES)
        return call_fail(call, HTTP_BAD_REQUEST, "the description is longer than %d bytes",
                         GENERATION_DESCRIPTION_BYTES);
    json_put_int(call->reply, "generation", liveness_advance_generation(description));
    return HTTP_OK;
}

enum http_status check_leaks(struct call *call)
{
    int64_t limit = HOUR;
    if (!read_number(call, "maxPause", 0, HOUR, &limit))
        return HTTP_BAD_REQUEST;
    struct allocation_state state = allocations_state();
    if (!state.has_data || state.settings.mode == ALLOCATION_COUNTING)
        return call_fail(call, HTTP_BAD_REQUEST,
                         "no objects are being watched; run startAllocationRecording, in any mode but "
                         "counting, and let the application work for a while");
    int64_t used = telemetry_heap(call->jni).used, start = jvm_now();
    bool checked = used / COLLECTION_SPEED < limit;
    if (checked)
        allocations_check_leaks(call->jni, start + limit);
    json_put_bool(call->reply, "checked", checked);
    json_put_bool(call->reply, "complete", checked && jvm_now() < start + limit);
    json_put_int(call->reply, "expectedPause", used / COLLECTION_SPEED + used / WALK_SPEED);
    json_put_int(call->reply, "pause", checked ? jvm_now() - start : 0);
    return HTTP_OK;
}

enum http_status start_monitor_profiling(struct call *call)
{
    bool was_on = lock_waits_period();
    if (!lock_waits_start(call->jni, &call->error))
        return HTTP_FAILED;
    if (!was_on)
        event_mark("mode", "monitor profiling started");
    return HTTP_OK;
}

enum http_status stop_monitor_profiling(struct call *call)
{
    if (lock_waits_period())
        event_mark("mode", "monitor profiling stopped");
    lock_waits_stop(call->jni);
    return HTTP_OK;
}

enum http_status clear_monitor_data(struct call *call)
{
    (void)call;
    lock_waits_clear();
    return HTTP_OK;
}

void memory_describe(json_object *status)
{
    struct allocation_state state = allocations_state();
    json_put_bool(status, "allocationRecording", state.recording);
    if (state.recording || state.has_data) {
        json_object *settings = json_put(status, "allocationRecordingSettings", json_object_new_object());
        json_put_text(settings, "mode", mode_names[state.settings.mode]);
        json_put_int(settings, "recordEach", state.settings.record_each);
        json_put_int(settings, "sizeLimit", state.settings.size_limit);
        json_put_int(settings, "heapSamplingInterval", state.settings.interval);
        json_put_bool(status, "allocationEstimated", allocation_is_estimated(&state.settings));
    }
    json_put_int(status, "generation", liveness_generation());
    json_put_bool(status, "monitorProfiling", lock_waits_period());
    if (lock_waits_period())
        json_put_int(status, "monitorPeriod", lock_waits_period() / MILLISECOND * MILLISECOND);
}

void memory_shut_down(JNIEnv *jni)
{
    allocations_stop(jni);
    allocations_clear(jni);
    lock_waits_stop(jni);
}
