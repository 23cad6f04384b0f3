#include "recording/recording.h"

#include "recording/segment_decoder.h"

#include <string.h>

enum { MAX_CHANNELS = 4096, MAX_DOCUMENTS = 256 };

struct recording *recording_new(void)
{
    struct recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        return NULL;
    symbols_init(&recording->symbols);
    if (recording->symbols.failed ||
        !array_push(&recording->threads, (struct thread){ .name = "[no thread]", .role = ROLE_VM }) ||
        !array_push(&recording->thread_segments, 0)) {
        recording_free(recording);
        return NULL;
    }
    return recording;
}

static void track_release(struct track *track)
{
    array_release(&track->samples);
    array_release(&track->points);
    array_release(&track->events);
}

static void segment_free(struct segment *segment)
{
    for (size_t i = 0; i < segment->tracks.count; i++)
        track_release(&segment->tracks.items[i]);
    array_release(&segment->tracks);
    array_release(&segment->nodes);
    array_release(&segment->spans);
    array_release(&segment->polls);
    buffer_release(&segment->encoded);
    segment_decoder_free(segment->decoder);
    free(segment);
}

static void remove_segments(struct recording *recording, size_t first, size_t count)
{
    if (!count)
        return;
    struct segment **segments = recording->segments.items;
    for (size_t i = first; i < first + count; i++)
        segment_free(segments[i]);
    recording->segments.count -= count;
    memmove(segments + first, segments + first + count, (recording->segments.count - first) * sizeof(void *));
    recording->version++;
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    remove_segments(recording, 0, recording->segments.count);
    for (size_t i = 0; i < recording->documents.count; i++)
        json_object_put(recording->documents.items[i].json);
    symbols_release(&recording->symbols);
    array_release(&recording->threads);
    array_release(&recording->channels);
    array_release(&recording->segments);
    array_release(&recording->documents);
    map_release(&recording->thread_indexes);
    array_release(&recording->thread_segments);
    free(recording);
}

uint32_t recording_channel(const struct recording *recording, enum channel_type type, const char *name)
{
    for (uint32_t i = 0; i < recording->channels.count; i++)
        if (recording->channels.items[i].type == type && strcmp(recording->channels.items[i].name, name) == 0)
            return i;
    return NO_CHANNEL;
}

uint32_t recording_define_channel(struct recording *recording, const struct channel *channel)
{
    uint32_t index = recording_channel(recording, channel->type, channel->name);
    if (index == NO_CHANNEL && recording->channels.count < MAX_CHANNELS &&
        array_push(&recording->channels, *channel))
        index = (uint32_t)recording->channels.count - 1;
    return index;
}

uint32_t recording_define_thread(struct recording *recording, const struct thread *thread, uint64_t segment)
{
    uint32_t index = map_get(&recording->thread_indexes, thread->id);
    if (!index) {
        index = (uint32_t)recording->threads.count;
        if (!array_reserve(&recording->threads, index + 1) ||
            !array_reserve(&recording->thread_segments, index + 1) ||
            !map_put(&recording->thread_indexes, thread->id, index))
            return 0;
        recording->threads.count = recording->thread_segments.count = index + 1;
    } else if (segment < recording->thread_segments.items[index]) {
        /* History arrives newest first, and the newest description is the true one. */
        return index;
    }
    recording->threads.items[index] = *thread;
    recording->thread_segments.items[index] = segment;
    return index;
}

static struct document *find_document(const struct recording *recording, const char *name)
{
    for (size_t i = 0; i < recording->documents.count; i++)
        if (strcmp(recording->documents.items[i].name, name) == 0)
            return &recording->documents.items[i];
    return NULL;
}

json_object *recording_document(const struct recording *recording, const char *name)
{
    struct document *document = find_document(recording, name);
    return document ? document->json : NULL;
}

bool recording_define_document(struct recording *recording, const char *name, json_object *json)
{
    struct document *document = find_document(recording, name);
    if (document) {
        json_object_put(document->json);
        document->json = json;
    } else {
        const char *kept = recording_text(recording, strings_intern_text(&recording->symbols.strings, name));
        if (recording->documents.count == MAX_DOCUMENTS ||
            !array_push(&recording->documents, (struct document){ kept, json })) {
            json_object_put(json);
            return false;
        }
    }
    recording->version++;
    if (strcmp(name, "cleared") == 0)
        for (size_t i = 0; i < recording->segments.count; i++)
            recording_apply_clears(recording, recording->segments.items[i]);
    return true;
}

const char *channel_type_name(enum channel_type type)
{
    static const char *const names[CHANNEL_TYPES] = { "samples", "series", "events" };
    return names[type];
}

static bool is_cleared(json_object *cleared, enum channel_type type, const char *name, uint64_t segment)
{
    json_object *first_kept = json_get(cleared, channel_type_name(type));
    return (int64_t)segment < MAX(json_get_int(first_kept, name), json_get_int(first_kept, "*"));
}

void recording_apply_clears(struct recording *recording, struct segment *segment)
{
    json_object *cleared = recording_document(recording, "cleared");
    /* The agent seals a segment before it clears it, so an open one is about to be replaced. */
    if (!cleared || !segment->sealed)
        return;
    for (size_t i = 0; i < segment->tracks.count; i++) {
        const struct channel *channel = &recording->channels.items[i];
        if (is_cleared(cleared, channel->type, channel->name, segment->id))
            track_release(&segment->tracks.items[i]);
    }
    if (is_cleared(cleared, CHANNEL_SAMPLES, KIND_WALL, segment->id)) {
        array_release(&segment->spans);
        array_release(&segment->polls);
    }
    segment->version = ++recording->version;
}

/* The index of the first segment whose id is not below `id`. */
static size_t segment_position(const struct recording *recording, uint64_t id)
{
    size_t at = recording->segments.count;
    while (at > 0 && recording->segments.items[at - 1]->id >= id)
        at--;
    return at;
}

struct segment *recording_find_segment(const struct recording *recording, uint64_t id)
{
    size_t at = segment_position(recording, id);
    return at < recording->segments.count && recording->segments.items[at]->id == id
               ? recording->segments.items[at]
               : NULL;
}

struct segment *recording_begin_segment(struct recording *recording, uint64_t first_id, uint64_t id)
{
    struct segment *segment = calloc(1, sizeof *segment);
    if (!segment || !array_push(&segment->nodes, (struct stack_node){ 0 }) ||
        !array_reserve(&recording->segments, recording->segments.count + 1)) {
        if (segment)
            segment_free(segment);
        return NULL;
    }
    segment->id = id;
    size_t at = segment_position(recording, first_id);
    size_t replaced = 0;
    while (at + replaced < recording->segments.count && recording->segments.items[at + replaced]->id <= id)
        replaced++;
    remove_segments(recording, at, replaced);
    struct segment **segments = recording->segments.items;
    memmove(segments + at + 1, segments + at, (recording->segments.count++ - at) * sizeof(void *));
    segments[at] = segment;
    return segment;
}

int64_t recording_start(const struct recording *recording)
{
    return recording->segments.count ? recording->segments.items[0]->start : 0;
}

int64_t recording_end(const struct recording *recording)
{
    size_t count = recording->segments.count;
    return count ? MAX(recording->segments.items[count - 1]->end, recording_start(recording)) : 0;
}

int64_t recording_epoch(const struct recording *recording)
{
    /* Bounded like every time, so that adding one to it cannot overflow. */
    return MIN(MAX(json_get_int(recording_document(recording, "info"), "epoch"), 0), FORMAT_MAX_TIME * 8);
}

uint64_t recording_resume_point(const struct recording *recording)
{
    if (!recording->complete || !recording->segments.count)
        return 0;
    /* A resumed stream that broke in its turn leaves an open segment, and perhaps a gap after it. */
    struct segment *const *segments = recording->segments.items;
    size_t at = 0;
    while (at + 1 < recording->segments.count && segments[at]->sealed)
        at++;
    return segments[at]->id;
}

static size_t segment_bytes(const struct segment *segment)
{
    size_t bytes = array_bytes(&segment->nodes) + array_bytes(&segment->spans) +
                   array_bytes(&segment->polls) + array_bytes(&segment->tracks) + segment->encoded.capacity;
    for (size_t i = 0; i < segment->tracks.count; i++) {
        const struct track *track = &segment->tracks.items[i];
        bytes += array_bytes(&track->samples) + array_bytes(&track->points) + array_bytes(&track->events);
    }
    return bytes;
}

size_t recording_trim(struct recording *recording, size_t bytes)
{
    size_t total = 0;
    size_t dropped = recording->segments.count;
    while (dropped > 0) {
        total += segment_bytes(recording->segments.items[dropped - 1]);
        if (total > bytes && dropped < recording->segments.count)
            break;
        dropped--;
    }
    remove_segments(recording, 0, dropped);
    return dropped;
}

const struct track *segment_track(const struct segment *segment, uint32_t channel)
{
    static const struct track empty;
    return channel < segment->tracks.count ? &segment->tracks.items[channel] : &empty;
}
