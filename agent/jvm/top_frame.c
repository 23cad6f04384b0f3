#include "jvm/top_frame.h"

#include "jvm/code_cache.h"

#include <string.h>

/* The x86-64 instructions with which HotSpot builds and drops frames. */
#define PUSH_RBP "\x55"
#define POP_RBP "\x5d"
#define RET "\xc3"
#define MOV_RBP_RSP "\x48\x8b\xec"
#define ENTER PUSH_RBP MOV_RBP_RSP
#define LEAVE "\xc9"
#define POP_R13 "\x41\x5d"
#define JMP_R13 "\x41\xff\xe5"
#define STACK_BANG "\x89\x84\x24"
enum { ADD_RSP = 0xc4, SUB_RSP = 0xec, CALL = 0xe8, CALL_LENGTH = 5, BANG_LENGTH = 7 };

#define CODE_IS(address, bytes) code_is(address, bytes, sizeof(bytes) - 1)

static bool code_is(uintptr_t address, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (peek_byte(address + i) != (uint8_t)bytes[i])
            return false;
    return true;
}

/* The length of the instruction here if it adds to or subtracts from rsp, and else 0. */
static size_t moves_sp(uintptr_t at, uint8_t operation, intptr_t *bytes)
{
    if (peek_byte(at) != 0x48 || peek_byte(at + 2) != operation)
        return 0;
    bool is_short = peek_byte(at + 1) == 0x83;
    *bytes = is_short ? (int8_t)peek_byte(at + 3) : peek_int(at + 3);
    return is_short ? 4 : peek_byte(at + 1) == 0x81 ? 7 : 0;
}

bool follows_call(uintptr_t pc)
{
    /* The interpreter calls by pushing an address of its own and jumping. */
    if (in_interpreter(pc) || pc == layout.call_stub_return)
        return true;
    uintptr_t blob = blob_of(pc);
    if (!blob)
        return false;
    bool through_register = peek_byte(pc - 2) == 0xff && (peek_byte(pc - 1) & 0xf8) == 0xd0;
    /* A deoptimised caller, or a virtual thread's barrier, gets a return address that follows no call. */
    return peek_byte(pc - CALL_LENGTH) == CALL || through_register || !blob_is_method(blob) ||
           pc == blob_place(blob, layout.nmethod_deopt_begin, layout.nmethod_deopt_offset, blob);
}

static void guess(struct guesses *guesses, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
    if (guesses->count < COUNT_OF(guesses->callers) && sp)
        guesses->callers[guesses->count++] = (struct registers){ pc, sp, fp };
}

static void guess_no_frame(struct guesses *guesses, struct registers top)
{
    guess(guesses, peek(top.sp), top.sp + WORD, top.fp);
}

/* A frame that ends at `end`, with the return address and the caller's fp as its last two words. */
static void guess_frame(struct guesses *guesses, uintptr_t end)
{
    guess(guesses, peek(end - WORD), end, peek(end - 2 * WORD));
}

/* The interpreter's entry points, up to where each makes its frame. */
static struct {
    uintptr_t start;
    uintptr_t frame_made;
    uintptr_t end;
} entries[64];
static size_t entry_count;

void top_frame_init(void)
{
    uintptr_t end = layout.interpreter_start + peek_int(layout.interpreter_queue + layout.queue_end);
    int32_t size = 0;
    for (uintptr_t codelet = layout.interpreter_start; codelet < end && entry_count < COUNT_OF(entries) &&
                                                       (size = peek_int(codelet + layout.codelet_size)) > 0;
         codelet += size) {
        char description[sizeof "method entry"];
        peek_text(peek(codelet + layout.codelet_description), description, sizeof description);
        if (strcmp(description, "method entry") != 0)
            continue;
        const char *enter = memmem((const void *)codelet, (size_t)size, ENTER, strlen(ENTER));
        entries[entry_count].start = codelet;
        entries[entry_count].frame_made = enter ? (uintptr_t)enter + strlen(ENTER) : codelet + size;
        entries[entry_count++].end = codelet + size;
    }
}

static bool guess_entering(struct registers top, const struct scratch_registers *scratch,
                           struct guesses *guesses)
{
    size_t i = 0;
    while (i < entry_count && !(top.pc >= entries[i].start && top.pc < entries[i].end))
        i++;
    bool framed = i < entry_count && top.pc >= entries[i].frame_made;
    if (i == entry_count || (framed && top.sp <= top.fp + layout.bytecode_slot * WORD))
        return false;
    /* Half-way through its frame, rbx may already hold something else; the caller then gets the sample. */
    if (framed) {
        uintptr_t caller_sp = top.sp < top.fp ? peek(top.fp + SENDER_SP_SLOT * WORD) : scratch->r13;
        if (top.sp <= top.fp + METHOD_SLOT * WORD)
            guesses->own = (struct raw_frame){ peek(top.fp + METHOD_SLOT * WORD), 0, RAW_INTERPRETED };
        guess(guesses, peek(top.fp + WORD), caller_sp, peek(top.fp));
    } else if (CODE_IS(top.pc, MOV_RBP_RSP)) {
        guess(guesses, peek(top.sp + WORD), scratch->r13, top.fp);
    } else {
        guess(guesses, peek(top.sp), scratch->r13, top.fp);
        guess(guesses, scratch->rax, scratch->r13, top.fp);
    }
    return true;
}

static bool guess_returning(struct registers top, const struct scratch_registers *scratch,
                            struct guesses *guesses)
{
    enum { LONGEST_RETURN = 64 };
    if (CODE_IS(top.pc - 1, LEAVE POP_R13)) {
        guess(guesses, peek(top.sp), scratch->rbx, top.fp);
        return true;
    }
    /* From there on, r13 holds the return address. It never points to code otherwise. */
    if (!code_heap_of(scratch->r13))
        return false;
    for (uintptr_t at = top.pc; at < top.pc + LONGEST_RETURN; at++) {
        if (CODE_IS(at, JMP_R13)) {
            guess(guesses, scratch->r13, scratch->rbx, top.fp);
            return true;
        }
    }
    return false;
}

void guess_from_interpreter(struct registers top, const struct scratch_registers *scratch,
                            struct guesses *guesses)
{
    enum { LONGEST_METHOD = 65536 };
    if (guess_entering(top, scratch, guesses) || guess_returning(top, scratch, guesses))
        return;
    /* The frame has the bytecode pointer only as of its last call. */
    uintptr_t saved = peek(top.fp + layout.bytecode_slot * WORD);
    bool near = scratch->r13 - saved + LONGEST_METHOD < 2 * LONGEST_METHOD;
    guesses->own = (struct raw_frame){ peek(top.fp + METHOD_SLOT * WORD),
                                       (uint32_t)(near ? scratch->r13 : saved), RAW_INTERPRETED };
    if (top.fp > top.sp)
        guess(guesses, peek(top.fp + WORD), peek(top.fp + SENDER_SP_SLOT * WORD), peek(top.fp));
}

/* The length of the instruction here if it is part of a return's safepoint poll, in any release, and else 0.
 */
static size_t poll_length(uintptr_t at)
{
    static const struct {
        const char *start;
        size_t length;
    } parts[] = {
        { "\x49\x3b\xa7", 7 }, /* cmp rsp, [r15 + n] */
        { "\x49\x3b\x67", 4 }, /* the same, short */
        { "\x0f\x87", 6 },     /* ja */
        { "\x4d\x8b\x97", 7 }, /* mov r10, [r15 + n] */
        { "\x4d\x8b\x57", 4 }, /* the same, short */
        { "\x49\xba", 10 },    /* mov r10, n */
        { "\x41\x85\x02", 3 }, /* test eax, [r10] */
        { "\x85\x05", 6 },     /* test eax, [rip + n] */
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (code_is(at, parts[i].start, strlen(parts[i].start)))
            return parts[i].length;
    return 0;
}

/* Whether `pc` lies between an epilogue's "pop rbp" and its "ret", where only the safepoint poll comes. The
 * code after the "ret" belongs to another path, which has its frame. */
static bool after_epilogue(uintptr_t pc, intptr_t frame_bytes)
{
    enum { LONGEST_POLL = 16 };
    for (uintptr_t end = pc; end + LONGEST_POLL >= pc; end--) {
        intptr_t added = 0;
        if (!CODE_IS(end - 1, POP_RBP) ||
            (moves_sp(end - 5, ADD_RSP, &added) != 4 && moves_sp(end - 8, ADD_RSP, &added) != 7) ||
            added != frame_bytes - 2 * WORD)
            continue;
        uintptr_t at = end;
        while (at < pc && poll_length(at))
            at += poll_length(at);
        return at == pc;
    }
    return false;
}

/* Whether a prologue has made room for the whole frame before `pc`. */
static bool frame_allocated(uintptr_t pc, intptr_t frame_bytes)
{
    enum { LONGEST_TAIL = 48 };
    for (uintptr_t at = pc - 4; at + LONGEST_TAIL >= pc; at--) {
        intptr_t room = 0;
        size_t length = moves_sp(at, SUB_RSP, &room);
        if (length && at + length <= pc && (room == frame_bytes - 2 * WORD || room == frame_bytes - WORD))
            return true;
    }
    return false;
}

void guess_from_method(uintptr_t blob, struct registers top, struct guesses *guesses)
{
    enum { MOST_PUSHED = 6 * WORD };
    uintptr_t pc = top.pc;
    intptr_t frame_bytes = blob_frame_bytes(blob);
    intptr_t room = 0;
    guesses->own = (struct raw_frame){ pc, blob_compile_id(blob), RAW_COMPILED };
    /* Entries for on-stack replacement have prologues too, so the instructions decide before the offset does.
     */
    bool only_fp_pushed = CODE_IS(pc, POP_RBP) || CODE_IS(pc - 1, ENTER) ||
                          (moves_sp(pc, SUB_RSP, &room) && room == frame_bytes - 2 * WORD &&
                           (CODE_IS(pc - 1, PUSH_RBP) || CODE_IS(pc - 4, ENTER)));
    bool in_prologue = pc < blob_code(blob) + (int16_t)peek_short(blob + layout.blob_frame_complete);
    if (only_fp_pushed) {
        guess_frame(guesses, top.sp + 2 * WORD);
    } else if (CODE_IS(pc, RET) || CODE_IS(pc, PUSH_RBP) ||
               (CODE_IS(pc, STACK_BANG) && peek_int(pc + 3) < 0) ||
               (in_prologue && !frame_allocated(pc, frame_bytes)) || after_epilogue(pc, frame_bytes)) {
        guess_no_frame(guesses, top);
    } else if (in_prologue && top.fp != top.sp + frame_bytes - 2 * WORD) {
        /* One form of prologue stores rbp last, and the register still has the value. */
        guess(guesses, peek(top.sp + frame_bytes - WORD), top.sp + frame_bytes, top.fp);
    }
    guess_frame(guesses, top.sp + frame_bytes);
    /* Slow paths push a word or two on the frame, String.indexOf a copy of a short string, and stubs at the
     * method's end run without it. The top word cannot then return into this method, unless it is a leftover
     * of a call that the method made. */
    for (intptr_t pushed = WORD; pushed <= MOST_PUSHED; pushed += WORD)
        guess_frame(guesses, top.sp + frame_bytes + pushed);
    if (!blob_holds(blob, peek(top.sp)))
        guess_no_frame(guesses, top);
    if (top.fp > top.sp)
        guess_frame(guesses, top.fp + 2 * WORD);
}

static bool calls_into(uintptr_t return_address, uintptr_t blob)
{
    return code_heap_of(return_address) && peek_byte(return_address - CALL_LENGTH) == CALL &&
           blob_holds(blob, return_address + peek_int(return_address - 4));
}

void guess_from_stub(uintptr_t blob, struct registers top, const struct scratch_registers *scratch,
                     struct guesses *guesses)
{
    enum { MOST_PUSHED = 384 * WORD };
    char name[32];
    blob_name(blob, name, sizeof name);
    guesses->own = (struct raw_frame){ top.pc, 0, RAW_STUB };
    /* These take one frame apart and build others. In between, whatever looks like a caller is a leftover. */
    if (strstr(name, "Deoptimization") || strstr(name, "UncommonTrap"))
        return;
    if (strstr(name, "dapter")) {
        /* Adapters shuffle arguments, with the return address and the caller's sp in registers meanwhile. */
        guess_no_frame(guesses, top);
        guess(guesses, peek(top.sp), scratch->r13, top.fp);
        guess(guesses, scratch->rax, scratch->r13, top.fp);
        guess(guesses, scratch->rax, top.sp, top.fp);
        guess(guesses, peek(top.sp + WORD), top.sp + 2 * WORD, top.fp);
        /* To have a call site patched, it saves all registers, one of which points at the return address. */
        for (uintptr_t slot = top.sp; !scratch->r13 && slot < top.sp + MOST_PUSHED; slot += WORD)
            if (peek(slot) - slot <= 32 * WORD && blob_of(peek(peek(slot))))
                guess(guesses, peek(peek(slot)), peek(slot) + WORD, top.fp);
        return;
    }
    if (CODE_IS(top.pc - 1, ENTER) || CODE_IS(top.pc, POP_RBP))
        guess_frame(guesses, top.sp + 2 * WORD);
    /* Without a frame of its own, rbp could be that of an interpreter frame far down, and lead past the
     * caller. */
    if (strstr(name, "table") || strstr(name, "InlineCache") || CODE_IS(top.pc, RET) ||
        CODE_IS(top.pc, PUSH_RBP))
        guess_no_frame(guesses, top);
    bool framed = top.fp - top.sp < MOST_PUSHED;
    if (framed && calls_into(peek(top.fp + WORD), blob))
        guess_frame(guesses, top.fp + 2 * WORD);
    /* The barrier at a method's entry keeps a word of -1 between its frame and the return address. */
    if (framed && peek(top.fp + WORD) == UINTPTR_MAX)
        guess(guesses, peek(top.fp + 2 * WORD), top.fp + 3 * WORD, peek(top.fp));
    uintptr_t frame_end = top.sp + blob_frame_bytes(blob);
    if (frame_end > top.sp && calls_into(peek(frame_end - WORD), blob))
        guess_frame(guesses, frame_end);
    for (uintptr_t slot = top.sp; slot < top.sp + MOST_PUSHED && (!framed || slot <= top.fp); slot += WORD) {
        if (calls_into(peek(slot), blob)) {
            guess(guesses, peek(slot), slot + WORD, top.fp);
            /* C1 pushes two arguments for its slow subtype check. */
            guess(guesses, peek(slot), slot + 3 * WORD, top.fp);
            break;
        }
    }
    if (framed)
        guess_frame(guesses, top.fp + 2 * WORD);
    guess_no_frame(guesses, top);
    if (frame_end > top.sp)
        guess_frame(guesses, frame_end);
    /* Stubs that unwind an exception were jumped to, and have only their caller's return address. */
    for (uintptr_t slot = top.sp + WORD; slot <= top.sp + 2 * WORD; slot += WORD)
        guess(guesses, peek(slot), slot + WORD, top.fp);
}
