/* Encoding and decoding, of whole, cut, damaged and newer files. */
#include "base/random.h"
#include "recording/condense.h"
#include "recording/decoder.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const struct channel series = { CHANNEL_SERIES, "heap.used", UNIT_BYTES, "Heap" };
static const struct channel table = { CHANNEL_EVENTS, "File", UNIT_BYTES, "Read", "Path", "Mode" };

/* Twenty lines of one method below one caller pass the ranks that fit in a step's byte. */
static void fill(struct writer *writer, int64_t start, int samples)
{
    uint32_t thread = writer_thread(writer, &(struct thread){ 7, "wörker", ROLE_JAVA, 100, 1, start });
    uint32_t frames[2] = { writer_frame(writer, writer_method(writer, METHOD_JAVA, "a.Main", "main"), 3) };
    for (int i = 0; i < samples; i++) {
        frames[1] = writer_frame(writer, writer_method(writer, METHOD_JAVA, "a.Work", i % 2 ? "odd" : "even"),
                                 90 - i % 40);
        uint32_t stack = writer_stack(writer, frames, 1 + (i % 5 > 0));
        int64_t time = start + i * 10 * MILLISECOND;
        writer_sample(writer, &SYNTHETIC_CPU,
                      &(struct sample){ time, 1000 + (uint64_t)i, stack, thread, 1 + i % 3 });
        writer_point(writer, &series, &(struct point){ time, 5 * MILLISECOND, i % 2 ? -i : INT64_MAX - i });
        writer_event(writer, &table,
                     &(struct event){ time + 1, 2, i, thread, stack, writer_string(writer, "/etc") });
        writer_poll(writer, time);
        writer_state(writer, thread, i % 4 ? STATE_RUNNING : STATE_IO, stack);
        writer_flush(writer, time + 10 * MILLISECOND);
    }
}

static struct buffer encode(int samples)
{
    struct buffer bytes = { 0 };
    struct writer *writer = writer_new(1, SECOND);
    fill(writer, SECOND, samples);
    format_header(&bytes);
    format_document(&bytes, "info", "{\"name\":\"注\"}");
    format_record(&bytes, 99, "later", 5);
    writer_seal(writer, 0, 0, &bytes);
    format_record(&bytes, RECORD_CAUGHT_UP, NULL, 0);
    writer_free(writer);
    return bytes;
}

static struct recording *decode(const uint8_t *bytes, size_t length, size_t piece, struct error *error)
{
    struct decoder decoder = { .recording = recording_new() };
    bool decoded = true;
    for (size_t at = 0; decoded && at < length; at += piece)
        decoded = decoder_feed(&decoder, bytes + at, MIN(piece, length - at), error);
    if (decoded && decoder_finish(&decoder, error))
        error->text[0] = 0;
    decoder_release(&decoder);
    return decoder.recording;
}

static const struct track *track_of(const struct recording *recording, const struct channel *channel)
{
    return segment_track(recording->segments.items[0],
                         recording_channel(recording, channel->type, channel->name));
}

/* Checks as many samples as there are, and returns how many. */
static size_t assert_filled(const struct recording *recording)
{
    if (!recording->segments.count)
        return 0;
    const struct segment *segment = recording->segments.items[0];
    size_t count = track_of(recording, &SYNTHETIC_CPU)->samples.count;
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &track_of(recording, &SYNTHETIC_CPU)->samples.items[i];
        uint32_t frames[STACK_MAX_DEPTH];
        size_t depth = stack_frames(segment->nodes.items, sample->stack, frames);
        struct frame leaf = recording->symbols.frames.items[frames[depth - 1]];
        assert_int_equal(depth, 1 + (i % 5 > 0));
        assert_int_equal(leaf.line, depth == 1 ? 3 : 90 - i % 40);
        assert_string_equal(recording_text(recording, recording->symbols.methods.items[leaf.method].name),
                            depth == 1 ? "main"
                            : i % 2    ? "odd"
                                       : "even");
        assert_int_equal(sample->time, SECOND + i * 10 * MILLISECOND);
        assert_int_equal(sample->weight, 1000 + i);
        assert_int_equal(sample->count, 1 + i % 3);
        assert_string_equal(recording->threads.items[sample->thread].name, "wörker");
        const struct point *point = &track_of(recording, &series)->points.items[i];
        assert_int_equal(point->value, i % 2 ? -(int64_t)i : INT64_MAX - (int64_t)i);
        assert_int_equal(point->span, 5 * MILLISECOND);
        const struct event *event = &track_of(recording, &table)->events.items[i];
        assert_int_equal(event->time, sample->time + 1);
        assert_int_equal(event->stack, sample->stack);
        assert_string_equal(recording_text(recording, event->subject), "/etc");
        assert_int_equal(segment->spans.items[i].state, i % 4 ? STATE_RUNNING : STATE_IO);
        assert_int_equal(segment->spans.items[i].stack, sample->stack);
    }
    return count;
}

static void all_comes_back_in_pieces_of_any_size(void **state)
{
    (void)state;
    struct buffer bytes = encode(2000);
    struct error error;
    for (size_t piece = 1; piece < bytes.length * 10; piece *= 10) {
        struct recording *recording = decode(bytes.data, bytes.length, piece, &error);
        assert_string_equal(error.text, "");
        assert_true(recording->complete);
        assert_int_equal(assert_filled(recording), 2000);
        assert_string_equal(json_get_text(recording_document(recording, "info"), "name"), "注");
        recording_free(recording);
    }
    buffer_release(&bytes);
}

static void a_cut_file_opens_up_to_the_cut(void **state)
{
    (void)state;
    struct buffer bytes = encode(600);
    struct error error;
    size_t before = 0;
    size_t at_half = 0;
    for (size_t length = 0; length < bytes.length; length += length < 100 ? 1 : 7) {
        struct recording *recording = decode(bytes.data, length, length + 1, &error);
        assert_false(recording->complete);
        size_t count = assert_filled(recording);
        assert_true(count >= before);
        before = count;
        at_half = length <= bytes.length / 2 ? count : at_half;
        recording_free(recording);
    }
    assert_true(at_half > 100);
    buffer_release(&bytes);
}

/* The sanitizers judge this one. Short segments are not compressed, so the damage gets past zstd's checksum.
 */
static void damage_is_refused_or_harmless(void **state)
{
    (void)state;
    struct buffer bytes = encode(20);
    uint64_t random = 1;
    size_t refused = 0;
    for (int round = 0; round < 5000; round++) {
        struct buffer copy = { 0 };
        buffer_append(&copy, bytes.data, bytes.length);
        for (int change = round % 3; change >= 0; change--)
            copy.data[random_below(&random, copy.length)] = (uint8_t)random_below(&random, 256);
        struct error error;
        struct recording *recording = decode(copy.data, copy.length, copy.length, &error);
        refused += error.text[0] != 0;
        buffer_clear(&copy);
        condense(recording, &(struct condensing){ .thinning = 1, .halve = true }, &copy);
        recording_free(recording);
        buffer_release(&copy);
    }
    assert_in_range(refused, 1000, 4999);
    buffer_release(&bytes);
}

static void foreign_and_newer_files_are_named(void **state)
{
    (void)state;
    struct error error;
    recording_free(decode((const uint8_t *)"PK\3\4 a zip file", 15, 15, &error));
    assert_string_equal(error.text, "not a jspike snapshot");
    recording_free(decode((const uint8_t *)FORMAT_MAGIC "\2", FORMAT_MAGIC_BYTES + 1, 15, &error));
    assert_non_null(strstr(error.text, "version 2"));
}

static void a_successor_carries_on_the_threads(void **state)
{
    (void)state;
    struct writer *first = writer_new(1, SECOND);
    fill(first, SECOND, 2);
    writer_thread(first, &(struct thread){ 8, "ended", .end = SECOND });
    struct writer *second = writer_successor(first);
    writer_flush(second, 3 * SECOND);
    struct buffer bytes = { 0 };
    format_header(&bytes);
    writer_read(second, &(struct writer_cursor){ 0 }, &bytes);
    struct recording *recording = decode(bytes.data, bytes.length, bytes.length, &(struct error){ 0 });
    const struct segment *segment = recording->segments.items[0];
    assert_int_equal(recording->threads.count, 2);
    assert_int_equal(segment->spans.count, 1);
    assert_int_equal(segment->spans.items[0].start, SECOND + 20 * MILLISECOND);
    assert_int_equal(span_end(segment, &segment->spans.items[0]), 3 * SECOND);
    assert_int_equal(
        stack_frames(segment->nodes.items, segment->spans.items[0].stack, (uint32_t[STACK_MAX_DEPTH]){ 0 }),
        2);
    recording_free(recording);
    buffer_release(&bytes);
    writer_free(first);
    writer_free(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_comes_back_in_pieces_of_any_size),
        cmocka_unit_test(a_cut_file_opens_up_to_the_cut),
        cmocka_unit_test(damage_is_refused_or_harmless),
        cmocka_unit_test(foreign_and_newer_files_are_named),
        cmocka_unit_test(a_successor_carries_on_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
