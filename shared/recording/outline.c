#include "recording/outline.h"

#include "recording/decoder.h"
#include "recording/history_private.h"

static bool add_empty(struct recording *outline, uint64_t id, int64_t start, int64_t end)
{
    struct segment *segment = recording_begin_segment(outline, id, id);
    if (!segment)
        return false;
    segment->start = start;
    segment->end = end;
    segment->sealed = true;
    segment->version = ++outline->version;
    return true;
}

/* Releases the records. */
static bool decode(struct recording *outline, struct buffer *records, struct error *error)
{
    struct decoder decoder = { .recording = outline, .header_seen = true };
    bool decoded = records->failed ? fail(error, "out of memory")
                                   : decoder_feed(&decoder, records->data, records->length, error);
    decoder_release(&decoder);
    buffer_release(records);
    return decoded;
}

struct recording *outline_read(struct history *history, struct error *error)
{
    struct recording *outline = recording_new();
    struct buffer records = { .failed = !outline };
    const struct writer *open = history_lock(history);
    for (size_t i = 0; i < history->sealed.count && !records.failed; i++) {
        struct segment_header header = history->sealed.items[i].header;
        records.failed = !add_empty(outline, header.id, header.start, header.end);
    }
    for (size_t i = 0; i < history->documents.count; i++)
        format_document(&records, history->documents.items[i].name, history->documents.items[i].json);
    writer_read(open, &(struct writer_cursor){ 0 }, &records);
    history_unlock(history);
    if (decode(outline, &records, error))
        return outline;
    recording_free(outline);
    return NULL;
}

bool outline_fill(struct history *history, struct recording *outline, uint64_t id, struct segment **filled,
                  struct error *error)
{
    struct buffer record = { 0 };
    uint64_t found = 0;
    history_lock(history);
    for (size_t i = 0; i < history->sealed.count && !found; i++) {
        const struct sealed *sealed = &history->sealed.items[i];
        if (sealed->header.id >= id && sealed->header.id - sealed->header.merged <= id) {
            buffer_append(&record, sealed->record, sealed->length);
            found = sealed->header.id;
        }
    }
    history_unlock(history);
    bool decoded = decode(outline, &record, error);
    *filled = found ? recording_find_segment(outline, found) : NULL;
    return decoded;
}

bool outline_empty(struct recording *outline, struct segment *segment)
{
    return add_empty(outline, segment->id, segment->start, segment->end);
}
