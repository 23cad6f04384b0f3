/* The agent's side of a recording: documents, sealed segments kept compressed, and the open segment, all
 * within a budget of time and memory. Feeds read it. Any thread may call in. */
#pragma once

#include "base/json.h"
#include "recording/writer.h"

struct history;

struct history_limits {
    int64_t duration;
    size_t bytes; /* all of it: sealed segments, the open one's tables, and room to thin one */
};

struct history *history_new(struct history_limits limits, int64_t start); /* NULL when memory runs out */
void history_free(struct history *history);
void history_set_limits(struct history *history, struct history_limits limits);

/* Returns the open segment's writer, for use until history_unlock. Its ids last as long as its segment id.
 * Do not call into the JVM in between: readers would wait for as long as it pauses. */
struct writer *history_lock(struct history *history);
void history_unlock(struct history *history);

/* Does nothing if the document is unchanged. Takes over `json`. */
void history_set_document(struct history *history, const char *name, json_object *json);
/* Shows readers what was written, and seals the open segment if it is old or large enough. */
void history_flush(struct history *history, int64_t now);
/* Takes one step of expiring, thinning or erasing, without holding the lock while it works. One thread
 * calls this. Returns false if there was nothing to do. */
bool history_maintain(struct history *history, int64_t now);

/* Clears what a channel, or with "*" all of a type, holds so far. */
void history_clear(struct history *history, enum channel_type type, const char *name, int64_t now);
/* Clears a channel in the segments before `segment`. */
void history_clear_before(struct history *history, enum channel_type type, const char *name,
                          uint64_t segment);
/* Drops all but the documents. Only the thread that calls history_maintain may. */
void history_discard(struct history *history, int64_t now);
/* The samples of this range outlive the time limit. An empty range keeps nothing. */
void history_keep(struct history *history, int64_t from, int64_t to);
/* Tells readers that the JVM is exiting. */
void history_end(struct history *history);
size_t history_bytes(struct history *history);
