#include "recording/history_private.h"

#include "base/clock.h"
#include "recording/condense.h"
#include "recording/decoder.h"

#include <string.h>
#include <sys/mman.h>

#define SEGMENT_DURATION MINUTE

enum {
    /* The open segment gets one share of the budget, decoding and rewriting a segment two more, and the gaps
     * that all this leaves in the C heap another. */
    BUDGET_SHARES = 8,
    SEALED_SHARES = BUDGET_SHARES - 4,
    /* Past this, a window would blur more than a few seconds, and dropping the oldest is more honest. */
    MOST_THINNING = 7,
    MOST_THINNING_WHEN_KEPT = 32,
    KEPT_FRACTION = 64, /* of the budget, for samples that outlive the time limit */
};

static void sealed_release(struct sealed *sealed)
{
    if (sealed->record)
        munmap(sealed->record, sealed->length);
}

struct history *history_new(struct history_limits limits, int64_t start)
{
    struct history *history = calloc(1, sizeof *history);
    if (!history)
        return NULL;
    pthread_mutex_init(&history->lock, NULL);
    history->limits = limits;
    history->writer = writer_new(1, start);
    history->cleared = json_object_new_object();
    if (history->writer && history->cleared)
        return history;
    history_free(history);
    return NULL;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < history->sealed.count; i++)
        sealed_release(&history->sealed.items[i]);
    for (size_t i = 0; i < history->documents.count; i++) {
        free(history->documents.items[i].name);
        free(history->documents.items[i].json);
    }
    array_release(&history->sealed);
    array_release(&history->documents);
    writer_free(history->writer);
    json_object_put(history->cleared);
    pthread_mutex_destroy(&history->lock);
    free(history);
}

struct writer *history_lock(struct history *history)
{
    pthread_mutex_lock(&history->lock);
    return history->writer;
}

void history_unlock(struct history *history)
{
    pthread_mutex_unlock(&history->lock);
}

void history_set_limits(struct history *history, struct history_limits limits)
{
    history_lock(history);
    history->limits = limits;
    history_unlock(history);
}

static void set_document(struct history *history, const char *name, json_object *json)
{
    size_t at = 0;
    while (at < history->documents.count && strcmp(history->documents.items[at].name, name) != 0)
        at++;
    const char *text = json_text(json);
    if (at < history->documents.count && strcmp(history->documents.items[at].json, text) == 0)
        return;
    struct text_document document = { strdup(name), strdup(text), ++history->document_version };
    if (document.name && document.json && json && array_reserve(&history->documents, at + 1)) {
        struct text_document replaced = { 0 };
        if (at < history->documents.count)
            replaced = history->documents.items[at];
        history->documents.items[at] = document;
        history->documents.count = MAX(history->documents.count, at + 1);
        document = replaced;
    }
    free(document.name);
    free(document.json);
}

void history_set_document(struct history *history, const char *name, json_object *json)
{
    history_lock(history);
    set_document(history, name, json);
    history_unlock(history);
    json_object_put(json);
}

/* Sealed segments get pages of their own. In the C heap they would pin the gaps that the writer's tables
 * leave. */
struct sealed sealed_from(struct segment_header header, struct buffer *record)
{
    void *pages = record->failed ? MAP_FAILED
                                 : mmap(NULL, record->length, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sealed sealed = { .header = header, .length = record->length };
    if (pages != MAP_FAILED)
        sealed.record = memcpy(pages, record->data, record->length);
    buffer_release(record);
    return sealed;
}

static void seal(struct history *history)
{
    struct writer *next = writer_successor(history->writer);
    struct buffer record = { 0 };
    writer_seal(history->writer, 0, 0, &record);
    struct sealed sealed = sealed_from(writer_header(history->writer), &record);
    /* Short of memory, the open segment goes on, and the next flush tries again. */
    if (!next || !sealed.record || !array_reserve(&history->sealed, history->sealed.count + 1)) {
        writer_free(next);
        sealed_release(&sealed);
        return;
    }
    history->sealed.items[history->sealed.count++] = sealed;
    history->sealed_bytes += sealed.length;
    writer_free(history->writer);
    history->writer = next;
    history->inherited_bytes = writer_bytes(next);
    writer_flush(next, 0);
}

void history_flush(struct history *history, int64_t now)
{
    struct writer *writer = history_lock(history);
    writer_flush(writer, now);
    /* Thousands of threads may fill a small budget's share by themselves: sealing would not help then. */
    size_t most_bytes = MAX(history->limits.bytes / BUDGET_SHARES, history->inherited_bytes * 3 / 2);
    if (now - writer_header(writer).start >= MIN(SEGMENT_DURATION, history->limits.duration / 4) ||
        writer_bytes(writer) >= most_bytes || writer_most_rows(writer) >= EVENT_TABLE_ROWS ||
        writer_failed(writer))
        seal(history);
    history_unlock(history);
}

static void clear_before(struct history *history, enum channel_type type, const char *name, uint64_t segment)
{
    json_object *names = json_get(history->cleared, channel_type_name(type));
    if (!names)
        names = json_put(history->cleared, channel_type_name(type), json_object_new_object());
    uint64_t before = (uint64_t)json_get_int(names, name);
    if (segment <= before)
        return;
    json_put_int(names, name, (int64_t)segment);
    set_document(history, "cleared", history->cleared);
    for (size_t i = 0; i < history->sealed.count; i++) {
        struct sealed *sealed = &history->sealed.items[i];
        sealed->stale |= sealed->header.id >= before && sealed->header.id < segment;
    }
}

void history_clear_before(struct history *history, enum channel_type type, const char *name, uint64_t segment)
{
    history_lock(history);
    clear_before(history, type, name, segment);
    history_unlock(history);
}

void history_clear(struct history *history, enum channel_type type, const char *name, int64_t now)
{
    writer_flush(history_lock(history), now);
    seal(history);
    clear_before(history, type, name, writer_header(history->writer).id);
    history_unlock(history);
}

void history_keep(struct history *history, int64_t from, int64_t to)
{
    history_lock(history);
    history->keep_from = from;
    history->keep_to = to;
    history_unlock(history);
}

void history_end(struct history *history)
{
    history_lock(history);
    history->jvm_ended = true;
    history_unlock(history);
}

size_t history_bytes(struct history *history)
{
    size_t bytes = writer_bytes(history_lock(history));
    bytes += history->sealed_bytes;
    history_unlock(history);
    return bytes;
}

/* Only history_maintain removes or changes sealed segments, so their indexes hold while it works unlocked. */
struct job {
    size_t first;
    size_t count;
    bool drop;
    struct condensing how;
};

static void remove_sealed(struct history *history, size_t first, size_t count)
{
    struct sealed *sealed = history->sealed.items;
    for (size_t i = first; i < first + count; i++) {
        history->sealed_bytes -= sealed[i].length;
        sealed_release(&sealed[i]);
    }
    history->sealed.count -= count;
    memmove(sealed + first, sealed + first + count, (history->sealed.count - first) * sizeof *sealed);
}

void history_discard(struct history *history, int64_t now)
{
    writer_flush(history_lock(history), now);
    seal(history);
    if (history->sealed.count)
        remove_sealed(history, 0, history->sealed.count);
    history_unlock(history);
}

static bool must_keep(const struct history *history, const struct sealed *sealed)
{
    return history->keep_from < history->keep_to && sealed->header.end > history->keep_from &&
           sealed->header.start < history->keep_to;
}

static struct job rewrite_job(const struct history *history, size_t at, bool halve)
{
    const struct segment_header *header = &history->sealed.items[at].header;
    return (struct job){ .first = at,
                         .count = 1,
                         .how = { .thinning = header->thinning + halve,
                                  .halve = halve,
                                  .profile_only = history->sealed.items[at].kept,
                                  .first_id = header->id - header->merged } };
}

/* A segment leaves the history: into the kept one at the front, if profiling ran during it. */
static struct job expiry_job(const struct history *history, size_t at)
{
    if (!must_keep(history, &history->sealed.items[at]))
        return (struct job){ .first = at, .count = 1, .drop = true };
    struct job job = rewrite_job(history, 0, false);
    job.count = at + 1;
    job.how.profile_only = true;
    return job;
}

/* The segment that is finest for its age, so that detail fades gradually. SIZE_MAX if none can be thinned. */
static size_t finest(const struct history *history, int64_t now)
{
    size_t best = SIZE_MAX;
    int64_t best_score = -1;
    for (size_t i = 0; i < history->sealed.count; i++) {
        const struct sealed *sealed = &history->sealed.items[i];
        if (sealed->kept || sealed->thinnest)
            continue;
        int64_t score = (now - sealed->header.end) >> sealed->header.thinning;
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

static struct job next_job(const struct history *history, int64_t now)
{
    const struct sealed *sealed = history->sealed.items;
    if (!history->sealed.count)
        return (struct job){ 0 };
    size_t oldest = sealed[0].kept;
    if (oldest && !must_keep(history, &sealed[0]))
        return expiry_job(history, 0);
    if (oldest && sealed[0].length > history->limits.bytes / KEPT_FRACTION &&
        sealed[0].header.thinning < MOST_THINNING_WHEN_KEPT)
        return rewrite_job(history, 0, true);
    bool has_oldest = oldest < history->sealed.count;
    if (has_oldest && sealed[oldest].header.end < now - history->limits.duration)
        return expiry_job(history, oldest);
    if (history->sealed_bytes > history->limits.bytes / BUDGET_SHARES * SEALED_SHARES) {
        size_t at = finest(history, now);
        if (at != SIZE_MAX)
            return rewrite_job(history, at, true);
        return has_oldest ? expiry_job(history, oldest) : (struct job){ .count = 1, .drop = true };
    }
    for (size_t i = 0; i < history->sealed.count; i++)
        if (sealed[i].stale)
            return rewrite_job(history, i, false);
    return (struct job){ 0 };
}

static bool rewrite(const struct buffer *source, const struct condensing *how, struct buffer *out)
{
    struct decoder decoder = { .recording = recording_new() };
    bool done = decoder.recording && !source->failed &&
                decoder_feed(&decoder, source->data, source->length, &(struct error){ 0 });
    decoder_release(&decoder);
    done = done && condense(decoder.recording, how, out);
    recording_free(decoder.recording);
    return done;
}

static bool replace(struct history *history, const struct job *job, struct buffer *record)
{
    struct sealed *last = &history->sealed.items[job->first + job->count - 1];
    struct segment_header header = last->header;
    header.start = history->sealed.items[job->first].header.start;
    header.merged = header.id - job->how.first_id;
    header.thinning = job->how.thinning;
    struct sealed result = sealed_from(header, record);
    if (!result.record)
        return false;
    result.kept = job->how.profile_only;
    result.thinnest = header.thinning >= MOST_THINNING;
    result.stale = last->stale; /* a clear may have come in the meantime */
    history->sealed_bytes += result.length - last->length;
    sealed_release(last);
    *last = result;
    remove_sealed(history, job->first, job->count - 1);
    return true;
}

bool history_maintain(struct history *history, int64_t now)
{
    history_lock(history);
    struct job job = next_job(history, now);
    struct buffer source = { 0 };
    if (job.drop) {
        remove_sealed(history, job.first, job.count);
    } else if (job.count) {
        format_header(&source);
        format_document(&source, "cleared", json_text(history->cleared));
        for (size_t i = job.first; i < job.first + job.count; i++) {
            buffer_append(&source, history->sealed.items[i].record, history->sealed.items[i].length);
            history->sealed.items[i].stale = false;
        }
    }
    history_unlock(history);
    if (job.drop || !job.count)
        return job.drop;

    struct buffer record = { 0 };
    bool done = rewrite(&source, &job.how, &record);
    buffer_release(&source);
    history_lock(history);
    if (!done || !replace(history, &job, &record)) {
        /* Memory ran out. Giving up the oldest segment frees some, and keeps the history in one piece. */
        buffer_release(&record);
        remove_sealed(history, 0, 1);
    }
    history_unlock(history);
    return true;
}
