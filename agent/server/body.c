#include "server/body.h"

#include "base/array.h"

#include <string.h>

/* Enough for a full body in chunks of one byte. */
enum { MAX_FRAMING_BYTES = 6 * BODY_MAX_BYTES };

/* Sets `left` from a number that one of `enders`, or the end of the text, must follow. */
static bool take_size(struct body *body, const char *text, int base, const char *enders)
{
    size_t digits = strspn(text, base == 10 ? "0123456789" : "0123456789abcdefABCDEF");
    unsigned long long size = strtoull(text, NULL, base);
    if (digits == 0 || !strchr(enders, text[digits]))
        body->state = BODY_MALFORMED;
    else if (size > BODY_MAX_BYTES - body->content.length)
        body->state = BODY_TOO_LARGE;
    else
        body->left = size;
    return body->state == BODY_INCOMPLETE;
}

void body_init(struct body *body, const char *content_length, const char *transfer_encoding)
{
    *body = (struct body){ .part = transfer_encoding ? PART_SIZE_LINE : PART_WHOLE };
    if (transfer_encoding) {
        if (content_length || strcasecmp(transfer_encoding, "chunked") != 0)
            body->state = BODY_MALFORMED;
    } else if (take_size(body, content_length ? content_length : "0", 10, "") && body->left == 0) {
        body->state = BODY_COMPLETE;
    }
}

static void take_line(struct body *body)
{
    bool empty = body->line[0] == '\0';
    if (body->part == PART_SIZE_LINE) {
        if (take_size(body, body->line, 16, "; \t"))
            body->part = body->left ? PART_CHUNK : PART_TRAILER;
    } else if (body->part == PART_CHUNK_END) {
        body->part = PART_SIZE_LINE;
        if (!empty)
            body->state = BODY_MALFORMED;
    } else if (empty) {
        body->state = BODY_COMPLETE;
    }
}

static void take_framing(struct body *body, char byte)
{
    if (++body->framing_bytes > MAX_FRAMING_BYTES) {
        body->state = BODY_TOO_LARGE;
    } else if (byte == '\n') {
        body->line[body->line_length] = '\0';
        body->line_length = 0;
        take_line(body);
    } else if (byte != '\r' && body->line_length < sizeof(body->line) - 1) {
        body->line[body->line_length++] = byte;
    }
}

static size_t take_content(struct body *body, const uint8_t *bytes, size_t length)
{
    size_t taken = MIN(length, body->left);
    buffer_append(&body->content, bytes, taken);
    body->left -= taken;
    if (body->content.failed)
        body->state = BODY_TOO_LARGE;
    else if (body->left == 0 && body->part == PART_WHOLE)
        body->state = BODY_COMPLETE;
    else if (body->left == 0)
        body->part = PART_CHUNK_END;
    return taken;
}

void body_take(struct body *body, const uint8_t *bytes, size_t length)
{
    size_t at = 0;
    while (at < length && body->state == BODY_INCOMPLETE) {
        if (body->part == PART_WHOLE || body->part == PART_CHUNK)
            at += take_content(body, bytes + at, length - at);
        else
            take_framing(body, (char)bytes[at++]);
    }
    body->surplus |= at < length;
}
