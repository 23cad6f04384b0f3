#include "base/strings.h"

#include <string.h>

enum { BLOCK_BYTES = 32 * 1024 };

struct string_block {
    struct string_block *previous;
    size_t used;
    size_t size;
    char bytes[];
};

static const char *copy(struct strings *strings, const char *text, size_t length)
{
    struct string_block *block = strings->block;
    if (!block || block->size - block->used <= length) {
        size_t size = MAX((size_t)BLOCK_BYTES, length + 1);
        block = malloc(sizeof *block + size);
        if (!block)
            return NULL;
        *block = (struct string_block){ .previous = strings->block, .size = size };
        strings->block = block;
        strings->block_bytes += size;
    }
    char *kept = memcpy(block->bytes + block->used, text, length);
    kept[length] = 0;
    block->used += length + 1;
    return kept;
}

/* Two texts with one hash take neighbouring keys. Leaves `key` at the first free one if the text is absent.
 */
static uint32_t search(const struct strings *strings, const char *text, size_t length, uint64_t *key)
{
    *key = hash_bytes(text, length);
    for (uint32_t id = 0; (id = map_get(&strings->by_hash, *key)); ++*key) {
        const char *known = strings_text(strings, id);
        if (strncmp(known, text, length) == 0 && !known[length])
            return id;
    }
    return 0;
}

uint32_t strings_find(const struct strings *strings, const char *text, size_t length)
{
    return search(strings, text, length, &(uint64_t){ 0 });
}

uint32_t strings_intern(struct strings *strings, const char *text, size_t length)
{
    uint64_t key = 0;
    uint32_t id = length ? search(strings, text, length, &key) : 0;
    if (id || !length)
        return id;
    const char *kept = copy(strings, text, length);
    if (!kept || !array_push(&strings->texts, kept) ||
        !map_put(&strings->by_hash, key, (uint32_t)strings->texts.count)) {
        strings->failed = true;
        return 0;
    }
    return (uint32_t)strings->texts.count;
}

uint32_t strings_intern_text(struct strings *strings, const char *text)
{
    return text ? strings_intern(strings, text, strlen(text)) : 0;
}

size_t strings_bytes(const struct strings *strings)
{
    return strings->block_bytes + array_bytes(&strings->texts) + map_bytes(&strings->by_hash);
}

void strings_release(struct strings *strings)
{
    while (strings->block) {
        struct string_block *previous = strings->block->previous;
        free(strings->block);
        strings->block = previous;
    }
    array_release(&strings->texts);
    map_release(&strings->by_hash);
    *strings = (struct strings){ 0 };
}
