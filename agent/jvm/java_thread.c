#include "jvm/java_thread.h"

#include "jvm/guarded.h"
#include "jvm/hotspot_tables.h"

#include <unistd.h>

static struct {
    jfieldID address; /* Thread.eetop */
    jfieldID java_id;
    intptr_t jni;
    int os_thread, os_id;
    int allocated, tlab, tlab_start, tlab_top;
    int pending_monitor, monitor_owner, stack_base, stack_size;
    int lock_stack, lock_stack_top, lock_stack_base;
} at;

bool java_thread_init(JNIEnv *jni, struct error *error)
{
    at.os_thread = hotspot_offset("JavaThread::_osthread|Thread::_osthread");
    at.os_id = hotspot_offset("OSThread::_thread_id");
    at.allocated = hotspot_offset("Thread::_allocated_bytes");
    at.tlab = hotspot_offset("Thread::_tlab");
    at.tlab_start = hotspot_offset("ThreadLocalAllocBuffer::_start");
    at.tlab_top = hotspot_offset("ThreadLocalAllocBuffer::_top");
    at.pending_monitor =
        hotspot_offset("JavaThread::_current_pending_monitor|Thread::_current_pending_monitor");
    at.monitor_owner = hotspot_offset("ObjectMonitor::_owner");
    at.lock_stack = hotspot_offset("JavaThread::_lock_stack");
    at.lock_stack_top = hotspot_offset("LockStack::_top");
    at.lock_stack_base = hotspot_offset("LockStack::_base[0]");
    at.stack_base = hotspot_offset("JavaThread::_stack_base|Thread::_stack_base");
    at.stack_size = hotspot_offset("JavaThread::_stack_size|Thread::_stack_size");

    jclass class = jvm_class(jni, "java/lang/Thread");
    at.java_id = jvm_field(jni, class, "tid", "J");
    at.address = jvm_field(jni, class, "eetop", "J");
    jvm_threw(jni);
    jthread self = NULL;
    JVMTI(GetCurrentThread, &self);
    struct java_thread own = java_thread_of(jni, self);
    at.jni = (intptr_t)jni - (intptr_t)own.address;
    return java_thread_os_id(&own) == gettid() ||
           fail(error, "this JVM does not describe its threads as HotSpot does");
}

struct java_thread java_thread_of(JNIEnv *jni, jthread thread)
{
    struct java_thread result = { 0 };
    if (thread && at.address && at.java_id) {
        result.address = (uintptr_t)JNI(GetLongField, thread, at.address);
        result.java_id = JNI(GetLongField, thread, at.java_id);
        result.jni = result.address ? (JNIEnv *)(result.address + at.jni) : NULL;
    }
    return result;
}

static uintptr_t field(uintptr_t object, int offset)
{
    return object && offset != ABSENT ? guarded_word(object + offset) : 0;
}

pid_t java_thread_os_id(const struct java_thread *thread)
{
    return (pid_t)field(field(thread->address, at.os_thread), at.os_id);
}

int64_t java_thread_allocated(const struct java_thread *thread)
{
    enum { LARGEST_BUFFER = 1 << 30 };
    if (!thread->address || at.tlab == ABSENT)
        return 0;
    /* The counter leaves out the buffer in use. The thread may swap buffers between these reads. */
    uintptr_t retired = field(thread->address, at.allocated);
    uintptr_t start = field(thread->address + at.tlab, at.tlab_start);
    uintptr_t in_use = field(thread->address + at.tlab, at.tlab_top) - start;
    bool steady = start == field(thread->address + at.tlab, at.tlab_start) && in_use < LARGEST_BUFFER;
    return (int64_t)(retired + (steady ? in_use : 0));
}

uintptr_t java_thread_pending_monitor(const struct java_thread *thread)
{
    return field(thread->address, at.pending_monitor);
}

/* The top of a thread's stack of uncontended locks is an offset from the thread's own address. */
static bool holds_light_locks(const struct java_thread *thread)
{
    return at.lock_stack == ABSENT || at.lock_stack_top == ABSENT || at.lock_stack_base == ABSENT ||
           (int32_t)field(thread->address + at.lock_stack, at.lock_stack_top) !=
               at.lock_stack + at.lock_stack_base;
}

bool java_thread_may_own(const struct java_thread *thread, uintptr_t monitor)
{
    /* The owner is a JavaThread, an address on its stack, or since JDK 24 its id. 1 says "ask the threads".
     */
    enum { ANONYMOUS_OWNER = 1 };
    if (!monitor || at.monitor_owner == ABSENT)
        return true;
    uintptr_t owner = field(monitor, at.monitor_owner);
    if (owner == ANONYMOUS_OWNER)
        return holds_light_locks(thread);
    return owner == thread->address || owner == (uintptr_t)thread->java_id ||
           field(thread->address, at.stack_base) - owner < field(thread->address, at.stack_size);
}
