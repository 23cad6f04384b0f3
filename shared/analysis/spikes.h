/* Short stretches in which the process used much more CPU than around them. */
#pragma once

#include "analysis/profile.h"

enum spike_source { SPIKE_APPLICATION, SPIKE_GC, SPIKE_JIT, SPIKE_OTHER, SPIKE_SOURCES };

extern const char *const spike_source_names[SPIKE_SOURCES];

struct spike {
    struct range range;
    int64_t peak_time;
    int64_t peak;             /* permille of one core, as is `usual` */
    int64_t usual;            /* the level around it */
    int64_t excess;           /* CPU time above that level */
    enum spike_source source; /* what rose the most */
    bool start_up;            /* part of the JVM's start, and no cause for concern */
};

/* Oldest first. Zero it before first use, and free it with array_release. */
struct spikes {
    struct spike *items;
    size_t count;
    size_t capacity;
};

/* Replaces the content. Takes a few milliseconds for an hour. Returns false when memory runs out. */
bool spikes_find(const struct recording *recording, struct spikes *spikes);

struct spike_cause {
    char text[256];            /* "Coupons.validate:88 in java.util.regex", "garbage collection" */
    const struct label *label; /* the application's hot spot; NULL for other sources, and without samples */
    double share;              /* the label's, of the spike's CPU time */
    const char *thread;        /* where it mostly ran, or "" */
};

/* Runs a query over the spike's range the first time, and remembers the answer. */
struct spike_cause spike_cause(struct analyzer *analyzer, const struct spike *spike);
/* Works out the latest cause that is not remembered yet. Returns false if there was none. */
bool spikes_prepare(struct analyzer *analyzer, const struct spikes *spikes);
