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

struct cost {
    int64_t whole, wait;
};

static void print_costs(const char *title, const struct cost *costs, int runs)
{
    for (int waits = 0; waits < 2; waits++) {
        printf("%s: %s\t", title, waits ? "longest wait for a key" : "until drawn");
        for (int run = 0; run < runs; run++)
            printf(" %lld", (long long)(waits ? costs[run].wait : costs[run].whole));
        printf("\n");
    }
}

/* The program draws between steps of work, so a key waits for one step and one frame at the most. */
static struct cost press(const char *keys)
{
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
    return (struct cost){ cpu_time() - start, longest + cpu_time() - worked };
}

static void measure(const char *title, const char *before, const char *keys)
{
    struct cost costs[RUNS];
    stage_type(&stage, before);
    for (int run = 0; run < RUNS; run++)
        costs[run] = press(keys);
    print_costs(title, costs, RUNS);
}

/* For keys that each do something for the first time, where a median would hide the slow one. */
static void measure_worst(const char *title, const char *keys)
{
    struct cost worst = { 0 };
    for (; *keys; keys++) {
        struct cost cost = press((char[]){ *keys, 0 });
        worst = (struct cost){ MAX(worst.whole, cost.whole), MAX(worst.wait, cost.wait) };
    }
    print_costs(title, &worst, 1);
}

static void measure_working_ahead(void)
{
    struct cost cost = { 0 };
    while (stage.screen->can_work_ahead) {
        int64_t start = cpu_time();
        screen_work_ahead(stage.screen);
        cost.whole += cpu_time() - start;
        cost.wait = MAX(cost.wait, cpu_time() - start);
    }
    print_costs("Work ahead after opening, once", &cost, 1);
}

int main(void)
{
    struct recording *recording = synthetic_large(HOUR, 1000000, 2000);
    int64_t start = cpu_time();
    stage_open(&stage, recording, 200, 50);
    printf("Open the file's whole hour, once decoded: until drawn\t%lld\n", (long long)(cpu_time() - start));
    measure_worst("First selection after opening, a spike", ",");
    measure_working_ahead();
    stage_type(&stage, ESC);
    measure_worst("Zoom out, worst step", "----------");
    struct cost first = press("vHHHHHHHHHHHHHHHHHHHHl");
    print_costs("First selection of nearly all", &first, 1);
    measure("Next row", "", "j");
    measure("Select nearly all, hot spots", "", "l");
    measure("Select nearly all, call tree", "\t", "l");
    measure("Select nearly all, flame graph", "\t", "l");
    measure("Select nearly all, callers", "\t", "l");
    measure("Select nearly all, threads", "3", "l");
    measure("Open the tree at a hot spot", "\r1\t", "2\r\t\t\t");
    measure_worst("Each level for the first time, worst", "1yyyyyyyyyuu");
    measure_worst("Focus and ignore, worst", "fxix");
    measure_worst("Each view for the first time, worst", "2\t\t\t\t3\t\t\t\t\t\t45678\t\t\t\t1");
    measure("Catch up, findings", "x\0338", "");
    stage.screen->timeline.live = true;
    measure("Catch up, live threads", "=3", "");
    measure("Catch up, live overview", "1", "");
    stage_close(&stage);
    recording_free(recording);
    return 0;
}
