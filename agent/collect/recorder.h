/* The recorder thread: drains the inbox into the history, and keeps that within its budget. With our own
 * walker it never calls into the JVM, so it goes on through pauses, a full heap and deadlocks. */
#pragma once

#include "recording/feed.h"
#include "recording/history.h"

/* Makes the history. `limits.bytes` is the whole of the agent's budget. */
bool recorder_init(struct history_limits limits, struct error *error);
/* `each_second` runs on the recorder's thread. */
bool recorder_start(void (*each_second)(void), struct error *error);
void recorder_set_limits(struct history_limits limits);

/* The rest is for any thread. */
struct history *recorder_history(void);
/* A collector that gathers data outside the inbox, and writes it to the history from its own thread. */
struct recorder_source {
    void (*flush)(int64_t patience); /* called by every recorder_flush; may be NULL */
    size_t (*bytes)(void);           /* may be NULL */
    struct recorder_source *next;
};

/* Once for each source. */
void recorder_add_source(struct recorder_source *source);
/* Takes a part of the budget away from the history, or with a negative number gives it back. */
void recorder_reserve(int64_t bytes);
/* Waits, for `patience` at most, until all that has happened so far is in the history. */
void recorder_flush(int64_t patience);
void recorder_clear(enum channel_type type, const char *name);
/* Writes a blank sample of each kind, so that readers find it empty rather than unknown. With `clear`, what
 * they held is gone; they must be kinds that bypass the inbox. The list ends with NULL. */
void recorder_begin_kinds(const struct channel *const *kinds, bool clear);
/* While this is off, points of series are dropped. */
void recorder_set_charting(bool on);
bool recorder_charting(void);
/* Writes one point of a series. */
void recorder_point(const struct channel *series, struct point point);
/* A feed that has all up to now. NULL when memory runs out. */
struct feed *recorder_open_feed(uint64_t from_segment);
size_t recorder_bytes(void);
