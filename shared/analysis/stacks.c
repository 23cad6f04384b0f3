#include "analysis/stacks.h"

#include "analysis/labels.h"

#include <limits.h>
#include <string.h>

size_t stack_innermost_first(struct stack stack, uint32_t frames[STACK_MAX_DEPTH])
{
    size_t depth = 0;
    for (uint32_t node = stack.node; node; node = stack.nodes[node].parent)
        frames[depth++] = stack.nodes[node].frame;
    return depth;
}

/* How the JDK puts a thread to sleep, which says nothing of what the thread waits for. */
static bool is_plumbing(const struct symbols *symbols, uint32_t method)
{
    static const char *const prefixes[] = { "jdk.internal.", "sun.misc.", "java.lang.Object",
                                            "java.util.concurrent.locks." };
    const char *owner = strings_text(&symbols->strings, symbols->methods.items[method].owner);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(owner, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

uint32_t stack_telling_frame(const struct recording *recording, struct stack stack)
{
    const struct symbols *symbols = &recording->symbols;
    uint32_t best = 0;
    unsigned best_place = UINT_MAX;
    for (uint32_t node = stack.node; node && best_place; node = stack.nodes[node].parent) {
        uint32_t frame = stack.nodes[node].frame, method = symbols->frames.items[frame].method;
        enum label_kind kind = method_label_kind(symbols, method);
        unsigned place = kind * 2 + (kind == LABEL_JDK && is_plumbing(symbols, method));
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
