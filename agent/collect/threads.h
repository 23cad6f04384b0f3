/* Every thread of the process. A thread keeps its place from its start until the recorder has written its
 * end. Places are never unmapped, so a stale pointer is harmless as long as `id` is checked. */
#pragma once

#include "jvm/java_thread.h"
#include "recording/model.h"

#include <stdatomic.h>

enum { MAX_THREADS = 65536, THREAD_NAME_BYTES = 160 };

struct tracked_thread {
    /* What the signal handler reads comes first, to share a cache line. */
    _Atomic uint64_t id; /* 0 for a free place */
    struct java_thread java;
    const char *_Atomic root; /* the marker below its stacks; NULL for a Java thread */
    struct {
        _Atomic int64_t interval; /* 0 unless it is armed */
        _Atomic int64_t due;      /* the thread's CPU time at the next expiry */
        timer_t handle;
        bool created;
    } timer;

    pid_t os_id;
    clockid_t clock;
    atomic_bool ended;
    atomic_bool changed;     /* since the recorder described it */
    _Atomic(jthread) object; /* a global reference; see threads_borrow_object */
    _Atomic int64_t allocated;

    /* Under the lock. */
    _Atomic enum thread_role role;
    char name[THREAD_NAME_BYTES];
    int64_t start;
    int64_t end;

    /* The poller's. */
    struct {
        int64_t cpu;         /* when its state was read */
        int64_t counted_cpu; /* up to where it was recorded */
        enum thread_state state;
        bool recorded; /* the history has its state */
        bool stale;    /* it ran since its name and allocation were read */
        uintptr_t
            lock; /* blocked without a timeout: on this monitor, or on a lock of the thread with this id */
        bool lock_is_monitor;
        int64_t blocked_since;
    } poll;

    /* The recorder's. */
    struct {
        int64_t split_cpu;
        uint64_t segment; /* of `stack` */
        uint32_t stack;   /* of its last CPU sample */
        int64_t stack_time;
        bool wants_stack;
        uint8_t classifications; /* tries at telling its role from its stack */
    } record;
};

extern const struct channel thread_alloc_kind;

bool threads_start(struct error *error);
/* The lock is held only for a few system calls at a time, and never across a call into the JVM. */
void threads_lock(void);
void threads_unlock(void);

/* The places in use lie in [first, last). */
struct tracked_thread *threads_first(void);
struct tracked_thread *threads_last(void);
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define FOR_EACH_LIVE_THREAD(thread)                                                                         \
    for (struct tracked_thread *thread = threads_first(), *last_ = threads_last(); thread < last_; thread++) \
        if (atomic_load(&thread->id) && !atomic_load(&thread->ended))

/* NOLINTEND(bugprone-macro-parentheses) */

/* The live thread with this kernel id, or NULL. */
struct tracked_thread *threads_find(pid_t os_id);
/* The calling Java thread, or NULL. Quick enough for every event: as a rule it takes no lock. */
struct tracked_thread *threads_current(const JNIEnv *jni);
size_t threads_live(void);
size_t threads_bytes(void);

/* Both return NULL if the table is full. A Java thread takes over from a native one with its kernel id. */
struct tracked_thread *threads_add_java(JNIEnv *jni, jthread object, pid_t os_id);
struct tracked_thread *threads_add_native(pid_t os_id, const char *name, enum thread_role role,
                                          const char *root);
/* Adds the Java threads that started before the agent listened. */
void threads_adopt(JNIEnv *jni);
/* On the thread itself, as it leaves the JVM. */
void threads_end_current(JNIEnv *jni);
/* For a thread that is found to be gone. */
void threads_end(struct tracked_thread *thread);

void threads_rename(struct tracked_thread *thread, const char *name);
/* Reads a Java thread's name from the JVM. */
void threads_read_name(JNIEnv *jni, jthread object, char name[THREAD_NAME_BYTES]);
/* `name` holds the text for the description. */
struct thread threads_describe(const struct tracked_thread *thread, char name[THREAD_NAME_BYTES]);

/* For the poller: the reference is its own until it gives it back, even if the thread ends. NULL if it has.
 */
jthread threads_borrow_object(struct tracked_thread *thread);
void threads_return_object(JNIEnv *jni, struct tracked_thread *thread, jthread object);
/* Returns what the thread allocated since the last call, and adds it to the total. */
int64_t threads_count_allocation(struct tracked_thread *thread);
int64_t threads_total_allocation(void);

/* While held, no place is given to another thread. */
void threads_pin(void);
void threads_unpin(void);
/* Recorder only. How many threads have ended and still have a place. */
size_t threads_ended(void);
/* Hands the first `count` of them to `farewell`, and frees their places. Does nothing while they are pinned.
 */
void threads_retire(size_t count, void (*farewell)(struct tracked_thread *thread));
