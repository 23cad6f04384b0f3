/* What to look at, and how. Every view of stacks and every export starts from one of these. */
#pragma once

#include "analysis/range.h"

#define KIND_CPU "cpu"

/* What a row stands for. From LEVEL_THREAD on, it takes the place of the stack. */
enum level {
    LEVEL_METHOD,
    LEVEL_LINE,
    LEVEL_CLASS,
    LEVEL_PACKAGE,
    LEVEL_THREAD,
    LEVEL_POOL,
    LEVEL_STATE,
    LEVEL_SUBJECT,
    LEVEL_CATEGORY,
    LEVELS
};

enum frame_mode {
    FRAMES_ALL,  /* as recorded */
    FRAMES_JAVA, /* native code is charged to the Java method that called it; [GC] and its like are one frame
                  */
    /* Likewise, and hot spots charge library code to the innermost application frame. Trees fold recursion,
     * and show a run of library frames as its first one. */
    FRAMES_APPLICATION,
    FRAME_MODES
};

/* As typed after --by, --frames and --state. STATE_GONE stands for "all". */
extern const char *const level_names[LEVELS];
extern const char *const frame_mode_names[FRAME_MODES];
extern const char *const state_names[THREAD_STATES];

/* Start from QUERY_DEFAULT. Texts are borrowed; NULL or "" is no filter. Patterns are globs, separated by
 * commas. One for frames matches `pkg.Class.method`, or a whole class or package, or `Class.method`. */
struct query {
    const char *kind; /* KIND_WALL, or the name of a channel of samples */
    struct range range;
    const char *threads;     /* patterns for threads' names, or "#12" for a Java id */
    const char *pool;        /* as pool_name() gives it */
    uint32_t thread;         /* an index into the recording's threads, or 0 */
    enum thread_state state; /* 0 for all. Lock waits count as blocked, and other samples as running */
    enum level level;
    enum frame_mode frames;
    const char *focus;      /* keep only stacks through a matching frame */
    const char *ignore;     /* drop such stacks */
    const char *fold;       /* charge matching frames to their callers */
    const char *subjects;   /* patterns for allocated classes, locks, statements and so on */
    const char *categories; /* rules that passed categories_check; none for the built-in ones */
    const char *category;   /* keep only the stacks of this one */
    bool count;             /* weigh by the number of samples, events or calls */
};

#define QUERY_DEFAULT ((struct query){ .kind = KIND_CPU, .range = RANGE_ALL, .frames = FRAMES_JAVA })

/* The QUERY flags as typed; NULL where not given. */
struct query_flags {
    const char *kind, *from, *to, *threads, *pool, *state, *by, *frames, *focus, *ignore, *fold;
    const char *subjects, *categories, *category;
    bool count;
    bool profiled; /* the range of the last explicit CPU profiling */
};

/* Finds what is wrong whatever the recording. */
bool query_check(const struct query_flags *flags, struct error *error);
/* Changes `query` where a flag was given. */
bool query_parse(const struct query_flags *flags, const struct recording *recording, struct query *query,
                 struct error *error);

/* Whether the query's filters on threads let this one through. */
bool query_takes_thread(const struct query *query, const struct recording *recording, uint32_t thread);
/* Fills `kinds` with the kinds of profile that the recording has, cpu and wall first. Returns how many. */
size_t query_kinds(const struct recording *recording, const char **kinds, size_t capacity);
/* The unit of the query's weights, and the name of its kind for people: "CPU time". */
const char *query_unit(const struct query *query, const struct recording *recording);
const char *query_title(const struct query *query, const struct recording *recording);

enum { POOL_NAME_SIZE = 128 };

/* A thread's name with its own number replaced by a star: "http-exec-*". Other names stay as they are. */
void pool_name(const char *thread_name, char pool[POOL_NAME_SIZE]);
