/* The agent's own history and server, without a JVM: an hour of a million samples on 2,000 threads, which
 * then goes on at that rate. Prints the arguments that reach it, and serves until its input ends. */
#include "client/endpoint.h"
#include "collect/recorder.h"
#include "control/metrics.h"
#include "control/queries.h"
#include "recording/history.h"
#include "server/job.h"
#include "server/server.h"
#include "support/synthetic.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { SAMPLES_PER_HOUR = 1000000, THREADS = 2000, TICKS_PER_BATCH = 5 };

static struct history *history;

struct feed *recorder_open_feed(uint64_t from_segment)
{
    return feed_open(history, from_segment);
}

const struct command *command_find(const char *name, struct error *error)
{
    error_set(error, "the mock agent has no command %s", name);
    return NULL;
}

enum http_status command_run(const struct command *command, enum dialect dialect, json_object *parameters,
                             json_object **reply)
{
    (void)command;
    (void)dialect;
    *reply = json_object_get(parameters);
    return HTTP_OK;
}

const struct parameter pprof_parameters[] = { { 0 } };

enum http_status get_metrics(struct call *call)
{
    (void)call;
    return HTTP_UNAVAILABLE;
}

enum http_status get_pprof(struct call *call)
{
    return get_metrics(call);
}

static void tick(struct large_load *load, int64_t time)
{
    load->build->writer = history_lock(history);
    large_load_tick(load, time, (size_t)(time * SAMPLES_PER_HOUR / HOUR));
    history_unlock(history);
    if (time / LARGE_TICK % TICKS_PER_BATCH)
        return;
    history_flush(history, time);
    history_maintain(history, time);
    server_wake();
}

int main(void)
{
    history = history_new((struct history_limits){ HOUR, 56 << 20 }, 0);
    history_set_document(history, "info", json_tokener_parse("{\"name\":\"mock agent\",\"cpus\":4}"));
    struct synthetic build = { .writer = history_lock(history) };
    struct large_load load;
    large_load_begin(&load, &build, THREADS);
    history_unlock(history);
    int64_t time = 0;
    /* Catching up costs more as the open segment grows, so this serves the end of its minute. */
    while (time < HOUR + 35 * SECOND)
        tick(&load, time += LARGE_TICK);

    struct error error;
    struct endpoint own;
    if (!server_start(&(struct server_config){ 0 }, &error) ||
        endpoint_of_process(getpid(), &own, &error) != AGENT_READY) {
        fprintf(stderr, "mock_agent: %s\n", error.text);
        return 1;
    }
    printf("127.0.0.1:%d --fingerprint %s\n", own.port, own.fingerprint);
    fflush(stdout);
    int64_t origin = clock_monotonic() - time;
    while (poll(&(struct pollfd){ .events = POLLIN }, 1, LARGE_TICK / MILLISECOND) == 0)
        while (origin + time + LARGE_TICK <= clock_monotonic())
            tick(&load, time += LARGE_TICK);
    server_stop();
    large_load_release(&load);
    return 0;
}
