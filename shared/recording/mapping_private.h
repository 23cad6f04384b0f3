#pragma once

#include "recording/mapping.h"

#include <string.h>

/* One line such as "12:14:void shop.Cart.add(int):30:32 -> a". */
struct mapped_method {
    uint32_t owner; /* strings of the mapping */
    uint32_t name;
    uint32_t first_line; /* as obfuscated, if `has_lines` */
    uint32_t last_line;
    uint32_t original_line; /* of `first_line` */
    uint32_t next;          /* the next with the same obfuscated name: an index plus one, or 0 */
    bool has_lines;
    bool lines_advance; /* otherwise all its lines are `original_line` */
    bool is_inlined;    /* into `next` */
};

/* Keys are hashes of obfuscated names. */
struct mapping {
    struct strings strings;
    struct map classes;       /* to the original name */
    struct map fields;        /* likewise */
    struct map first_methods; /* to an index plus one */
    ARRAY(struct mapped_method) methods;
};

static inline uint64_t mapping_member_key(uint64_t class_key, const char *name)
{
    return hash_word(class_key) + hash_bytes(name, strlen(name));
}
