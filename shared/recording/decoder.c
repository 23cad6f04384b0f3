#include "recording/decoder.h"

#include "recording/mapping.h"
#include "recording/segment_decoder.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

enum { MAX_THINNING = 64, MAX_FRAMING_BYTES = 20 };

static bool foreign(struct error *error)
{
    return fail(error, "not a jspike snapshot");
}

/* Yields as much as the input allows, and returns whether that was all of it. */
static bool decompress(struct reader in, struct buffer *out)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer input = { .src = in.at, .size = reader_left(&in) };
    size_t left = 1;
    for (bool more = context; more && out->length < FORMAT_MAX_RECORD;) {
        ZSTD_outBuffer output = { .size = ZSTD_DStreamOutSize() };
        output.dst = buffer_reserve(out, output.size);
        if (!output.dst)
            break;
        left = ZSTD_decompressStream(context, &output, &input);
        if (ZSTD_isError(left)) {
            buffer_clear(out);
            break;
        }
        buffer_commit(out, output.pos);
        more = left && (input.pos < input.size || output.pos == output.size);
    }
    ZSTD_freeDCtx(context);
    return left == 0;
}

static bool read_segment_header(struct reader *in, struct segment_header *header)
{
    header->id = reader_varint(in);
    header->merged = reader_varint(in);
    header->flags = (unsigned)reader_varint(in);
    uint64_t thinning = reader_varint(in);
    uint64_t start = reader_varint(in);
    uint64_t length = reader_varint(in);
    if (in->failed || header->merged > header->id || thinning > MAX_THINNING || start >= FORMAT_MAX_TIME ||
        length >= FORMAT_MAX_TIME - start)
        return false;
    header->thinning = (unsigned)thinning;
    header->start = (int64_t)start;
    header->end = (int64_t)(start + length);
    return true;
}

static struct segment *segment_for(struct recording *recording, const struct segment_header *header)
{
    struct segment *segment = recording_find_segment(recording, header->id);
    if (!(header->flags & SEGMENT_AFRESH))
        return segment && !segment->sealed ? segment : NULL;
    segment = recording_begin_segment(recording, header->id - header->merged, header->id);
    if (segment) {
        segment->start = segment->end = header->start;
        segment->thinning = header->thinning;
    }
    return segment;
}

static bool apply_segment(struct recording *recording, struct reader in, bool cut, struct error *error)
{
    const struct reader payload = in;
    struct segment_header header = { 0 };
    if (!read_segment_header(&in, &header))
        return fail(error, "a segment's header is damaged");
    /* A part of a sealed segment is worth less than the open one that it was to replace. */
    if (cut && header.flags & SEGMENT_AFRESH && recording_find_segment(recording, header.id))
        return true;
    struct buffer plain = { 0 };
    bool whole = true;
    if (header.flags & SEGMENT_COMPRESSED) {
        whole = decompress(in, &plain);
        in = reader_of(plain.data, plain.length);
    }
    struct segment *segment = whole || cut ? segment_for(recording, &header) : NULL;
    whole = segment && segment_decode(recording, segment, in) == SLICES_WHOLE && whole && !cut;
    buffer_release(&plain);
    if (!segment)
        return fail(error, "segment %" PRIu64 " is damaged", header.id);

    if (whole)
        segment->end = MAX(segment->end, header.end);
    segment->version = ++recording->version;
    format_record(&segment->encoded, RECORD_SEGMENT, payload.at, reader_left(&payload));
    if (header.flags & SEGMENT_SEALED) {
        segment->sealed = true;
        segment_decoder_free(segment->decoder);
        segment->decoder = NULL;
        recording_apply_clears(recording, segment);
    }
    return whole || fail(error, "segment %" PRIu64 " is damaged", header.id);
}

static bool apply_document(struct recording *recording, struct reader in, struct error *error)
{
    const char *name = (const char *)in.at;
    if (!reader_left(&in) || !reader_bytes(&in, strnlen(name, reader_left(&in)) + 1))
        return fail(error, "a document has no name");
    json_object *json = json_parse((const char *)in.at, reader_left(&in), error);
    if (!json_object_is_type(json, json_type_object)) {
        json_object_put(json);
        return fail(error, "a document is damaged");
    }
    if (recording->mapping)
        mapping_document(recording->mapping, &recording->symbols, json);
    return recording_define_document(recording, name, json) || fail(error, "out of memory");
}

static bool apply_record(struct decoder *decoder, uint64_t type, struct reader payload, struct error *error)
{
    struct recording *recording = decoder->recording;
    switch (type) {
    case RECORD_DOCUMENT:
        return apply_document(recording, payload, error);
    case RECORD_SEGMENT:
        return apply_segment(recording, payload, false, error);
    case RECORD_CAUGHT_UP:
        decoder->caught_up = recording->complete = true;
        break;
    case RECORD_JVM_ENDED:
        recording->jvm_ended = true;
        break;
    case RECORD_HEAP:
        recording->has_heap = true;
        break;
    default:
        return true; /* from a later version */
    }
    recording->version++;
    return true;
}

/* Leaves `in` where it was if the header has not all arrived. */
static bool read_header(struct decoder *decoder, struct reader *in, struct error *error)
{
    if (memcmp(in->at, FORMAT_MAGIC, MIN(reader_left(in), FORMAT_MAGIC_BYTES)) != 0)
        return foreign(error);
    if (reader_left(in) <= FORMAT_MAGIC_BYTES)
        return true;
    reader_bytes(in, FORMAT_MAGIC_BYTES);
    uint64_t version = reader_varint(in);
    if (version != FORMAT_VERSION)
        return fail(error, "its format is version %" PRIu64 ", and this jspike reads %d; use a newer jspike",
                    version, FORMAT_VERSION);
    decoder->header_seen = true;
    return true;
}

/* Applies whole records, and leaves `in` at the first that is not. */
static bool apply_records(struct decoder *decoder, struct reader *in, struct error *error)
{
    if (!decoder->header_seen && !read_header(decoder, in, error))
        return false;
    while (decoder->header_seen && reader_left(in) && !decoder->recording->has_heap) {
        struct reader rest = *in;
        uint64_t type = reader_varint(&rest);
        uint64_t length = reader_varint(&rest);
        if (length > FORMAT_MAX_RECORD || (rest.failed && reader_left(in) >= MAX_FRAMING_BYTES))
            return fail(error, "a record's length is damaged");
        const uint8_t *payload = reader_bytes(&rest, length);
        if (rest.failed)
            break;
        *in = rest;
        if (!apply_record(decoder, type, reader_of(payload, length), error))
            return false;
    }
    return true;
}

bool decoder_feed(struct decoder *decoder, const void *bytes, size_t length, struct error *error)
{
    if (!length)
        return true;
    struct buffer *pending = &decoder->pending;
    buffer_append(pending, bytes, length);
    if (pending->failed)
        return fail(error, "out of memory");
    struct reader in = reader_of(pending->data, pending->length);
    bool applied = apply_records(decoder, &in, error);
    bool more = applied && !decoder->recording->has_heap;
    buffer_consume(pending, more ? pending->length - reader_left(&in) : pending->length);
    return applied;
}

bool decoder_finish(struct decoder *decoder, struct error *error)
{
    if (!decoder->header_seen)
        return foreign(error);
    if (!decoder->pending.length)
        return true;
    decoder->recording->complete = false;
    struct reader in = reader_of(decoder->pending.data, decoder->pending.length);
    uint64_t type = reader_varint(&in);
    reader_varint(&in);
    if (type == RECORD_SEGMENT && !in.failed)
        apply_segment(decoder->recording, in, true, &(struct error){ 0 });
    buffer_clear(&decoder->pending);
    return true;
}

void decoder_release(struct decoder *decoder)
{
    buffer_release(&decoder->pending);
}
