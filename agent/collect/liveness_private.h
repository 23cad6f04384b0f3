/* What liveness shares with the census and the search for leaks. */
#pragma once

#include "base/json.h"
#include "collect/collections.h"
#include "collect/sites.h"

enum { NEWBORNS, SURVIVORS, WATCH_LISTS };

struct liveness {
    bool on;
    bool watches;
    bool thinned; /* not every recorded object could be watched */
    int64_t from;
    int64_t to; /* 0 while it records */
    struct sites sites;
    struct watch_list lists[WATCH_LISTS];
    struct collections collections;
    json_object *paths; /* by an origin's number: what was found to hold its objects */
};

/* Writes objects as samples of one moment. Without any, a sample of no weight says so. Returns how many. */
size_t census_write(struct sites *sites, const struct channel *kind, const struct watched *objects,
                    size_t count);
/* Adds "classes" and "packages". */
void census_describe(const struct liveness *liveness, json_object *document);
/* Adds "generations". */
void generations_describe(const struct liveness *liveness, json_object *document);

/* Both reorder the survivors. The first adds "leaks". */
void leaks_describe(struct liveness *liveness, json_object *document);
void leaks_trace(struct liveness *liveness, JNIEnv *jni, int64_t deadline);
