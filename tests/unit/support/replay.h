/* Plays a busy JVM's samples into a history, as the recorder would, and keeps the true totals. */
#pragma once

#include "recording/history.h"
#include "recording/recording.h"

#include "base/clock.h"

enum { REPLAY_JOBS = 4 };

struct replay {
    struct history *history;
    unsigned cores;
    int64_t now;
    uint64_t random;
    size_t peak_bytes;
    ARRAY(int64_t)
    seconds[REPLAY_JOBS]; /* CPU time in each second, below each of the methods Job.run0 to run3 */
};

void replay_begin(struct replay *replay, struct history_limits limits, unsigned cores);
/* Stacks are about 33 frames deep, and nearly every one is new. The load swells and ebbs. */
void replay_run(struct replay *replay, int64_t duration);
void replay_end(struct replay *replay);

/* All that a new reader of the history gets. */
struct recording *replay_read(struct history *history);
/* Of whole seconds. `job` is -1 for all. */
int64_t replay_true_total(const struct replay *replay, int job, int64_t from, int64_t to);
int64_t replay_recorded_total(const struct recording *recording, int job, int64_t from, int64_t to);
