/* Internal. What the formats share: a walk over the stacks, numbers for their labels, and the output. */
#pragma once

#include "export/export.h"

struct exporter {
    const struct profile *profile;
    FILE *out;
    struct buffer pending;              /* output that is not written yet */
    ARRAY(const struct label *) labels; /* those that were given a number, by number */
    ARRAY(uint32_t) numbers;            /* by label: its number plus one, or 0 */
    struct buffer path;                 /* what `enter` has appended, from the root down */
    bool failed;
};

struct stack_visitor {
    /* Before each frame's stacks. Returns false to leave them out. May be NULL. */
    bool (*enter)(struct exporter *exporter, const struct tree_node *node);
    /* For each frame on which stacks end. May be NULL. */
    void (*stack)(struct exporter *exporter, const struct tree_node *leaf);
};

void exporter_walk(struct exporter *exporter, const struct stack_visitor *visitor);
/* Labels are numbered from 0 as they are met. */
uint32_t exporter_number(struct exporter *exporter, const struct label *label);
/* Writes the pending output once there is enough of it. */
void exporter_drain(struct exporter *exporter);
/* Writes the rest, and releases everything. */
bool exporter_finish(struct exporter *exporter, struct error *error);

/* Appends a JSON string that is also safe inside a page's script element. */
void exporter_json_string(struct exporter *exporter, const char *text);
/* The same, for "shop.Main: CPU time, 2027-01-04T14:00:00.000Z to 2027-01-04T14:02:00.000Z". */
void exporter_json_title(struct exporter *exporter);
/* Much quicker than buffer_printf. */
void append_decimal(struct buffer *out, uint64_t value);

/* The baseline's weight, scaled to compare. */
static inline int64_t weight_before(const struct profile *profile, struct amount amount)
{
    return amount.weight - profile_change(profile, amount);
}
