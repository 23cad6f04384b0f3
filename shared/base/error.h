/* A failure's message travels up to the one layer that prints or sends it. */
#pragma once

#include <stdbool.h>

struct error {
    char text[512]; /* one line: the cause, then the remedy */
};

void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets the message and yields false: `return fail(error, "...")`. A macro, so that analysers see the
 * value. */
#define fail(...) (error_set(__VA_ARGS__), false)
