/* The wire and file format's constants and framing; docs/format.md describes it. Numbers are never reused. */
#pragma once

#include "base/buffer.h"

#define FORMAT_MAGIC "\x89JSPIKE\n"

enum {
    FORMAT_MAGIC_BYTES = 8,
    FORMAT_VERSION = 1,
    FORMAT_MAX_RECORD = 256 << 20, /* bytes, before and after decompression */
};

/* No time is further than this from 0 (35 years), so that differences and sums cannot overflow. */
#define FORMAT_MAX_TIME ((int64_t)1 << 50)

enum record_type {
    RECORD_DOCUMENT = 1,
    RECORD_SEGMENT,
    RECORD_CAUGHT_UP,
    RECORD_JVM_ENDED,
    RECORD_HEAP, /* the last one of a memory snapshot: the rest of the file is HPROF */
};

enum segment_flag {
    SEGMENT_AFRESH = 1, /* replaces what the reader has of this segment; else it continues it */
    SEGMENT_SEALED = 2,
    SEGMENT_COMPRESSED = 4,
};

struct segment_header {
    uint64_t id;
    uint64_t merged; /* it also takes the place of this many ids below its own */
    unsigned flags;
    unsigned thinning;
    int64_t start;
    int64_t end;
};

/* Like values lie together in columns, which is what lets them compress. */
enum column {
    COLUMN_STRINGS,
    COLUMN_METHODS,
    COLUMN_THREADS,
    COLUMN_CHANNELS,
    COLUMN_STACKS,
    COLUMN_STEPS,
    COLUMN_CALLEES,
    COLUMN_LINES,
    COLUMN_SAMPLES,
    COLUMN_SAMPLE_TIMES,
    COLUMN_SAMPLE_STACKS,
    COLUMN_POINTS,
    COLUMN_POINT_VALUES,
    COLUMN_EVENTS,
    COLUMN_STATES,
    COLUMNS
};

/* A slice is one record for each column that grew, of type column + 1, and then one of this type. */
enum { SLICE_END = 0 };

enum { SAMPLE_HAS_COUNT = 1, SAMPLE_HAS_SUBJECT = 2, SAMPLE_FLAG_BITS = 2 };

/* A step's two ranks share a byte. This value means that the rest of the rank follows. */
enum { STEP_RANK_ESCAPE = 15 };

/* References are mostly either to the newest definition or to a much-used old one. The first become small
 * odd numbers, and the second always the same even one. `highest` is the highest id referred to so far. */
static inline uint64_t reference_encode(uint32_t id, uint32_t *highest)
{
    if (id <= *highest)
        return (uint64_t)id * 2;
    uint64_t ahead = id - *highest;
    *highest = id;
    return ahead * 2 - 1;
}

static inline uint64_t reference_decode(uint64_t code, uint64_t *highest)
{
    if (code % 2 == 0)
        return code / 2;
    *highest += code / 2 + 1;
    return *highest;
}

void format_header(struct buffer *out);
/* Records, and the columns within a slice, are a type, a length and that many bytes. */
void format_record(struct buffer *out, uint64_t type, const void *payload, size_t length);
void format_document(struct buffer *out, const char *name, const char *json);
/* Appends a segment record. `breaks` are the offsets in `slices` at which the kind of content changes. */
void format_segment(struct buffer *out, struct segment_header header, const struct buffer *slices,
                    const size_t *breaks, size_t break_count);
