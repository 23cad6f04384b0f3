/* Stack walking in two steps. A walk copies raw addresses, as fast as it can and on any thread. Naming turns
 * them into methods and lines later, on the recorder's thread. */
#pragma once

#include "jvm/java_thread.h"
#include "recording/writer.h"

#include <ucontext.h>

enum raw_kind {
    RAW_INTERPRETED, /* address: a Method; detail: the low half of the bytecode pointer */
    RAW_COMPILED,    /* address: a pc; detail: the compilation's id. Stands for inlined methods too */
    RAW_STUB,        /* address: a pc in other code that the JVM generated */
    RAW_NATIVE,      /* address: a pc inside an instruction of a library */
    RAW_METHOD_ID,   /* address: a jmethodID; detail: the bytecode index */
    RAW_MARKER,      /* address: a marker's text, which is never freed */
};

struct raw_frame {
    uintptr_t address;
    uint32_t detail;
    enum raw_kind kind;
};

/* A walk's buffer: the innermost frame first, and room for a marker that says why the rest is missing. */
enum { RAW_STACK_FRAMES = STACK_DEPTH_LIMIT + 1 };

/* Of a virtual thread whose outer frames were not brought back to its carrier's stack. */
#define MARKER_ON_HEAP "[outer frames on the heap]"

static inline struct raw_frame raw_marker(const char *text)
{
    return (struct raw_frame){ .address = (uintptr_t)text, .kind = RAW_MARKER };
}

struct walker {
    const char *name;
    bool names_need_jvm; /* naming calls JVMTI, so the recorder must be a Java thread, and pauses with them */
    /* In a signal handler, on the thread itself. Returns the depth. */
    size_t (*walk_interrupted)(const struct java_thread *thread, const ucontext_t *context,
                               struct raw_frame *frames);
    /* The Java frames of the calling thread, or of one that is not running Java code, without disturbing it.
     * Returns false if it was running. */
    bool (*walk_resting)(const struct java_thread *thread, jthread object, struct raw_frame *frames,
                         size_t *depth);
};

extern const struct walker *walker;

/* Once, on a Java thread in the live phase. Chooses our own walker if it is wanted and passes its checks, and
 * else AsyncGetCallTrace. Returns false, with the reason, for the latter. */
bool walker_choose(JNIEnv *jni, bool own_wanted, struct error *reason);
