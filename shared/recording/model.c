#include "recording/model.h"

#include <string.h>

void symbols_init(struct symbols *symbols)
{
    *symbols = (struct symbols){ 0 };
    symbols->failed = !array_push(&symbols->methods, (struct method){ .kind = METHOD_MARKER }) ||
                      !array_push(&symbols->frames, (struct frame){ 0 });
}

void symbols_release(struct symbols *symbols)
{
    strings_release(&symbols->strings);
    array_release(&symbols->methods);
    array_release(&symbols->frames);
    map_release(&symbols->method_ids);
    map_release(&symbols->frame_ids);
}

uint32_t symbols_method(struct symbols *symbols, struct method method)
{
    uint64_t key = map_pair(method.owner, method.name) ^ (uint64_t)method.kind << 62;
    uint32_t id = map_get(&symbols->method_ids, key);
    if (id)
        return id;
    id = (uint32_t)symbols->methods.count;
    if (array_push(&symbols->methods, method) && map_put(&symbols->method_ids, key, id))
        return id;
    symbols->failed = true;
    return 0;
}

uint32_t symbols_frame(struct symbols *symbols, uint32_t method, uint32_t line)
{
    uint32_t id = map_get(&symbols->frame_ids, map_pair(method, line));
    if (id)
        return id;
    id = (uint32_t)symbols->frames.count;
    if (array_push(&symbols->frames, (struct frame){ method, line }) &&
        map_put(&symbols->frame_ids, map_pair(method, line), id))
        return id;
    symbols->failed = true;
    return 0;
}

size_t symbols_bytes(const struct symbols *symbols)
{
    return strings_bytes(&symbols->strings) + array_bytes(&symbols->methods) + array_bytes(&symbols->frames) +
           map_bytes(&symbols->method_ids) + map_bytes(&symbols->frame_ids);
}

size_t stack_frames(const struct stack_node *nodes, uint32_t stack, uint32_t frames[STACK_MAX_DEPTH])
{
    size_t depth = 0;
    for (uint32_t node = stack; node; node = nodes[node].parent)
        depth++;
    size_t at = depth;
    for (uint32_t node = stack; node; node = nodes[node].parent)
        frames[--at] = nodes[node].frame;
    return depth;
}

bool kind_counts_calls(const char *kind)
{
    return strcmp(kind, KIND_TRACE) == 0 || strcmp(kind, KIND_CALLS) == 0 || strcmp(kind, KIND_REGIONS) == 0;
}
