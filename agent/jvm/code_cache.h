/* Finds and reads the blobs of HotSpot's code cache. Safe in a signal handler; inline, as it runs per frame.
 */
#pragma once

#include "jvm/guarded.h"
#include "jvm/layout.h"

static inline bool in_interpreter(uintptr_t pc)
{
    return pc - layout.interpreter_start < layout.interpreter_end - layout.interpreter_start;
}

static inline const struct code_heap *code_heap_of(uintptr_t pc)
{
    for (const struct code_heap *heap = layout.heaps; heap < layout.heaps + layout.heap_count; heap++)
        if (pc - heap->start < heap->end - heap->start)
            return heap;
    return NULL;
}

static inline uintptr_t segment_map_entry(const struct code_heap *heap, uintptr_t pc)
{
    return heap->segment_map + ((pc - heap->start) >> heap->segment_shift);
}

/* Where the blob around `pc` begins, if there is one: see blob_holds. A heap has a byte for each segment,
 * which says how many segments to go back. */
static inline uintptr_t blob_candidate(const struct code_heap *heap, uintptr_t pc)
{
    enum { FREE_SEGMENT = 0xff };
    uintptr_t entry = segment_map_entry(heap, pc);
    for (uint8_t back = 0; (back = peek_byte(entry)) != 0; entry -= back)
        if (back == FREE_SEGMENT || entry - heap->segment_map < back)
            return 0;
    return heap->start + ((entry - heap->segment_map) << heap->segment_shift) + layout.block_size;
}

static inline bool blob_in_use(uintptr_t blob)
{
    return peek_byte(blob - layout.block_size + layout.block_used);
}

static inline bool blob_holds(uintptr_t blob, uintptr_t pc)
{
    return blob && blob_in_use(blob) && pc - blob < (uintptr_t)peek_int(blob + layout.blob_size);
}

/* 0 if the address is in no live blob. */
static inline uintptr_t blob_of(uintptr_t pc)
{
    const struct code_heap *heap = code_heap_of(pc);
    uintptr_t blob = heap ? blob_candidate(heap, pc) : 0;
    return blob_holds(blob, pc) ? blob : 0;
}

static inline bool blob_is_method(uintptr_t blob)
{
    return peek_short(blob + layout.blob_header_size) == layout.nmethod_size;
}

static inline uint32_t blob_compile_id(uintptr_t blob)
{
    return (uint32_t)peek_int(blob + layout.nmethod_compile_id);
}

static inline intptr_t blob_frame_bytes(uintptr_t blob)
{
    return (intptr_t)peek_int(blob + layout.blob_frame_size) * (intptr_t)sizeof(uintptr_t);
}

/* Of a place that one release stores as an address, and another as an offset from `base`. 0 if neither. */
static inline uintptr_t blob_place(uintptr_t blob, int address_field, int offset_field, uintptr_t base)
{
    if (address_field != ABSENT)
        return peek(blob + address_field);
    return offset_field != ABSENT ? base + peek_int(blob + offset_field) : 0;
}

static inline uintptr_t blob_code(uintptr_t blob)
{
    return blob_place(blob, layout.blob_code_begin, layout.blob_code_offset, blob);
}

/* Copies a C string of the JVM's, cut to fit. */
static inline void peek_text(uintptr_t text, char *copy, size_t size)
{
    size_t length = 0;
    while (length + 1 < size && (copy[length] = (char)peek_byte(text + length)))
        length++;
    copy[length] = 0;
}

static inline void blob_name(uintptr_t blob, char *name, size_t size)
{
    peek_text(peek(blob + layout.blob_name), name, size);
}
