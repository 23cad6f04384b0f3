/* Finds the name that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

/* Start with { .typed = text }, offer each valid name, and read `name`. */
struct nearest {
    const char *typed;
    const char *name;
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *name);
