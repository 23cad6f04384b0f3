#include "jvm/frame_walker.h"

#include "jvm/code_cache.h"
#include "jvm/top_frame.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_NATIVE_FRAMES = 256, PREFETCHED_STACK = 4096, CACHE_LINE = 64 };

struct walk {
    struct raw_frame *frames;
    size_t depth;
    uintptr_t thread;
    uintptr_t stack_base;
    size_t unfilled; /* interpreter frames on top that have no method yet */
};

/* What a step found below a frame. */
enum step { STEP_CALLER, STEP_BOTTOM, STEP_LOST };

/* Where the C library calls the function of a thread, once a walk has seen it. */
static _Atomic uintptr_t thread_start;

void frame_walker_init(void)
{
    top_frame_init();
}

static inline void push(struct walk *walk, uintptr_t address, uint32_t detail, enum raw_kind kind)
{
    walk->frames[walk->depth++] = (struct raw_frame){ address, detail, kind };
}

/* Before it leaves Java code, a thread notes its last frame in an anchor. False if the anchor is not set. */
static bool read_anchor(uintptr_t anchor, struct registers *frame)
{
    uintptr_t sp = peek(anchor + layout.anchor_sp);
    uintptr_t pc = peek(anchor + layout.anchor_pc);
    *frame = (struct registers){ pc || !sp ? pc : peek(sp - WORD), sp, peek(anchor + layout.anchor_fp) };
    return sp != 0;
}

/* Native code called Java here. The anchor that it saved leads to the Java frames below, if there are any. */
static enum step step_past_entry(const struct walk *walk, uintptr_t anchor, struct registers *frame)
{
    if (anchor <= frame->sp || anchor >= walk->stack_base)
        return STEP_LOST;
    return read_anchor(anchor, frame) ? STEP_CALLER : STEP_BOTTOM;
}

static inline enum step step_over(struct registers *frame, intptr_t frame_bytes)
{
    uintptr_t sp = frame->sp + frame_bytes;
    *frame = (struct registers){ peek(sp - WORD), sp, peek(sp - 2 * WORD) };
    return frame_bytes > 0 ? STEP_CALLER : STEP_LOST;
}

static inline enum step step_interpreted(struct walk *walk, struct registers *frame)
{
    uintptr_t fp = frame->fp;
    uintptr_t method = peek(fp + METHOD_SLOT * WORD);
    bool unfilled = walk->unfilled > 0;
    if (fp <= frame->sp || fp >= walk->stack_base || (!unfilled && (!method || method % WORD)))
        return STEP_LOST;
    walk->unfilled -= unfilled;
    if (!unfilled)
        push(walk, method, (uint32_t)peek(fp + layout.bytecode_slot * WORD), RAW_INTERPRETED);
    *frame = (struct registers){ peek(fp + WORD), peek(fp + SENDER_SP_SLOT * WORD), peek(fp) };
    return frame->sp > fp ? STEP_CALLER : STEP_LOST;
}

static enum step step_stub(struct walk *walk, uintptr_t blob, struct registers *frame)
{
    char name[48];
    blob_name(blob, name, sizeof name);
    if (strstr(name, "ontinuation")) {
        /* A virtual thread gets its frames back a few at a time, each time that it returns to this barrier.
         */
        walk->frames[walk->depth++] = raw_marker(MARKER_ON_HEAP);
        return STEP_BOTTOM;
    }
    if (layout.upcall_frame_data != ABSENT && strncmp(name, "upcall", strlen("upcall")) == 0)
        return step_past_entry(walk, frame->sp + peek_int(blob + layout.upcall_frame_data), frame);
    push(walk, frame->pc, 0, RAW_STUB);
    intptr_t frame_bytes = blob_frame_bytes(blob);
    /* Deoptimisation lays out empty interpreter frames below its stub, and then fills them. Until it has,
     * they hold whatever was on the stack before, which may well be a method, but not theirs. */
    uintptr_t plan = peek(walk->thread + layout.thread_deoptimisation);
    if (plan && frame->fp - frame->sp <= (uintptr_t)frame_bytes && in_interpreter(peek(frame->fp + WORD)))
        walk->unfilled = (size_t)peek_int(plan + layout.deoptimised_frames);
    else if (frame_bytes > 0)
        return step_over(frame, frame_bytes);
    return frame->fp >= frame->sp ? step_over(frame, (intptr_t)(frame->fp + 2 * WORD - frame->sp))
                                  : STEP_LOST;
}

/*
 * A compiled frame's size leads to the next frame, and finding it takes two cache misses in a row: the
 * segment map, then the blob's header. This table of recent return addresses takes one. The header is still
 * read, to see that the code was not freed meanwhile, but the processor need not wait for it to go on. An
 * entry is one word, so no reader sees half.
 */
enum { SITE_BITS = 13, BLOB_ALIGNMENT = 8 };

union site {
    uint64_t word;
    struct {
        uint64_t tag : 32 - SITE_BITS;
        uint64_t blob_distance : 16; /* in BLOB_ALIGNMENT */
        uint64_t frame_words : 9;
        uint64_t compile_id : 20; /* its low bits */
    };
};

static _Atomic uint64_t sites[1 << SITE_BITS];

static inline _Atomic uint64_t *site_of(uintptr_t pc, union site *site)
{
    uint32_t offset = (uint32_t)(pc - layout.code_start);
    site->tag = offset >> SITE_BITS;
    return &sites[(offset ^ offset >> SITE_BITS) % COUNT_OF(sites)];
}

static inline bool step_known_site(struct walk *walk, struct registers *frame)
{
    union site wanted = { 0 };
    union site site = { atomic_load_explicit(site_of(frame->pc, &wanted), memory_order_relaxed) };
    if (site.tag != wanted.tag || !site.frame_words || frame->pc - layout.code_start >= layout.code_size)
        return false;
    uintptr_t blob = (frame->pc / BLOB_ALIGNMENT - site.blob_distance) * BLOB_ALIGNMENT;
    uint32_t compile_id = blob_compile_id(blob);
    wanted.compile_id = compile_id;
    if (wanted.compile_id != site.compile_id || !blob_in_use(blob))
        return false;
    push(walk, frame->pc, compile_id, RAW_COMPILED);
    step_over(frame, (intptr_t)site.frame_words * WORD);
    return true;
}

static inline void remember_site(uintptr_t pc, uintptr_t blob)
{
    uintptr_t distance = pc / BLOB_ALIGNMENT - blob / BLOB_ALIGNMENT;
    intptr_t words = blob_frame_bytes(blob) / WORD;
    union site site = { .blob_distance = distance,
                        .frame_words = words,
                        .compile_id = blob_compile_id(blob) };
    _Atomic uint64_t *entry = site_of(pc, &site);
    if (site.blob_distance == distance && site.frame_words == words)
        atomic_store_explicit(entry, site.word, memory_order_relaxed);
}

static inline enum step step_compiled(struct walk *walk, uintptr_t blob, struct registers *frame)
{
    uintptr_t pc = frame->pc;
    /* A frame that awaits deoptimisation returns to a handler, and keeps its real pc in a slot. */
    if (pc == blob_place(blob, layout.nmethod_deopt_begin, layout.nmethod_deopt_offset, blob) ||
        pc == blob_place(blob, layout.nmethod_deopt_mh_begin, layout.nmethod_deopt_mh_offset, blob))
        pc = peek(frame->sp + peek_int(blob + layout.nmethod_original_pc));
    else
        remember_site(pc, blob);
    push(walk, pc, blob_compile_id(blob), RAW_COMPILED);
    return step_over(frame, blob_frame_bytes(blob));
}

/* Walks from a frame that has made a call, and so is whole. Returns false if it lost its way. */
static bool walk_java(struct walk *walk, struct registers frame)
{
    for (;;) {
        if (walk->depth >= STACK_DEPTH_LIMIT) {
            walk->frames[walk->depth++] = raw_marker(MARKER_TRUNCATED);
            return true;
        }

        uintptr_t sp = frame.sp;
        uintptr_t blob = 0;
        enum step step = STEP_LOST;
        if (in_interpreter(frame.pc))
            step = step_interpreted(walk, &frame);
        else if (step_known_site(walk, &frame))
            step = STEP_CALLER;
        else if (frame.pc == layout.call_stub_return)
            step = step_past_entry(walk, peek(frame.fp + layout.wrapper_slot * WORD) + layout.wrapper_anchor,
                                   &frame);
        else if ((blob = blob_of(frame.pc)))
            step = blob_is_method(blob) ? step_compiled(walk, blob, &frame) : step_stub(walk, blob, &frame);
        if (step != STEP_CALLER || frame.sp <= sp || frame.sp >= walk->stack_base)
            return step == STEP_BOTTOM;
    }
}

/* Leaves the depth as it was if it fails. */
static bool try_walk(struct walk *walk, struct registers frame)
{
    size_t depth = walk->depth;
    if (walk_java(walk, frame))
        return true;
    walk->depth = depth;
    walk->unfilled = 0;
    return false;
}

/* Walks from generated code whose frame may be incomplete. If it fails, it leaves that code's own frame. */
static bool walk_from_top(struct walk *walk, struct registers top, const struct scratch_registers *scratch)
{
    struct guesses guesses = { 0 };
    uintptr_t blob = 0;
    if (in_interpreter(top.pc))
        guess_from_interpreter(top, scratch, &guesses);
    else if (!(blob = blob_of(top.pc)))
        return false;
    else if (blob_is_method(blob))
        guess_from_method(blob, top, &guesses);
    else
        guess_from_stub(blob, top, scratch, &guesses);
    if (guesses.own.address)
        walk->frames[walk->depth++] = guesses.own;
    for (const struct registers *caller = guesses.callers; caller < guesses.callers + guesses.count; caller++)
        if (caller->sp >= top.sp && caller->sp < walk->stack_base && follows_call(caller->pc) &&
            try_walk(walk, *caller))
            return true;
    /* An interpreter frame that leads nowhere is not one, and its slot holds no method. */
    walk->depth -= guesses.own.address && guesses.own.kind == RAW_INTERPRETED;
    return false;
}

/* The JVM calls this generated routine as if it were one of its own functions, and it makes no frame. */
static bool flushes_instructions(uintptr_t pc)
{
    uintptr_t blob = in_interpreter(pc) ? 0 : blob_of(pc);
    char name[sizeof "flush_icache"] = "";
    if (blob && !blob_is_method(blob))
        blob_name(blob, name, sizeof name);
    return strcmp(name, "flush_icache") == 0;
}

/* Walks C and C++ frames. Returns whether they led to generated code, whose frame is then in `frame`. */
static bool walk_native(struct walk *walk, struct registers *frame)
{

    bool in_routine = flushes_instructions(frame->pc);
    if (in_routine) {
        push(walk, frame->pc, 0, RAW_STUB);
        *frame = (struct registers){ peek(frame->sp), frame->sp + WORD, frame->fp };
    }
    for (bool interrupted = !in_routine; !code_heap_of(frame->pc); interrupted = false) {
        const struct native_library *library = native_library_of(frame->pc);
        if (!interrupted &&
            (!library || frame->pc - 1 == atomic_load_explicit(&thread_start, memory_order_relaxed)))
            return false;
        push(walk, frame->pc - !interrupted, 0, RAW_NATIVE);
        if (walk->depth == MOST_NATIVE_FRAMES || !native_unwind(library, frame, interrupted))
            return false;
    }
    return true;
}

/* The C library's frames below the JVM's are the same in every thread, and often have no symbols. */
static size_t without_thread_start(const struct raw_frame *frames, size_t depth)
{
    enum { MOST_START_FRAMES = 2 };
    for (size_t kept = depth; kept > 0 && kept + MOST_START_FRAMES >= depth; kept--) {
        const struct native_library *library = native_library_of(frames[kept - 1].address);
        if (!library || !library->is_jvm)
            continue;
        if (kept + MOST_START_FRAMES == depth)
            atomic_store_explicit(&thread_start, frames[kept].address, memory_order_relaxed);
        return kept;
    }
    return depth;
}

static size_t walk_thread(const struct java_thread *thread, struct registers top,
                          const struct scratch_registers *scratch, struct raw_frame *frames)
{
    struct walk walk = { frames, .thread = thread->address };
    if (thread->address) {
        __builtin_prefetch((const void *)(thread->address + layout.thread_anchor));
        __builtin_prefetch((const void *)(thread->address + layout.thread_state));
        walk.stack_base = peek(thread->address + layout.thread_stack_base);
        /* The outer frames were last touched long ago, and each leads to the next. */
        for (uintptr_t line = top.sp; line < MIN(top.sp + PREFETCHED_STACK, walk.stack_base);
             line += CACHE_LINE)
            __builtin_prefetch((const void *)line);
    }
    bool in_generated_code = walk_native(&walk, &top);
    if (!thread->address)
        return without_thread_start(frames, walk.depth);
    bool called_out = walk.depth > 0;
    bool in_java = peek_int(thread->address + layout.thread_state) == layout.state_in_java;
    struct registers anchored;
    bool has_anchor = read_anchor(thread->address + layout.thread_anchor, &anchored);
    /* An anchor is set a little before the call out, when the word that stands for its pc is not there yet.
     */
    if (has_anchor && (called_out || !in_java) && try_walk(&walk, anchored))
        return walk.depth;
    if (!has_anchor && !in_generated_code && !in_java)
        return without_thread_start(
            frames, walk.depth); /* native code with no Java below it, as while a thread starts */
    if (in_generated_code && called_out && try_walk(&walk, top))
        return walk.depth;
    if (in_generated_code &&
        walk_from_top(&walk, top, called_out ? &(struct scratch_registers){ 0 } : scratch))
        return walk.depth;
    if (!has_anchor || !try_walk(&walk, anchored))
        frames[walk.depth++] = raw_marker(MARKER_UNWALKABLE);
    return walk.depth;
}

static size_t walk_interrupted(const struct java_thread *thread, const ucontext_t *context,
                               struct raw_frame *frames)
{
    struct registers top = { 0 };
    struct scratch_registers scratch = { 0 };
#ifdef __x86_64__
    const greg_t *values = context->uc_mcontext.gregs;
    top = (struct registers){ values[REG_RIP], values[REG_RSP], values[REG_RBP] };
    scratch = (struct scratch_registers){ values[REG_RAX], values[REG_RBX], values[REG_R13] };
#else
    (void)context; /* never chosen: guard_install refuses */
#endif
    return walk_thread(thread, top, &scratch, frames);
}

static bool walk_resting(const struct java_thread *thread, jthread object, struct raw_frame *frames,
                         size_t *depth)
{
    (void)object;
    struct walk walk = { frames, .thread = thread->address,
                         .stack_base = peek(thread->address + layout.thread_stack_base) };
    struct registers before;
    struct registers after;
    bool has_frames = read_anchor(thread->address + layout.thread_anchor, &before);
    if (peek_int(thread->address + layout.thread_state) == layout.state_in_java ||
        (has_frames && !walk_java(&walk, before)))
        return false;
    read_anchor(thread->address + layout.thread_anchor, &after);
    *depth = walk.depth;
    return after.sp == before.sp && after.pc == before.pc;
}

const struct walker frame_walker = { .name = "own",
                                     .walk_interrupted = walk_interrupted,
                                     .walk_resting = walk_resting };
