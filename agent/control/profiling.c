#include "control/profiling.h"

#include "collect/cpu_sampler.h"
#include "collect/probes.h"
#include "collect/recorder.h"
#include "collect/telemetry.h"
#include "collect/thread_poll.h"
#include "control/settings_text.h"
#include "control/whole_number.h"
#include "instrument/call_profile.h"

#include <pthread.h>
#include <stdio.h>
#include <strings.h>

#define ALWAYS_ON_INTERVAL (10 * MILLISECOND)
#define PROFILING_INTERVAL (5 * MILLISECOND)
#define WALL_PERIOD (20 * MILLISECOND)

enum mode {
    MODE_NONE,
    MODE_SAMPLING,
    MODE_ASYNC_CPU,
    MODE_ASYNC_PERIODIC,
    MODE_TRACING,
    MODE_COUNTING,
    MODES
};

static const struct {
    const char *field; /* in the status */
    const char *title;
} modes[MODES] = {
    [MODE_SAMPLING] = { "sampling", "sampling" },
    [MODE_ASYNC_CPU] = { "asyncSamplingCpu", "CPU sampling" },
    [MODE_ASYNC_PERIODIC] = { "asyncSamplingPeriodic", "wall sampling" },
    [MODE_TRACING] = { "tracing", "tracing" },
    [MODE_COUNTING] = { "callCounting", "call counting" },
};

struct sampling {
    bool wall;
    int64_t period; /* 0 for the default */
};

struct profiling {
    bool stack_telemetry;
    int64_t telemetry_period; /* 0 before the start and after the end */
    enum mode mode;
    struct sampling sampling;
    bool has_results;
    int64_t from;
    int64_t to;
};

/* Changes are made one at a time, and may take a while. Readers wait only for a copy. */
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t copying = PTHREAD_MUTEX_INITIALIZER;
static struct profiling current = { .stack_telemetry = true };

static struct profiling begin_change(void)
{
    pthread_mutex_lock(&changing);
    return current;
}

/* The shorter of two periods, where 0 stands for never. */
static int64_t finer(int64_t a, int64_t b)
{
    return a && b ? MIN(a, b) : a + b;
}

static void commit_change(struct profiling next)
{
    pthread_mutex_lock(&copying);
    current = next;
    pthread_mutex_unlock(&copying);
    bool always_on = next.stack_telemetry && recorder_charting();
    int64_t interval = always_on ? ALWAYS_ON_INTERVAL : 0;
    int64_t period = always_on ? next.telemetry_period : 0;
    bool samples = next.mode != MODE_NONE && next.mode < MODE_TRACING;
    if (samples && next.sampling.wall) {
        period = finer(period, next.sampling.period ? next.sampling.period : WALL_PERIOD);
        /* A running thread's wall sample is its latest CPU sample, so those must keep up. */
        interval = finer(ALWAYS_ON_INTERVAL, period);
    } else if (samples) {
        interval = finer(interval, next.sampling.period ? next.sampling.period : PROFILING_INTERVAL);
    }
    cpu_sampler_set_interval(next.telemetry_period ? interval : 0);
    if (next.telemetry_period) {
        thread_poll_configure((struct poll_settings){ period, next.telemetry_period });
        telemetry_set_period(next.telemetry_period);
    }
    history_keep(recorder_history(), next.from,
                 !next.has_results        ? 0
                 : next.mode == MODE_NONE ? next.to
                                          : INT64_MAX);
    pthread_mutex_unlock(&changing);
}

void profiling_configure(int64_t telemetry_period)
{
    struct profiling next = begin_change();
    next.telemetry_period = telemetry_period;
    commit_change(next);
}

void profiling_refresh(void)
{
    commit_change(begin_change());
}

void profiling_shut_down(void)
{
    profiling_configure(0);
}

void profiling_describe(json_object *status)
{
    pthread_mutex_lock(&copying);
    struct profiling now = current;
    pthread_mutex_unlock(&copying);
    json_put_bool(status, "stackTelemetry", now.stack_telemetry);
    json_put_bool(status, "cpuProfiling", now.mode != MODE_NONE);
    for (enum mode mode = MODE_SAMPLING; mode < MODES; mode++)
        json_put_bool(status, modes[mode].field, now.mode == mode);
    json_put_int(status, "cpuInterval", cpu_sampler_interval());
    json_put_int(status, "wallPeriod", thread_poll_period());
    if (now.has_results)
        json_put_int(status, "profiledFrom", now.from);
    if (now.has_results && now.mode == MODE_NONE)
        json_put_int(status, "profiledTo", now.to);
    call_profile_describe(status);
}

void profiling_results_cleared(void)
{
    struct profiling next = begin_change();
    probes_clear_auto();
    next.has_results = next.mode != MODE_NONE;
    next.from = jvm_now();
    commit_change(next);
}

static void mark(const char *title, bool started)
{
    char text[64];
    snprintf(text, sizeof text, "%s %s", title, started ? "started" : "stopped");
    event_mark("mode", text);
}

static enum http_status set_stack_telemetry(bool on)
{
    struct profiling next = begin_change();
    if (next.stack_telemetry != on)
        mark("stack telemetry", on);
    next.stack_telemetry = on;
    commit_change(next);
    return HTTP_OK;
}

enum http_status start_stack_telemetry(struct call *call)
{
    (void)call;
    return set_stack_telemetry(true);
}

enum http_status stop_stack_telemetry(struct call *call)
{
    (void)call;
    return set_stack_telemetry(false);
}

static bool apply_setting(void *target, const char *key, const char *value, struct error *error)
{
    struct sampling *sampling = target;
    if (strcasecmp(key, "time") == 0) {
        sampling->wall = strcasecmp(value, "wall") == 0;
        return sampling->wall || strcasecmp(value, "cpu") == 0 ||
               fail(error, "time is cpu or wall, not \"%.32s\"", value);
    }
    if (strcasecmp(key, "sampling_period_ms") == 0) {
        int64_t milliseconds = 0;
        bool parsed = parse_whole_number(value, 1, MINUTE / MILLISECOND, &milliseconds, error);
        sampling->period = milliseconds * MILLISECOND;
        return parsed;
    }
    /* The vendor's list of methods to time by the wall clock: the wall kind has all methods. */
    return strcasecmp(key, "walltime") == 0 ||
           fail(error, "there is no setting \"%.64s\"; sampling has time and sampling_period_ms", key);
}

static void end_mode(JNIEnv *jni, struct profiling *next)
{
    if (next->mode == MODE_NONE)
        return;
    call_profile_stop(jni);
    mark(modes[next->mode].title, false);
    next->mode = MODE_NONE;
    next->to = jvm_now();
}

static void commit_mode(struct profiling next)
{
    probes_set_profiling(next.mode != MODE_NONE && next.mode != MODE_COUNTING);
    commit_change(next);
    probes_apply();
}

static void begin_mode(struct profiling *next, enum mode mode)
{
    if (next->has_results)
        probes_clear_auto();
    next->mode = mode;
    next->has_results = true;
    next->from = jvm_now();
    mark(modes[mode].title, true);
}

static enum http_status start(struct call *call, enum mode mode)
{
    struct sampling sampling = { 0 };
    if (!settings_each(json_get_text(call->parameters, "settings"), apply_setting, &sampling, &call->error))
        return HTTP_BAD_REQUEST;
    if (mode != MODE_SAMPLING)
        sampling.wall = mode == MODE_ASYNC_PERIODIC;
    struct profiling next = begin_change();
    end_mode(call->jni, &next);
    begin_mode(&next, mode);
    next.sampling = sampling;
    commit_mode(next);
    return HTTP_OK;
}

static enum http_status start_hooks(struct call *call, enum mode mode)
{
    struct call_settings settings;
    if (!call_settings_parse(&settings, mode == MODE_TRACING, json_get_text(call->parameters, "settings"),
                             &call->error))
        return HTTP_BAD_REQUEST;
    struct profiling next = begin_change();
    end_mode(call->jni, &next);
    call_profile_clear();
    bool started = call_profile_start(call->jni, &settings, &call->error);
    if (started)
        begin_mode(&next, mode);
    call_profile_count_methods(call->reply);
    commit_mode(next);
    return started ? HTTP_OK : HTTP_FAILED;
}

enum http_status start_tracing(struct call *call)
{
    return start_hooks(call, MODE_TRACING);
}

enum http_status start_call_counting(struct call *call)
{
    return start_hooks(call, MODE_COUNTING);
}

enum http_status start_sampling(struct call *call)
{
    return start(call, MODE_SAMPLING);
}

enum http_status start_async_sampling_cpu(struct call *call)
{
    return start(call, MODE_ASYNC_CPU);
}

enum http_status start_async_sampling_periodic(struct call *call)
{
    return start(call, MODE_ASYNC_PERIODIC);
}

enum http_status stop_cpu_profiling(struct call *call)
{
    struct profiling next = begin_change();
    end_mode(call->jni, &next);
    commit_mode(next);
    return HTTP_OK;
}

void profiling_reset(JNIEnv *jni)
{
    struct profiling next = begin_change();
    end_mode(jni, &next);
    commit_mode((struct profiling){ .stack_telemetry = true });
}
