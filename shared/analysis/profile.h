/* The answer to a query: hot spots, the call tree and callers, all from one aggregation.
 *
 *     struct analyzer *analyzer = analyzer_new(recording);      once; it keeps what it can reuse
 *     struct profile *profile = profile_new(analyzer, &query, NULL, &error);
 *
 * A profile stays valid, and unchanged, while the recording grows or is trimmed. Free profiles before their
 * analyzer, and that before its recording. */
#pragma once

#include "analysis/labels.h"
#include "analysis/query.h"

struct analyzer;

/* Both return NULL when memory runs out. */
struct analyzer *analyzer_new(const struct recording *recording);
/* For a second recording, to compare with the first one's. Free it before `first`. */
struct analyzer *analyzer_new_beside(struct analyzer *first, const struct recording *recording);
void analyzer_free(struct analyzer *analyzer);
const struct recording *analyzer_recording(const struct analyzer *analyzer);
/* Does a millisecond or two of profile_new's work. Returns false once there is nothing left to do. */
bool analyzer_prepare(struct analyzer *analyzer, const struct query *query);
/* Likewise, for idle moments: makes the query quick for any range. */
bool analyzer_prepare_ahead(struct analyzer *analyzer, const struct query *query);

struct amount {
    int64_t weight;
    int64_t samples;  /* or calls; see `counts_calls` */
    int64_t baseline; /* the weight in the baseline, not scaled; 0 without one */
};

struct hotspot {
    const struct label *label;
    struct amount self;
    struct amount total; /* with callees; recursion counts once */
};

struct baseline {
    struct analyzer *analyzer; /* the profile's own, or one made beside it */
    struct range range;
};

struct profile {
    const struct recording *recording;
    const char *kind; /* borrowed from the query */
    enum level level;
    const char *unit;   /* of weights, for format_value() */
    const char *title;  /* "CPU time" */
    struct range range; /* the recorded part of the query's */
    struct amount all;
    bool thinned;      /* some samples were merged to save memory */
    bool counts_calls; /* `samples` are calls, and a method's or node's own are those of its `self` */
    bool exact;        /* nothing was left out, so there is no margin of error */

    /* Heaviest self weight first, or with a baseline the greatest change. The caller may sort them. */
    ARRAY(struct hotspot) hotspots;

    bool compared;
    struct range baseline_range;
    /* What the baseline's weights are multiplied by before comparing: two ranges of one recording are brought
     * to the same length, and two recordings are compared as they are. */
    double baseline_scale;

    struct profile_parts *parts;
};

/* `baseline` may be NULL. A kind that the recording lacks gives an empty profile. */
struct profile *profile_new(struct analyzer *analyzer, const struct query *query,
                            const struct baseline *baseline, struct error *error);
/* The same in steps of a few milliseconds. The profile is of use once a step has returned false. */
struct profile *profile_begin(struct analyzer *analyzer, const struct query *query,
                              const struct baseline *baseline, struct error *error);
bool profile_step(struct profile *profile);
void profile_free(struct profile *profile);

/* The amount's share of the whole, from 0 to 1, and half the width of that share's 95% confidence interval.
 */
double profile_share(const struct profile *profile, struct amount amount);
double profile_error(const struct profile *profile, struct amount amount);
/* The weight less the scaled baseline's. */
int64_t profile_change(const struct profile *profile, struct amount amount);

/* Where most of a hot spot's self weight came from. Texts are "" if there is nothing to say. */
struct hotspot_detail {
    uint32_t line;       /* 0 if unknown, and at any level but LEVEL_METHOD */
    const char *library; /* "java.util.regex": where most of it was spent, if not in the method itself */
    const char *subject;
    const char *thread;
    size_t threads; /* how many ran it, `thread` included */
};

/* Costs a pass over that row's samples, so ask only for the rows on show. */
struct hotspot_detail profile_detail(const struct profile *profile, const struct label *label);

/* For tree_of_callers: the subject with exactly this text, or else the heaviest. NULL if there is none. */
const struct label *profile_subject(const struct profile *profile, const char *text);

/* Trees grow as they are looked at. */
struct tree_node {
    const struct label *label; /* NULL at the root of a call tree */
    struct tree_node *parent;
    uint64_t path; /* the same for the same chain of labels in any profile: a key for what is open */
    unsigned depth;
    bool has_children;
    struct amount total;
    struct amount self; /* among callers: the part that the root's method spent in itself */

    struct tree_branch *branch;
};

/* Both return a root that must be freed before the profile, or NULL when memory runs out. */
struct tree_node *tree_of_calls(const struct profile *profile);
/* The root is `label`, its children are its callers, and so on outward. */
struct tree_node *tree_of_callers(const struct profile *profile, const struct label *label);
void tree_free(struct tree_node *root);

/* An array of *count nodes, heaviest first. With a baseline, it has those of either side. */
struct tree_node *tree_children(struct tree_node *node, size_t *count);
/* Frees all below the node. It grows again if asked for. */
void tree_prune(struct tree_node *node);
/* Whether memory ran out, and some node of this root's tree lacks its children. */
bool tree_failed(const struct tree_node *root);

/* "sample", "samples", "call" or "calls". */
static inline const char *profile_noun(const struct profile *profile, int64_t count)
{
    return profile->counts_calls ? (count == 1 ? "call" : "calls") : count == 1 ? "sample" : "samples";
}
