/* The numbers of a class file. */
#pragma once

#include "base/buffer.h"

static inline uint16_t u2_at(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t u4_at(const uint8_t *at)
{
    return (uint32_t)u2_at(at) << 16 | u2_at(at + 2);
}

static inline uint8_t read_u1(struct reader *in)
{
    const uint8_t *at = reader_bytes(in, 1);
    return at ? *at : 0;
}

static inline uint16_t read_u2(struct reader *in)
{
    const uint8_t *at = reader_bytes(in, 2);
    return at ? u2_at(at) : 0;
}

static inline uint32_t read_u4(struct reader *in)
{
    const uint8_t *at = reader_bytes(in, 4);
    return at ? u4_at(at) : 0;
}

/* The next `length` bytes as a reader of their own, which has failed if they are not all there. */
static inline struct reader read_part(struct reader *in, size_t length)
{
    const uint8_t *at = reader_bytes(in, length);
    return at ? reader_of(at, length) : (struct reader){ .failed = true };
}

static inline void put_u1(struct buffer *out, size_t value)
{
    buffer_append(out, &(uint8_t){ (uint8_t)value }, 1);
}

static inline void put_u2(struct buffer *out, size_t value)
{
    buffer_append(out, (uint8_t[]){ (uint8_t)(value >> 8), (uint8_t)value }, 2);
}

static inline void put_u4(struct buffer *out, size_t value)
{
    put_u2(out, value >> 16);
    put_u2(out, value);
}

static inline void patch_u2(struct buffer *out, size_t at, size_t value)
{
    if (out->failed)
        return;
    out->data[at] = (uint8_t)(value >> 8);
    out->data[at + 1] = (uint8_t)value;
}

/* Writes an attribute's head, and returns what end_attribute needs to fill in its length. */
static inline size_t begin_attribute(struct buffer *out, uint16_t name)
{
    put_u2(out, name);
    put_u4(out, 0);
    return out->length;
}

static inline void end_attribute(struct buffer *out, size_t start)
{
    patch_u2(out, start - 4, (out->length - start) >> 16);
    patch_u2(out, start - 2, out->length - start);
}
