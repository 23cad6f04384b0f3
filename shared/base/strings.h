/* Interned strings with dense ids. Id 0 is "". A zeroed table is empty. */
#pragma once

#include "base/array.h"
#include "base/map.h"

struct string_block;

struct strings {
    ARRAY(const char *) texts; /* by id, less one */
    struct map by_hash;
    struct string_block *block;
    size_t block_bytes;
    bool failed; /* memory ran out, and some string got id 0 */
};

/* The text is copied, and must hold no NUL. */
uint32_t strings_intern(struct strings *strings, const char *text, size_t length);
uint32_t strings_intern_text(struct strings *strings, const char *text);
/* 0 if it is absent. */
uint32_t strings_find(const struct strings *strings, const char *text, size_t length);
size_t strings_bytes(const struct strings *strings);
void strings_release(struct strings *strings);

/* The pointer stays valid until the table is released. */
static inline const char *strings_text(const struct strings *strings, uint32_t id)
{
    return id ? strings->texts.items[id - 1] : "";
}
