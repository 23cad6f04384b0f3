/* The rows of an event table. They are borrowed until the recording changes. */
#pragma once

#include "analysis/threads.h"

#define TABLE_GC "GC"
#define TABLE_MARKS "Marks"
#define TABLE_SPANS "Spans"
#define TABLE_TRIGGERS "Triggers"

struct event_row {
    const struct event *event;
    struct stack stack;
};

struct event_table {
    const struct channel *channel; /* NULL if the recording has no such table */
    ARRAY(struct event_row) rows;  /* newest first; at most EVENT_TABLE_ROWS */
    int64_t matched;               /* rows that the query took, listed or not; the next two cover them all */
    int64_t total_duration;
    int64_t longest;
    int64_t ever; /* rows that the agent has written since it started, kept or not */
};

/* The events that overlap the query's range, on the threads that it takes. Zero the table before first use;
 * it can be filled again. Returns false when memory runs out. */
bool events_list(const struct recording *recording, const char *name, const struct query *query,
                 struct event_table *table);
void events_release(struct event_table *table);
