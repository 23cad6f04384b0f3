#include "jvm/asgct_walker.h"

#include "jvm/java_text.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

/* Up to JDK 25 a method's id is never freed, so generated classes would leak without a cap. */
enum { MOST_METHOD_IDS = 2000000 };

struct call_frame {
    jint bci;
    jmethodID method;
};

struct call_trace {
    JNIEnv *jni;
    jint depth; /* negative for a failure */
    struct call_frame *frames;
};

/* Both kinds of frame are converted in place. */
_Static_assert(sizeof(struct call_frame) == sizeof(struct raw_frame), "frame sizes differ");
_Static_assert(sizeof(jvmtiFrameInfo) == sizeof(struct raw_frame), "frame sizes differ");

static void (*async_get_call_trace)(struct call_trace *trace, jint depth, void *context);
static atomic_int method_ids;

void asgct_start(void)
{
    *(void **)&async_get_call_trace = dlsym(jvm.library, "AsyncGetCallTrace");
    /* It refuses to walk unless someone listens for loaded classes. */
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, true);
    jvm_set_event(JVMTI_EVENT_CLASS_PREPARE, true);
}

void asgct_prepare_class(jclass class)
{
    jint count = 0;
    jmethodID *methods = NULL;
    if (atomic_load(&method_ids) < MOST_METHOD_IDS &&
        JVMTI(GetClassMethods, class, &count, &methods) == JVMTI_ERROR_NONE)
        atomic_fetch_add(&method_ids, count);
    jvm_deallocate(methods);
}

void asgct_prepare_loaded_classes(JNIEnv *jni)
{
    enum { ROOM_FOR_REFERENCES = 65536 };
    jint count = 0;
    jclass *classes = NULL;
    if (JNI(PushLocalFrame, ROOM_FOR_REFERENCES) != JNI_OK) {
        jvm_threw(jni);
        return;
    }
    JVMTI(GetLoadedClasses, &count, &classes);
    for (jint i = 0; i < count; i++)
        asgct_prepare_class(classes[i]);
    jvm_deallocate(classes);
    JNI(PopLocalFrame, NULL);
}

static size_t mark_truncation(struct raw_frame *frames, size_t depth)
{
    if (depth == RAW_STACK_FRAMES)
        frames[depth - 1] = raw_marker(MARKER_TRUNCATED);
    return depth;
}

static size_t walk_interrupted(const struct java_thread *thread, const ucontext_t *context,
                               struct raw_frame *frames)
{
    if (!thread->address)
        return 0;
    struct call_trace trace = { thread->jni, -1, (struct call_frame *)frames };
    if (async_get_call_trace)
        async_get_call_trace(&trace, RAW_STACK_FRAMES, (void *)context);
    if (trace.depth < 0) {
        frames[0] = raw_marker(MARKER_UNWALKABLE);
        return 1;
    }
    for (jint i = 0; i < trace.depth; i++) {
        struct call_frame frame;
        memcpy(&frame, &frames[i], sizeof frame);
        frames[i] = (struct raw_frame){ (uintptr_t)frame.method, (uint32_t)frame.bci, RAW_METHOD_ID };
    }
    return mark_truncation(frames, (size_t)trace.depth);
}

static bool walk_resting(const struct java_thread *thread, jthread object, struct raw_frame *frames,
                         size_t *depth)
{
    (void)thread;
    jint count = 0;
    if (JVMTI(GetStackTrace, object, 0, RAW_STACK_FRAMES, (jvmtiFrameInfo *)frames, &count) !=
        JVMTI_ERROR_NONE)
        return false;
    for (jint i = 0; i < count; i++) {
        jvmtiFrameInfo frame;
        memcpy(&frame, &frames[i], sizeof frame);
        frames[i] = (struct raw_frame){ (uintptr_t)frame.method, (uint32_t)frame.location, RAW_METHOD_ID };
    }
    *depth = mark_truncation(frames, (size_t)count);
    return true;
}

static uint32_t line_of(jmethodID method, jint bci)
{
    jint count = 0;
    jvmtiLineNumberEntry *table = NULL;
    JVMTI(GetLineNumberTable, method, &count, &table);
    jvmtiLineNumberEntry best = { .start_location = -1 };
    for (jint i = 0; i < count; i++)
        if (table[i].start_location <= MAX(bci, 0) && table[i].start_location > best.start_location)
            best = table[i];
    jvm_deallocate(table);
    return (uint32_t)best.line_number;
}

bool asgct_describe(JNIEnv *jni, struct raw_frame frame, struct method_names *names, uint32_t *line)
{
    jmethodID method = (jmethodID)frame.address;
    jclass class = NULL;
    /* The reference keeps the class loaded for the calls that follow. */
    if (!jni || !method || JVMTI(GetMethodDeclaringClass, method, &class) != JVMTI_ERROR_NONE)
        return false;
    char *name = NULL;
    JVMTI(GetMethodName, method, &name, NULL, NULL);
    java_text(names->name, sizeof names->name, name);
    jvm_deallocate(name);
    jvm_class_name(class, names->owner, sizeof names->owner);
    *line = line_of(method, (jint)frame.detail);
    JNI(DeleteLocalRef, class);
    return names->name[0] != 0;
}

const struct walker asgct_walker = { .name = "asgct",
                                     .names_need_jvm = true,
                                     .walk_interrupted = walk_interrupted,
                                     .walk_resting = walk_resting };
