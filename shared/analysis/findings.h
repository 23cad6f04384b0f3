/* What is wrong, in plain sentences. A healthy JVM has no findings. */
#pragma once

#include "analysis/profile.h"

enum severity { SEVERITY_CRITICAL, SEVERITY_WARNING, SEVERITY_NOTICE, SEVERITIES };

enum finding_kind {
    FINDING_DEADLOCK,
    FINDING_FROZEN,
    FINDING_GC,
    FINDING_SPIKE,
    FINDING_THREAD_GROWTH,
    FINDING_SLOW,
    FINDING_EXCEPTIONS,
    FINDING_LEFT_OPEN,
    FINDING_LEAK,
    FINDING_CONTENTION,
    FINDING_KINDS
};

extern const char *const severity_names[SEVERITIES];
extern const char *const finding_kind_names[FINDING_KINDS];

/* The kind says which view has the evidence, and the last fields what to select there. */
struct finding {
    enum finding_kind kind;
    enum severity severity;
    char title[256];  /* one short sentence. Both hold names as recorded */
    char detail[512]; /* the figures behind it */
    double weight;    /* orders findings of one kind and severity */
    struct range range;
    uint32_t thread;           /* FINDING_FROZEN: one of the threads */
    size_t deadlock;           /* FINDING_DEADLOCK: its index */
    char pool[POOL_NAME_SIZE]; /* FINDING_THREAD_GROWTH: the pool that grew most */
    char probe[64];            /* FINDING_SLOW and FINDING_LEFT_OPEN: the probe that saw it */
};

/* Worst first. Zero it before first use, and free it with array_release. */
struct findings {
    struct finding *items;
    size_t count;
    size_t capacity;
};

/* Replaces the content with what was wrong in the range. Returns false when memory runs out. */
bool findings_find(struct analyzer *analyzer, struct range range, struct findings *findings);
