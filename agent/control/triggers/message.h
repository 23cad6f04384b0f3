/* A message's text, with its ${MACROS} filled in. */
#pragma once

#include "base/buffer.h"
#include "jvm/jvm.h"

/* JspikeTriggers.java passes on this many of a method's arguments. */
enum { WATCHED_ARGUMENTS = 6 };

/* The call that fired a method's trigger. A value is a reference or a number, as its type says. */
struct watched_call {
    jmethodID method;
    jobject self;
    jobject references[WATCHED_ARGUMENTS];
    int64_t numbers[WATCHED_ARGUMENTS];
    bool returned;
    jobject result;
    int64_t result_number;
    jobject exception;
};

/* Runs toString of the application's objects where a macro asks for it. `call` may be NULL. An unknown macro
 * stays as it is written. */
void message_expand(JNIEnv *jni, const char *message, const struct watched_call *call, struct buffer *out);
