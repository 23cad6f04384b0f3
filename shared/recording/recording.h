/* A decoded recording: what the stream or a snapshot holds. One thread at a time may use it.
 *
 * Symbols, threads and channels belong to the whole recording, and their indexes never change. Everything
 * with a time lies in segments. Stacks are local to their segment, which keeps a query's working set small.
 * docs/format.md lists the channels and documents that the agent writes. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "recording/model.h"

/* One channel's data in one segment; its type decides which array is in use. Samples and points are
 * sorted by time, and events are in the order in which they ended. */
struct track {
    ARRAY(struct sample) samples;
    ARRAY(struct point) points;
    ARRAY(struct event) events;
};

struct segment_decoder;

/* Up to a minute of history. An open segment grows; a sealed one then takes its place. Neighbours' times
 * may overlap a little. */
struct segment {
    uint64_t id;
    uint64_t version; /* unique in the recording, and new after every change: a key for caches */
    int64_t start;
    int64_t end;
    unsigned thinning; /* how often its samples were halved */
    bool sealed;
    ARRAY(struct stack_node) nodes;
    ARRAY(struct track) tracks; /* by channel; use segment_track() */
    ARRAY(struct span) spans;   /* sorted by start */
    ARRAY(int64_t) polls;       /* when thread states were read: each is one `wall` sample per thread */

    struct buffer encoded; /* its records as they came, so that saving loses and recomputes nothing */
    struct segment_decoder *decoder;
};

struct document {
    const char *name;
    json_object *json;
};

struct recording {
    struct symbols symbols;
    ARRAY(struct thread) threads; /* entry 0 stands for no thread */
    ARRAY(struct channel) channels;
    ARRAY(struct segment *) segments; /* oldest first */
    ARRAY(struct document) documents;
    uint64_t version; /* new after every change */
    bool complete;    /* all of the history has arrived; false for a file that was cut */
    bool jvm_ended;   /* the agent saw its JVM exit */
    bool has_heap;    /* it is a memory snapshot, whose heap was left in the file */

    const struct mapping *mapping; /* set by mapping_apply, or NULL */
    struct map thread_indexes;
    ARRAY(uint64_t) thread_segments; /* the segment that each thread's description came from */
};

#define NO_CHANNEL UINT32_MAX

struct recording *recording_new(void); /* NULL when memory runs out */
void recording_free(struct recording *recording);

static inline const char *recording_text(const struct recording *recording, uint32_t string)
{
    return strings_text(&recording->symbols.strings, string);
}

uint32_t recording_channel(const struct recording *recording, enum channel_type type, const char *name);
/* "info", "status", "deadlocks" and so on. Borrowed until the next change; NULL if absent. */
json_object *recording_document(const struct recording *recording, const char *name);
/* The time covered. Both are 0 for an empty recording. */
int64_t recording_start(const struct recording *recording);
int64_t recording_end(const struct recording *recording);
/* Microseconds since 1970 at time 0. */
int64_t recording_epoch(const struct recording *recording);
/* The `from` with which a broken stream resumes; 0 asks for everything. */
uint64_t recording_resume_point(const struct recording *recording);
/* Drops the oldest segments until the decoded data fits, and returns how many. */
size_t recording_trim(struct recording *recording, size_t bytes);

/* Never NULL: empty for NO_CHANNEL, and where the segment has nothing. */
const struct track *segment_track(const struct segment *segment, uint32_t channel);

static inline int64_t span_end(const struct segment *segment, const struct span *span)
{
    return span->end == SPAN_OPEN ? segment->end : span->end;
}

/* A type's key in the "cleared" document. */
const char *channel_type_name(enum channel_type type);

/* For the decoder. */
uint32_t recording_define_channel(struct recording *recording, const struct channel *channel);
uint32_t recording_define_thread(struct recording *recording, const struct thread *thread, uint64_t segment);
bool recording_define_document(struct recording *recording, const char *name, json_object *json);
struct segment *recording_find_segment(const struct recording *recording, uint64_t id);
/* Adds an empty segment in place of all with ids from `first_id` to `id`. NULL when memory runs out. */
struct segment *recording_begin_segment(struct recording *recording, uint64_t first_id, uint64_t id);
/* Removes from a segment whatever the "cleared" document says is gone. */
void recording_apply_clears(struct recording *recording, struct segment *segment);
