/*
 * A request's body, collected as it arrives. libwebsockets passes on chunked framing as it is, and bytes
 * beyond Content-Length too, so the end of a body is found here.
 */
#pragma once

#include "base/buffer.h"

enum { BODY_MAX_BYTES = 1 << 20 };

enum body_state { BODY_INCOMPLETE, BODY_COMPLETE, BODY_TOO_LARGE, BODY_MALFORMED };

struct body {
    enum body_state state;
    struct buffer content; /* the owner releases it */
    bool surplus;          /* bytes came after the end */

    enum { PART_WHOLE, PART_SIZE_LINE, PART_CHUNK, PART_CHUNK_END, PART_TRAILER } part;
    size_t left;    /* of the whole or the chunk */
    char line[128]; /* the framing line being read, cut to fit */
    size_t line_length;
    size_t framing_bytes;
};

/* Takes the values of these two headers, or NULL for one that is absent. */
void body_init(struct body *body, const char *content_length, const char *transfer_encoding);
void body_take(struct body *body, const uint8_t *bytes, size_t length);
