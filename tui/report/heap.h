/* `jspike report heap`: the one view that reads a heap dump rather than a recording. */
#pragma once

#include "heap/inspections.h"
#include "heap/survey.h"

#include <stdio.h>

struct heap_report {
    const struct heap *heap;
    const struct survey *survey;
    const struct inspections *inspections; /* or NULL */
    size_t top;                            /* rows of each list; 0 for what suits the list and the format */
};

bool report_heap_print(const struct heap_report *report, bool json, FILE *out, struct error *error);
