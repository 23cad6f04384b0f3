/* Facts about the JVM, and about what watching it costs, as rows of a name and a value. */
#pragma once

#include "analysis/range.h"

struct fact {
    const char *key;   /* for JSON: "heapUsed" */
    const char *title; /* for people: "Heap used" */
    char text[1024];   /* the value for people, as recorded */
    const char *unit;  /* of `value`; NULL if the fact is only text */
    int64_t value;
};

/* What is unknown has no row. */
struct facts {
    struct fact items[40];
    size_t count;
};

void summary_of_jvm(const struct recording *recording, struct range range, struct facts *facts);
void summary_of_overhead(const struct recording *recording, struct range range, struct facts *facts);
