#include "analysis/stacks.h"

#include "analysis/labels.h"

size_t stack_innermost_first(struct stack stack, uint32_t frames[STACK_MAX_DEPTH])
{
    size_t depth = 0;
    for (uint32_t node = stack.node; node; node = stack.nodes[node].parent)
        frames[depth++] = stack.nodes[node].frame;
    return depth;
}

uint32_t stack_telling_frame(const struct recording *recording, struct stack stack)
{
    uint32_t best = 0;
    enum label_kind best_kind = LABEL_GROUP;
    for (uint32_t node = stack.node; node && best_kind != LABEL_APPLICATION;
         node = stack.nodes[node].parent) {
        uint32_t frame = stack.nodes[node].frame;
        enum label_kind kind =
            method_label_kind(&recording->symbols, recording->symbols.frames.items[frame].method);
        if (kind < best_kind) {
            best_kind = kind;
            best = frame;
        }
    }
    return best;
}

uint64_t stack_hash(struct stack stack)
{
    uint64_t hash = 0;
    for (uint32_t node = stack.node; node; node = stack.nodes[node].parent)
        hash = hash_word(hash + stack.nodes[node].frame + 1);
    return hash;
}

size_t frame_append_name(struct buffer *out, const struct recording *recording, uint32_t frame)
{
    struct frame entry = recording->symbols.frames.items[frame];
    return method_append_name(out, &recording->symbols, entry.method, entry.line);
}
