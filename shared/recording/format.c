#include "recording/format.h"

#include <string.h>
#include <zstd.h>

enum {
    WORTH_COMPRESSING = 1024,
    /* A zstd block has its own entropy tables, which a shorter run of bytes does not pay for. */
    WORTH_A_BLOCK = 160,
    COMPRESSION_LEVEL = 6,
};

void format_header(struct buffer *out)
{
    buffer_append(out, FORMAT_MAGIC, FORMAT_MAGIC_BYTES);
    buffer_varint(out, FORMAT_VERSION);
}

void format_record(struct buffer *out, uint64_t type, const void *payload, size_t length)
{
    buffer_varint(out, type);
    buffer_varint(out, length);
    buffer_append(out, payload, length);
}

void format_document(struct buffer *out, const char *name, const char *json)
{
    buffer_varint(out, RECORD_DOCUMENT);
    buffer_varint(out, strlen(name) + 1 + strlen(json));
    buffer_append(out, name, strlen(name) + 1);
    buffer_append(out, json, strlen(json));
}

static void compress(struct buffer *out, const struct buffer *in, const size_t *breaks, size_t break_count)
{
    enum { BLOCK_OVERHEAD = 8 };
    ZSTD_outBuffer output = { .size = ZSTD_compressBound(in->length) + break_count * BLOCK_OVERHEAD };
    output.dst = buffer_reserve(out, output.size);
    ZSTD_CCtx *context = output.dst ? ZSTD_createCCtx() : NULL;
    if (!context) {
        out->failed = true;
        return;
    }
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(context, in->length);
    ZSTD_inBuffer input = { .src = in->data };
    size_t left = 0;
    for (size_t i = 0; i < break_count && left == 0; i++) {
        if (breaks[i] - input.pos < WORTH_A_BLOCK || breaks[i] == in->length)
            continue;
        input.size = breaks[i];
        left = ZSTD_compressStream2(context, &output, &input, ZSTD_e_flush);
    }
    input.size = in->length;
    if (left == 0 && ZSTD_compressStream2(context, &output, &input, ZSTD_e_end) == 0)
        buffer_commit(out, output.pos);
    else
        out->failed = true;
    ZSTD_freeCCtx(context);
}

void format_segment(struct buffer *out, struct segment_header header, const struct buffer *slices,
                    const size_t *breaks, size_t break_count)
{
    if (slices->length >= WORTH_COMPRESSING)
        header.flags |= SEGMENT_COMPRESSED;
    struct buffer payload = { 0 };
    buffer_varint(&payload, header.id);
    buffer_varint(&payload, header.merged);
    buffer_varint(&payload, header.flags);
    buffer_varint(&payload, header.thinning);
    buffer_varint(&payload, (uint64_t)header.start);
    buffer_varint(&payload, (uint64_t)(header.end - header.start));
    if (header.flags & SEGMENT_COMPRESSED)
        compress(&payload, slices, breaks, break_count);
    else
        buffer_append(&payload, slices->data, slices->length);
    out->failed |= payload.failed || slices->failed;
    format_record(out, RECORD_SEGMENT, payload.data, payload.length);
    buffer_release(&payload);
}
