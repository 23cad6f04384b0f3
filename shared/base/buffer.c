#include "base/buffer.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_VARINT_BYTES = 10 };

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}

void buffer_clear(struct buffer *buffer)
{
    buffer->failed = false;
    buffer_consume(buffer, buffer->length);
}

uint8_t *buffer_reserve(struct buffer *buffer, size_t extra)
{
    size_t needed = 0;
    if (buffer->failed || __builtin_add_overflow(buffer->length + 1, extra, &needed)) {
        buffer->failed = true;
        return NULL;
    }
    if (needed > buffer->capacity)
        buffer->data = array_grow(buffer->data, &buffer->capacity, needed, 1);
    buffer->failed = needed > buffer->capacity;
    return buffer->failed ? NULL : buffer->data + buffer->length;
}

void buffer_commit(struct buffer *buffer, size_t written)
{
    buffer->length += written;
    buffer->data[buffer->length] = 0;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    uint8_t *room = buffer_reserve(buffer, length);
    if (!room)
        return;
    if (length)
        memcpy(room, bytes, length);
    buffer_commit(buffer, length);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    buffer_append(buffer, text, (size_t)length);
    free(text);
}

void buffer_varint(struct buffer *buffer, uint64_t value)
{
    uint8_t *room = buffer_reserve(buffer, MAX_VARINT_BYTES);
    if (!room)
        return;
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        room[length++] = (uint8_t)(value | 0x80);
    room[length++] = (uint8_t)value;
    buffer_commit(buffer, length);
}

void buffer_signed(struct buffer *buffer, int64_t value)
{
    buffer_varint(buffer, ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0));
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->length ? (const char *)buffer->data : "";
}

void buffer_consume(struct buffer *buffer, size_t length)
{
    if (!length)
        return;
    buffer->length -= length;
    memmove(buffer->data, buffer->data + length, buffer->length + 1);
}

static void reader_fail(struct reader *reader)
{
    reader->failed = true;
    reader->at = reader->end;
}

uint64_t reader_long_varint(struct reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader_fail(reader);
    return 0;
}

const uint8_t *reader_bytes(struct reader *reader, size_t length)
{
    if (reader->failed || length > reader_left(reader)) {
        reader_fail(reader);
        return NULL;
    }
    const uint8_t *bytes = reader->at;
    reader->at += length;
    return bytes;
}
