/* Turns raw frames into a writer's stack. What an address stands for is worked out once and kept for the
 * length of a segment, which also bounds these tables. Only with the history locked. */
#pragma once

#include "jvm/walker.h"

struct raw_stack {
    const struct raw_frame *frames;
    size_t depth;
    uint32_t epoch;    /* unloading_epoch() when it was walked */
    const char *root;  /* a marker to put below it, or NULL */
    bool virtual_only; /* leave out the carrier's frames */
    bool from_hook; /* leave out the hook's frames, and those that construct this class, unless it is NULL */
    const char *constructed;
};

/* Before each batch. `jni` is needed only if the walker's names_need_jvm. */
void stack_namer_begin(struct writer *writer, JNIEnv *jni);
uint32_t stack_namer_name(const struct raw_stack *stack);
/* The function around a RAW_NATIVE frame, or "". */
void stack_namer_native_name(struct raw_frame frame, char *name, size_t size);
size_t stack_namer_bytes(void);
