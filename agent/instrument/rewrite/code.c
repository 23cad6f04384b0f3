#include "instrument/rewrite/code.h"

#include <string.h>

static int64_t signed_at(const struct code *code, size_t at)
{
    return (int32_t)u4_at(code->bytes + at);
}

/* 0 for what is no instruction. It may reach past the end. */
static size_t instruction_length(const struct code *code, size_t at)
{
    static const char lengths[] = "1111111111111111"
                                  "2323322222111111"
                                  "1111111111111111"
                                  "1111112222211111"
                                  "1111111111111111"
                                  "1111111111111111"
                                  "1111111111111111"
                                  "1111111111111111"
                                  "1111311111111111"
                                  "1111111113333333"
                                  "3333333332001111"
                                  "1133333335532311"
                                  "3311043355";
    uint8_t opcode = code->bytes[at];
    size_t operands = switch_operands(at);
    if (opcode == OP_WIDE)
        return at + 1 < code->length && code->bytes[at + 1] == OP_IINC ? 6 : 4;
    if (opcode == OP_TABLESWITCH && operands + 12 <= code->length) {
        int64_t cases = signed_at(code, operands + 8) - signed_at(code, operands + 4) + 1;
        return cases > 0 ? operands - at + 12 + 4 * (size_t)cases : 0;
    }
    if (opcode == OP_LOOKUPSWITCH && operands + 8 <= code->length)
        return operands - at + 8 + 8 * (size_t)u4_at(code->bytes + operands + 4);
    return opcode <= OP_JSR_W ? (size_t)(lengths[opcode] - '0') : 0;
}

bool code_jump(const struct code *code, size_t at, size_t index, struct jump *jump)
{
    uint8_t opcode = code->bytes[at];
    if (opcode_switches(opcode)) {
        size_t step = opcode == OP_TABLESWITCH ? 4 : 8;
        jump->operand = switch_operands(at) + (index ? 12 + (index - 1) * step : 0);
        jump->wide = true;
        if (jump->operand >= at + code->places[at].length)
            return false;
    } else if (!index && ((opcode >= OP_IFEQ && opcode <= OP_JSR) || opcode >= OP_IFNULL)) {
        jump->operand = at + 1;
        jump->wide = opcode >= OP_GOTO_W;
    } else {
        return false;
    }
    int64_t distance =
        jump->wide ? signed_at(code, jump->operand) : (int16_t)u2_at(code->bytes + jump->operand);
    jump->target = (size_t)((int64_t)at + distance);
    return true;
}

bool code_falls_through(const struct code *code, size_t at)
{
    uint8_t opcode = code->bytes[at];
    return opcode != OP_GOTO && opcode != OP_GOTO_W && opcode != OP_ATHROW &&
           (opcode < OP_RET || opcode > OP_RETURN);
}

static bool decode_instructions(struct code *code)
{
    FOR_EACH_INSTRUCTION (at, code) {
        size_t length = instruction_length(code, at);
        if (!length || length > code->length - at)
            return false;
        code->places[at].length = (uint16_t)length;
    }
    FOR_EACH_INSTRUCTION (at, code) {
        struct jump jump;
        for (size_t i = 0; code_jump(code, at, i, &jump); i++)
            if (!code_starts_at(code, jump.target))
                return false;
    }
    return true;
}

static bool parse_handlers(struct code *code, struct reader *in)
{
    for (unsigned left = read_u2(in); left; left--) {
        const uint8_t *row = reader_bytes(in, 8);
        if (!row)
            return false;
        struct handler handler = { u2_at(row), u2_at(row + 2), u2_at(row + 4), u2_at(row + 6) };
        if (!code_starts_at(code, handler.start) || !code_starts_at(code, handler.target) ||
            handler.end <= handler.start ||
            (handler.end != code->length && !code_starts_at(code, handler.end)) ||
            !array_push(&code->handlers, handler))
            return false;
        code->places[handler.target].is_handler = true;
        code->places[handler.target].handles_itself |=
            handler.start <= handler.target && handler.target < handler.end;
    }
    return true;
}

static void note_lines(struct code *code, struct reader table)
{
    for (unsigned left = read_u2(&table); left && !table.failed; left--) {
        uint16_t at = read_u2(&table);
        uint16_t line = read_u2(&table);
        if (at < code->length)
            code->places[at].line = line;
    }
}

bool code_parse(struct code *code, struct class_file *class, struct reader body)
{
    *code = (struct code){ .max_stack = read_u2(&body) };
    code->max_locals = read_u2(&body);
    code->length = read_u4(&body);
    code->bytes = reader_bytes(&body, code->length);
    if (body.failed || !code->length || code->length > UINT16_MAX)
        return false;
    code->places = calloc(code->length + 1, sizeof *code->places);
    if (!code->places || !decode_instructions(code) || !parse_handlers(code, &body))
        return false;
    for (unsigned left = read_u2(&body); left; left--) {
        struct attribute attribute = read_attribute(&body);
        if (body.failed || !array_push(&code->attributes, attribute))
            return false;
        if (strcmp(class_text(class, attribute.name), "LineNumberTable") == 0)
            note_lines(code, attribute.body);
    }
    for (size_t at = 1; at < code->length; at++)
        if (!code->places[at].line)
            code->places[at].line = code->places[at - 1].line;
    return !body.failed && !reader_left(&body);
}

void code_release(struct code *code)
{
    free(code->places);
    array_release(&code->handlers);
    array_release(&code->attributes);
}

static bool stores_to_first_local(const uint8_t *instruction)
{
    bool wide = instruction[0] == OP_WIDE;
    uint8_t opcode = instruction[wide];
    if (opcode >= OP_ISTORE && opcode <= OP_ASTORE)
        return (wide ? u2_at(instruction + 2) : instruction[1]) == 0;
    return opcode >= OP_ISTORE_0 && opcode <= OP_ASTORE_3 && (opcode - OP_ISTORE_0) % 4 == 0;
}

static bool only_way_past(const struct code *code, size_t call)
{
    FOR_EACH_INSTRUCTION (at, code) {
        struct jump jump;
        for (size_t i = 0; code_jump(code, at, i, &jump); i++)
            if ((at <= call) != (jump.target <= call))
                return false;
        if (stores_to_first_local(code->bytes + at))
            return false;
    }
    for (size_t i = 0; i < code->handlers.count; i++) {
        const struct handler *handler = &code->handlers.items[i];
        if (handler->target <= call ? handler->end > call : handler->start <= call)
            return false;
    }
    return true;
}

bool code_find_super_call(const struct code *code, struct class_file *class, size_t *found)
{
    size_t unfinished_objects = 0;
    size_t calls = 0;
    FOR_EACH_INSTRUCTION (at, code) {
        const uint8_t *instruction = code->bytes + at;
        unfinished_objects += *instruction == OP_NEW;
        if (*instruction != OP_INVOKESPECIAL ||
            strcmp(class_called_name(class, u2_at(instruction + 1)), "<init>") != 0)
            continue;
        if (unfinished_objects) {
            unfinished_objects--;
        } else {
            *found = at;
            calls++;
        }
    }
    if (calls != 1)
        return false;
    const char *owner = class_called_owner(class, u2_at(code->bytes + *found + 1));
    return (strcmp(owner, class_name_at(class, class->super_class)) == 0 ||
            strcmp(owner, class_name_at(class, class->this_class)) == 0) &&
           only_way_past(code, *found);
}
