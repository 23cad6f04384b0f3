/* How signal handlers and the application's threads hand things to the recorder: by copying them into a ring.
 * They never wait. What does not fit is counted. */
#pragma once

#include "collect/threads.h"
#include "collect/worker.h"
#include "jvm/unloading.h"
#include "jvm/virtual_threads.h"
#include "jvm/walker.h"

enum entry_type {
    ENTRY_SAMPLE,
    ENTRY_EVENT,
    ENTRY_OCCURRENCE, /* of the meter whose kind is its channel */
    ENTRY_POLL,       /* the states that follow were read at this time */
    ENTRY_STATE,      /* with the thread's stack */
    ENTRY_BUSY, /* a state whose stack could not be read, as the thread was running: its CPU samples supply
                   one */
};

/* In the ring it is followed by its frames, a struct virtual_thread if it has one, its subject and its
 * detail. */
struct entry {
    uint8_t type;
    uint8_t state;
    bool on_virtual_thread;
    uint16_t depth;
    uint16_t subject_bytes;
    uint32_t epoch; /* see struct raw_stack */
    uint32_t count; /* of occurrences that were summed up, or 0 for a single one */
    struct tracked_thread *thread;
    uint64_t thread_id; /* as the place may be another thread's by the time the recorder looks */
    const struct channel *channel;
    const char *root; /* a marker to put below the stack */
    int64_t time;
    int64_t weight; /* or an event's duration */
    int64_t value;  /* or a sample's count, where 0 stands for 1 */
};

/* All optional. */
struct entry_parts {
    const struct raw_frame *frames;
    const struct virtual_thread *virtual_thread;
    const char *subject;
    const char *detail;
};

/* Rung when the recorder should not wait for its next tick. */
extern struct bell inbox_bell;

bool inbox_start(size_t budget, struct error *error);
size_t inbox_bytes(void);
/* Sets the entry's thread_id, epoch and sizes. False if there was no room. Safe in a signal handler. */
bool inbox_put(struct entry entry, const struct entry_parts *parts);
/* For the agent's own threads: waits while the ring is half full, which leaves room for those that cannot. */
bool inbox_put_patiently(struct entry entry, const struct entry_parts *parts);

/* A buffer of RAW_STACK_FRAMES, as they are too large for a handler's stack. NULL if all are in use. */
struct raw_frame *inbox_borrow_frames(void);
void inbox_return_frames(const struct raw_frame *frames);

/* Positions, for waiting until the recorder has taken all that was put so far. */
uint64_t inbox_put_mark(void);
uint64_t inbox_taken_mark(void);

/* Recorder only. The entry and its parts last until inbox_pop. */
const struct entry *inbox_peek(struct entry_parts *parts);
void inbox_pop(void);
