#include "recording/segment_decoder.h"

#include "base/clock.h"
#include "recording/mapping.h"

#include <string.h>

typedef ARRAY(uint32_t) id_list;

struct known_method {
    uint32_t method; /* the recording's */
    uint32_t first_line;
    id_list frames; /* by rank */
};

struct known_frame {
    uint32_t frame;   /* the recording's */
    uint32_t inlined; /* where the frames that a mapping puts below it begin in `inlined`, or 0 */
    id_list callees;  /* by rank */
};

struct known_node {
    uint32_t frame; /* the segment's */
    uint32_t node;  /* its place among the decoded nodes, which a mapping may add to */
    uint16_t depth;
    uint16_t added; /* by the mapping, down to here */
};

struct known_thread {
    uint32_t thread;  /* the recording's */
    size_t open_span; /* its index plus one, or 0 */
};

struct known_channel {
    uint32_t channel; /* the recording's */
    enum channel_type type;
    int64_t time;
    int64_t value;
    bool renames; /* its subjects are classes, and there is a mapping */
};

/* Translates the segment's own ids into the recording's. Entry 0 of every list but `channels` is a blank. */
struct segment_decoder {
    struct recording *recording;
    struct segment *segment;
    struct reader columns[COLUMNS];
    uint64_t highest[COLUMNS];
    int64_t poll_time;
    bool failed;

    id_list strings;
    ARRAY(struct known_method) methods;
    ARRAY(struct known_frame) frames;
    ARRAY(struct known_node) nodes;
    id_list inlined; /* runs of the recording's frames, each ended by 0 */
    id_list stacks;
    ARRAY(struct known_thread) threads;
    struct map thread_indexes;
    ARRAY(struct known_channel) channels;
};

void segment_decoder_free(struct segment_decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->methods.count; i++)
        array_release(&decoder->methods.items[i].frames);
    for (size_t i = 0; i < decoder->frames.count; i++)
        array_release(&decoder->frames.items[i].callees);
    array_release(&decoder->strings);
    array_release(&decoder->methods);
    array_release(&decoder->frames);
    array_release(&decoder->nodes);
    array_release(&decoder->inlined);
    array_release(&decoder->stacks);
    array_release(&decoder->threads);
    map_release(&decoder->thread_indexes);
    array_release(&decoder->channels);
    free(decoder);
}

/* Passes `ok` through, remembering a failure. */
static bool check(struct segment_decoder *decoder, bool ok)
{
    decoder->failed |= !ok;
    return ok;
}

static struct segment_decoder *segment_decoder_new(struct recording *recording, struct segment *segment)
{
    struct segment_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return NULL;
    decoder->recording = recording;
    decoder->segment = segment;
    decoder->poll_time = segment->start;
    check(decoder,
          array_push(&decoder->strings, 0) && array_push(&decoder->methods, (struct known_method){ 0 }) &&
              array_push(&decoder->frames, (struct known_frame){ 0 }) &&
              array_push(&decoder->nodes, (struct known_node){ 0 }) && array_push(&decoder->stacks, 0) &&
              array_push(&decoder->inlined, 0) && array_push(&decoder->threads, (struct known_thread){ 0 }));
    return decoder;
}

static inline uint64_t get(struct segment_decoder *decoder, enum column column)
{
    uint64_t value = reader_varint(&decoder->columns[column]);
    decoder->failed |= decoder->columns[column].failed;
    return value;
}

static inline int64_t get_signed(struct segment_decoder *decoder, enum column column)
{
    int64_t value = reader_signed(&decoder->columns[column]);
    decoder->failed |= decoder->columns[column].failed;
    return value;
}

/* A value that is out of range becomes 0, which is a valid id, and fails the decoder. */
static inline uint64_t below(struct segment_decoder *decoder, uint64_t value, uint64_t limit)
{
    return check(decoder, value < limit) ? value : 0;
}

static inline uint64_t get_reference(struct segment_decoder *decoder, enum column column, size_t count)
{
    return below(decoder, reference_decode(get(decoder, column), &decoder->highest[column]), count);
}

static uint32_t get_string(struct segment_decoder *decoder, enum column column)
{
    return decoder->strings.items[get_reference(decoder, column, decoder->strings.count)];
}

static const char *get_text(struct segment_decoder *decoder, enum column column)
{
    return recording_text(decoder->recording, get_string(decoder, column));
}

static inline uint32_t get_stack(struct segment_decoder *decoder, enum column column)
{
    return decoder->stacks.items[get_reference(decoder, column, decoder->stacks.count)];
}

static inline uint32_t get_thread(struct segment_decoder *decoder, enum column column)
{
    return decoder->threads.items[below(decoder, get(decoder, column), decoder->threads.count)].thread;
}

static int64_t get_time(struct segment_decoder *decoder, enum column column)
{
    return (int64_t)below(decoder, get(decoder, column), FORMAT_MAX_TIME);
}

/* Moves a clock forward by the milliseconds that the column holds next. */
static inline int64_t advance(struct segment_decoder *decoder, int64_t *clock, enum column column)
{
    uint64_t room = (uint64_t)(FORMAT_MAX_TIME - *clock) / MILLISECOND;
    *clock += (int64_t)below(decoder, get(decoder, column), room) * MILLISECOND;
    decoder->segment->end = MAX(decoder->segment->end, *clock);
    return *clock;
}

static void read_string(struct segment_decoder *decoder)
{
    struct reader *column = &decoder->columns[COLUMN_STRINGS];
    size_t length = strnlen((const char *)column->at, reader_left(column));
    const char *text = (const char *)reader_bytes(column, length + 1);
    check(decoder, text && array_push(&decoder->strings,
                                      strings_intern(&decoder->recording->symbols.strings, text, length)));
}

static void read_method(struct segment_decoder *decoder)
{
    uint64_t code = get(decoder, COLUMN_METHODS);
    uint64_t owner = reference_decode(code / 4, &decoder->highest[COLUMN_METHODS]);
    struct method method = { .kind = below(decoder, code % 4, METHOD_KINDS) };
    method.owner = decoder->strings.items[below(decoder, owner, decoder->strings.count)];
    method.name = get_string(decoder, COLUMN_METHODS);
    struct known_method known = { .method = symbols_method(&decoder->recording->symbols, method) };
    check(decoder, array_push(&decoder->methods, known));
}

static void read_thread(struct segment_decoder *decoder)
{
    struct thread thread = { .id = get(decoder, COLUMN_THREADS) };
    thread.name = get_text(decoder, COLUMN_THREADS);
    thread.role = below(decoder, get(decoder, COLUMN_THREADS), THREAD_ROLES);
    thread.os_id = (uint32_t)get(decoder, COLUMN_THREADS);
    thread.java_id = get(decoder, COLUMN_THREADS);
    thread.start = get_time(decoder, COLUMN_THREADS);
    thread.end = get_time(decoder, COLUMN_THREADS);
    if (!check(decoder, thread.id && !decoder->failed))
        return;
    struct known_thread known = { .thread = recording_define_thread(decoder->recording, &thread,
                                                                    decoder->segment->id) };
    if (check(decoder, known.thread) && !map_get(&decoder->thread_indexes, thread.id))
        check(decoder, map_put(&decoder->thread_indexes, thread.id, (uint32_t)decoder->threads.count) &&
                           array_push(&decoder->threads, known));
}

static bool subjects_are_classes(const struct channel *channel)
{
    if (channel->type == CHANNEL_SAMPLES && strncmp(channel->name, "probe:", strlen("probe:")))
        return true;
    return strcasestr(channel->subject, "class") || strcasestr(channel->subject, "exception") ||
           strcasestr(channel->subject, "lock");
}

static void read_channel(struct segment_decoder *decoder)
{
    struct channel channel = { .type = below(decoder, get(decoder, COLUMN_CHANNELS), CHANNEL_TYPES) };
    const char **texts[] = { &channel.name, &channel.unit, &channel.label, &channel.subject,
                             &channel.detail };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = get_text(decoder, COLUMN_CHANNELS);
    struct known_channel known = { .type = channel.type, .time = decoder->segment->start };
    known.renames = decoder->recording->mapping && subjects_are_classes(&channel);
    known.channel = decoder->failed ? NO_CHANNEL : recording_define_channel(decoder->recording, &channel);
    if (!check(decoder, known.channel != NO_CHANNEL))
        return;
    /* A second definition would start its clock again, and so unsort the track. */
    for (size_t i = 0; i < decoder->channels.count; i++)
        check(decoder, decoder->channels.items[i].channel != known.channel);
    while (decoder->segment->tracks.count <= known.channel)
        if (!check(decoder, array_push(&decoder->segment->tracks, (struct track){ 0 })))
            return;
    check(decoder, array_push(&decoder->channels, known));
}

static inline uint64_t get_rank(struct segment_decoder *decoder, unsigned rank, size_t count)
{
    return below(decoder, rank + (rank == STEP_RANK_ESCAPE ? get(decoder, COLUMN_STEPS) : 0), count + 1);
}

static struct known_frame define_frame(struct segment_decoder *decoder, uint32_t method, uint32_t line)
{
    struct recording *recording = decoder->recording;
    if (!recording->mapping)
        return (struct known_frame){ symbols_frame(&recording->symbols, method, line) };
    uint32_t frames[MAPPING_MOST_INLINED + 1] = { 0 };
    size_t count = mapping_frames(recording->mapping, &recording->symbols, method, line, frames);
    struct known_frame known = { frames[0], count > 1 ? decoder->inlined.count : 0 };
    for (size_t i = 1; known.inlined && i <= count; i++)
        check(decoder, array_push(&decoder->inlined, frames[i]));
    return known;
}

static uint32_t read_new_frame(struct segment_decoder *decoder, struct known_method *method)
{
    uint32_t line = method->first_line + (uint32_t)get_signed(decoder, COLUMN_LINES);
    if (!method->frames.count)
        method->first_line = line;
    uint32_t id = (uint32_t)decoder->frames.count;
    struct known_frame frame = define_frame(decoder, method->method, line);
    return check(decoder, array_push(&decoder->frames, frame) && array_push(&method->frames, id)) ? id : 0;
}

/* Returns the segment's id of the frame below `caller`. */
static inline uint32_t read_step(struct segment_decoder *decoder, uint32_t caller)
{
    struct reader *steps = &decoder->columns[COLUMN_STEPS];
    if (!check(decoder, reader_left(steps)))
        return 0;
    unsigned step = *steps->at++;
    id_list *callees = &decoder->frames.items[caller].callees;
    uint64_t callee_rank = get_rank(decoder, step >> 4, callees->count);
    uint32_t callee = 0;
    if (callee_rank) {
        callee = callees->items[callee_rank - 1];
    } else {
        callee = (uint32_t)get_reference(decoder, COLUMN_CALLEES, decoder->methods.count);
        check(decoder, array_push(callees, callee));
    }
    struct known_method *method = &decoder->methods.items[callee];
    uint64_t line_rank = get_rank(decoder, step & 15, method->frames.count);
    return line_rank ? method->frames.items[line_rank - 1] : read_new_frame(decoder, method);
}

/* Makes the frame the callee of `known`'s node, and moves on to it. A mapping's frames can fill a stack, and
 * what is deeper then goes to the last that fitted. */
static inline void add_node(struct segment_decoder *decoder, struct known_node *known, uint32_t frame)
{
    struct segment *segment = decoder->segment;
    if (known->depth + known->added <= STACK_MAX_DEPTH &&
        check(decoder, array_push(&segment->nodes, (struct stack_node){ known->node, frame })))
        known->node = (uint32_t)segment->nodes.count - 1;
}

static void read_stack(struct segment_decoder *decoder)
{
    struct known_node known =
        decoder->nodes.items[below(decoder, get(decoder, COLUMN_STACKS), decoder->nodes.count)];
    size_t steps = below(decoder, get(decoder, COLUMN_STEPS), STACK_MAX_DEPTH - known.depth + 1);
    if (!check(decoder, array_reserve(&decoder->nodes, decoder->nodes.count + steps)))
        return;
    for (; steps; steps--) {
        known.frame = read_step(decoder, known.frame);
        if (decoder->failed)
            return;
        const struct known_frame *frame = &decoder->frames.items[known.frame];
        known.depth++;
        add_node(decoder, &known, frame->frame);
        for (uint32_t at = frame->inlined; at && decoder->inlined.items[at] && known.added < STACK_MAX_DEPTH;
             at++) {
            known.added++;
            add_node(decoder, &known, decoder->inlined.items[at]);
        }
        decoder->nodes.items[decoder->nodes.count++] = known;
    }
    check(decoder, array_push(&decoder->stacks, known.node));
}

static uint32_t get_subject(struct segment_decoder *decoder, const struct known_channel *channel,
                            enum column column)
{
    uint32_t subject = get_string(decoder, column);
    struct recording *recording = decoder->recording;
    return channel->renames ? mapping_subject(recording->mapping, &recording->symbols.strings, subject)
                            : subject;
}

static inline struct known_channel *find_channel(struct segment_decoder *decoder, uint64_t index,
                                                 enum channel_type type)
{
    bool known = index < decoder->channels.count && decoder->channels.items[index].type == type;
    return check(decoder, known) ? &decoder->channels.items[index] : NULL;
}

static inline struct track *track_of(struct segment_decoder *decoder, const struct known_channel *channel)
{
    return &decoder->segment->tracks.items[channel->channel];
}

static void read_sample(struct segment_decoder *decoder)
{
    uint64_t code = get(decoder, COLUMN_SAMPLES);
    struct known_channel *channel = find_channel(decoder, code >> SAMPLE_FLAG_BITS, CHANNEL_SAMPLES);
    if (!channel)
        return;
    struct sample sample = { .thread = get_thread(decoder, COLUMN_SAMPLES) };
    sample.weight = get(decoder, COLUMN_SAMPLES);
    sample.count = code & SAMPLE_HAS_COUNT ? (uint32_t)get(decoder, COLUMN_SAMPLES) : 1;
    sample.subject = code & SAMPLE_HAS_SUBJECT ? get_subject(decoder, channel, COLUMN_SAMPLES) : 0;
    sample.time = advance(decoder, &channel->time, COLUMN_SAMPLE_TIMES);
    sample.stack = get_stack(decoder, COLUMN_SAMPLE_STACKS);
    check(decoder, !decoder->failed && array_push(&track_of(decoder, channel)->samples, sample));
}

/* Adds a signed change that the column holds next, and checks that the sum is a time. */
static int64_t get_changed(struct segment_decoder *decoder, enum column column, int64_t base, int64_t limit)
{
    return (int64_t)below(decoder, (uint64_t)base + (uint64_t)get_signed(decoder, column), (uint64_t)limit);
}

static void read_point(struct segment_decoder *decoder)
{
    struct known_channel *channel = find_channel(decoder, get(decoder, COLUMN_POINTS), CHANNEL_SERIES);
    if (!channel)
        return;
    int64_t before = channel->time;
    struct point point = { .time = advance(decoder, &channel->time, COLUMN_POINTS) };
    point.span = MILLISECOND * get_changed(decoder, COLUMN_POINTS, (point.time - before) / MILLISECOND,
                                           FORMAT_MAX_TIME / MILLISECOND);
    point.value = channel->value =
        (int64_t)((uint64_t)channel->value + (uint64_t)get_signed(decoder, COLUMN_POINT_VALUES));
    check(decoder, !decoder->failed && array_push(&track_of(decoder, channel)->points, point));
}

static void read_event(struct segment_decoder *decoder)
{
    struct known_channel *channel = find_channel(decoder, get(decoder, COLUMN_EVENTS), CHANNEL_EVENTS);
    if (!channel)
        return;
    struct event event = { .time = get_changed(decoder, COLUMN_EVENTS, channel->time, FORMAT_MAX_TIME) };
    channel->time = event.time;
    event.duration = get_time(decoder, COLUMN_EVENTS);
    event.value = get_signed(decoder, COLUMN_EVENTS);
    event.thread = get_thread(decoder, COLUMN_EVENTS);
    event.stack = decoder->stacks.items[below(decoder, get(decoder, COLUMN_EVENTS), decoder->stacks.count)];
    event.subject = get_subject(decoder, channel, COLUMN_EVENTS);
    event.detail = get_string(decoder, COLUMN_EVENTS);
    check(decoder, !decoder->failed && array_push(&track_of(decoder, channel)->events, event));
}

static void read_state(struct segment_decoder *decoder)
{
    struct segment *segment = decoder->segment;
    uint64_t index = below(decoder, get(decoder, COLUMN_STATES), decoder->threads.count);
    if (!index) {
        advance(decoder, &decoder->poll_time, COLUMN_STATES);
        check(decoder, !decoder->failed && array_push(&segment->polls, decoder->poll_time));
        return;
    }
    struct known_thread *thread = &decoder->threads.items[index];
    struct span span = { .start = decoder->poll_time, .end = SPAN_OPEN, .thread = thread->thread };
    span.state = below(decoder, get(decoder, COLUMN_STATES), THREAD_STATES);
    span.stack = get_stack(decoder, COLUMN_STATES);
    if (decoder->failed)
        return;
    if (thread->open_span)
        segment->spans.items[thread->open_span - 1].end = span.start;
    bool opened = span.state != STATE_GONE && check(decoder, array_push(&segment->spans, span));
    thread->open_span = opened ? segment->spans.count : 0;
}

/* The columns that drive the reading, definitions first. The others are read in step with them. */
static const struct {
    enum column column;
    void (*read_entry)(struct segment_decoder *decoder);
} readers[] = {
    { COLUMN_STRINGS, read_string },   { COLUMN_METHODS, read_method }, { COLUMN_THREADS, read_thread },
    { COLUMN_CHANNELS, read_channel }, { COLUMN_STACKS, read_stack },   { COLUMN_SAMPLES, read_sample },
    { COLUMN_POINTS, read_point },     { COLUMN_EVENTS, read_event },   { COLUMN_STATES, read_state },
};

/* Returns false if the slice's end is missing. */
static bool find_columns(struct segment_decoder *decoder, struct reader *slices)
{
    memset(decoder->columns, 0, sizeof decoder->columns);
    for (;;) {
        uint64_t type = reader_varint(slices);
        size_t length = reader_varint(slices);
        const uint8_t *bytes = reader_bytes(slices, length);
        if (slices->failed || type == SLICE_END)
            return !slices->failed;
        if (type <= COLUMNS)
            decoder->columns[type - 1] = reader_of(bytes, length);
    }
}

enum slices_result segment_decode(struct recording *recording, struct segment *segment, struct reader slices)
{
    if (!segment->decoder)
        segment->decoder = segment_decoder_new(recording, segment);
    struct segment_decoder *decoder = segment->decoder;
    while (decoder && !decoder->failed && reader_left(&slices)) {
        if (!find_columns(decoder, &slices))
            return SLICES_CUT;
        for (size_t i = 0; i < COUNT_OF(readers); i++)
            while (!decoder->failed && reader_left(&decoder->columns[readers[i].column]))
                readers[i].read_entry(decoder);
        check(decoder, !recording->symbols.failed && !recording->symbols.strings.failed);
    }
    return decoder && !decoder->failed ? SLICES_WHOLE : SLICES_DAMAGED;
}
