/* A hook: the calls that the rewriter puts into a method. They go to public static methods of a runtime class
 * (see runtime.h), which must not throw. */
#pragma once

#include <stdint.h>

/* What a call passes for a parameter. A value that the method lacks, or that does not fit the parameter, is
 * passed as null or 0, so one hook can serve several overloads. Booleans, bytes, chars, shorts and ints fit
 * an int or a long; every reference fits an Object. */
enum hook_value {
    HOOK_THIS = 1,  /* null in a static method, and in a constructor's `enter`, `threw` and `caught` */
    HOOK_SITE,      /* an int constant of the feature's choice */
    HOOK_CARRIED,   /* what `enter` returned in this very call of the method */
    HOOK_RESULT,    /* for `returned`, and only as its first parameter */
    HOOK_EXCEPTION, /* for `threw` and `caught`, and only as the first parameter; a Throwable or an Object */
    HOOK_FIRST_ARGUMENT,
};

/* The method's argument, counted from 0 without `this`, as it was on entry. */
#define HOOK_ARGUMENT(index) (HOOK_FIRST_ARGUMENT + (index))

enum { HOOK_MAX_VALUES = 16 };

struct hook_call {
    const char *name;       /* NULL for no call */
    const char *descriptor; /* parameters are I, J, Ljava/lang/Object; or the type that `enter` returns */
    uint8_t values[HOOK_MAX_VALUES];
};

/* `enter` may return an int, a long or a reference; the others return nothing. After `enter`, exactly one of
 * `returned` and `threw` follows, even if the hook is removed meanwhile. The one exception is the JVM's: when
 * a constructor's super(...) or this(...) throws, no handler of that constructor may see it. */
struct hook {
    const char *runtime_class; /* as "java/lang/JspikeFiles" */
    struct hook_call enter;
    struct hook_call returned;
    struct hook_call threw;
    struct hook_call caught; /* at the start of the method's own catch blocks */
    /* For a range of lines, in place of `enter`: both take the carried value, which is 0 at first, and return
     * its next one. They run wherever control may have crossed into or out of the range, and so at times when
     * it has not. */
    struct hook_call enter_lines;
    struct hook_call leave_lines;
};

/* What a method gets. */
struct hook_choice {
    const struct hook *hook;
    int32_t site;
    uint16_t first_line; /* for a hook with enter_lines */
    uint16_t last_line;
};
