/* Tells a leak from a cache by when its survivors were born. A leak's are spread evenly over all the time
 * since it began. A cache's are all recent if it evicts, and all old if it has filled up. Size plays no part.
 */
#pragma once

#include "collect/sites.h"

struct growth {
    size_t samples; /* the first so many of the objects were judged */
    struct volume volume;
    int64_t since;
    int64_t rate;  /* bytes a second */
    double margin; /* half the rate's 95% confidence interval, as a part of it */
};

/* Judges the objects, which are one origin's and sorted by birth, as they were when a collection at `time`
 * had examined them. Returns whether they leak. */
bool leak_test(const struct origin *origin, const struct watched *objects, size_t count, int64_t time,
               struct growth *growth);
