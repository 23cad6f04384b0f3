/* The loop that joins the terminal, the link and the screen. */
#include "ui/app.h"

#include "analysis/deadlocks.h"
#include "base/clock.h"
#include "ui/screen.h"
#include "ui/terminal.h"

#include <stdio.h>
#include <string.h>

/* Work that takes longer than this goes on between frames, so that a key is answered within 16 ms. */
#define WORK_SLICE (3 * MILLISECOND)
#define PROGRESS_INTERVAL (250 * MILLISECOND)
/* Rows keep their order while the user is moving among them. */
#define QUIET_AFTER_KEY (1500 * MILLISECOND)
#define HISTORY_BYTES ((size_t)1 << 30)

/* Left alone, the screen draws once a second, or less often where that would cost more than these allow. */
enum { IDLE_BYTES_PER_SECOND = 4000, IDLE_TIME_PER_CPU_TIME = 300 };
#define LONGEST_FRAME_INTERVAL (5 * SECOND)
#define LONGEST_REFRESH_INTERVAL (20 * SECOND)

struct loop {
    struct terminal *terminal;
    struct screen *screen;
    const struct endpoint *endpoint; /* NULL for a file */
    int64_t drawn_at, next_frame;
    int64_t refreshed_at, refresh_cost;
    uint64_t refreshed_version;
    int64_t key_at;
    uint64_t status;
};

static int64_t own_cpu_time(void)
{
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

static void work_a_while(struct loop *loop)
{
    struct screen *screen = loop->screen;
    const struct canvas *canvas = terminal_begin_frame(loop->terminal);
    screen_lay_out(screen, canvas->width, canvas->height);
    int64_t until = clock_monotonic() + WORK_SLICE, before = own_cpu_time();
    while (screen_has_work(screen) && clock_monotonic() < until)
        screen_work(screen);
    loop->refresh_cost += own_cpu_time() - before;
}

static void draw(struct loop *loop, bool prompted)
{
    int64_t before = own_cpu_time();
    struct canvas *canvas = terminal_begin_frame(loop->terminal);
    screen_lay_out(loop->screen, canvas->width, canvas->height);
    screen_draw(loop->screen, canvas);
    int64_t sending = (int64_t)terminal_end_frame(loop->terminal) * SECOND / IDLE_BYTES_PER_SECOND;
    int64_t interval = prompted ? 0 : MAX(sending, (own_cpu_time() - before) * IDLE_TIME_PER_CPU_TIME);
    loop->drawn_at = clock_monotonic();
    loop->next_frame = loop->drawn_at + MIN(MAX(interval, SECOND), LONGEST_FRAME_INTERVAL);
}

/* Changes with whatever must be shown without waiting for the next frame. */
static uint64_t urgent_status(const struct screen *screen)
{
    const struct recording *recording = screen->recording;
    uint64_t status = deadlocks_count(recording) << 4 | link_state(screen->link) << 2 |
                      (recording->segments.count > 0) << 1 | recording->complete;
    for (int i = 0; i < SCREEN_CALLS; i++)
        status = status << 1 | (screen->calls[i].screen != NULL);
    return status;
}

static bool refresh_due(const struct loop *loop, int64_t now)
{
    const struct screen *screen = loop->screen;
    int64_t interval = MIN(loop->refresh_cost * IDLE_TIME_PER_CPU_TIME, LONGEST_REFRESH_INTERVAL);
    return screen->recording->version != loop->refreshed_version && !screen->timeline.frozen &&
           now >= loop->refreshed_at + interval && now >= loop->key_at + QUIET_AFTER_KEY;
}

static void refresh(struct loop *loop, int64_t now)
{
    recording_trim(loop->screen->recording, HISTORY_BYTES);
    screen_refresh(loop->screen);
    loop->refreshed_at = now;
    loop->refreshed_version = loop->screen->recording->version;
    loop->refresh_cost = 0;
}

static bool take_input(struct loop *loop)
{
    struct input input;
    bool any = false;
    while (!loop->screen->quit && !loop->screen->heap_visit.due && terminal_next(loop->terminal, &input)) {
        /* A key that was typed ahead acts on what the one before it brought up. */
        if (any && input.key < INPUT_PRESS)
            work_a_while(loop);
        screen_input(loop->screen, terminal_shown(loop->terminal), input);
        any = true;
    }
    if (any)
        loop->key_at = clock_monotonic();
    return any;
}

static void visit_heap(struct loop *loop)
{
    struct screen *screen = loop->screen;
    struct error error;
    screen->heap_visit.due = false;
    /* A copy, because another dump may be finished meanwhile. */
    struct heap_visit before = screen->heap_visit, visit = before;
    enum visit_end end = heap_browse(loop->terminal, &visit, screen->link, loop->endpoint, true, &error);
    if (strcmp(screen->heap_visit.file.path, before.file.path) == 0)
        screen->heap_visit = visit;
    if (end == VISIT_FAILED)
        screen_say(screen, true, "%s", error.text);
    screen->quit = end == VISIT_QUIT;
    refresh(loop, clock_monotonic());
}

static void run_loop(struct loop *loop)
{
    struct screen *screen = loop->screen;
    int link = screen->link ? link_fd(screen->link) : -1;
    bool prompted = true, background = false;
    while (!screen->quit) {
        int64_t now = clock_monotonic();
        bool news = screen->link && link_pump(screen->link) && urgent_status(screen) != loop->status;
        bool due = now >= loop->next_frame;
        if (news || (due && screen->link && !screen_has_work(screen) && refresh_due(loop, now))) {
            loop->status = urgent_status(screen);
            refresh(loop, now);
            background = true;
        }
        prompted |= news;
        background &= !prompted;

        bool had_work = screen_has_work(screen);
        if (had_work || prompted)
            work_a_while(loop);
        bool busy = screen_has_work(screen);
        /* Catching up with the recording shows no sign of itself until it is done. */
        if (prompted || (busy ? !background && now >= loop->drawn_at + PROGRESS_INTERVAL : had_work || due))
            draw(loop, !background && (prompted || had_work));
        if (had_work && !background)
            loop->refresh_cost = 0;
        background &= busy;

        if (!busy && screen->can_work_ahead) {
            screen_work_ahead(screen);
            busy = true;
        }
        if (!terminal_wait(loop->terminal, link, busy ? 0 : loop->next_frame - clock_monotonic()))
            return;
        prompted = take_input(loop);
        if (screen->heap_visit.due)
            visit_heap(loop);
    }
    while (screen->must_save)
        screen_work(screen);
}

static void name_heaps(struct heap_visit *visit, const char *path, const char *baseline)
{
    snprintf(visit->file.path, sizeof visit->file.path, "%s", path);
    snprintf(visit->earlier.path, sizeof visit->earlier.path, "%s", baseline ? baseline : "");
    visit->compare = baseline;
}

static void offer_heap(struct screen *screen, const struct app_options *options)
{
    bool compares = options && options->baseline && options->baseline->has_heap;
    name_heaps(&screen->heap_visit, screen->source, compares ? options->baseline_name : NULL);
    if (!screen->notice[0])
        screen_say(screen, false, "This is a memory snapshot: S opens its heap.");
}

static bool run_screen(struct recording *recording, struct link *link, const struct endpoint *endpoint,
                       const char *source, const struct app_options *options, struct error *error)
{
    struct loop loop = { .terminal = terminal_open(error), .endpoint = endpoint };
    if (!loop.terminal)
        return false;
    loop.screen = screen_new(recording, link, source, terminal_display(loop.terminal), options);
    bool ran = loop.screen;
    if (ran) {
        loop.screen->remote = endpoint && !endpoint->pid;
        if (recording->has_heap)
            offer_heap(loop.screen, options);
        run_loop(&loop);
    }
    terminal_close(loop.terminal);
    screen_free(loop.screen);
    return ran || fail(error, "out of memory");
}

bool app_check_terminal(struct error *error)
{
    return terminal_check(error);
}

bool app_run_live(const struct endpoint *endpoint, const struct app_options *options, struct error *error)
{
    struct recording *recording = recording_new();
    if (!recording)
        return fail(error, "out of memory");
    recording->mapping = options ? options->mapping : NULL;
    struct link *link = link_open(endpoint, recording, error);
    bool ran = link && run_screen(recording, link, endpoint, endpoint->name, options, error);
    /* An agent that refused us from the start is a failure, and its reason should outlast the screen. */
    if (ran && link_state(link) == LINK_ENDED && !recording->segments.count)
        ran = fail(error, "%s", link_reason(link));
    link_close(link);
    recording_free(recording);
    return ran;
}

bool app_run_recording(struct recording *recording, const char *path, const struct app_options *options,
                       struct error *error)
{
    return run_screen(recording, NULL, NULL, path, options, error);
}

bool app_run_heap(const char *path, const char *baseline, struct error *error)
{
    struct terminal *terminal = terminal_open(error);
    if (!terminal)
        return false;
    struct heap_visit visit = { 0 };
    name_heaps(&visit, path, baseline);
    enum visit_end end = heap_browse(terminal, &visit, NULL, NULL, false, error);
    terminal_close(terminal);
    return end != VISIT_FAILED;
}
