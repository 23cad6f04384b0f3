#include "support/synthetic.h"

#include "base/random.h"
#include "recording/decoder.h"
#include "recording/history_private.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const struct channel SYNTHETIC_CPU = { CHANNEL_SAMPLES, "cpu", UNIT_MICROSECONDS, "CPU time", "", "" };
const struct channel SYNTHETIC_THREAD_CPU = { CHANNEL_SAMPLES, "threadcpu", UNIT_MICROSECONDS,
                                              "Thread CPU",    "",          "" };
const struct channel SYNTHETIC_THREAD_ALLOC = {
    CHANNEL_SAMPLES, "threadalloc", UNIT_BYTES, "Thread allocation", "", ""
};
const struct channel SYNTHETIC_GC = { CHANNEL_EVENTS, "GC", "", "", "Kind", "" };

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "cannot build a synthetic recording: %s\n", what);
        abort();
    }
}

void synthetic_begin(struct synthetic *build, int64_t start)
{
    *build = (struct synthetic){ .writer = writer_new(1, start) };
    require(build->writer, "out of memory");
    format_header(&build->bytes);
    char info[512];
    snprintf(info, sizeof info,
             "{\"pid\":4711,\"name\":\"shop.Main\",\"epoch\":%" PRId64 ",\"javaVersion\":\"21.0.5\","
             "\"vm\":\"OpenJDK 64-Bit Server VM\",\"host\":\"web-1\",\"cpus\":4,\"arguments\":[\"-Xmx1g\"],"
             "\"collectors\":[\"G1 Young Generation\",\"G1 Old "
             "Generation\"],\"agentVersion\":\"1.0\",\"attached\":true}",
             SYNTHETIC_EPOCH);
    synthetic_document(build, "info", info);
}

uint64_t synthetic_thread(struct synthetic *build, const char *name, enum thread_role role, int64_t start)
{
    uint64_t id = build->threads.count + 1;
    struct thread thread = { id, name, role, 4711 + id, role <= ROLE_VIRTUAL ? id : 0, start };
    require(array_push(&build->threads, thread), "out of memory");
    writer_thread(build->writer, &thread);
    return id;
}

void synthetic_end_thread(struct synthetic *build, uint64_t thread, int64_t end)
{
    build->threads.items[thread - 1].end = end;
    writer_state(build->writer, writer_thread(build->writer, &build->threads.items[thread - 1]), STATE_GONE,
                 0);
}

static uint32_t parse_frame(struct writer *writer, char *text)
{
    if (*text == '[')
        return writer_marker(writer, text);
    char *split = strchr(text, '`'), *colon = split ? NULL : strrchr(text, ':');
    enum method_kind kind = split ? METHOD_NATIVE : METHOD_JAVA;
    if (colon)
        *colon = '\0';
    split = split ? split : strrchr(text, '.');
    require(split, "a frame has neither class nor library");
    *split = '\0';
    return writer_frame(writer, writer_method(writer, kind, text, split + 1), colon ? atoi(colon + 1) : 0);
}

uint32_t synthetic_stack(struct synthetic *build, const char *stack)
{
    uint32_t frames[STACK_MAX_DEPTH];
    size_t depth = 0;
    char *copy = strdup(stack), *state;
    for (char *frame = strtok_r(copy, ";", &state); frame; frame = strtok_r(NULL, ";", &state))
        frames[depth++] = parse_frame(build->writer, frame);
    free(copy);
    return writer_stack(build->writer, frames, depth);
}

static void add_sample(struct synthetic *build, const struct channel *kind, int64_t time, uint64_t thread,
                       int64_t weight, uint32_t stack)
{
    writer_sample(build->writer, kind,
                  &(struct sample){ time, weight, stack, writer_find_thread(build->writer, thread), 1 });
}

void synthetic_cpu(struct synthetic *build, int64_t time, uint64_t thread, int64_t weight, const char *stack)
{
    add_sample(build, &SYNTHETIC_CPU, time, thread, weight, synthetic_stack(build, stack));
}

void synthetic_gain(struct synthetic *build, const struct channel *kind, int64_t time, uint64_t thread,
                    int64_t weight)
{
    add_sample(build, kind, time, thread, weight, 0);
}

void synthetic_state(struct synthetic *build, uint64_t thread, enum thread_state state, const char *stack)
{
    writer_state(build->writer, writer_find_thread(build->writer, thread), state,
                 synthetic_stack(build, stack));
}

void synthetic_point(struct synthetic *build, const char *series, const char *unit, int64_t time,
                     int64_t span, int64_t value)
{
    writer_point(build->writer, &(struct channel){ CHANNEL_SERIES, series, unit, series, "", "" },
                 &(struct point){ time, span, value });
}

void synthetic_document(struct synthetic *build, const char *name, const char *json)
{
    format_document(&build->bytes, name, json);
}

static void seal(struct synthetic *build, int64_t time)
{
    writer_flush(build->writer, time);
    require(!writer_failed(build->writer), "out of memory");
    writer_seal(build->writer, 0, 0, &build->bytes);
}

void synthetic_next_segment(struct synthetic *build, int64_t time)
{
    seal(build, time);
    struct writer *next = writer_successor(build->writer);
    require(next, "out of memory");
    writer_free(build->writer);
    build->writer = next;
}

struct recording *synthetic_finish(struct synthetic *build, int64_t end)
{
    seal(build, end);
    format_record(&build->bytes, RECORD_CAUGHT_UP, NULL, 0);
    struct decoder decoder = { .recording = recording_new() };
    struct recording *recording = decoder.recording;
    struct error error = { "out of memory" };
    require(recording && decoder_feed(&decoder, build->bytes.data, build->bytes.length, &error) &&
                decoder_finish(&decoder, &error),
            error.text);
    decoder_release(&decoder);
    writer_free(build->writer);
    buffer_release(&build->bytes);
    array_release(&build->threads);
    return recording;
}

enum { LARGE_METHODS = 6000, LARGE_CALLEES = 6, LARGE_TRUNK = 17, LARGE_BUSY_THREADS = 64 };
#define LARGE_FRAME_BYTES sizeof(uint32_t[LARGE_METHODS][LARGE_CALLEES])

/* A walk through a fixed call graph: nearly always the same way near the root, then ever more freely. */
static uint32_t large_stack(struct synthetic *build, uint32_t *frame_ids)
{
    static const char *const packages[] = { "compiler.parse", "compiler.check", "compiler.emit",
                                            "compiler.tree", "java.util" };
    uint32_t frames[STACK_MAX_DEPTH];
    size_t depth = LARGE_TRUNK + 1 + random_below(&build->random, 31), method = 0;
    for (size_t i = 0; i < depth; i++) {
        bool strays = random_below(&build->random, 100) < (i < LARGE_TRUNK ? 2 : 45);
        size_t callee = strays ? random_below(&build->random, LARGE_CALLEES) : 0;
        uint32_t *id = &frame_ids[method * LARGE_CALLEES + callee];
        if (!*id) {
            char name[96];
            snprintf(name, sizeof name, "%s.Class%zu.method%zu:%zu",
                     packages[method / 10 % COUNT_OF(packages)], method / 10, method, 10 + callee);
            *id = parse_frame(build->writer, name);
        }
        frames[i] = *id;
        method = hash_word(method * LARGE_CALLEES + callee + 1) % LARGE_METHODS;
    }
    return writer_stack(build->writer, frames, depth);
}

static void large_second(struct synthetic *build, int64_t time, size_t threads, uint32_t *frame_ids)
{
    writer_poll(build->writer, time);
    for (uint64_t thread = 1; thread <= MIN(threads, LARGE_BUSY_THREADS); thread++) {
        synthetic_gain(build, &SYNTHETIC_THREAD_CPU, time, thread, 40 * MILLISECOND);
        synthetic_gain(build, &SYNTHETIC_THREAD_ALLOC, time, thread, 1 << 20);
        if (thread % 16 == (uint64_t)(time / SECOND) % 16)
            writer_state(build->writer, writer_find_thread(build->writer, thread), STATE_RUNNING,
                         large_stack(build, frame_ids));
    }
    synthetic_point(build, "heap.used", UNIT_BYTES, time, SECOND, (200 + time / SECOND % 30 * 10) << 20);
    synthetic_point(build, "heap.max", UNIT_BYTES, time, SECOND, 1 << 30);
    synthetic_point(build, "threads.running", UNIT_COUNT, time, SECOND, 3);
    synthetic_point(build, "threads.waiting", UNIT_COUNT, time, SECOND, (int64_t)threads - 3);
}

void large_load_begin(struct large_load *load, struct synthetic *build, size_t threads)
{
    *load = (struct large_load){ build, threads, .frame_ids = calloc(1, LARGE_FRAME_BYTES) };
    require(load->frame_ids, "out of memory");
    writer_poll(build->writer, 0);
    for (size_t i = 0; i < threads; i++) {
        char name[48];
        snprintf(name, sizeof name, "pool-%zu-thread-%zu", i / 100 + 1, i % 100 + 1);
        const char *kept = strings_text(&load->names, strings_intern_text(&load->names, name));
        synthetic_state(build, synthetic_thread(build, kept, ROLE_JAVA, 0), STATE_WAITING,
                        "java.lang.Thread.run:1583;java.util.concurrent.ThreadPoolExecutor.runWorker:1130;"
                        "java.util.concurrent.ThreadPoolExecutor.getTask:1070;jdk.internal.misc.Unsafe.park");
    }
}

void large_load_tick(struct large_load *load, int64_t time, size_t samples)
{
    const int64_t tick = LARGE_TICK;
    struct synthetic *build = load->build;
    if (load->segment != writer_header(build->writer).id)
        memset(load->frame_ids, 0, LARGE_FRAME_BYTES);
    load->segment = writer_header(build->writer).id;
    for (; load->samples < samples; load->samples++)
        add_sample(build, &SYNTHETIC_CPU, time - tick,
                   1 + random_below(&build->random, MIN(load->threads, LARGE_BUSY_THREADS)), 10 * MILLISECOND,
                   large_stack(build, load->frame_ids));
    int64_t spike = time % (45 * SECOND) / tick / 4 == 50 ? 1500 : 0;
    synthetic_point(build, "cpu.application", UNIT_PERMILLE, time, tick,
                    2500 + spike + (int64_t)random_below(&build->random, 200));
    synthetic_point(build, "cpu.gc", UNIT_PERMILLE, time, tick, 80);
    synthetic_point(build, "cpu.jit", UNIT_PERMILLE, time, tick, 20);
    synthetic_point(build, "cpu.other", UNIT_PERMILLE, time, tick, 5);
    if (time % SECOND == 0)
        large_second(build, time, load->threads, load->frame_ids);
}

void large_load_release(struct large_load *load)
{
    free(load->frame_ids);
    strings_release(&load->names);
}

struct recording *synthetic_large(int64_t duration, size_t samples, size_t threads)
{
    struct synthetic build;
    struct large_load load;
    synthetic_begin(&build, 0);
    large_load_begin(&load, &build, threads);
    for (int64_t time = LARGE_TICK; time <= duration; time += LARGE_TICK) {
        large_load_tick(&load, time, llround((double)samples * (double)time / (double)duration));
        if (time % MINUTE == 0 && time < duration)
            synthetic_next_segment(&build, time);
    }
    struct recording *recording = synthetic_finish(&build, duration);
    large_load_release(&load);
    return recording;
}

struct history *synthetic_history(const struct recording *recording)
{
    int64_t end = recording_end(recording);
    struct history *history = history_new((struct history_limits){ 24 * HOUR, SIZE_MAX / 2 }, end);
    require(history, "out of memory");
    for (size_t i = 0; i < recording->documents.count; i++)
        history_set_document(history, recording->documents.items[i].name,
                             json_object_get(recording->documents.items[i].json));
    uint64_t id = 0;
    for (size_t i = 0; i < recording->segments.count; i++) {
        const struct segment *segment = recording->segments.items[i];
        struct buffer record = { 0 };
        buffer_append(&record, segment->encoded.data, segment->encoded.length);
        struct segment_header header = { id = segment->id, .start = segment->start, .end = segment->end };
        struct sealed sealed = sealed_from(header, &record);
        require(sealed.record && array_push(&history->sealed, sealed), "out of memory");
    }
    writer_free(history->writer);
    history->writer = writer_new(id + 1, end);
    return history;
}
