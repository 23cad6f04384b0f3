/* Times the screen on an hour of history: a million samples on 2,000 threads, at 200x50. Figures are this
 * thread's CPU time until the canvas is drawn. Each line is a title, a tab, and the runs in microseconds. */
#include "support/stage.h"
#include "support/synthetic.h"

#include <stdio.h>

enum { RUNS = 5 };

static struct stage stage;

static int64_t cpu_time(void)
{
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

static void print_runs(const char *title, const char *what, const int64_t times[RUNS])
{
    printf("%s: %s\t", title, what);
    for (int run = 0; run < RUNS; run++)
        printf(" %lld", (long long)times[run]);
    printf("\n");
}

/* The program draws between steps of work, so a key waits for one step and one frame at the most. */
static void measure(const char *title, const char *before, const char *keys)
{
    int64_t whole[RUNS], wait[RUNS];
    stage_type(&stage, before);
    for (int run = 0; run < RUNS; run++) {
        int64_t start = cpu_time(), longest = 0;
        for (const char *key = keys; *key; key++)
            screen_input(stage.screen, &stage.canvas, (struct input){ *key });
        if (!*keys)
            screen_refresh(stage.screen);
        screen_lay_out(stage.screen, stage.width, stage.height);
        for (int64_t step = start; screen_has_work(stage.screen); step = cpu_time()) {
            screen_work(stage.screen);
            longest = MAX(longest, cpu_time() - step);
        }
        int64_t worked = cpu_time();
        stage_settle(&stage);
        whole[run] = cpu_time() - start;
        wait[run] = longest + cpu_time() - worked;
    }
    print_runs(title, "until drawn", whole);
    print_runs(title, "longest wait for a key", wait);
}

int main(void)
{
    struct recording *recording = synthetic_large(HOUR, 1000000, 2000);
    stage_open(&stage, recording, 200, 50);
    measure("Next row", "", "j");
    measure("Select nearly all, hot spots", "vHHHHHHHHHHHHHHHHHHHHl", "l");
    measure("Select nearly all, call tree", "\t", "l");
    measure("Select nearly all, flame graph", "\t", "l");
    measure("Select nearly all, callers", "\t", "l");
    measure("Select nearly all, threads", "3", "l");
    measure("Open the tree at a hot spot", "\r1\t", "2\r\t\t\t");
    measure("A level not seen before", "1", "y");
    measure("Catch up, findings", "x\0338", "");
    stage.screen->timeline.live = true;
    measure("Catch up, live threads", "=3", "");
    measure("Catch up, live overview", "1", "");
    stage_close(&stage);
    recording_free(recording);
    return 0;
}
