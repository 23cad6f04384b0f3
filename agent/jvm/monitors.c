#include "jvm/monitors.h"

#include "jvm/guarded.h"
#include "jvm/hotspot_tables.h"
#include "jvm/method_reader.h"
#include "jvm/virtual_threads.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_WITH_HANDLE = 16, COMPACT_CLASS_SHIFT = 42, LOCK_STACK_SLOTS = 8 };

static struct {
    int waiting, object, class_word, mirrored;
    int lock_stack, lock_stack_top, lock_stack_base;
    bool compressed, compact;
    uintptr_t class_base;
    int class_shift;
} at;

static int32_t static_int(const char *names, int32_t otherwise)
{
    uintptr_t address = hotspot_static(names);
    return address ? *(const int32_t *)address : otherwise;
}

void monitors_init(void)
{
    at.waiting = hotspot_offset("JavaThread::_current_waiting_monitor|Thread::_current_waiting_monitor");
    at.object = hotspot_offset("ObjectMonitor::_object");
    at.class_word = hotspot_offset("oopDesc::_metadata._klass|oopDesc::_compressed_klass");
    at.mirrored = static_int("java_lang_Class::_klass_offset", ABSENT);
    at.lock_stack = hotspot_offset("JavaThread::_lock_stack");
    at.lock_stack_top = hotspot_offset("LockStack::_top");
    at.lock_stack_base = hotspot_offset("LockStack::_base[0]");
    at.compressed = hotspot_flag("UseCompressedClassPointers");
    at.compact = hotspot_flag("UseCompactObjectHeaders");
    uintptr_t base =
        hotspot_static("CompressedKlassPointers::_base|CompressedKlassPointers::_narrow_klass._base|"
                       "Universe::_narrow_klass._base");
    at.class_base = base ? guarded_word(base) : 0;
    at.class_shift =
        static_int("CompressedKlassPointers::_shift|CompressedKlassPointers::_narrow_klass._shift|"
                   "Universe::_narrow_klass._shift",
                   0);
}

uintptr_t monitor_waited_on(const struct java_thread *thread)
{
    return at.waiting == ABSENT ? 0 : guarded_word(thread->address + at.waiting);
}

static uintptr_t object_of(uintptr_t monitor)
{
    uintptr_t word = at.object == ABSENT ? 0 : guarded_word(monitor + at.object);
    return word && jvm.release >= FIRST_WITH_HANDLE ? heap_address(guarded_word(word)) : word;
}

static uintptr_t class_of(uintptr_t object)
{
    uintptr_t word = guarded_word(object + (at.compact ? 0 : at.class_word));
    if (!at.compressed && !at.compact)
        return word;
    return at.class_base + ((at.compact ? word >> COMPACT_CLASS_SHIFT : (uint32_t)word) << at.class_shift);
}

bool monitor_class_name(uintptr_t monitor, char name[NAME_BYTES])
{
    uintptr_t object = object_of(monitor);
    if (!object || at.class_word == ABSENT || !class_read_name(class_of(object), name))
        return false;
    char mirrored[NAME_BYTES];
    if (strcmp(name, "java.lang.Class") == 0 && at.mirrored != ABSENT &&
        class_read_name(guarded_word(object + at.mirrored), mirrored))
        snprintf(name, NAME_BYTES, "%s.class", mirrored);
    return true;
}

bool monitor_on_lock_stack(const struct java_thread *thread, uintptr_t monitor)
{
    if (at.lock_stack == ABSENT || at.lock_stack_top == ABSENT || at.lock_stack_base == ABSENT)
        return false;
    uintptr_t object = object_of(monitor);
    uintptr_t base = thread->address + at.lock_stack + at.lock_stack_base;
    uintptr_t top =
        thread->address + (uint32_t)guarded_word(thread->address + at.lock_stack + at.lock_stack_top);
    for (size_t i = 0; i < LOCK_STACK_SLOTS && base + i * sizeof object < top; i++)
        if (guarded_word(base + i * sizeof object) == object)
            return true;
    return false;
}
