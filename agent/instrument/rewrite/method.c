/* The new code is: the entry calls, the old instructions with calls before some of them, and handlers that
 * make the exit calls for whatever is thrown. Jumps are never widened, so one pass gives every offset. */
#include "instrument/rewrite/method.h"

/* HotSpot compiles no method that is longer. */
enum { HUGE_METHOD_BYTES = 8000 };

/* Of an old offset. */
struct move {
    uint32_t label;       /* where the calls before its instruction begin: what jumps and ranges now mean */
    uint32_t instruction; /* where the instruction itself is */
    uint32_t crossings;   /* a bit for each hook whose range of lines control may enter or leave here */
};

struct rewrite {
    struct calls *calls;
    struct class_file *class;
    const struct code *code;
    struct error *error;
    struct move *moves;
    struct buffer text;
    bool knows_super_call;
    size_t super_call;
    /* A constructor needs two, as the verifier tells the code before super(...) from the code after it. */
    struct handler exits[2];
    size_t exit_count;
};

static bool malformed(const struct rewrite *rewrite, const char *part)
{
    return fail(rewrite->error, "its %s is malformed", part);
}

static bool in_lines(const struct rewrite *rewrite, size_t choice, size_t at)
{
    uint16_t line = rewrite->code->places[at].line;
    return line >= rewrite->calls->choices[choice].first_line &&
           line <= rewrite->calls->choices[choice].last_line;
}

static void mark_crossings(struct rewrite *rewrite, size_t choice)
{
    const struct code *code = rewrite->code;
    uint32_t bit = (uint32_t)1 << choice;
    FOR_EACH_INSTRUCTION (at, code) {
        bool inside = in_lines(rewrite, choice, at);
        size_t next = at + code->places[at].length;
        if (code->places[at].is_handler || (at == 0 && inside))
            rewrite->moves[at].crossings |= bit;
        if (code_falls_through(code, at) && in_lines(rewrite, choice, next) != inside)
            rewrite->moves[next].crossings |= bit;
        struct jump jump;
        for (size_t i = 0; code_jump(code, at, i, &jump); i++)
            if (in_lines(rewrite, choice, jump.target) != inside)
                rewrite->moves[jump.target].crossings |= bit;
    }
}

static void put_calls_before(struct rewrite *rewrite, size_t at)
{
    const struct place *place = &rewrite->code->places[at];
    /* If a call overflowed the stack in a handler that covers itself, it would be made again for ever. */
    if (!place->handles_itself) {
        if (place->is_handler)
            calls_caught(rewrite->calls, &rewrite->text);
        for (size_t i = 0; i < rewrite->calls->count; i++)
            if (rewrite->moves[at].crossings >> i & 1)
                calls_cross_lines(rewrite->calls, i, in_lines(rewrite, i, at), &rewrite->text);
    }
    if (opcode_returns(rewrite->code->bytes[at]))
        calls_returned(rewrite->calls, &rewrite->text);
}

static void put_instruction(struct rewrite *rewrite, size_t at)
{
    const struct code *code = rewrite->code;
    struct buffer *text = &rewrite->text;
    size_t rest = at + 1;
    put_u1(text, code->bytes[at]);
    if (opcode_switches(code->bytes[at])) {
        buffer_append(text, "\0\0\0", -text->length & 3);
        rest = switch_operands(at);
    }
    buffer_append(text, code->bytes + rest, at + code->places[at].length - rest);
}

static void put_exit(struct rewrite *rewrite, size_t start, size_t end)
{
    if (start == end)
        return;
    rewrite->exits[rewrite->exit_count++] =
        (struct handler){ (uint16_t)start, (uint16_t)end, (uint16_t)rewrite->text.length };
    calls_threw(rewrite->calls, &rewrite->text);
    put_u1(&rewrite->text, OP_ATHROW);
}

static void lay_out(struct rewrite *rewrite)
{
    const struct code *code = rewrite->code;
    struct move *moves = rewrite->moves;
    for (size_t i = 0; i < rewrite->calls->count; i++)
        if (rewrite->calls->choices[i].hook->enter_lines.name)
            mark_crossings(rewrite, i);
    calls_enter(rewrite->calls, &rewrite->text);
    FOR_EACH_INSTRUCTION (at, code) {
        moves[at].label = (uint32_t)rewrite->text.length;
        put_calls_before(rewrite, at);
        moves[at].instruction = (uint32_t)rewrite->text.length;
        put_instruction(rewrite, at);
    }
    moves[code->length].label = (uint32_t)rewrite->text.length;
    if (!rewrite->calls->sees_throw)
        return;
    size_t start = moves[0].label;
    if (rewrite->knows_super_call) {
        put_exit(rewrite, start, moves[rewrite->super_call].instruction);
        start = moves[rewrite->super_call + code->places[rewrite->super_call].length].label;
    }
    put_exit(rewrite, start, moves[code->length].label);
}

static bool aim_jumps(struct rewrite *rewrite)
{
    const struct code *code = rewrite->code;
    FOR_EACH_INSTRUCTION (at, code) {
        size_t now = rewrite->moves[at].instruction;
        size_t shift =
            opcode_switches(code->bytes[at]) ? switch_operands(now) - switch_operands(at) : now - at;
        struct jump jump;
        for (size_t i = 0; code_jump(code, at, i, &jump); i++) {
            int32_t distance = (int32_t)rewrite->moves[jump.target].label - (int32_t)now;
            if (jump.wide)
                patch_u2(&rewrite->text, jump.operand + shift, (uint32_t)distance >> 16);
            else if (distance != (int16_t)distance)
                return fail(rewrite->error, "a jump would pass the limit of 32 KB");
            patch_u2(&rewrite->text, jump.operand + shift + (jump.wide ? 2 : 0), (uint32_t)distance);
        }
    }
    return true;
}

static void put_handler(struct buffer *out, size_t start, size_t end, size_t target, size_t type)
{
    put_u4(out, start << 16 | end);
    put_u4(out, target << 16 | type);
}

static void put_handlers(const struct rewrite *rewrite, struct buffer *out)
{
    const struct move *moves = rewrite->moves;
    put_u2(out, rewrite->code->handlers.count + rewrite->exit_count);
    for (size_t i = 0; i < rewrite->code->handlers.count; i++) {
        struct handler old = rewrite->code->handlers.items[i];
        put_handler(out, moves[old.start].label, moves[old.end].label, moves[old.target].label, old.type);
    }
    for (size_t i = 0; i < rewrite->exit_count; i++)
        put_handler(out, rewrite->exits[i].start, rewrite->exits[i].end, rewrite->exits[i].target, 0);
}

/* For debugging tables, which the JVM lets point into the middle of an instruction. The entry calls belong to
 * the first line. */
static size_t moved_offset(const struct rewrite *rewrite, size_t at)
{
    while (at < rewrite->code->length && !code_starts_at(rewrite->code, at))
        at++;
    return at ? rewrite->moves[at].label : 0;
}

/* Rows of lines are an offset and a line. Those of variables are an offset, a length and six more bytes. */
static bool put_debug_table(const struct rewrite *rewrite, struct attribute table, bool variables,
                            struct buffer *out)
{
    size_t attribute = begin_attribute(out, table.name);
    size_t rows = read_u2(&table.body);
    put_u2(out, rows);
    for (; rows; rows--) {
        size_t start = read_u2(&table.body);
        size_t end = start + (variables ? read_u2(&table.body) : 0);
        size_t rest_length = variables ? 6 : 2;
        const uint8_t *rest = reader_bytes(&table.body, rest_length);
        if (!rest || end > rewrite->code->length)
            return malformed(rewrite, "table of lines or variables");
        put_u2(out, moved_offset(rewrite, start));
        if (variables)
            put_u2(out, moved_offset(rewrite, end) - moved_offset(rewrite, start));
        buffer_append(out, rest, rest_length);
    }
    end_attribute(out, attribute);
    return true;
}

static bool move_unfinished(const struct rewrite *rewrite, frame_types *types, const frame_types *old)
{
    types->count = 0;
    for (size_t i = 0; i < old->count; i++) {
        struct frame_type type = old->items[i];
        if (type.tag == TYPE_UNFINISHED && !code_starts_at(rewrite->code, type.value))
            return false;
        if (type.tag == TYPE_UNFINISHED)
            type.value = (uint16_t)rewrite->moves[type.value].instruction;
        if (!array_push(types, type))
            return false;
    }
    return true;
}

/* Whether a constructor's frame agrees with where its super(...) was found. */
static bool fits_super_call(const struct rewrite *rewrite, const struct stack_frame *frame)
{
    unsigned first = frame->locals.count ? frame->locals.items[0].tag : TYPE_TOP;
    if (frame->offset <= rewrite->super_call)
        return first == TYPE_UNFINISHED_THIS;
    for (size_t i = 0; i < frame->locals.count; i++)
        if (frame->locals.items[i].tag == TYPE_UNFINISHED_THIS)
            return false;
    return first == TYPE_OBJECT || !rewrite->calls->reads_finished_this;
}

static bool put_old_frames(const struct rewrite *rewrite, struct reader table, struct frame_writer *writer)
{
    struct frame_reader reader;
    struct stack_frame moved = { 0 };
    frame_reader_init(&reader, rewrite->class, rewrite->calls->method, table);
    const struct stack_frame *old = &reader.frame;
    bool sound = true;
    while (sound && frame_reader_next(&reader)) {
        sound = code_starts_at(rewrite->code, old->offset) &&
                (!rewrite->knows_super_call || fits_super_call(rewrite, old)) &&
                move_unfinished(rewrite, &moved.locals, &old->locals) &&
                move_unfinished(rewrite, &moved.stack, &old->stack);
        moved.offset = sound ? rewrite->moves[old->offset].label : 0;
        sound = sound && frame_writer_put(writer, &moved);
    }
    stack_frame_release(&moved);
    stack_frame_release(&reader.frame);
    return sound && !reader.in.failed;
}

static bool put_frames(const struct rewrite *rewrite, struct reader table, struct buffer *out)
{
    size_t attribute = begin_attribute(out, class_add_text(rewrite->class, "StackMapTable"));
    put_u2(out, 0);
    struct frame_writer writer = { out, rewrite->code->max_locals, &rewrite->calls->added };
    bool sound = put_old_frames(rewrite, table, &writer);
    for (size_t i = 0; sound && i < rewrite->exit_count; i++) {
        bool early = rewrite->knows_super_call &&
                     rewrite->exits[i].end <= rewrite->moves[rewrite->super_call].instruction;
        struct frame_type unfinished = { TYPE_UNFINISHED_THIS };
        struct frame_type thrown = frame_type_of(rewrite->class, "Ljava/lang/Throwable;");
        sound = frame_writer_put(
            &writer,
            &(struct stack_frame){ rewrite->exits[i].target, { &unfinished, early }, { &thrown, 1 } });
    }
    patch_u2(out, attribute, writer.count);
    end_attribute(out, attribute);
    frame_writer_release(&writer);
    return sound || fail(rewrite->error, "its stack map is not as compilers write them");
}

/* Others, such as type annotations, hold offsets too. The JVM ignores them, so they are dropped. */
static bool put_attributes(const struct rewrite *rewrite, struct buffer *out)
{
    size_t count_at = out->length;
    size_t count = 0;
    struct reader frames = { 0 };
    put_u2(out, 0);
    for (size_t i = 0; i < rewrite->code->attributes.count; i++) {
        struct attribute attribute = rewrite->code->attributes.items[i];
        const char *name = class_text(rewrite->class, attribute.name);
        bool variables =
            strcmp(name, "LocalVariableTable") == 0 || strcmp(name, "LocalVariableTypeTable") == 0;
        if (strcmp(name, "StackMapTable") == 0)
            frames = attribute.body;
        if (!variables && strcmp(name, "LineNumberTable") != 0)
            continue;
        if (!put_debug_table(rewrite, attribute, variables, out))
            return false;
        count++;
    }
    bool has_frames =
        rewrite->class->version >= FIRST_VERSION_WITH_FRAMES && (reader_left(&frames) || rewrite->exit_count);
    patch_u2(out, count_at, count + has_frames);
    return !has_frames || put_frames(rewrite, frames, out);
}

static bool within_limits(const struct rewrite *rewrite)
{
    const struct code *code = rewrite->code;
    if (rewrite->text.failed)
        return fail(rewrite->error, "memory ran out");
    if (rewrite->text.length > UINT16_MAX)
        return fail(rewrite->error, "it would pass the limit of 64 KB");
    if (rewrite->text.length > HUGE_METHOD_BYTES && code->length <= HUGE_METHOD_BYTES)
        return fail(rewrite->error, "it would pass 8,000 bytes, and the JIT would no longer compile it");
    return (code->max_stack + rewrite->calls->stack_slots <= UINT16_MAX &&
            code->handlers.count + rewrite->exit_count <= UINT16_MAX) ||
           fail(rewrite->error, "it would pass the limit on its stack or its handlers");
}

static bool write_method(struct rewrite *rewrite, struct buffer *out)
{
    const struct calls *calls = rewrite->calls;
    rewrite->knows_super_call = calls->in_constructor && (calls->sees_throw || calls->reads_finished_this);
    if (rewrite->knows_super_call &&
        !code_find_super_call(rewrite->code, rewrite->class, &rewrite->super_call))
        return fail(rewrite->error, "it is a constructor without one plain call of super(...) or this(...)");
    lay_out(rewrite);
    if (rewrite->text.length == rewrite->code->length)
        return true;
    if (!within_limits(rewrite) || !aim_jumps(rewrite))
        return false;
    put_u2(out, rewrite->code->max_stack + calls->stack_slots);
    put_u2(out, calls->slots);
    put_u4(out, rewrite->text.length);
    buffer_append(out, rewrite->text.data, rewrite->text.length);
    put_handlers(rewrite, out);
    return put_attributes(rewrite, out);
}

bool method_rewrite(struct calls *calls, const struct code *code, struct buffer *out, struct error *error)
{
    struct rewrite rewrite = { calls, calls->class, code, error,
                               calloc(code->length + 1, sizeof(struct move)) };
    bool done = rewrite.moves && calls_plan(calls, code->max_locals)
                    ? write_method(&rewrite, out)
                    : fail(error, "there is no room for more local variables");
    free(rewrite.moves);
    buffer_release(&rewrite.text);
    calls_release(calls);
    return done;
}
