/* What a recording is made of. Times are microseconds since the JVM started. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "base/strings.h"

enum {
    STACK_DEPTH_LIMIT = 2048,                /* frames kept of a deeper stack: the innermost ones */
    STACK_MAX_DEPTH = STACK_DEPTH_LIMIT + 8, /* with markers; no decoded stack is deeper */
    EVENT_TABLE_ROWS = 20000,
};

/* The kind that is made of spans, not of samples. */
#define KIND_WALL "wall"
/* Stackless kinds: what a thread used since it was last looked at. */
#define KIND_THREAD_CPU "threadcpu"
#define KIND_THREAD_ALLOC "threadalloc"
/* Kinds whose samples hold exact numbers of calls. */
#define KIND_TRACE "trace"
#define KIND_CALLS "calls"
#define KIND_REGIONS "regions"

bool kind_counts_calls(const char *kind);
/* The kind whose samples of one moment are a census: all that there was then. */
#define KIND_LIVE "live"

enum method_kind {
    METHOD_JAVA,   /* owner: the class, as pkg.Class$Inner */
    METHOD_NATIVE, /* C or C++, or a stub that the JVM generated. Owner: the library's file name, or "" */
    METHOD_MARKER, /* not code. The name has its brackets, as "[GC]" does */
    METHOD_KINDS
};

/* Markers at the root of stacks that are not the application's. */
#define MARKER_GC "[GC]"
#define MARKER_JIT "[JIT]"
#define MARKER_VM "[VM]"
#define MARKER_AGENT "[jspike]"
#define MARKER_NATIVE_THREAD "[native thread]" /* neither runs Java code nor belongs to the JVM */
/* Markers for what is missing, so that totals add up. */
#define MARKER_TRUNCATED "[truncated]"                /* root: deeper than the limit */
#define MARKER_UNWALKABLE "[unwalkable]"              /* root: the callers could not be found */
#define MARKER_LOST "[lost]"                          /* alone: a ring was full */
#define MARKER_UNSAMPLED "[not sampled]"              /* alone: CPU time that no sample fell on */
#define MARKER_UNKNOWN_NATIVE "[unknown native code]" /* innermost: in no library */
#define MARKER_UNLOADED "[unloaded code]"             /* anywhere: gone before it could be named */

/* Overloads are one method; their lines tell them apart. */
struct method {
    uint32_t owner; /* string */
    uint32_t name;  /* string */
    enum method_kind kind;
};

struct frame {
    uint32_t method;
    uint32_t line; /* 0 if unknown */
};

/* Strings, methods and frames, each stored once. Entry 0 of every table is a blank. */
struct symbols {
    struct strings strings;
    ARRAY(struct method) methods;
    ARRAY(struct frame) frames;
    struct map method_ids;
    struct map frame_ids;
    bool failed; /* memory ran out, and something got id 0 */
};

void symbols_init(struct symbols *symbols);
void symbols_release(struct symbols *symbols);
uint32_t symbols_method(struct symbols *symbols, struct method method);
uint32_t symbols_frame(struct symbols *symbols, uint32_t method, uint32_t line);
size_t symbols_bytes(const struct symbols *symbols);

/* Stacks form a prefix tree, and a stack is the index of its innermost node. Node 0 is the root and the
 * empty stack. A parent's index is always lower than its children's. */
struct stack_node {
    uint32_t parent;
    uint32_t frame;
};

/* Fills `frames` outermost first, and returns the depth. */
size_t stack_frames(const struct stack_node *nodes, uint32_t stack, uint32_t frames[STACK_MAX_DEPTH]);

enum thread_role { ROLE_JAVA, ROLE_VIRTUAL, ROLE_GC, ROLE_JIT, ROLE_VM, ROLE_AGENT, THREAD_ROLES };

enum thread_state {
    STATE_GONE, /* ended, or no longer watched; no span has it */
    STATE_RUNNING,
    STATE_BLOCKED, /* on a monitor or a java.util.concurrent lock */
    STATE_WAITING, /* wait, park or sleep */
    STATE_IO,      /* asleep inside native code */
    THREAD_STATES
};

struct thread {
    uint64_t id; /* the agent's own number: never 0, never reused */
    const char *name;
    enum thread_role role;
    uint32_t os_id;
    uint64_t java_id;
    int64_t start; /* when it was first seen */
    int64_t end;   /* 0 while it lives */
};

/* Sample kinds, series and event tables describe themselves as channels. */
enum channel_type { CHANNEL_SAMPLES, CHANNEL_SERIES, CHANNEL_EVENTS, CHANNEL_TYPES };

#define UNIT_MICROSECONDS "us"
#define UNIT_BYTES "bytes"
#define UNIT_COUNT "count"
#define UNIT_PERMILLE "permille" /* of one core, or of elapsed time */
#define UNIT_BYTE_RATE "bytes/s"
#define UNIT_RATE "count/s"

/* No text is NULL once decoded. */
struct channel {
    enum channel_type type;
    const char *name;    /* unique within its type; a series' is "group.part" */
    const char *unit;    /* of a weight, a point or an event's value */
    const char *label;   /* for people: the channel's title, or for a table the heading of `value` */
    const char *subject; /* heading of `subject`, or "" if unused */
    const char *detail;  /* heading of an event's `detail`, or "" if unused */
};

/* A weighted stack at a time. Thinning merges samples, summing weight and count, so an estimate's error
 * follows from the number of samples, not from the sum of their counts. */
struct sample {
    int64_t time; /* whole milliseconds */
    uint64_t weight;
    uint32_t stack;
    uint32_t thread;
    uint32_t count;   /* samples, events or calls that it stands for */
    uint32_t subject; /* string, or 0 */
};

/* The value holds for the interval (time - span, time]. Time that no point covers is unknown. */
struct point {
    int64_t time; /* whole milliseconds, as is the span */
    int64_t span;
    int64_t value;
};

struct event {
    int64_t time; /* of its start */
    int64_t duration;
    int64_t value;
    uint32_t thread;
    uint32_t stack;
    uint32_t subject; /* string */
    uint32_t detail;  /* string */
};

#define SPAN_OPEN INT64_MAX

/* A thread's state and stack from one poll until another: the `wall` kind. */
struct span {
    int64_t start;
    int64_t end; /* SPAN_OPEN if it lasts to its segment's end; use span_end() */
    uint32_t thread;
    uint32_t stack;
    enum thread_state state;
};
