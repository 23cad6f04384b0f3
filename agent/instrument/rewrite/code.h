/* A method's code, decoded and checked far enough to be moved about. */
#pragma once

#include "instrument/rewrite/class_file.h"

enum opcode {
    OP_ACONST_NULL = 1,
    OP_ICONST_0 = 3,
    OP_LCONST_0 = 9,
    OP_SIPUSH = 17,
    OP_LDC_W = 19,
    OP_ILOAD = 21,
    OP_ILOAD_0 = 26,
    OP_ISTORE = 54,
    OP_ASTORE = 58,
    OP_ISTORE_0 = 59,
    OP_ASTORE_3 = 78,
    OP_DUP = 89,
    OP_DUP2 = 92,
    OP_IINC = 132,
    OP_I2L = 133,
    OP_IFEQ = 153,
    OP_GOTO = 167,
    OP_JSR = 168,
    OP_RET = 169,
    OP_TABLESWITCH = 170,
    OP_LOOKUPSWITCH = 171,
    OP_IRETURN = 172,
    OP_RETURN = 177,
    OP_INVOKESPECIAL = 183,
    OP_INVOKESTATIC = 184,
    OP_NEW = 187,
    OP_ATHROW = 191,
    OP_WIDE = 196,
    OP_IFNULL = 198,
    OP_IFNONNULL = 199,
    OP_GOTO_W = 200,
    OP_JSR_W = 201,
};

/* What lies at an offset of the code. There is one more for its end. */
struct place {
    uint16_t length; /* of the instruction that starts here, or 0 */
    uint16_t line;   /* 0 if unknown */
    bool is_handler;
    bool handles_itself; /* a handler inside its own range, as those of synchronized and finally are */
};

struct handler {
    uint16_t start;
    uint16_t end;
    uint16_t target;
    uint16_t type;
};

struct code {
    uint16_t max_stack;
    uint16_t max_locals;
    const uint8_t *bytes;
    size_t length;
    struct place *places;
    ARRAY(struct handler) handlers;
    ARRAY(struct attribute) attributes;
};

/* Release it even if this fails. */
bool code_parse(struct code *code, struct class_file *class, struct reader body);
void code_release(struct code *code);

#define FOR_EACH_INSTRUCTION(at, code) \
    for (size_t at = 0; (at) < (code)->length; (at) += (code)->places[at].length)

static inline bool code_starts_at(const struct code *code, size_t at)
{
    return at < code->length && code->places[at].length;
}

static inline bool opcode_returns(uint8_t opcode)
{
    return opcode >= OP_IRETURN && opcode <= OP_RETURN;
}

static inline bool opcode_switches(uint8_t opcode)
{
    return opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH;
}

/* Where the operands of a switch at this offset begin. */
static inline size_t switch_operands(size_t at)
{
    return (at + 4) & ~(size_t)3;
}

struct jump {
    size_t operand; /* its offset in the code */
    bool wide;
    size_t target;
};

/* The jumps of the instruction at `at`, from index 0 until this returns false. */
bool code_jump(const struct code *code, size_t at, size_t index, struct jump *jump);
bool code_falls_through(const struct code *code, size_t at);
/* Finds a constructor's call of super(...) or this(...). Fails unless there is just one, all code before it
 * runs before it, and local 0 stays `this`. */
bool code_find_super_call(const struct code *code, struct class_file *class, size_t *found);
