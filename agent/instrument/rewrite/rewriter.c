#include "instrument/rewrite/rewriter.h"

/* Where the count of constants is, and where they begin. */
enum { POOL_COUNT_AT = 8, POOL_AT = 10 };

/* Leaves the method's new Code in `body`, or nothing. */
static void rewrite_one(struct class_file *class, const struct class_method *method,
                        const struct rewrite_plan *plan, struct buffer *body)
{
    struct hook_choice choices[MAX_HOOKS_PER_METHOD];
    struct code code;
    struct error reason;
    bool sound = code_parse(&code, class, method->code.body) || fail(&reason, "its code is malformed");
    size_t count = sound ? plan->choose(plan->context, method, &code, choices) : 0;
    if (count)
        sound = method_rewrite(&(struct calls){ class, method, choices, count }, &code, body, &reason) &&
                (!body->failed || fail(&reason, "memory ran out"));
    code_release(&code);
    if (!sound)
        buffer_release(body);
    if (!sound || body->length)
        plan->report(plan->context, method, sound ? NULL : reason.text);
}

/* All that follows the constants, or nothing if no method changed. */
static void rewrite_members(struct class_file *class, const struct rewrite_plan *plan, struct buffer *out)
{
    const uint8_t *copied = class->bytes + class->pool_end;
    struct buffer body = { 0 };
    for (size_t i = 0; i < class->methods.count; i++) {
        const struct class_method *method = &class->methods.items[i];
        buffer_clear(&body);
        if (method->code.name && plan->considers(plan->context, method))
            rewrite_one(class, method, plan, &body);
        if (!body.length)
            continue;
        const uint8_t *old_length = method->code.body.at - sizeof(uint32_t);
        buffer_append(out, copied, (size_t)(old_length - copied));
        put_u4(out, body.length);
        buffer_append(out, body.data, body.length);
        copied = method->code.body.end;
    }
    if (out->length)
        buffer_append(out, copied, (size_t)(class->bytes + class->length - copied));
    buffer_release(&body);
}

bool rewrite_class(struct class_file *class, const struct rewrite_plan *plan, struct buffer *out,
                   struct error *error)
{
    struct buffer members = { 0 };
    rewrite_members(class, plan, &members);
    bool fits = !members.length || class->constant_count <= UINT16_MAX;
    if (members.length && fits) {
        buffer_append(out, class->bytes, POOL_COUNT_AT);
        put_u2(out, class->constant_count);
        buffer_append(out, class->bytes + POOL_AT, class->pool_end - POOL_AT);
        buffer_append(out, class->added.data, class->added.length);
        buffer_append(out, members.data, members.length);
    }
    bool had_memory = !members.failed && !class->added.failed && !class->texts.failed && !out->failed;
    buffer_release(&members);
    if (!fits)
        return fail(error, "it would pass the limit of 65,535 constants");
    return had_memory || fail(error, "memory ran out");
}
