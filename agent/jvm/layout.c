#include "jvm/layout.h"

#include "base/array.h"
#include "jvm/jvm.h"

#include <string.h>

struct layout layout;

static const struct {
    int *offset;
    const char *names;
    bool optional;
} fields[] = {
    { &layout.thread_anchor, "JavaThread::_anchor" },
    { &layout.thread_state, "JavaThread::_thread_state" },
    { &layout.thread_stack_base, "JavaThread::_stack_base|Thread::_stack_base" },
    { &layout.thread_deoptimisation, "JavaThread::_vframe_array_head" },
    { &layout.deoptimised_frames, "vframeArray::_frames" },
    { &layout.anchor_sp, "JavaFrameAnchor::_last_Java_sp" },
    { &layout.anchor_pc, "JavaFrameAnchor::_last_Java_pc" },
    { &layout.anchor_fp, "JavaFrameAnchor::_last_Java_fp" },
    { &layout.wrapper_anchor, "JavaCallWrapper::_anchor" },
    { &layout.upcall_frame_data, "UpcallStub::_frame_data_offset", true },
    { &layout.block_used, "HeapBlock::Header::_used" },
    { &layout.blob_name, "CodeBlob::_name" },
    { &layout.blob_size, "CodeBlob::_size" },
    { &layout.blob_header_size, "CodeBlob::_header_size" },
    { &layout.blob_frame_size, "CodeBlob::_frame_size" },
    { &layout.blob_frame_complete, "CodeBlob::_frame_complete_offset" },
    { &layout.blob_code_begin, "CodeBlob::_code_begin", true },
    { &layout.blob_code_offset, "CodeBlob::_code_offset", true },
    { &layout.blob_mutable_data, "CodeBlob::_mutable_data", true },
    { &layout.blob_relocation_size, "CodeBlob::_relocation_size", true },
    { &layout.nmethod_method, "nmethod::_method|CompiledMethod::_method" },
    { &layout.nmethod_compile_id, "nmethod::_compile_id" },
    { &layout.nmethod_original_pc, "nmethod::_orig_pc_offset" },
    { &layout.nmethod_deopt_begin, "CompiledMethod::_deopt_handler_begin", true },
    { &layout.nmethod_deopt_mh_begin, "CompiledMethod::_deopt_mh_handler_begin", true },
    { &layout.nmethod_deopt_offset, "nmethod::_deopt_handler_offset|nmethod::_deoptimize_offset", true },
    { &layout.nmethod_deopt_mh_offset, "nmethod::_deopt_mh_handler_offset|nmethod::_deoptimize_mh_offset",
      true },
    { &layout.nmethod_immutable_data, "nmethod::_immutable_data", true },
    { &layout.nmethod_metadata, "nmethod::_metadata_offset", true },
    { &layout.nmethod_pcs, "nmethod::_scopes_pcs_offset" },
    { &layout.nmethod_pcs_end, "nmethod::_dependencies_offset|nmethod::_scopes_data_offset" },
    { &layout.nmethod_scopes_begin, "CompiledMethod::_scopes_data_begin", true },
    { &layout.nmethod_scopes_offset, "nmethod::_scopes_data_offset", true },
    { &layout.pc_offset, "PcDesc::_pc_offset" },
    { &layout.pc_scope, "PcDesc::_scope_decode_offset" },
    { &layout.method_const, "Method::_constMethod" },
    { &layout.const_pool, "ConstMethod::_constants" },
    { &layout.const_code_size, "ConstMethod::_code_size" },
    { &layout.const_name_index, "ConstMethod::_name_index" },
    { &layout.const_flags, "ConstMethod::_flags._flags|ConstMethod::_flags" },
    { &layout.pool_length, "ConstantPool::_length" },
    { &layout.pool_holder, "ConstantPool::_pool_holder" },
    { &layout.class_name, "Klass::_name" },
    { &layout.class_older, "Klass::_next_link", true },
    { &layout.symbol_length, "Symbol::_length" },
    { &layout.symbol_body, "Symbol::_body" },
    { &layout.queue_buffer, "StubQueue::_stub_buffer" },
    { &layout.queue_limit, "StubQueue::_buffer_limit" },
    { &layout.queue_end, "StubQueue::_queue_end" },
    { &layout.codelet_size, "InterpreterCodelet::_size" },
    { &layout.codelet_description, "InterpreterCodelet::_description" },
};

static const struct {
    int *size;
    const char *type;
} sizes[] = {
    { &layout.block_size, "HeapBlock" },   { &layout.nmethod_size, "nmethod" },
    { &layout.pc_size, "PcDesc" },         { &layout.const_size, "ConstMethod" },
    { &layout.pool_size, "ConstantPool" },
};

static bool undescribed(const char *names, struct error *error)
{
    return fail(error, "this JVM does not describe %.*s", (int)strcspn(names, "|"), names);
}

static uintptr_t word_at(uintptr_t address)
{
    return address ? *(const uintptr_t *)address : 0;
}

static bool read_heaps(struct error *error)
{
    int memory = hotspot_offset("CodeHeap::_memory");
    int map = hotspot_offset("CodeHeap::_segmap");
    int shift = hotspot_offset("CodeHeap::_log2_segment_size");
    int low = hotspot_offset("VirtualSpace::_low_boundary");
    int high = hotspot_offset("VirtualSpace::_high_boundary");
    int length = hotspot_offset("GrowableArrayBase::_len|GenericGrowableArray::_len");
    int data = hotspot_offset("GrowableArray<int>::_data");
    uintptr_t list = word_at(hotspot_static("CodeCache::_heaps"));
    if (memory == ABSENT || map == ABSENT || shift == ABSENT || low == ABSENT || high == ABSENT ||
        (list && (length == ABSENT || data == ABSENT)))
        return undescribed("CodeHeap", error);
    /* JDK 8 has a single heap. */
    uintptr_t heaps = list ? word_at(list + data) : hotspot_static("CodeCache::_heap");
    layout.heap_count = list ? (size_t)((const int *)(list + length))[0] : 1;
    if (!heaps || layout.heap_count > COUNT_OF(layout.heaps))
        return undescribed("CodeCache::_heaps", error);
    uintptr_t end = 0;
    layout.code_start = UINTPTR_MAX;
    for (size_t i = 0; i < layout.heap_count; i++) {
        uintptr_t heap = word_at(heaps + i * sizeof heap);
        layout.heaps[i] = (struct code_heap){ word_at(heap + memory + low), word_at(heap + memory + high),
                                              word_at(heap + map + low), *(const int *)(heap + shift) };
        layout.code_start = MIN(layout.code_start, layout.heaps[i].start);
        end = MAX(end, layout.heaps[i].end);
    }
    layout.code_size = end - layout.code_start;
    return true;
}

/* Each of these is stored one way or another, depending on the release. */
static bool has_either_form(struct error *error)
{
    bool outside = layout.nmethod_immutable_data != ABSENT;
    if (layout.blob_code_begin == ABSENT && layout.blob_code_offset == ABSENT)
        return undescribed("where a blob's code begins", error);
    if (layout.nmethod_deopt_begin == ABSENT && layout.nmethod_deopt_offset == ABSENT)
        return undescribed("deoptimisation handlers", error);
    if (layout.nmethod_scopes_begin == ABSENT && layout.nmethod_scopes_offset == ABSENT)
        return undescribed("compiled scopes", error);
    if (outside ? layout.blob_mutable_data == ABSENT || layout.blob_relocation_size == ABSENT
                : layout.nmethod_metadata == ABSENT)
        return undescribed("compiled code's metadata", error);
    return true;
}

bool layout_read(struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if ((*fields[i].offset = hotspot_offset(fields[i].names)) == ABSENT && !fields[i].optional)
            return undescribed(fields[i].names, error);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if ((*sizes[i].size = hotspot_size(sizes[i].type)) == ABSENT)
            return undescribed(sizes[i].type, error);
    layout.state_in_java = hotspot_constant("_thread_in_Java", ABSENT);
    layout.wrapper_slot = hotspot_constant("frame::entry_frame_call_wrapper_offset", 0);
    /* No table has it. JDK 9 put the class's mirror into the frame; the self-check would notice another move.
     */
    layout.bytecode_slot = jvm.release > 8 ? -8 : -7;
    layout.call_stub_return = word_at(hotspot_static("StubRoutines::_call_stub_return_address"));
    layout.interpreter_queue = word_at(hotspot_static("AbstractInterpreter::_code"));
    if (!layout.wrapper_slot || !layout.call_stub_return || !layout.interpreter_queue)
        return undescribed("its interpreter", error);
    layout.interpreter_start = word_at(layout.interpreter_queue + layout.queue_buffer);
    layout.interpreter_end =
        layout.interpreter_start + *(const int *)(layout.interpreter_queue + layout.queue_limit);
    return has_either_form(error) && read_heaps(error);
}
