/*
 * A heap dump, analysed. The objects' contents stay in the file, which is mapped; memory holds a few numbers
 * for each. Objects are numbered from 1 in the order of the file. Number 0 stands for null, and in the graph
 * for the one root that refers to all GC roots. A loaded heap never changes, so any thread may read it.
 */
#pragma once

#include "base/buffer.h"
#include "base/progress.h"
#include "base/strings.h"
#include "heap/addresses.h"

#define HEAP_UNREACHED UINT32_MAX
#define HEAP_NO_MEMORY "out of memory; the analysis takes about 60 bytes for each object in the dump"

/* The numbers are HPROF's. */
enum value_kind {
    VALUE_REFERENCE = 2,
    VALUE_BOOLEAN = 4,
    VALUE_CHAR,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_BYTE,
    VALUE_SHORT,
    VALUE_INT,
    VALUE_LONG,
    VALUE_KINDS
};

enum shape { SHAPE_CLASS = 0x20, SHAPE_INSTANCE, SHAPE_OBJECT_ARRAY, SHAPE_PRIMITIVE_ARRAY };

struct heap_field {
    const char *name;
    enum value_kind kind;
    bool weak;   /* the collector does not keep an object for its sake */
    uint64_t at; /* a static field's place in the file */
};

struct heap_totals {
    int64_t count;
    int64_t shallow;
    int64_t retained;
};

/* Type 0 is none. */
struct heap_type {
    const char *name; /* as pkg.Class$Inner or byte[] */
    uint64_t id, super_id, loader_id;
    uint32_t super;
    uint32_t object; /* its class object, or 0 */
    uint32_t loader; /* 0 for the boot loader */
    bool permanent;  /* the JDK's own loaders defined it, so it is never unloaded and counts as a root */
    uint32_t first_static, first_field, end_field; /* in `fields`; inherited ones are not among them */
    uint64_t references, primitive_bytes;          /* of an instance, inherited fields included */
    uint64_t padding[2];       /* in a padded layout with references of 4 and of 8 bytes */
    struct heap_totals totals; /* of its reachable instances */
};

/* Of several that hold one object, the first says most. */
enum root_kind {
    ROOT_CLASS,
    ROOT_THREAD, /* this one and the next three belong to a thread */
    ROOT_LOCAL_VARIABLE,
    ROOT_JNI_LOCAL,
    ROOT_NATIVE_STACK,
    ROOT_JNI_GLOBAL,
    ROOT_MONITOR,
    ROOT_UNKNOWN,
};

struct heap_root {
    uint64_t id;
    enum root_kind kind;
    uint32_t thread; /* its serial number */
    uint32_t detail; /* a thread's stack trace, or a local's depth in it */
    uint32_t object;
};

/* How the JVM laid objects out. A dump does not say, but its addresses give it away. */
struct heap_layout {
    unsigned reference, header, array_header;
    bool padded; /* each class's own fields take a whole number of references, as before JDK 15 */
    unsigned alignment;
};

struct heap {
    const uint8_t *bytes; /* the HPROF data */
    size_t size;
    void *mapping; /* NULL if the bytes are borrowed */
    size_t mapping_size;
    unsigned id_size;
    int64_t taken; /* microseconds since 1970 */
    struct heap_layout layout;

    struct strings names;
    struct map name_ids;           /* from the dump's string ids */
    struct map serial_names;       /* from a class's serial number to its name */
    struct map frames, traces;     /* from an id or serial number to a place in `records`, from 1 */
    ARRAY(struct reader) records;  /* stack frames and traces */
    ARRAY(struct heap_type) types; /* those of primitive arrays are numbered by their value_kind */
    struct map type_ids;
    uint32_t class_type, unknown_type;
    ARRAY(struct heap_field) fields;
    ARRAY(struct heap_root) roots;
    struct addresses addresses;

    uint32_t count; /* of objects, and the root */
    ARRAY(uint64_t) offsets;
    uint32_t *type;
    uint32_t *first_edge; /* one more than `count` */
    ARRAY(uint32_t) edges;
    uint32_t *holder;    /* the one before it on a shortest path from a root, or HEAP_UNREACHED */
    uint32_t *dominator; /* the nearest object that all paths pass through; 0 also if unreached */
    uint32_t *first_child, *next_sibling; /* the dominator tree */
    int64_t *retained;

    struct heap_totals reachable, unreachable;
};

/* An HPROF file or a memory snapshot, either perhaps gzipped. */
struct heap *heap_open(const char *path, struct progress *progress, struct error *error);
/* Borrows the HPROF data, which need not be trusted. */
struct heap *heap_read(const void *bytes, size_t size, struct progress *progress, struct error *error);
void heap_free(struct heap *heap);
/* By its first bytes or its name: whether the file is for heap_open alone, rather than a snapshot. */
bool heap_is_dump(const char *path);

static inline bool heap_reaches(const struct heap *heap, uint32_t object)
{
    return heap->holder[object] != HEAP_UNREACHED;
}

static inline const struct heap_type *heap_type_of(const struct heap *heap, uint32_t object)
{
    return &heap->types.items[heap->type[object]];
}

/* The object after this one in a walk of all that `top` retains, or 0 at the end. It begins with `top`. */
uint32_t heap_next_retained(const struct heap *heap, uint32_t top, uint32_t object);
