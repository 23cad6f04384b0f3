/* What is in an object. */
#pragma once

#include "heap/heap.h"

struct object {
    enum shape shape;
    uint64_t id;
    uint64_t class_id;       /* of an instance or an array of objects */
    enum value_kind element; /* of an array */
    uint32_t length;         /* an array's elements, or an instance's bytes */
    const uint8_t *data;
    size_t data_size;
};

struct object object_at(const struct heap *heap, uint32_t object);
/* The bytes that it takes in the JVM. */
int64_t object_shallow(const struct heap *heap, uint32_t object);
int64_t object_size_in(const struct heap *heap, uint32_t object, struct heap_layout layout);
/* The type that a class object stands for; NULL for other objects. */
const struct heap_type *object_as_class(const struct heap *heap, uint32_t object);
/* Whether it is an instance of this class or of a subclass. */
bool object_is(const struct heap *heap, uint32_t object, const char *class_name);

/* A field, a static field or an element. */
struct slot {
    const char *name; /* NULL for an element */
    uint32_t index;
    enum value_kind kind;
    bool weak;
    uint64_t bits;
    uint32_t target; /* of a reference; 0 for null, and for what the dump lacks */
};

struct slots {
    const struct heap *heap;
    struct object object;
    const struct heap_type *type; /* whose fields are being read */
    uint32_t next, end;
    uint32_t class_object; /* an object keeps its class loaded, which is its last slot unless this is 0 */
    struct slot slot;
};

/* for (struct slots each = slots_of(heap, object); slots_next(&each);) use(each.slot); */
struct slots slots_of(const struct heap *heap, uint32_t object);
bool slots_next(struct slots *slots);

/* All zero if the object is null or has no such field. */
struct slot object_field(const struct heap *heap, uint32_t object, const char *name);
/* The slot by which one object refers to another, a strong one if there is any. */
struct slot object_link(const struct heap *heap, uint32_t from, uint32_t to);
