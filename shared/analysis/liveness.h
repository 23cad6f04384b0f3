/* Recorded objects: their kinds of profile, and what the agent reported of their classes and of leaks. Texts
 * are borrowed until the recording changes. */
#pragma once

#include "analysis/range.h"

#define KIND_ALLOC "alloc"
#define KIND_COLLECTED "collected"
#define DOCUMENT_LIVENESS "liveness"
#define LEAKS_COMMAND "checkLeaks"

/* A census lists all that there is at one moment, so two of them never add up. */
bool kind_is_census(const char *kind);
/* For a census, the moment of the last one before the range's end, or an empty range. Else the range itself.
 */
struct range kind_range(const struct recording *recording, const char *kind, struct range range);

enum precision { PRECISION_SAMPLED, PRECISION_ESTIMATED, PRECISION_EXACT };

/* Whether KIND_ALLOC, KIND_LIVE or KIND_COLLECTED is estimated or exact. Any other is PRECISION_SAMPLED. */
enum precision allocation_precision(const struct recording *recording, const char *kind);
/* The name for people of one that is estimated. */
const char *estimate_title(const char *kind);

struct liveness_summary {
    bool recorded;
    bool watched; /* false where objects were only counted */
    struct range range;
    int64_t collected;       /* the time of the last collection, or 0 */
    int64_t fully_collected; /* likewise, of the last that took in old objects */
};

struct liveness_summary liveness_summary(const struct recording *recording);

struct objects {
    int64_t bytes;
    int64_t count;
};

struct recorded_class {
    const char *name;
    struct objects allocated, live, collected;
    int64_t samples;    /* behind `live` */
    int64_t age_tenths; /* the mean number of collections survived */
    int64_t surviving_generations;
};

size_t recorded_classes_count(const struct recording *recording, bool by_package);
struct recorded_class recorded_class_get(const struct recording *recording, bool by_package, size_t index);

struct generation_row {
    int64_t number;
    const char *description;
    int64_t from;
    struct objects live;
    json_object *classes; /* the largest few, for generation_class() */
};

size_t generations_count(const struct recording *recording);
struct generation_row generation_get(const struct recording *recording, size_t index);
/* It has only a name and what lives. */
struct recorded_class generation_class(const struct generation_row *generation, size_t index);

struct leak {
    const char *class_name;
    const char *site;
    int64_t rate; /* bytes a second, as is the next */
    int64_t rate_error;
    struct objects live;
    int64_t samples;
    int64_t since;
    bool confirmed;     /* by a collection that took in old objects */
    json_object *stack; /* texts, innermost first */
    json_object *path;  /* texts, from the root; NULL unless it was sought and found */
    const char *holder; /* the step of the path to blame, or "" */
};

/* Confirmed leaks come first, and then mere suspects; of each, the fastest first. */
size_t leaks_count(const struct recording *recording);
size_t leaks_confirmed(const struct recording *recording);
struct leak leak_get(const struct recording *recording, size_t index);
/* The rate's error as a part of it. */
double leak_margin(const struct leak *leak);
/* The evidence, in a sentence or two. */
void leak_describe(const struct recording *recording, const struct leak *leak, char *text, size_t size);
/* The end of "pkg.Class.method:12", without the package. */
const char *member_brief_name(const char *name);
/* Why there is no confirmed leak, as a headline and a sentence. */
void leaks_explain_none(const struct recording *recording, const char **headline, const char **detail);
