#include "jvm/virtual_threads.h"

#include "base/array.h"
#include "jvm/guarded.h"
#include "jvm/hotspot_tables.h"
#include "jvm/java_text.h"

#include <inttypes.h>
#include <stdio.h>

static struct {
    bool ready;
    int current; /* a JavaThread's handle to the Thread that it is running */
    int current_id;
    jlong id, name, bytes, coder, first_byte;
    bool compressed, coloured;
    uintptr_t heap_base;
    int heap_shift;
} at;

static jlong field_offset(JNIEnv *jni, jobject unsafe, const char *class, const char *field)
{
    jclass holder = jvm_class(jni, class);
    jstring name = holder ? JNI(NewStringUTF, field) : NULL;
    return jvm_call(jni, unsafe, "objectFieldOffset", "(Ljava/lang/Class;Ljava/lang/String;)J", holder, name)
        .j;
}

void virtual_threads_init(JNIEnv *jni)
{
    at.current = hotspot_offset("JavaThread::_vthread");
    uintptr_t base = hotspot_static("CompressedOops::_base|CompressedOops::_narrow_oop._base");
    uintptr_t shift = hotspot_static("CompressedOops::_shift|CompressedOops::_narrow_oop._shift");
    if (at.current == ABSENT || !base || !shift)
        return;
    at.current_id = hotspot_offset("JavaThread::_monitor_owner_id");
    at.compressed = hotspot_flag("UseCompressedOops");
    at.coloured = hotspot_flag("UseZGC") && (jvm.release >= 24 || hotspot_flag("ZGenerational"));
    at.heap_base = peek(base);
    at.heap_shift = peek_int(shift);
    jobject unsafe = jvm_call_static(jni, jvm_class(jni, "jdk/internal/misc/Unsafe"), "getUnsafe",
                                     "()Ljdk/internal/misc/Unsafe;")
                         .l;
    at.id = field_offset(jni, unsafe, "java/lang/Thread", "tid");
    at.name = field_offset(jni, unsafe, "java/lang/Thread", "name");
    at.bytes = field_offset(jni, unsafe, "java/lang/String", "value");
    at.coder = field_offset(jni, unsafe, "java/lang/String", "coder");
    at.first_byte = jvm_call(jni, unsafe, "arrayBaseOffset0", "(Ljava/lang/Class;)I", jvm_class(jni, "[B")).i;
    at.ready = !jvm_threw(jni);
}

/* Generational ZGC shifts an address up to just above the one colour bit that is set among bits 12 to 15. */
uintptr_t heap_address(uintptr_t pointer)
{
    return at.coloured && pointer & 0xf000 ? pointer >> (__builtin_ctzl(pointer & 0xf000) + 1) : pointer;
}

static uintptr_t reference_at(uintptr_t field)
{
    if (!at.compressed)
        return heap_address(peek(field));
    uintptr_t narrow = (uint32_t)peek_int(field);
    return narrow ? at.heap_base + (narrow << at.heap_shift) : 0;
}

bool virtual_thread_mounted(const struct java_thread *carrier, struct virtual_thread *mounted)
{
    mounted->java_id = 0;
    if (!at.ready || !carrier->address)
        return false;
    /* Since JDK 24 the id is at hand. Before, it is in an object that a concurrent collector may just have
     * moved. */
    int64_t id = at.current_id != ABSENT ? (int64_t)peek(carrier->address + at.current_id) : 0;
    if (id == carrier->java_id)
        return false;
    uintptr_t object = heap_address(peek(peek(carrier->address + at.current)));
    int64_t id_in_object = object ? (int64_t)peek(object + at.id) : 0;
    id = at.current_id != ABSENT ? id : id_in_object;
    if (id <= 0 || id == carrier->java_id || id >> 48)
        return false;
    mounted->java_id = id;
    uintptr_t name = id == id_in_object ? reference_at(object + at.name) : 0;
    uintptr_t bytes = name ? reference_at(name + at.bytes) : 0;
    uint32_t length = bytes ? MIN((uint32_t)peek_int(bytes + at.first_byte - 4), sizeof mounted->name) : 0;
    mounted->name_is_utf16 = length && peek_byte(name + at.coder);
    mounted->name_bytes = guarded_copy(mounted->name, bytes + at.first_byte, length) ? (uint8_t)length : 0;
    return true;
}

void virtual_thread_name(const struct virtual_thread *thread, char *name, size_t size)
{
    uint8_t modified[3 * sizeof thread->name + 1];
    size_t length = 0;
    for (size_t i = 0; i + thread->name_is_utf16 < thread->name_bytes; i += 1 + thread->name_is_utf16) {
        unsigned unit = thread->name[i] | (thread->name_is_utf16 ? thread->name[i + 1] << 8 : 0);
        if (unit >= 0x800)
            modified[length++] = (uint8_t)(0xe0 | unit >> 12);
        if (unit >= 0x80)
            modified[length++] = (uint8_t)((unit >= 0x800 ? 0x80 : 0xc0) | (unit >> 6 & 0x3f));
        modified[length++] = (uint8_t)(unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit);
    }
    modified[length] = 0;
    java_text(name, size, (const char *)modified);
    if (!name[0])
        snprintf(name, size, "virtual-%" PRId64, thread->java_id);
}
