/* How a JVM was started: what it runs, and with which flags. */
#pragma once

#include "client/process.h"

/* A zeroed one is empty. Any part may be missing. */
struct jvm_arguments {
    struct buffer command_line; /* words that each end in a NUL, as is the environment */
    struct buffer environment;
    struct buffer perf_data;
};

void jvm_arguments_read(struct jvm_arguments *arguments, const struct process *process,
                        const struct process_files *files);
void jvm_arguments_release(struct jvm_arguments *arguments);

/* The main class, jar, module or source file; for a tool or a custom launcher, that program's name. */
void jvm_arguments_name(const struct jvm_arguments *arguments, char *name, size_t size);
/* '+' or '-' by the last -XX:+FLAG or -XX:-FLAG to take effect, or 0 if there is none. */
char jvm_arguments_flag(const struct jvm_arguments *arguments, const char *flag);
