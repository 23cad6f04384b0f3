/* Each deadlock: its cycle with locks, owners and stacks, then the threads stuck behind it. */
#include "views/stacks.h"

#include "analysis/deadlocks.h"
#include "analysis/libraries.h"

#include <string.h>

enum { MOST_BYSTANDERS = 200 };

static bool is_own_frame(const char *frame)
{
    return class_label_kind(frame) == LABEL_APPLICATION;
}

static const char *telling_frame(const struct deadlock_thread *thread)
{
    for (size_t i = 0; i < thread->depth; i++)
        if (is_own_frame(deadlock_frame(thread, i)))
            return deadlock_frame(thread, i);
    return thread->depth ? deadlock_frame(thread, 0) : "an unknown place";
}

static void add_wait(struct page *page, const struct deadlock_thread *thread, unsigned style)
{
    page_line(page, 2);
    page_add(page, style, "%s", thread->name);
    page_add(page, STYLE_DIM, " in ");
    page_add(page, STYLE_TITLE, "%s", telling_frame(thread));
    page_line(page, 4);
    page_add(page, STYLE_DIM, "waits for ");
    page_add(page, style, "%s", thread->owner);
    page_add(page, STYLE_DIM, " to release the %s ", thread->lock_kind);
    /* The package of a lock says little, and would push its class and its identity off a narrow screen. */
    size_t package = class_package_length(thread->lock);
    page_add(page, STYLE_ACCENT, "%s", thread->lock + (package ? package + 1 : 0));
}

static void add_heading(struct page *page)
{
    if (page->lines.count)
        page_line(page, 0);
    page_line(page, 0);
}

static void add_stack(struct page *page, const struct deadlock_thread *thread)
{
    add_heading(page);
    page_add(page, STYLE_TITLE, "Stack of ");
    page_add(page, STYLE_BAD, "%s", thread->name);
    for (size_t i = 0; i < thread->depth; i++) {
        page_line(page, 2);
        page_add(page, is_own_frame(deadlock_frame(thread, i)) ? STYLE_TEXT : STYLE_DIM, "%s",
                 deadlock_frame(thread, i));
    }
}

static void add_deadlock(struct page *page, const struct recording *recording,
                         const struct deadlock *deadlock)
{
    add_heading(page);
    page_add(page, STYLE_TITLE, "%zu threads wait for each other", deadlock->cycle);
    page_add(page, STYLE_DIM, ", since %s", time_on_clock(recording, deadlock->since, 0).text);
    if (deadlock->bystanders)
        page_add(page, STYLE_DIM, "; %zu bystanders are listed last", deadlock->bystanders);
    for (size_t i = 0; i < deadlock->cycle; i++) {
        struct deadlock_thread thread = deadlock_thread(deadlock, i);
        add_wait(page, &thread, STYLE_BAD);
    }
    for (size_t i = 0; i < deadlock->cycle; i++) {
        struct deadlock_thread thread = deadlock_thread(deadlock, i);
        add_stack(page, &thread);
    }
    if (!deadlock->bystanders)
        return;
    add_heading(page);
    page_add(page, STYLE_TITLE, "%zu more stuck behind them", deadlock->bystanders);
    page_add(page, STYLE_DIM, ", and not part of the cause");
    for (size_t i = 0; i < MIN(deadlock->bystanders, MOST_BYSTANDERS); i++) {
        struct deadlock_thread thread = deadlock_thread(deadlock, deadlock->cycle + i);
        add_wait(page, &thread, STYLE_WARNING);
    }
    if (deadlock->bystanders > MOST_BYSTANDERS) {
        page_line(page, 2);
        page_add(page, STYLE_DIM, "and %zu others, which the Threads tab has",
                 deadlock->bystanders - MOST_BYSTANDERS);
    }
}

static bool update(void *state, struct screen *screen)
{
    page_clear(state);
    for (size_t i = 0; i < deadlocks_count(screen->recording); i++) {
        struct deadlock deadlock = deadlock_get(screen->recording, i);
        add_deadlock(state, screen->recording, &deadlock);
    }
    return true;
}

static void draw(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    size_t count = deadlocks_count(screen->recording);
    const char *checked = deadlocks_checked(screen->recording);
    if (count) {
        pen_format(title, STYLE_BAD, " %zu deadlock%s ", count, count == 1 ? "" : "s");
        page_draw(state, title->canvas, area);
    } else {
        pen_text(title, STYLE_TITLE, " Deadlocks ");
        draw_explanation(title->canvas, area,
                         *checked ? "No deadlock" : "The deadlock watch has not reported", checked);
    }
}

const struct pane deadlocks_pane = {
    "Deadlocks",
    sizeof(struct page),
    update,
    draw,
    page_pane_act,
    page_pane_release,
    (const struct hint[]){ { ACTION_UP, "scroll" }, { ACTION_ENLARGE, "enlarge" }, { 0 } },
};
