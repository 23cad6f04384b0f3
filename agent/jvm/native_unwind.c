#include "jvm/native_unwind.h"

#include "base/array.h"
#include "base/buffer.h"
#include "jvm/code_cache.h"

enum { DWARF_FP = 6, DWARF_SP = 7, DWARF_PC = 16, LARGEST_FRAME = 1 << 20, WORD = sizeof(uintptr_t) };

/* The canonical frame address is the caller's stack pointer. */
struct rule {
    uint64_t base; /* the register that it is counted from */
    int64_t offset;
    int64_t saved_fp; /* from it; 0 if the register is untouched */
    bool outermost;
};

struct program {
    struct rule rule;
    struct rule remembered[4];
    size_t remembered_count;
    uintptr_t location;
    uintptr_t wanted;
};

/* The table is sorted pairs of a function and its description, both relative to the table's header. */
static uintptr_t find_description(uintptr_t header, uintptr_t pc)
{
    enum { USUAL_ENCODINGS = 0x3b031b01, COUNT_AT = 8, PAIRS_AT = 12 };
    if (peek_int(header) != USUAL_ENCODINGS)
        return 0;
    intptr_t low = 0;
    for (intptr_t high = peek_int(header + COUNT_AT); low < high;) {
        intptr_t middle = low + (high - low) / 2;
        if (header + peek_int(header + PAIRS_AT + middle * 8) <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? header + peek_int(header + PAIRS_AT + low * 8 - 4) : 0;
}

static int64_t read_sleb(struct reader *in)
{
    const uint8_t *start = in->at;
    uint64_t value = reader_varint(in);
    size_t bits = (size_t)(in->at - start) * 7;
    return (int64_t)(bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value);
}

static uint32_t read_fixed(struct reader *in, size_t length)
{
    const uint8_t *bytes = reader_bytes(in, length);
    uint32_t value = 0;
    for (size_t i = 0; bytes && i < length; i++)
        value |= (uint32_t)bytes[i] << (8 * i);
    return value;
}

static void save_register(struct rule *rule, uint64_t number, int64_t words_below)
{
    if (number == DWARF_FP)
        rule->saved_fp = -words_below * WORD;
}

enum opcode {
    NOP = 0,
    ADVANCE_1 = 2,
    ADVANCE_2,
    ADVANCE_4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    IN_REGISTER,
    REMEMBER,
    RECALL,
    DEFINE_BASE_AND_OFFSET,
    DEFINE_BASE,
    DEFINE_OFFSET,
    DEFINE_BY_EXPRESSION,
    SAVED_BY_EXPRESSION,
    OFFSET_SIGNED,
    ARGUMENTS_SIZE = 0x2e,
    /* These carry their operand in their low six bits. */
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

/* Follows only what finds the caller's pc, sp and fp. Returns false for an instruction that it does not know.
 */
static bool run_instruction(struct program *program, struct reader *in)
{
    struct rule *rule = &program->rule;
    uint8_t byte = *in->at++;
    uint8_t opcode = byte >= ADVANCE ? byte & 0xc0 : byte;
    uint64_t number = byte & 0x3f;
    switch (opcode) {
    case NOP:
        return true;
    case ADVANCE:
        program->location += number;
        return true;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        program->location += read_fixed(in, 1U << (opcode - ADVANCE_1));
        return true;
    case OFFSET:
    case OFFSET_EXTENDED:
    case OFFSET_SIGNED:
        number = opcode == OFFSET ? number : reader_varint(in);
        save_register(rule, number,
                      (int32_t)(opcode == OFFSET_SIGNED ? read_sleb(in) : (int64_t)reader_varint(in)));
        return true;
    case RESTORE:
    case RESTORE_EXTENDED:
    case SAME_VALUE:
        save_register(rule, opcode == RESTORE ? number : reader_varint(in), 0);
        return true;
    case UNDEFINED:
        rule->outermost |= reader_varint(in) == DWARF_PC;
        return true;
    case REMEMBER:
        if (program->remembered_count == COUNT_OF(program->remembered))
            return false;
        program->remembered[program->remembered_count++] = *rule;
        return true;
    case RECALL:
        if (!program->remembered_count)
            return false;
        *rule = program->remembered[--program->remembered_count];
        return true;
    case DEFINE_BASE_AND_OFFSET:
    case DEFINE_BASE:
    case DEFINE_OFFSET:
        rule->base = opcode == DEFINE_OFFSET ? rule->base : reader_varint(in);
        rule->offset = opcode == DEFINE_BASE ? rule->offset : (int64_t)reader_varint(in);
        return true;
    case DEFINE_BY_EXPRESSION:
        /* Calls between libraries jump through a table that is described so, and that has no frame. */
        *rule = (struct rule){ DWARF_SP, WORD };
        return reader_bytes(in, reader_varint(in));
    case IN_REGISTER:
    case SAVED_BY_EXPRESSION:
    case ARGUMENTS_SIZE:
        number = reader_varint(in);
        if (opcode == ARGUMENTS_SIZE)
            return true;
        uint64_t operand = reader_varint(in);
        return number != DWARF_FP && number != DWARF_PC &&
               (opcode == IN_REGISTER || reader_bytes(in, operand));
    default:
        return false;
    }
}

/* Runs a record's instructions up to the wanted pc, a window of bytes at a time. */
static bool run(struct program *program, uintptr_t at, uintptr_t end)
{
    enum { LONGEST_INSTRUCTION = 32, LONGEST_PROGRAM = 1 << 16 };
    uint8_t window[128];
    if (end - at > LONGEST_PROGRAM)
        return false;
    while (at < end && program->location <= program->wanted) {
        size_t length = MIN(sizeof window, end - at);
        size_t reserve = at + length < end ? LONGEST_INSTRUCTION : 0;
        if (!guarded_copy(window, at, length))
            return false;
        struct reader in = reader_of(window, length);
        while (reader_left(&in) > reserve && program->location <= program->wanted)
            if (!run_instruction(program, &in) || in.failed)
                return false;
        at += length - reader_left(&in);
    }
    return true;
}

static bool find_rule(const struct native_library *library, uintptr_t pc, struct rule *rule)
{
    /* A description: its length, the way back to a common part, the function's start and size, extra data
     * with a one-byte length, and instructions. On x86-64 every common part says the same: the state on
     * entry. */
    enum { START_AT = 8, SIZE_AT = 12, EXTRA_AT = 16 };
    uintptr_t description = find_description(library->unwind_table, pc);
    uintptr_t start = description + START_AT + peek_int(description + START_AT);
    if (!description || pc - start >= (uint32_t)peek_int(description + SIZE_AT))
        return false;
    struct program program = { .rule = { DWARF_SP, WORD }, .location = start, .wanted = pc };
    bool known = run(&program, description + EXTRA_AT + 1 + peek_byte(description + EXTRA_AT),
                     description + 4 + (uint32_t)peek_int(description));
    *rule = program.rule;
    return known && (rule->base == DWARF_SP || rule->base == DWARF_FP);
}

/* The JVM is built with frame pointers, so its functions need no table, whose search is a dozen cache misses,
 * once they have made their frame. Until then the top of the stack holds their return address, or the
 * caller's frame pointer. */
static bool has_own_frame(const struct native_library *library, const struct registers *frame,
                          bool interrupted)
{
    if (!library || !library->is_jvm || frame->fp - frame->sp >= LARGEST_FRAME)
        return false;
    uintptr_t top = interrupted ? peek(frame->sp) : 0;
    return !top || (top != frame->fp && !code_heap_of(top) && !native_library_of(top));
}

bool native_unwind(const struct native_library *library, struct registers *frame, bool interrupted)
{
    static const struct rule by_frame_pointer = { DWARF_FP, 2 * WORD, -2 * WORD };
    struct rule rule;
    if (has_own_frame(library, frame, interrupted) || !library || !library->unwind_table ||
        !find_rule(library, frame->pc - !interrupted, &rule))
        rule = by_frame_pointer;
    uintptr_t sp = (rule.base == DWARF_SP ? frame->sp : frame->fp) + (uintptr_t)rule.offset;
    if (rule.outermost || sp <= frame->sp || sp - frame->sp > LARGEST_FRAME || sp % WORD)
        return false;
    *frame = (struct registers){ peek(sp - WORD), sp,
                                 rule.saved_fp ? peek(sp + (uintptr_t)rule.saved_fp) : frame->fp };
    return frame->pc != 0;
}
