#include "cli/watch.h"

#include "base/clock.h"
#include "client/task.h"

#include <stdio.h>
#include <unistd.h>

enum { LINE_WIDTH = 48 };

bool cli_watch(bool (*work)(void *, struct progress *, struct error *), void *context, struct error *error)
{
    struct task task;
    bool shown = false;
    task_start(&task, work, context);
    while (!task_wait(&task, 300 * MILLISECOND)) {
        const char *stage = task.progress.stage;
        if (!stage || !isatty(STDERR_FILENO))
            continue;
        fprintf(stderr, "\r%3.0f%% %-*s", 100 * progress_fraction(&task.progress), LINE_WIDTH - 5, stage);
        shown = true;
    }
    if (shown)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    *error = task.error;
    return task.succeeded;
}
