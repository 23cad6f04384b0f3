/* Numbers for the methods that have hooks, and the way from those numbers into the history. A method keeps
 * its number for good, so rewriting its class again adds no new constants. Any thread. */
#pragma once

#include "instrument/hooks.h"
#include "recording/model.h"

/* From 1 up, or 0 if there is no room. */
int32_t sites_number(const char *class, const char *method, uint16_t line);
/* The number of MARKER_TRUNCATED. */
int32_t sites_truncated(void);
/* One more than the highest so far. */
size_t sites_count(void);

struct site_gain {
    int64_t calls;
    int64_t weight;
};

/* Writes a sample for each node but the first that has gained. Frames are site numbers. `thread` may be NULL.
 * Returns how many. */
size_t sites_write(const struct channel *kind, const struct thread *thread, const struct stack_node *nodes,
                   const struct site_gain *gains, size_t count);
