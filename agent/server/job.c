#include "server/job.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct job {
    const struct command *command;
    enum dialect dialect;
    json_object *parameters;
    void (*done)(void);
    int status;
    json_object *reply;
    atomic_bool finished;
    atomic_int holders;
};

/* Not bounded by the connections: a caller may hang up and leave its command running. */
static atomic_int running;

void job_release(struct job *job)
{
    if (!job || atomic_fetch_sub(&job->holders, 1) > 1)
        return;
    json_object_put(job->parameters);
    json_object_put(job->reply);
    free(job);
}

static void *run(void *argument)
{
    struct job *job = argument;
    pthread_setname_np(pthread_self(), "jspike-command");
    job->status = command_run(job->command, job->dialect, job->parameters, &job->reply);
    /* The reply may share objects with these, and json-c's reference counts are not atomic. */
    json_object_put(job->parameters);
    job->parameters = NULL;
    running--;
    job->finished = true;
    job->done();
    job_release(job);
    return NULL;
}

struct job *job_start(const struct command *command, enum dialect dialect, json_object *parameters,
                      void (*done)(void), struct error *error)
{
    struct job *job = NULL;
    pthread_t thread;
    if (++running > MAX_JOBS) {
        error_set(error, "%d slow commands are running already; try again when one has ended", MAX_JOBS);
    } else {
        job = malloc(sizeof(*job));
        if (job)
            *job = (struct job){ command, dialect, parameters, done, .holders = 2 };
        if (job && pthread_create(&thread, NULL, run, job) == 0) {
            pthread_detach(thread);
            return job;
        }
        error_set(error, "the JVM's process cannot start another thread; raise its limits, or try again");
    }
    running--;
    free(job);
    json_object_put(parameters);
    return NULL;
}

bool job_take_answer(struct job *job, int *status, json_object **reply)
{
    if (!job->finished)
        return false;
    *status = job->status;
    *reply = job->reply;
    job->reply = NULL;
    return true;
}
