#include "recording/feed.h"

#include "recording/history_private.h"

struct feed {
    struct history *history;
    uint64_t document_version;
    uint64_t from;
    uint64_t lowest; /* the segments from here up were sent, but for those after `open` */
    uint64_t open;   /* the segment that it follows live; 0 before the first call */
    struct writer_cursor cursor;
    bool caught_up;
    bool told_of_end;
};

struct feed *feed_open(struct history *history, uint64_t from)
{
    struct feed *feed = calloc(1, sizeof *feed);
    if (feed)
        *feed = (struct feed){ .history = history, .from = from };
    return feed;
}

static void add_documents(struct feed *feed, struct buffer *out)
{
    const struct history *history = feed->history;
    for (size_t i = 0; i < history->documents.count; i++)
        if (history->documents.items[i].version > feed->document_version)
            format_document(out, history->documents.items[i].name, history->documents.items[i].json);
    feed->document_version = history->document_version;
}

/* Adds the oldest of the segments that were sealed since the reader last looked. */
static bool add_newly_sealed(struct feed *feed, struct buffer *out)
{
    const struct history *history = feed->history;
    size_t at = history->sealed.count;
    while (at > 0 && history->sealed.items[at - 1].header.id >= feed->open)
        at--;
    if (at == history->sealed.count)
        return false;
    const struct sealed *sealed = &history->sealed.items[at];
    buffer_append(out, sealed->record, sealed->length);
    feed->open = sealed->header.id + 1;
    return true;
}

static bool add_older(struct feed *feed, struct buffer *out)
{
    for (size_t at = feed->history->sealed.count; at > 0; at--) {
        const struct sealed *sealed = &feed->history->sealed.items[at - 1];
        uint64_t first_id = sealed->header.id - sealed->header.merged;
        if (first_id < feed->lowest && sealed->header.id >= feed->from) {
            buffer_append(out, sealed->record, sealed->length);
            feed->lowest = first_id;
            return true;
        }
    }
    return false;
}

bool feed_next(struct feed *feed, struct buffer *out)
{
    size_t before = out->length;
    const struct writer *writer = history_lock(feed->history);
    uint64_t open = writer_header(writer).id;
    if (!feed->open) {
        format_header(out);
        feed->open = feed->lowest = open;
    }
    add_documents(feed, out);
    if (feed->open != open)
        feed->cursor = (struct writer_cursor){ 0 };
    if (!add_newly_sealed(feed, out)) {
        feed->open = open;
        writer_read(writer, &feed->cursor, out);
        bool all_sent = feed->caught_up || !add_older(feed, out);
        if (all_sent && feed->history->jvm_ended && !feed->told_of_end) {
            format_record(out, RECORD_JVM_ENDED, NULL, 0);
            feed->told_of_end = true;
        }
        if (all_sent && !feed->caught_up) {
            format_record(out, RECORD_CAUGHT_UP, NULL, 0);
            feed->caught_up = true;
        }
    }
    history_unlock(feed->history);
    return out->length > before;
}

bool feed_caught_up(const struct feed *feed)
{
    return feed->caught_up;
}

void feed_close(struct feed *feed)
{
    free(feed);
}
