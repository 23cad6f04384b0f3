/* A plan that gives every method every kind of hook. They call java.lang.IdleHooks, which does nothing. */
#pragma once

#include "instrument/rewrite/rewriter.h"

struct rewrite_tally {
    size_t rewritten;
    size_t skipped;
    struct error last_reason;
};

/* As rewrite_class, and adds to the tally. */
bool rewrite_with_idle_hooks(const uint8_t *bytes, size_t length, struct buffer *out,
                             struct rewrite_tally *tally, struct error *error);
