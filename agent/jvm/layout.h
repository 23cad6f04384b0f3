/* Where this JVM keeps what the stack walker reads. Offsets are ABSENT where a release has no such field. */
#pragma once

#include "base/error.h"
#include "jvm/hotspot_tables.h"

#include <stddef.h>

struct code_heap {
    uintptr_t start;
    uintptr_t end;
    uintptr_t segment_map;
    int segment_shift;
};

struct layout {
    int thread_anchor, thread_state, thread_stack_base, thread_deoptimisation, deoptimised_frames;
    int anchor_sp, anchor_pc, anchor_fp, wrapper_anchor, upcall_frame_data;
    int block_used, block_size;
    int blob_name, blob_size, blob_header_size, blob_frame_size, blob_frame_complete;
    int blob_code_begin, blob_code_offset, blob_mutable_data, blob_relocation_size;
    int nmethod_size, nmethod_method, nmethod_compile_id, nmethod_original_pc;
    int nmethod_deopt_begin, nmethod_deopt_mh_begin, nmethod_deopt_offset, nmethod_deopt_mh_offset;
    int nmethod_immutable_data, nmethod_metadata, nmethod_pcs, nmethod_pcs_end;
    int nmethod_scopes_begin, nmethod_scopes_offset;
    int pc_size, pc_offset, pc_scope;
    int method_const, const_size, const_pool, const_code_size, const_name_index, const_flags;
    int pool_size, pool_length, pool_holder, class_name, class_older, symbol_length, symbol_body;
    int queue_buffer, queue_limit, queue_end, codelet_size, codelet_description;

    int state_in_java;
    int wrapper_slot;  /* of an entry frame, in words from its frame pointer */
    int bytecode_slot; /* of an interpreter frame, likewise */
    uintptr_t call_stub_return;
    uintptr_t interpreter_queue;
    uintptr_t interpreter_start;
    uintptr_t interpreter_end;
    uintptr_t code_start; /* around all of the heaps */
    uintptr_t code_size;
    struct code_heap heaps[4];
    size_t heap_count;
};

extern struct layout layout;

/* In the live phase. Fails with the name of what the JVM does not describe. */
bool layout_read(struct error *error);
