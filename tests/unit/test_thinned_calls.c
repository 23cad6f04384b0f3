/* A history that is short of memory must keep counts of calls exact for as long as adding up frees enough. */
#include "base/clock.h"
#include "recording/condense.h"
#include "recording/decoder.h"
#include "recording/writer.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { METHODS = 50, SECONDS = 60 };

static const struct channel trace = { CHANNEL_SAMPLES, KIND_TRACE, UNIT_MICROSECONDS, "", "", "" };

/* Takes over the bytes. */
static struct recording *decode(struct buffer *bytes)
{
    struct decoder decoder = { .recording = recording_new() };
    assert_true(decoder_feed(&decoder, bytes->data, bytes->length, &(struct error){ 0 }));
    decoder_release(&decoder);
    buffer_release(bytes);
    return decoder.recording;
}

/* Each second, the method on line N is called N times. */
static struct recording *traced_minute(void)
{
    struct writer *writer = writer_new(1, 0);
    for (int64_t second = 0; second < SECONDS; second++) {
        for (uint32_t line = 1; line <= METHODS; line++) {
            uint32_t frame = writer_frame(writer, writer_method(writer, METHOD_JAVA, "Cart", "total"), line);
            writer_sample(writer, &trace,
                          &(struct sample){ second * SECOND, 7, writer_stack(writer, &frame, 1), 0, line });
        }
    }
    struct buffer bytes = { 0 };
    format_header(&bytes);
    writer_flush(writer, MINUTE);
    writer_seal(writer, 0, 0, &bytes);
    writer_free(writer);
    return decode(&bytes);
}

static void thinning_adds_calls_up(void **state)
{
    (void)state;
    struct recording *recording = traced_minute();
    static const size_t samples_left[] = { 15 * METHODS, 4 * METHODS, METHODS, METHODS / 2 };
    for (unsigned level = 1; level <= COUNT_OF(samples_left); level++) {
        struct buffer bytes = { 0 };
        format_header(&bytes);
        assert_true(condense(recording, &(struct condensing){ level, true, false, 1 }, &bytes));
        recording_free(recording);
        recording = decode(&bytes);

        const struct segment *segment = recording->segments.items[0];
        const struct track *track =
            segment_track(segment, recording_channel(recording, CHANNEL_SAMPLES, KIND_TRACE));
        uint64_t calls[METHODS + 1] = { 0 };
        for (size_t i = 0; i < track->samples.count; i++) {
            const struct sample *sample = &track->samples.items[i];
            calls[recording->symbols.frames.items[segment->nodes.items[sample->stack].frame].line] +=
                sample->count;
        }
        assert_int_equal(track->samples.count, samples_left[level - 1]);
        for (uint32_t line = 1; line <= METHODS && level < COUNT_OF(samples_left); line++)
            assert_int_equal(calls[line], line * SECONDS);
    }
    recording_free(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(thinning_adds_calls_up) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
