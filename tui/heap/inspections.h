/* Memory that is wasted, or held by mistake, in the ways that Java programs commonly do it. */
#pragma once

#include "heap/heap.h"

enum inspection_id {
    INSPECT_DUPLICATE_STRINGS,
    INSPECT_DUPLICATE_ARRAYS,
    INSPECT_EMPTY_COLLECTIONS,
    INSPECT_SPARSE_COLLECTIONS,
    INSPECT_CLASS_LOADERS,
    INSPECT_INNER_CLASSES,
    INSPECT_THREAD_LOCALS,
    INSPECTIONS
};

enum { INSPECTION_ROWS = 100 };

/* Objects that are alike. */
struct suspect {
    uint32_t example;
    uint32_t count;
    int64_t bytes; /* that a remedy would free */
    const char *text;
};

struct inspection {
    const char *key; /* for JSON */
    const char *title;
    const char *advice;
    int64_t count, bytes;           /* of all suspects */
    ARRAY(struct suspect) suspects; /* the largest first, INSPECTION_ROWS at most */
};

struct inspections {
    struct inspection all[INSPECTIONS];
    struct strings texts;
};

/* `inspections` starts zeroed, and must be released whatever the outcome. */
bool inspections_run(struct inspections *inspections, const struct heap *heap, struct progress *progress,
                     struct error *error);
void inspections_release(struct inspections *inspections);
