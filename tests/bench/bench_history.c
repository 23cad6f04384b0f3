/* Replays an hour of a busy 16-core JVM into the default budget, and prints lines of:
 * name|unit|figure|target. */
#include "support/replay.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

#define MB ((size_t)1 << 20)

static double worst_error(const struct replay *replay, const struct recording *recording, int job,
                          int64_t length)
{
    double worst = 0;
    for (int64_t from = 0; from + length <= HOUR; from += length + 7 * SECOND) {
        double truth = (double)replay_true_total(replay, job, from, from + length);
        worst = fmax(worst, fabs((double)replay_recorded_total(recording, job, from, from + length) - truth) /
                                truth);
    }
    return 100 * worst;
}

int main(void)
{
    struct replay replay;
    /* The agent's 64 MB, less the eighth that it keeps for its rings and tables. */
    replay_begin(&replay, (struct history_limits){ HOUR, 56 * MB }, 16);
    replay_run(&replay, HOUR);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("an hour at 16 cores: peak resident memory|MB|%g|64\n", (double)usage.ru_maxrss / 1024);
    printf("an hour at 16 cores: CPU, with making the stacks|%% of a core|%g|\n",
           100.0 * (double)clock_read(CLOCK_PROCESS_CPUTIME_ID) / HOUR);

    struct recording *recording = replay_read(replay.history);
    printf("an hour at 16 cores: history lost|s|%g|0\n", (double)recording_start(recording) / SECOND);
    printf("an hour at 16 cores: halvings of the oldest minute||%u|\n",
           recording->segments.items[0]->thinning);
    printf("worst error of a 1 s range's total|%%|%g|\n", worst_error(&replay, recording, -1, SECOND));
    printf("worst error of a 10 s range's total|%%|%g|2\n", worst_error(&replay, recording, -1, 10 * SECOND));
    printf("worst error of a method's total in 5 minutes|%%|%g|\n",
           worst_error(&replay, recording, 0, 5 * MINUTE));
    recording_free(recording);
    replay_end(&replay);
    return 0;
}
