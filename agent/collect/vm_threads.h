/* The threads that JVMTI does not report: the collectors', the compilers', our own, and those of native
 * libraries. Their CPU clocks split the process's CPU time. Recorder thread only. */
#pragma once

#include "collect/threads.h"
#include "jvm/walker.h"

/* Finds new threads, and writes the CPU series up to `now`. */
void vm_threads_tick(struct writer *writer, int64_t now);
/* JDK 8 gives these threads no names, so their first stacks say what they are. */
void vm_threads_classify(struct tracked_thread *thread, const struct raw_frame *frames, size_t depth);
/* Any thread. */
int64_t vm_threads_agent_cpu(void);
/* Reads /proc/self/task/ID/FILE. "" if the thread is gone. */
void read_task_file(pid_t os_id, const char *file, char *text, size_t size);
