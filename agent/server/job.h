/* A slow command on a thread of its own. The thread ends with the command, so an idle agent keeps none. */
#pragma once

#include "control/commands.h"

enum { MAX_JOBS = 16 };

struct job;

/* Takes over `parameters`. The job's thread calls `done` when the answer is there. */
struct job *job_start(const struct command *command, enum dialect dialect, json_object *parameters,
                      void (*done)(void), struct error *error);
/* False while it runs. Then *reply is the caller's. */
bool job_take_answer(struct job *job, int *status, json_object **reply);
/* A command that still runs goes on to its end. Takes NULL. */
void job_release(struct job *job);
