/* A meter takes what a probe or the exception hook sees, and makes samples, rows and a rate of it. Counts and
 * times are exact at any rate. In a flood, only a random few occurrences get a stack and a row; the others
 * are summed by subject and by length, and are charged to the next stack that is taken of their subject. */
#pragma once

#include "collect/event_tables.h"

enum {
    METER_SUBJECT_BYTES = 2048,
    METER_EXACT_RATE = 1000, /* up to so many a second, each has its own stack and row */
    METER_STRIPES = 8,
};

/* In place of the subject, when a second brings more subjects than a meter can tell apart. */
#define SUBJECT_OTHERS "(others)"

struct tally_table;

/* Set the first four fields and zero the rest. It is never freed. */
struct meter {
    struct channel kind; /* weighs by time if its unit is UNIT_MICROSECONDS, and else by number */
    enum table table;    /* or NO_TABLE */
    bool in_constructor; /* the hook runs in constructors of the class that the subject names */
    struct channel rate;

    _Atomic uint64_t count;        /* ever */
    _Atomic int64_t value;         /* the sum of the occurrences', for its owner to take */
    _Atomic uint64_t second_began; /* the count at that moment */
    _Atomic uint64_t last_second;  /* its number of occurrences */
    _Atomic uint32_t novelties;    /* stacks taken in this second because their subject was new */
    _Atomic uint64_t stray_count;  /* of those that found no table free */
    _Atomic uint64_t stray_nanoseconds;
    struct {
        _Alignas(64) atomic_bool busy;
        struct tally_table *table;
    } stripes[METER_STRIPES];
};

struct occurrence {
    const char *subject;
    const char *detail; /* may be NULL */
    int64_t nanoseconds;
    int64_t value;
    bool precious; /* gets its row even in a flood, if there is room */
};

/* On the thread where it has just ended. Never waits. Returns the time of its row, or 0 if it got none. */
int64_t meter_put(struct meter *meter, const struct occurrence *occurrence);

/* The rest is the recorder's. Writes an ENTRY_OCCURRENCE, whose thread, stack and texts are in `row`. */
void meter_write(struct writer *writer, const struct entry *entry, const struct event *row);
/* Writes all that is still summed up. */
void meter_flush(struct meter *meter);
/* Ends a second that lasted `span`, and writes its rate if `charted`. */
void meter_end_second(struct meter *meter, int64_t now, int64_t span, bool charted);
