#include "support/idle_hooks.h"

#define RUNTIME "java/lang/IdleHooks"
#define OBJECT "Ljava/lang/Object;"

static const struct hook with_objects = {
    RUNTIME,
    { "enter", "(I" OBJECT OBJECT "J)" OBJECT, { HOOK_SITE, HOOK_THIS, HOOK_ARGUMENT(0), HOOK_ARGUMENT(1) } },
    { "see",
      "(" OBJECT OBJECT OBJECT "J)V",
      { HOOK_RESULT, HOOK_CARRIED, HOOK_ARGUMENT(1), HOOK_ARGUMENT(0) } },
    { "see", "(" OBJECT OBJECT OBJECT "J)V", { HOOK_EXCEPTION, HOOK_CARRIED, HOOK_THIS, HOOK_SITE } },
    { "caught", "(Ljava/lang/Throwable;)V", { HOOK_EXCEPTION } },
};
static const struct hook with_lines = {
    RUNTIME,
    .returned = { "see", "(JJ" OBJECT ")V", { HOOK_RESULT, HOOK_CARRIED, HOOK_THIS } },
    .enter_lines = { "cross", "(J)J", { HOOK_CARRIED } },
    .leave_lines = { "cross", "(J)J", { HOOK_CARRIED } },
};

static bool considers(void *context, const struct class_method *method)
{
    (void)context;
    (void)method;
    return true;
}

static size_t choose(void *context, const struct class_method *method, const struct code *code,
                     struct hook_choice *choices)
{
    (void)context;
    (void)method;
    uint16_t middle = code->places[code->length / 2].line;
    choices[0] = (struct hook_choice){ &with_objects, (int32_t)code->length * 1000 };
    choices[1] = (struct hook_choice){ &with_lines, 0, middle, middle + 2 };
    return 2;
}

static void report(void *context, const struct class_method *method, const char *reason)
{
    struct rewrite_tally *tally = context;
    tally->rewritten += !reason;
    tally->skipped += reason != NULL;
    if (reason)
        error_set(&tally->last_reason, "%s: %s", method->name, reason);
}

bool rewrite_with_idle_hooks(const uint8_t *bytes, size_t length, struct buffer *out,
                             struct rewrite_tally *tally, struct error *error)
{
    struct class_file class;
    bool done = class_file_parse(&class, bytes, length, error) &&
                rewrite_class(&class, &(struct rewrite_plan){ considers, choose, report, tally }, out, error);
    class_file_release(&class);
    return done;
}
