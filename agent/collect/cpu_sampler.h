/* CPU samples: a timer on each thread's CPU clock, and the signal handler that walks its stack. Such a timer
 * fires only as its thread returns to user code, so it interrupts no system call. */
#pragma once

#include "collect/threads.h"

extern const struct channel cpu_kind;

struct sample_counts {
    uint64_t taken;
    uint64_t lost;
    uint64_t threads_without_timer;
};

/* Takes `signal`, or with 0 the first that nobody handles. */
bool cpu_sampler_start(int signal, struct error *error);
/* 0 stops sampling. */
void cpu_sampler_set_interval(int64_t interval);
int64_t cpu_sampler_interval(void);
struct sample_counts cpu_sampler_counts(void);
/* The CPU time of the samples lost since the last call. */
int64_t cpu_sampler_take_lost_time(void);

/* With the threads' lock held. */
void cpu_sampler_add(struct tracked_thread *thread);
void cpu_sampler_remove(struct tracked_thread *thread);

/* Records CPU time that no signal stands for. */
void cpu_sampler_credit(struct tracked_thread *thread, int64_t cpu_time);
