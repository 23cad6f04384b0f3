#include "browser/visit.h"

#include "base/clock.h"
#include "browser/browser.h"
#include "client/download.h"
#include "client/link.h"
#include "ui/terminal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PROGRESS_INTERVAL (100 * MILLISECOND)

struct errand {
    struct heap_visit *visit;
    const struct endpoint *endpoint;
    struct browser *browser;
};

/* A local JVM may have a file system of its own, or may have ended. */
static bool fetch(struct heap_file *file, const struct endpoint *endpoint, struct progress *progress,
                  struct error *error)
{
    char path[PATH_MAX];
    if (!file->at_jvm)
        return true;
    snprintf(path, sizeof path, "/proc/%d/root%s", endpoint->pid, file->path);
    if (!endpoint->pid || access(file->path, R_OK) != 0) {
        if (!(endpoint->pid && access(path, R_OK) == 0) &&
            !download(endpoint, file->path, ".", path, progress, error))
            return false;
        memcpy(file->path, path, sizeof path);
    }
    file->at_jvm = false;
    return true;
}

static bool load(void *context, struct progress *progress, struct error *error)
{
    struct errand *errand = context;
    struct heap_visit *visit = errand->visit;
    if (!fetch(&visit->file, errand->endpoint, progress, error) ||
        (visit->compare && !fetch(&visit->earlier, errand->endpoint, progress, error)))
        return false;
    errand->browser->heap = survey_file(&errand->browser->survey, visit->file.path,
                                        visit->compare ? visit->earlier.path : NULL, progress, error);
    return errand->browser->heap;
}

enum visit_end heap_browse(struct terminal *terminal, struct heap_visit *visit, struct link *link,
                           const struct endpoint *endpoint, bool has_screen, struct error *error)
{
    struct browser browser = { .has_screen = has_screen };
    snprintf(browser.name, sizeof browser.name, "%s", basename(visit->file.path));
    snprintf(browser.baseline_name, sizeof browser.baseline_name, "%s", basename(visit->earlier.path));
    struct errand errand = { visit, endpoint, &browser };
    task_start(&browser.task, load, &errand);
    for (bool stale = true;;) {
        browser_poll(&browser);
        if (browser.ended)
            break;
        if (stale) {
            browser_draw(&browser, terminal_begin_frame(terminal));
            terminal_end_frame(terminal);
        }
        stale = browser.task.running;
        if (!terminal_wait(terminal, link ? link_fd(link) : -1, stale ? PROGRESS_INTERVAL : MINUTE))
            browser_end(&browser, VISIT_QUIT);
        if (link)
            link_pump(link);
        for (struct input input; !browser.ended && terminal_next(terminal, &input); stale = true)
            browser_input(&browser, terminal_shown(terminal), input);
    }
    browser_release(&browser);
    *error = browser.task.error;
    return browser.end;
}
