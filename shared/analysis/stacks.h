/* Single stacks, such as a thread's at a moment. */
#pragma once

#include "recording/recording.h"

/* A stack that lies in a segment, so it is valid until the recording changes. Depth 0 if unknown. */
struct stack {
    const struct stack_node *nodes;
    uint32_t node;
};

/* Fills frames (indexes into the recording's symbols) innermost first, and returns the depth. Their names
 * come from frame_append_name() and method_label_kind(). */
size_t stack_innermost_first(struct stack stack, uint32_t frames[STACK_MAX_DEPTH]);
/* The innermost frame that is the application's, or failing that a library's or the JDK's; 0 if none. */
uint32_t stack_telling_frame(const struct recording *recording, struct stack stack);

/* The same for equal stacks, in whichever segments they lie. */
uint64_t stack_hash(struct stack stack);
/* Appends "pkg.Class.method:12", and returns the length of "pkg.". */
size_t frame_append_name(struct buffer *out, const struct recording *recording, uint32_t frame);
