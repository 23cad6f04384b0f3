#include "recording/writer.h"

#include "base/clock.h"

#include <string.h>

enum {
    /* A cut file opens up to its last whole slice. Slices start small, and grow so that they cost little. */
    FIRST_SLICE_BYTES = 1024,
    LARGEST_SLICE_BYTES = 96 * 1024,
};

struct position {
    size_t offsets[COLUMNS];
};

struct written_thread {
    struct thread thread;
    enum thread_state state;
    uint32_t stack;
};

struct written_channel {
    int64_t time;
    int64_t value;
    size_t rows;
};

struct written_frame {
    uint32_t rank;    /* among its method's lines, from 1; 0 until a stack uses it */
    uint32_t callees; /* methods that it was seen to call */
};

struct written_method {
    uint32_t lines;
    uint32_t first_line;
};

struct writer {
    struct segment_header header;
    struct buffer columns[COLUMNS];
    uint32_t highest[COLUMNS]; /* for reference_encode */
    ARRAY(struct position) slice_ends;
    size_t sliced_bytes;
    struct position flushed;
    int64_t latest;
    int64_t poll_time;
    bool failed;

    struct symbols symbols;
    ARRAY(struct written_method) methods;
    ARRAY(struct written_frame) frames;
    struct map callee_ranks; /* (calling frame, method) */
    ARRAY(struct stack_node) nodes;
    struct map children;      /* (parent node, frame), for a child that is not the very next node */
    struct map stack_numbers; /* nodes that are whole stacks, numbered as they were defined */
    ARRAY(struct written_thread) threads;
    struct map thread_indexes;
    ARRAY(struct written_channel) channels;
    struct map channel_numbers; /* (type, name) to its index plus one */
};

static int64_t whole_milliseconds(int64_t time)
{
    return MAX(time, 0) / MILLISECOND * MILLISECOND;
}

/* Passes `ok` through, remembering a failure. */
static bool check(struct writer *writer, bool ok)
{
    writer->failed |= !ok;
    return ok;
}

struct writer *writer_new(uint64_t segment_id, int64_t start)
{
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->header.id = segment_id;
    writer->header.start = writer->header.end = writer->latest = writer->poll_time =
        whole_milliseconds(start);
    symbols_init(&writer->symbols);
    if (writer->symbols.failed || !array_push(&writer->methods, (struct written_method){ 0 }) ||
        !array_push(&writer->frames, (struct written_frame){ 0 }) ||
        !array_push(&writer->nodes, (struct stack_node){ 0 }) ||
        !array_push(&writer->threads, (struct written_thread){ 0 })) {
        writer_free(writer);
        return NULL;
    }
    return writer;
}

struct writer *writer_successor(const struct writer *writer)
{
    struct writer *next = writer_new(writer->header.id + 1, writer->header.end);
    if (!next)
        return NULL;
    struct map frame_copies = { 0 };
    for (size_t i = 1; i < writer->threads.count; i++) {
        const struct written_thread *old = &writer->threads.items[i];
        /* Nobody reports a virtual thread's end, so each segment describes those that it meets. */
        if (old->thread.end || old->thread.role == ROLE_VIRTUAL)
            continue;
        uint32_t stack =
            writer_copy_stack(next, &writer->symbols, writer->nodes.items, old->stack, &frame_copies);
        writer_state(next, writer_thread(next, &old->thread), old->state, stack);
    }
    map_release(&frame_copies);
    return next;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; i < COLUMNS; i++)
        buffer_release(&writer->columns[i]);
    array_release(&writer->slice_ends);
    symbols_release(&writer->symbols);
    array_release(&writer->methods);
    array_release(&writer->frames);
    map_release(&writer->callee_ranks);
    array_release(&writer->nodes);
    map_release(&writer->children);
    map_release(&writer->stack_numbers);
    array_release(&writer->threads);
    map_release(&writer->thread_indexes);
    array_release(&writer->channels);
    map_release(&writer->channel_numbers);
    free(writer);
}

static void put(struct writer *writer, enum column column, uint64_t value)
{
    buffer_varint(&writer->columns[column], value);
}

static void put_reference(struct writer *writer, enum column column, uint32_t id)
{
    put(writer, column, reference_encode(id, &writer->highest[column]));
}

uint32_t writer_string(struct writer *writer, const char *text)
{
    size_t known = writer->symbols.strings.texts.count;
    uint32_t id = strings_intern_text(&writer->symbols.strings, text);
    if (id > known)
        buffer_append(&writer->columns[COLUMN_STRINGS], text, strlen(text) + 1);
    return id;
}

uint32_t writer_method(struct writer *writer, enum method_kind kind, const char *owner, const char *name)
{
    struct method method = { .kind = kind };
    method.owner = writer_string(writer, owner);
    method.name = writer_string(writer, name);
    uint32_t id = symbols_method(&writer->symbols, method);
    if (id < writer->methods.count)
        return id;
    if (!check(writer,
               id == writer->methods.count && array_push(&writer->methods, (struct written_method){ 0 })))
        return 0;
    put(writer, COLUMN_METHODS, reference_encode(method.owner, &writer->highest[COLUMN_METHODS]) * 4 + kind);
    put_reference(writer, COLUMN_METHODS, method.name);
    return id;
}

uint32_t writer_frame(struct writer *writer, uint32_t method, uint32_t line)
{
    uint32_t id = symbols_frame(&writer->symbols, method, line);
    if (id < writer->frames.count ||
        check(writer, id == writer->frames.count && array_push(&writer->frames, (struct written_frame){ 0 })))
        return id;
    return 0;
}

uint32_t writer_marker(struct writer *writer, const char *name)
{
    return writer_frame(writer, writer_method(writer, METHOD_MARKER, "", name), 0);
}

/* A call site mostly has one callee, and a method few lines that matter. So a step names its method by rank
 * among those seen below the caller, and its line by rank among the method's: a few bits in all. */
static void put_step(struct writer *writer, uint32_t caller, uint32_t frame_id)
{
    struct frame frame = writer->symbols.frames.items[frame_id];
    uint32_t callee_rank = map_get(&writer->callee_ranks, map_pair(caller, frame.method));
    uint32_t line_rank = writer->frames.items[frame_id].rank;
    uint8_t step = (uint8_t)(MIN(callee_rank, STEP_RANK_ESCAPE) << 4 | MIN(line_rank, STEP_RANK_ESCAPE));
    buffer_append(&writer->columns[COLUMN_STEPS], &step, 1);
    if (callee_rank >= STEP_RANK_ESCAPE)
        put(writer, COLUMN_STEPS, callee_rank - STEP_RANK_ESCAPE);
    if (line_rank >= STEP_RANK_ESCAPE)
        put(writer, COLUMN_STEPS, line_rank - STEP_RANK_ESCAPE);
    if (!callee_rank) {
        put_reference(writer, COLUMN_CALLEES, frame.method);
        check(writer, map_put(&writer->callee_ranks, map_pair(caller, frame.method),
                              ++writer->frames.items[caller].callees));
    }
    if (!line_rank) {
        struct written_method *method = &writer->methods.items[frame.method];
        buffer_signed(&writer->columns[COLUMN_LINES], (int64_t)frame.line - method->first_line);
        if (!method->lines)
            method->first_line = frame.line;
        writer->frames.items[frame_id].rank = ++method->lines;
    }
}

/* A stack's new nodes are made in a row, so most nodes are followed by their only child, and need no table.
 */
static uint32_t find_child(const struct writer *writer, uint32_t node, uint32_t frame)
{
    const struct stack_node *next = &writer->nodes.items[node + 1];
    if (node + 1 < writer->nodes.count && next->parent == node && next->frame == frame)
        return node + 1;
    return map_get(&writer->children, map_pair(node, frame));
}

static void prefetch_steps(const struct writer *writer, const uint32_t *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t method = writer->symbols.frames.items[frames[i]].method;
        __builtin_prefetch(&writer->frames.items[frames[i]]);
        if (i > 0)
            map_prefetch(&writer->callee_ranks, map_pair(frames[i - 1], method));
    }
}

uint32_t writer_stack(struct writer *writer, const uint32_t *frames, size_t depth)
{
    uint32_t node = 0;
    size_t known = 0;
    for (uint32_t child = 0; known < depth && (child = find_child(writer, node, frames[known])); known++)
        node = child;
    if (known == depth && (!node || map_get(&writer->stack_numbers, node)))
        return node;

    uint32_t first_new = (uint32_t)writer->nodes.count;
    map_prefetch(&writer->stack_numbers, first_new + (depth - known) - 1);
    prefetch_steps(writer, frames + known, depth - known);
    if (!check(writer,
               array_reserve(&writer->nodes, first_new + (depth - known)) &&
                   (known == depth || map_put(&writer->children, map_pair(node, frames[known]), first_new))))
        return 0;
    put(writer, COLUMN_STACKS, node);
    put(writer, COLUMN_STEPS, depth - known);
    for (; known < depth; known++) {
        put_step(writer, writer->nodes.items[node].frame, frames[known]);
        writer->nodes.items[writer->nodes.count] = (struct stack_node){ node, frames[known] };
        node = (uint32_t)writer->nodes.count++;
    }
    check(writer, map_put(&writer->stack_numbers, node, (uint32_t)writer->stack_numbers.count + 1));
    return node;
}

uint32_t writer_copy_stack(struct writer *writer, const struct symbols *symbols,
                           const struct stack_node *nodes, uint32_t stack, struct map *frame_copies)
{
    uint32_t frames[STACK_MAX_DEPTH];
    size_t depth = stack_frames(nodes, stack, frames);
    for (size_t i = 0; i < depth; i++) {
        uint32_t copy = map_get(frame_copies, frames[i]);
        if (!copy) {
            struct frame frame = symbols->frames.items[frames[i]];
            struct method method = symbols->methods.items[frame.method];
            uint32_t method_copy =
                writer_method(writer, method.kind, strings_text(&symbols->strings, method.owner),
                              strings_text(&symbols->strings, method.name));
            copy = writer_frame(writer, method_copy, frame.line);
            check(writer, copy && map_put(frame_copies, frames[i], copy));
        }
        frames[i] = copy;
    }
    return writer_stack(writer, frames, depth);
}

const struct symbols *writer_symbols(const struct writer *writer)
{
    return &writer->symbols;
}

const struct stack_node *writer_nodes(const struct writer *writer)
{
    return writer->nodes.items;
}

static void put_stack(struct writer *writer, enum column column, uint32_t stack)
{
    put_reference(writer, column, map_get(&writer->stack_numbers, stack));
}

uint32_t writer_thread(struct writer *writer, const struct thread *thread)
{
    uint32_t index = writer_find_thread(writer, thread->id);
    if (!index) {
        index = (uint32_t)writer->threads.count;
        if (!check(writer, array_push(&writer->threads, (struct written_thread){ 0 }) &&
                               map_put(&writer->thread_indexes, thread->id, index)))
            return 0;
    }
    uint32_t name = writer_string(writer, thread->name);
    writer->threads.items[index].thread = *thread;
    writer->threads.items[index].thread.name = strings_text(&writer->symbols.strings, name);
    put(writer, COLUMN_THREADS, thread->id);
    put_reference(writer, COLUMN_THREADS, name);
    put(writer, COLUMN_THREADS, thread->role);
    put(writer, COLUMN_THREADS, thread->os_id);
    put(writer, COLUMN_THREADS, thread->java_id);
    put(writer, COLUMN_THREADS, (uint64_t)MAX(thread->start, 0));
    put(writer, COLUMN_THREADS, (uint64_t)MAX(thread->end, 0));
    return index;
}

uint32_t writer_find_thread(const struct writer *writer, uint64_t id)
{
    return map_get(&writer->thread_indexes, id);
}

/* Defines the channel at its first use. Returns NULL when memory runs out. */
static struct written_channel *use_channel(struct writer *writer, const struct channel *channel,
                                           uint64_t *index)
{
    uint64_t key = map_pair(channel->type, writer_string(writer, channel->name));
    uint32_t number = map_get(&writer->channel_numbers, key);
    if (!number) {
        number = (uint32_t)writer->channels.count + 1;
        if (!check(writer,
                   array_push(&writer->channels, (struct written_channel){ .time = writer->header.start }) &&
                       map_put(&writer->channel_numbers, key, number)))
            return NULL;
        put(writer, COLUMN_CHANNELS, channel->type);
        const char *texts[] = { channel->name, channel->unit, channel->label, channel->subject,
                                channel->detail };
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            put_reference(writer, COLUMN_CHANNELS, writer_string(writer, texts[i]));
    }
    *index = number - 1;
    return &writer->channels.items[number - 1];
}

/* Moves a clock forward to `time`, never back, and returns the milliseconds that it moved. */
static uint64_t advance(struct writer *writer, int64_t *clock, int64_t time)
{
    int64_t before = *clock;
    *clock = MAX(before, whole_milliseconds(time));
    writer->latest = MAX(writer->latest, *clock);
    return (uint64_t)((*clock - before) / MILLISECOND);
}

void writer_sample(struct writer *writer, const struct channel *kind, const struct sample *sample)
{
    uint64_t index = 0;
    struct written_channel *channel = use_channel(writer, kind, &index);
    if (!channel)
        return;
    unsigned flags = (sample->count != 1 ? SAMPLE_HAS_COUNT : 0) | (sample->subject ? SAMPLE_HAS_SUBJECT : 0);
    put(writer, COLUMN_SAMPLES, index << SAMPLE_FLAG_BITS | flags);
    put(writer, COLUMN_SAMPLES, sample->thread);
    put(writer, COLUMN_SAMPLES, sample->weight);
    if (flags & SAMPLE_HAS_COUNT)
        put(writer, COLUMN_SAMPLES, sample->count);
    if (flags & SAMPLE_HAS_SUBJECT)
        put_reference(writer, COLUMN_SAMPLES, sample->subject);
    put(writer, COLUMN_SAMPLE_TIMES, advance(writer, &channel->time, sample->time));
    put_stack(writer, COLUMN_SAMPLE_STACKS, sample->stack);
}

void writer_point(struct writer *writer, const struct channel *series, const struct point *point)
{
    uint64_t index = 0;
    struct written_channel *channel = use_channel(writer, series, &index);
    if (!channel)
        return;
    uint64_t elapsed = advance(writer, &channel->time, point->time);
    /* Both ends are rounded alike, so that points that adjoin still do. */
    int64_t span = MAX(channel->time - whole_milliseconds(point->time - point->span), 0) / MILLISECOND;
    put(writer, COLUMN_POINTS, index);
    put(writer, COLUMN_POINTS, elapsed);
    buffer_signed(&writer->columns[COLUMN_POINTS], span - (int64_t)elapsed);
    buffer_signed(&writer->columns[COLUMN_POINT_VALUES],
                  (int64_t)((uint64_t)point->value - (uint64_t)channel->value));
    channel->value = point->value;
}

void writer_event(struct writer *writer, const struct channel *table, const struct event *event)
{
    uint64_t index = 0;
    struct written_channel *channel = use_channel(writer, table, &index);
    if (!channel)
        return;
    int64_t time = MAX(event->time, 0);
    put(writer, COLUMN_EVENTS, index);
    buffer_signed(&writer->columns[COLUMN_EVENTS], time - channel->time);
    put(writer, COLUMN_EVENTS, (uint64_t)MAX(event->duration, 0));
    buffer_signed(&writer->columns[COLUMN_EVENTS], event->value);
    put(writer, COLUMN_EVENTS, event->thread);
    put(writer, COLUMN_EVENTS, map_get(&writer->stack_numbers, event->stack));
    put_reference(writer, COLUMN_EVENTS, event->subject);
    put_reference(writer, COLUMN_EVENTS, event->detail);
    channel->time = time;
    channel->rows++;
}

void writer_poll(struct writer *writer, int64_t time)
{
    put(writer, COLUMN_STATES, 0);
    put(writer, COLUMN_STATES, advance(writer, &writer->poll_time, time));
}

void writer_state(struct writer *writer, uint32_t thread, enum thread_state state, uint32_t stack)
{
    struct written_thread *known = &writer->threads.items[thread];
    if (!thread || (known->state == state && known->stack == stack))
        return;
    known->state = state;
    known->stack = stack;
    put(writer, COLUMN_STATES, thread);
    put(writer, COLUMN_STATES, state);
    put_stack(writer, COLUMN_STATES, stack);
}

bool writer_failed(const struct writer *writer)
{
    bool failed = writer->failed || writer->symbols.failed || writer->symbols.strings.failed;
    for (size_t i = 0; i < COLUMNS; i++)
        failed |= writer->columns[i].failed;
    return failed;
}

void writer_flush(struct writer *writer, int64_t time)
{
    advance(writer, &writer->header.end, MAX(time, writer->latest));
    if (writer_failed(writer))
        return;
    size_t total = 0;
    for (size_t i = 0; i < COLUMNS; i++)
        total += writer->flushed.offsets[i] = writer->columns[i].length;
    if (total - writer->sliced_bytes >=
            MIN(MAX(writer->sliced_bytes, FIRST_SLICE_BYTES), LARGEST_SLICE_BYTES) &&
        array_push(&writer->slice_ends, writer->flushed))
        writer->sliced_bytes = total;
}

struct segment_header writer_header(const struct writer *writer)
{
    return writer->header;
}

size_t writer_bytes(const struct writer *writer)
{
    size_t bytes = symbols_bytes(&writer->symbols) + array_bytes(&writer->methods) +
                   array_bytes(&writer->frames) + map_bytes(&writer->callee_ranks) +
                   array_bytes(&writer->nodes) + map_bytes(&writer->children) +
                   map_bytes(&writer->stack_numbers) + array_bytes(&writer->threads) +
                   map_bytes(&writer->thread_indexes);
    for (size_t i = 0; i < COLUMNS; i++)
        bytes += writer->columns[i].capacity;
    return bytes;
}

size_t writer_most_rows(const struct writer *writer)
{
    size_t most = 0;
    for (size_t i = 0; i < writer->channels.count; i++)
        most = MAX(most, writer->channels.items[i].rows);
    return most;
}

struct slices {
    struct buffer bytes;
    ARRAY(size_t) breaks;
};

/* Appends what the columns hold between the cursor and `end`. */
static void add_slice(struct slices *slices, const struct writer *writer, struct writer_cursor *cursor,
                      const struct position *end)
{
    size_t before = slices->bytes.length;
    for (size_t i = 0; i < COLUMNS; i++) {
        if (end->offsets[i] <= cursor->offsets[i])
            continue;
        format_record(&slices->bytes, i + 1, writer->columns[i].data + cursor->offsets[i],
                      end->offsets[i] - cursor->offsets[i]);
        cursor->offsets[i] = end->offsets[i];
        slices->bytes.failed |= !array_push(&slices->breaks, slices->bytes.length);
    }
    if (slices->bytes.length == before)
        return;
    format_record(&slices->bytes, SLICE_END, NULL, 0);
    if (slices->breaks.count)
        slices->breaks.items[slices->breaks.count - 1] = slices->bytes.length;
}

static void read_from(const struct writer *writer, struct writer_cursor *cursor, struct segment_header header,
                      struct buffer *out)
{
    struct slices slices = { 0 };
    for (size_t i = 0; i < writer->slice_ends.count; i++)
        add_slice(&slices, writer, cursor, &writer->slice_ends.items[i]);
    add_slice(&slices, writer, cursor, &writer->flushed);
    if (!cursor->begun)
        header.flags |= SEGMENT_AFRESH;
    if (!cursor->begun || slices.bytes.length || cursor->end != header.end)
        format_segment(out, header, &slices.bytes, slices.breaks.items, slices.breaks.count);
    cursor->begun = true;
    cursor->end = header.end;
    buffer_release(&slices.bytes);
    array_release(&slices.breaks);
}

void writer_read(const struct writer *writer, struct writer_cursor *cursor, struct buffer *out)
{
    read_from(writer, cursor, writer->header, out);
}

void writer_seal(const struct writer *writer, unsigned thinning, uint64_t merged, struct buffer *out)
{
    struct segment_header header = writer->header;
    header.flags = SEGMENT_SEALED;
    header.thinning = thinning;
    header.merged = merged;
    read_from(writer, &(struct writer_cursor){ 0 }, header, out);
}
