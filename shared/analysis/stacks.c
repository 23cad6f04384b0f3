#include "analysis/stacks.h"

#include "analysis/libraries.h"

#include <limits.h>

size_t stack_innermost_first(struct stack stack, uint32_t frames[STACK_MAX_DEPTH])
{
    size_t depth = 0;
    for (uint32_t node = stack.node; node; node = stack.nodes[node].parent)
        frames[depth++] = stack.nodes[node].frame;
    return depth;
}

uint32_t stack_telling_frame(const struct recording *recording, struct stack stack)
{
    const struct symbols *symbols = &recording->symbols;
    uint32_t best = 0;
    unsigned best_place = UINT_MAX;
    for (uint32_t node = stack.node; node && best_place; node = stack.nodes[node].parent) {
        uint32_t frame = stack.nodes[node].frame, method = symbols->frames.items[frame].method;
        enum label_kind kind = method_label_kind(symbols, method);
        unsigned place =
            kind * 2 + (kind == LABEL_JDK &&
                        class_is_plumbing(recording_text(recording, symbols->methods.items[method].owner)));
        if (place < best_place) {
            best_place = place;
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
