/* Objects, values, roots and paths in words. What comes from the heap is not made harmless here. */
#pragma once

#include "heap/objects.h"

/* "java.util.HashMap", "byte[4096]" or "class shop.Orders". */
void describe_object(const struct heap *heap, uint32_t object, struct buffer *out);
/* What tells it from others of its class, if anything: a string's text, a number, a name, a size. */
void describe_content(const struct heap *heap, uint32_t object, struct buffer *out);
/* A primitive's value, or "null". Nothing for a reference to an object in the dump. */
void describe_value(struct slot slot, struct buffer *out);
/* "table", "[12]" or "referent (weak)". */
void describe_slot(struct slot slot, struct buffer *out);
/* The field to look for in the source: the last on the object's path that is static or the application's own,
 * as "shop.Orders.pending". Else the root. */
void describe_owner(const struct heap *heap, uint32_t object, struct buffer *out);
/* "local variable in shop.Orders.place:41, thread main". Empty for a class, which is plainly a root. */
void describe_root(const struct heap *heap, uint32_t object, struct buffer *out);

/* A number that objects with the same owning field share, and that is quick to find. */
uint64_t owner_key(const struct heap *heap, uint32_t object);

enum { PATH_STEPS = 40 };

struct path_step {
    uint32_t object;
    struct slot slot; /* of the object before it; zero for the root */
    bool is_static;
    uint32_t skipped; /* objects left out before this one: the rest of a run of one class, or a long middle */
};

/* From a root down to the object. Empty if none leads there. */
struct path {
    struct path_step steps[PATH_STEPS];
    size_t count;
};

void path_find(const struct heap *heap, uint32_t object, struct path *path);
/* "static orders", ".table" or "[12]"; for the root, its description. */
void describe_step(const struct heap *heap, const struct path_step *step, struct buffer *out);
