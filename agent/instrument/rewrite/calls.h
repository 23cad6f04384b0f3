/* The instructions that call a method's hooks, and the locals that those need. */
#pragma once

#include "instrument/hook.h"
#include "instrument/rewrite/descriptor.h"
#include "instrument/rewrite/frames.h"

enum { MAX_HOOKS_PER_METHOD = 32 };

struct local {
    enum value_kind kind;
    size_t slot;
};

struct calls {
    struct class_file *class;
    const struct class_method *method;
    const struct hook_choice *choices; /* the outermost first */
    size_t count;
    bool in_constructor;

    size_t slots;       /* the method's locals and ours */
    size_t stack_slots; /* that the calls need above what the method does */
    frame_types added;
    struct local carried[MAX_HOOKS_PER_METHOD];
    /* Copies of `this` and of arguments, as the method may reuse their slots. */
    struct saved_local {
        uint8_t value;
        struct local copy;
    } saved[MAX_HOOKS_PER_METHOD];
    size_t saved_count;

    bool sees_throw;
    bool reads_finished_this; /* a constructor's `returned` takes `this`, which cannot be copied on entry */
};

/* Set the first four fields, and zero the rest. False if the hooks need too much. */
bool calls_plan(struct calls *calls, size_t own_slots);
void calls_release(struct calls *calls);

void calls_enter(const struct calls *calls, struct buffer *out);
/* These leave the operand stack as it is: with the result, or the exception, on top. */
void calls_returned(const struct calls *calls, struct buffer *out);
void calls_threw(const struct calls *calls, struct buffer *out);
void calls_caught(const struct calls *calls, struct buffer *out);
void calls_cross_lines(const struct calls *calls, size_t choice, bool inwards, struct buffer *out);
