#include "client/task.h"

#include "base/clock.h"
#include "client/quiet_thread.h"

static void *run(void *argument)
{
    struct task *task = argument;
    task->succeeded = task->work(task->context, &task->progress, &task->error);
    return NULL;
}

void task_start(struct task *task, bool (*work)(void *, struct progress *, struct error *), void *context)
{
    *task = (struct task){ work, context };
    if (!(task->running = start_quiet_thread(&task->thread, run, task, &task->error)))
        run(task);
}

bool task_wait(struct task *task, int64_t timeout)
{
    struct timespec until = clock_timespec(clock_read(CLOCK_REALTIME) + timeout);
    task->running = task->running && pthread_timedjoin_np(task->thread, NULL, &until) != 0;
    return !task->running;
}

void task_cancel(struct task *task)
{
    task->progress.cancelled = true;
    if (task->running)
        pthread_join(task->thread, NULL);
    task->running = false;
}
