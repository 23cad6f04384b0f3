/* Writes HPROF dumps of made-up heaps. Object i has the id hprof_id(i), and 0 is null. */
#pragma once

#include "base/buffer.h"
#include "heap/heap.h"

/* In the layout that is assumed where addresses tell nothing. */
enum { HPROF_LINK_BYTES = 24 };

/* Begin with { .id_size = 4 or 8 }. */
struct hprof {
    unsigned id_size;
    struct buffer bytes;
    struct buffer segment;
};

uint64_t hprof_id(uint32_t object);
void hprof_begin(struct hprof *hprof);
/* A demo.Link, whose fields are `next`, `value` and an int. */
void hprof_link(struct hprof *hprof, uint32_t object, uint32_t next, uint32_t value);
void hprof_weak(struct hprof *hprof, uint32_t object, uint32_t referent);
void hprof_array(struct hprof *hprof, uint32_t object, const uint32_t *elements, size_t count);
/* A String, and its bytes as the next object. */
void hprof_string(struct hprof *hprof, uint32_t object, const char *text);
void hprof_root(struct hprof *hprof, uint32_t object);
void hprof_end(struct hprof *hprof);
void hprof_release(struct hprof *hprof);

/* Ends the dump, and analyses it. */
struct heap *hprof_load(struct hprof *hprof);
uint32_t hprof_find(const struct heap *heap, uint32_t object);
