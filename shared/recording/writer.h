/* Encodes one segment. A segment defines all that it uses, so it can be sent, thinned or dropped alone.
 * Ids of strings, frames and stacks are the writer's own, and end with it. Running out of memory is
 * remembered, and then the segment stops growing. */
#pragma once

#include "base/buffer.h"
#include "recording/format.h"
#include "recording/model.h"

struct writer;

struct writer *writer_new(uint64_t segment_id, int64_t start); /* NULL when memory runs out */
/* The next segment. It begins with this one's live threads, their states and their stacks. */
struct writer *writer_successor(const struct writer *writer);
void writer_free(struct writer *writer);

uint32_t writer_string(struct writer *writer, const char *text);
uint32_t writer_method(struct writer *writer, enum method_kind kind, const char *owner, const char *name);
uint32_t writer_frame(struct writer *writer, uint32_t method, uint32_t line);
/* The frame of a marker such as MARKER_GC. */
uint32_t writer_marker(struct writer *writer, const char *name);
/* Frames come outermost first, at most STACK_MAX_DEPTH of them. */
uint32_t writer_stack(struct writer *writer, const uint32_t *frames, size_t depth);
/* Copies a stack from another segment. `frame_copies` speeds up later calls with the same symbols. */
uint32_t writer_copy_stack(struct writer *writer, const struct symbols *symbols,
                           const struct stack_node *nodes, uint32_t stack, struct map *frame_copies);
/* What the ids stand for. The nodes move when a stack is added. */
const struct symbols *writer_symbols(const struct writer *writer);
const struct stack_node *writer_nodes(const struct writer *writer);

/* Describes a thread, or describes it again after a new name or its end. Returns its index. */
uint32_t writer_thread(struct writer *writer, const struct thread *thread);
/* The index of a thread that was described, or 0. */
uint32_t writer_find_thread(const struct writer *writer, uint64_t id);

/* A sample or point that is earlier than its channel's last takes that one's time. */
void writer_sample(struct writer *writer, const struct channel *kind, const struct sample *sample);
void writer_point(struct writer *writer, const struct channel *series, const struct point *point);
void writer_event(struct writer *writer, const struct channel *table, const struct event *event);
/* Notes that all threads' states were read. Changes follow with writer_state. */
void writer_poll(struct writer *writer, int64_t time);
/* Holds from the last poll on, or from the start before the first. Writes nothing if neither state nor stack
 * changed. */
void writer_state(struct writer *writer, uint32_t thread, enum thread_state state, uint32_t stack);

/* Moves the segment's end up to `time`, and makes all that was written visible to readers. */
void writer_flush(struct writer *writer, int64_t time);
struct segment_header writer_header(const struct writer *writer);
size_t writer_bytes(const struct writer *writer);
/* The most rows in any one event table. */
size_t writer_most_rows(const struct writer *writer);
bool writer_failed(const struct writer *writer);

/* How much of a segment a reader has. Zeroed, it has nothing. */
struct writer_cursor {
    size_t offsets[COLUMNS];
    int64_t end;
    bool begun;
};

/* Appends a record with what was flushed since the cursor, if anything, and advances the cursor. */
void writer_read(const struct writer *writer, struct writer_cursor *cursor, struct buffer *out);
/* Appends the whole segment as one sealed record. */
void writer_seal(const struct writer *writer, unsigned thinning, uint64_t merged, struct buffer *out);
