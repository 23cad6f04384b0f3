/* Bytes being written, and bytes being read. Both remember a failure, so callers check once at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed buffer is empty. Once anything was appended, a NUL follows the last byte. */
struct buffer {
    uint8_t *data;
    size_t length;
    size_t capacity;
    bool failed; /* memory ran out; later appends are ignored */
};

void buffer_release(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
/* Returns room for `extra` bytes after the end, or NULL. Follow with buffer_commit. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_commit(struct buffer *buffer, size_t written);
void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_varint(struct buffer *buffer, uint64_t value);
void buffer_signed(struct buffer *buffer, int64_t value);
/* The content as a C string; never NULL. */
const char *buffer_text(const struct buffer *buffer);
/* Drops the first `length` bytes. */
void buffer_consume(struct buffer *buffer, size_t length);

struct reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed; /* a read passed the end; it and all later reads yield 0 */
};

static inline struct reader reader_of(const void *bytes, size_t length)
{
    return (struct reader){ .at = bytes, .end = length ? (const uint8_t *)bytes + length : bytes };
}

static inline size_t reader_left(const struct reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

uint64_t reader_long_varint(struct reader *reader);

static inline uint64_t reader_varint(struct reader *reader)
{
    if (reader->at < reader->end && *reader->at < 0x80)
        return *reader->at++;
    return reader_long_varint(reader);
}

static inline int64_t reader_signed(struct reader *reader)
{
    uint64_t zigzag = reader_varint(reader);
    return (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

/* Returns the next `length` bytes, or NULL. */
const uint8_t *reader_bytes(struct reader *reader, size_t length);
