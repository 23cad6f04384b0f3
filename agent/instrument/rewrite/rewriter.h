/* Puts hooks into a class file. On any doubt a method stays as it was. Nothing here needs a JVM. */
#pragma once

#include "instrument/rewrite/method.h"

struct rewrite_plan {
    /* Whether a method's code is worth decoding. */
    bool (*considers)(void *context, const struct class_method *method);
    /* Fills in at most MAX_HOOKS_PER_METHOD, the outermost first, and returns how many. */
    size_t (*choose)(void *context, const struct class_method *method, const struct code *code,
                     struct hook_choice *choices);
    /* Follows for each method that changed, with NULL, and for each that could not, with the reason. */
    void (*report)(void *context, const struct class_method *method, const char *reason);
    void *context;
};

/* Appends the new class file, or nothing if no method changed. Fails if the class as a whole cannot. */
bool rewrite_class(struct class_file *class, const struct rewrite_plan *plan, struct buffer *out,
                   struct error *error);
