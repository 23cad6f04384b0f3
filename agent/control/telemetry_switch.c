#include "control/telemetry_switch.h"

#include "collect/event_tables.h"
#include "collect/recorder.h"
#include "control/profiling.h"

#include <pthread.h>

#define LONGEST_PAUSE (24 * HOUR)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t resume_at; /* 0 unless a pause has an end */
static bool waiting;
static struct bell bell;

static void set_running(bool running)
{
    if (recorder_charting() != running)
        event_mark("mode", running ? "telemetry started" : "telemetry stopped");
    recorder_set_charting(running);
    profiling_refresh();
}

static void await_end(void *argument)
{
    (void)argument;
    pthread_mutex_lock(&lock);
    while (resume_at > jvm_now()) {
        unsigned rung = atomic_load(&bell.rung);
        int64_t left = resume_at - jvm_now();
        pthread_mutex_unlock(&lock);
        bell_wait(&bell, rung, left);
        pthread_mutex_lock(&lock);
    }
    if (resume_at)
        set_running(true);
    resume_at = 0;
    waiting = false;
    pthread_mutex_unlock(&lock);
}

static bool change(bool running, int64_t pause, struct error *error)
{
    pthread_mutex_lock(&lock);
    waiting = waiting || (pause && worker_start("jspike-delay", await_end, NULL, error));
    bool changed = waiting || !pause;
    if (changed) {
        resume_at = pause ? jvm_now() + pause : 0;
        set_running(running);
    }
    pthread_mutex_unlock(&lock);
    bell_ring(&bell);
    return changed;
}

enum http_status start_telemetry(struct call *call)
{
    return change(true, 0, &call->error) ? HTTP_OK : HTTP_UNAVAILABLE;
}

enum http_status stop_telemetry(struct call *call)
{
    json_object *given = json_get(call->parameters, "milliseconds");
    int64_t milliseconds = json_object_get_int64(given);
    if (given && (milliseconds < 1 || milliseconds > LONGEST_PAUSE / MILLISECOND))
        return call_fail(call, HTTP_BAD_REQUEST, "\"milliseconds\" must be from 1 to a day's %d",
                         (int)(LONGEST_PAUSE / MILLISECOND));
    return change(false, milliseconds * MILLISECOND, &call->error) ? HTTP_OK : HTTP_UNAVAILABLE;
}

void telemetry_switch_reset(JNIEnv *jni)
{
    (void)jni;
    change(true, 0, &(struct error){ 0 });
}
