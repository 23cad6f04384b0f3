#include "instrument/rewrite/calls.h"

#include "instrument/rewrite/code.h"

static const struct local no_local = { VALUE_NONE };

/* Where `this` or an argument is on entry. */
static struct local incoming(const struct calls *calls, uint8_t value)
{
    size_t slot = !(calls->method->access & ACCESS_STATIC);
    if (value == HOOK_THIS)
        return slot && !calls->in_constructor ? (struct local){ VALUE_REFERENCE, 0 } : no_local;
    unsigned position = HOOK_FIRST_ARGUMENT;
    FOR_EACH_PARAMETER (type, calls->method->descriptor) {
        if (position++ == value)
            return (struct local){ type_kind(type), slot };
        slot += value_slots(type_kind(type));
    }
    return no_local;
}

static struct local saved_copy(const struct calls *calls, uint8_t value)
{
    for (size_t i = 0; i < calls->saved_count; i++)
        if (calls->saved[i].value == value)
            return calls->saved[i].copy;
    return no_local;
}

static bool add_local(struct calls *calls, const char *type, struct local *local)
{
    *local = (struct local){ type_kind(type), calls->slots };
    calls->slots += value_slots(local->kind);
    return local->kind == VALUE_NONE || array_push(&calls->added, frame_type_of(calls->class, type));
}

static bool save_inputs(struct calls *calls, const struct hook_call *call)
{
    static const char *const types[] = { "I", "J", "F", "D", "Ljava/lang/Object;" };
    for (size_t i = 0; call->name && i < HOOK_MAX_VALUES; i++) {
        uint8_t value = call->values[i];
        enum value_kind kind = incoming(calls, value).kind;
        if (kind == VALUE_NONE || saved_copy(calls, value).kind != VALUE_NONE)
            continue;
        if (calls->saved_count == COUNT_OF(calls->saved))
            return false;
        struct saved_local *saved = &calls->saved[calls->saved_count++];
        saved->value = value;
        if (!add_local(calls, types[kind], &saved->copy))
            return false;
    }
    return true;
}

/* One slot is for the exception in an exit handler. A copy or a result takes up to two. */
static void reserve_stack(struct calls *calls, const struct hook_call *call)
{
    size_t slots = 0;
    FOR_EACH_PARAMETER (type, call->name ? call->descriptor : "()")
        slots += value_slots(type_kind(type));
    calls->stack_slots = MAX(calls->stack_slots, 1 + MAX(slots, 2));
}

bool calls_plan(struct calls *calls, size_t own_slots)
{
    calls->slots = own_slots;
    calls->in_constructor = strcmp(calls->method->name, "<init>") == 0;
    for (size_t i = 0; i < calls->count; i++) {
        const struct hook *hook = calls->choices[i].hook;
        const struct hook_call *source = hook->enter.name ? &hook->enter : &hook->enter_lines;
        if (!add_local(calls, source->name ? descriptor_result(source->descriptor) : "V", &calls->carried[i]))
            return false;
        reserve_stack(calls, &hook->enter);
        const struct hook_call *later[] = { &hook->returned, &hook->threw, &hook->caught, &hook->enter_lines,
                                            &hook->leave_lines };
        for (size_t k = 0; k < COUNT_OF(later); k++) {
            reserve_stack(calls, later[k]);
            if (!save_inputs(calls, later[k]))
                return false;
        }
        calls->sees_throw |= hook->threw.name != NULL;
        calls->reads_finished_this |=
            calls->in_constructor && memchr(hook->returned.values, HOOK_THIS, HOOK_MAX_VALUES);
    }
    return calls->slots <= UINT16_MAX;
}

void calls_release(struct calls *calls)
{
    array_release(&calls->added);
}

/* The short forms matter: the JIT inlines by a method's size in bytes. */
static void put_access(struct buffer *out, enum opcode general, enum opcode short_form, struct local local)
{
    if (local.slot < 4) {
        put_u1(out, short_form + 4 * local.kind + local.slot);
    } else if (local.slot <= UINT8_MAX) {
        put_u1(out, general + local.kind);
        put_u1(out, local.slot);
    } else {
        put_u1(out, OP_WIDE);
        put_u1(out, general + local.kind);
        put_u2(out, local.slot);
    }
}

static void put_load(struct buffer *out, struct local local)
{
    put_access(out, OP_ILOAD, OP_ILOAD_0, local);
}

static void put_store(struct buffer *out, struct local local)
{
    if (local.kind != VALUE_NONE)
        put_access(out, OP_ISTORE, OP_ISTORE_0, local);
}

static void put_zero(struct buffer *out, enum value_kind kind)
{
    put_u1(out, kind == VALUE_REFERENCE ? OP_ACONST_NULL : kind == VALUE_LONG ? OP_LCONST_0 : OP_ICONST_0);
}

/* A call being written. */
struct site {
    const struct calls *calls;
    size_t choice;
    const struct hook_call *call;
    enum value_kind on_top; /* of the operand stack, for the first parameter */
};

static struct local local_of(const struct site *site, uint8_t value)
{
    const struct calls *calls = site->calls;
    const struct hook *hook = calls->choices[site->choice].hook;
    if (site->call == &hook->enter)
        return incoming(calls, value);
    if (value == HOOK_CARRIED)
        return calls->carried[site->choice];
    if (value == HOOK_THIS && calls->in_constructor && site->call == &hook->returned)
        return (struct local){ VALUE_REFERENCE, 0 };
    return saved_copy(calls, value);
}

static void put_value(const struct site *site, size_t position, enum value_kind wanted, struct buffer *out)
{
    uint8_t value = site->call->values[position];
    bool from_stack = position == 0 && (value == HOOK_RESULT || value == HOOK_EXCEPTION);
    struct local local = local_of(site, value);
    enum value_kind kind = from_stack ? site->on_top : value == HOOK_SITE ? VALUE_INT : local.kind;
    int32_t number = site->calls->choices[site->choice].site;
    bool widened = kind == VALUE_INT && wanted == VALUE_LONG;
    if (kind != wanted && !widened) {
        put_zero(out, wanted);
    } else if (from_stack) {
        put_u1(out, kind == VALUE_LONG ? OP_DUP2 : OP_DUP);
    } else if (value == HOOK_SITE) {
        bool small = number == (int16_t)number;
        put_u1(out, small ? OP_SIPUSH : OP_LDC_W);
        put_u2(out, small ? (uint16_t)number : class_add_integer(site->calls->class, number));
    } else {
        put_load(out, local);
    }
    if (widened)
        put_u1(out, OP_I2L);
}

static void put_call(struct site site, struct buffer *out)
{
    const struct hook_call *call = site.call;
    if (!call->name)
        return;
    size_t position = 0;
    FOR_EACH_PARAMETER (type, call->descriptor)
        put_value(&site, position++, type_kind(type), out);
    put_u1(out, OP_INVOKESTATIC);
    put_u2(out, class_add_method(site.calls->class, site.calls->choices[site.choice].hook->runtime_class,
                                 call->name, call->descriptor));
}

void calls_enter(const struct calls *calls, struct buffer *out)
{
    for (size_t i = 0; i < calls->saved_count; i++) {
        put_load(out, incoming(calls, calls->saved[i].value));
        put_store(out, calls->saved[i].copy);
    }
    for (size_t i = 0; i < calls->count; i++) {
        const struct hook *hook = calls->choices[i].hook;
        put_call((struct site){ calls, i, &hook->enter, VALUE_NONE }, out);
        if (!hook->enter.name && calls->carried[i].kind != VALUE_NONE)
            put_zero(out, calls->carried[i].kind);
        put_store(out, calls->carried[i]);
    }
}

void calls_returned(const struct calls *calls, struct buffer *out)
{
    enum value_kind result = type_kind(descriptor_result(calls->method->descriptor));
    for (size_t i = calls->count; i--;)
        put_call((struct site){ calls, i, &calls->choices[i].hook->returned, result }, out);
}

void calls_threw(const struct calls *calls, struct buffer *out)
{
    for (size_t i = calls->count; i--;)
        put_call((struct site){ calls, i, &calls->choices[i].hook->threw, VALUE_REFERENCE }, out);
}

void calls_caught(const struct calls *calls, struct buffer *out)
{
    for (size_t i = 0; i < calls->count; i++)
        put_call((struct site){ calls, i, &calls->choices[i].hook->caught, VALUE_REFERENCE }, out);
}

void calls_cross_lines(const struct calls *calls, size_t choice, bool inwards, struct buffer *out)
{
    const struct hook *hook = calls->choices[choice].hook;
    put_call((struct site){ calls, choice, inwards ? &hook->enter_lines : &hook->leave_lines, VALUE_NONE },
             out);
    put_store(out, calls->carried[choice]);
}
