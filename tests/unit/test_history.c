/* The agent's history, as its readers see it. */
#include "recording/decoder.h"
#include "recording/feed.h"
#include "support/replay.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MB ((size_t)1 << 20)

struct follower {
    struct feed *feed;
    struct decoder decoder;
};

/* Takes at most `steps` of what the feed has. */
static void follow(struct follower *follower, int steps)
{
    struct buffer bytes = { 0 };
    struct error error;
    for (; steps > 0 && feed_next(follower->feed, &bytes); steps--, buffer_clear(&bytes))
        assert_true(decoder_feed(&follower->decoder, bytes.data, bytes.length, &error));
    buffer_release(&bytes);
}

static void hang_up(struct follower *follower)
{
    feed_close(follower->feed);
    decoder_release(&follower->decoder);
}

static void assert_total(const struct replay *replay, const struct recording *recording, int job,
                         int64_t from, int64_t to, int percent)
{
    int64_t truth = replay_true_total(replay, job, from, to);
    assert_in_range(replay_recorded_total(recording, job, from, to), truth - truth * percent / 100,
                    truth + truth * percent / 100);
}

static void thinning_keeps_the_budget_and_the_totals(void **state)
{
    (void)state;
    struct replay replay;
    replay_begin(&replay, (struct history_limits){ HOUR, 4 * MB }, 4);
    replay_run(&replay, 2 * MINUTE);
    struct recording *recording = replay_read(replay.history);
    assert_in_range(replay.peak_bytes, 2 * MB, 4 * MB);
    assert_true(recording->segments.items[0]->thinning > 0);
    assert_int_equal(recording->segments.items[recording->segments.count - 2]->thinning, 0);
    assert_total(&replay, recording, -1, 0, 2 * MINUTE, 0);
    for (int64_t from = 0; from < 100 * SECOND; from += 7 * SECOND)
        assert_total(&replay, recording, -1, from, from + 20 * SECOND, 2);
    assert_total(&replay, recording, 1, 0, 2 * MINUTE, 4);
    recording_free(recording);
    replay_end(&replay);
}

static void a_reader_that_stalls_or_resumes_misses_nothing(void **state)
{
    (void)state;
    struct replay replay;
    replay_begin(&replay, (struct history_limits){ HOUR, 8 * MB }, 1);
    replay_run(&replay, 20 * SECOND);
    struct recording *recording = recording_new();
    struct follower first = { feed_open(replay.history, 0), { recording } };
    follow(&first, 1);
    assert_int_equal(recording_end(recording), replay.now); /* the newest comes first */
    assert_false(recording->complete);
    replay_run(&replay, 20 * SECOND);
    follow(&first, 1000);
    assert_true(recording->complete);
    for (int i = 0; i < 20; i++) {
        replay_run(&replay, SECOND);
        follow(&first, 1000);
        assert_total(&replay, recording, -1, 0, replay.now, 0);
    }
    hang_up(&first);

    /* The second break comes while the gap is being filled. */
    replay_run(&replay, 30 * SECOND);
    for (int steps = 1; steps <= 1000; steps *= 1000) {
        struct follower next = { feed_open(replay.history, recording_resume_point(recording)),
                                 { recording } };
        follow(&next, steps);
        hang_up(&next);
    }
    assert_total(&replay, recording, -1, 0, replay.now, 0);
    recording_free(recording);
    replay_end(&replay);
}

static void profiled_samples_outlive_the_time_limit(void **state)
{
    (void)state;
    struct replay replay;
    replay_begin(&replay, (struct history_limits){ 8 * SECOND, 8 * MB }, 1);
    history_keep(replay.history, 10 * SECOND, 50 * SECOND);
    replay_run(&replay, 70 * SECOND);
    struct recording *recording = replay_read(replay.history);
    assert_int_equal(replay_recorded_total(recording, -1, 0, 8 * SECOND), 0);
    assert_total(&replay, recording, -1, 10 * SECOND, 50 * SECOND, 0);
    assert_int_equal(replay_recorded_total(recording, -1, 52 * SECOND, 58 * SECOND), 0);
    recording_free(recording);

    history_keep(replay.history, 0, 0);
    replay_run(&replay, SECOND);
    recording = replay_read(replay.history);
    assert_true(recording_start(recording) >= 60 * SECOND);
    recording_free(recording);
    replay_end(&replay);
}

static void clearing_hides_at_once_and_erases_later(void **state)
{
    (void)state;
    struct replay replay;
    replay_begin(&replay, (struct history_limits){ HOUR, 64 * MB }, 1);
    replay_run(&replay, 20 * SECOND);
    struct follower follower = { feed_open(replay.history, 0), { recording_new() } };
    follow(&follower, 1000);
    history_clear(replay.history, CHANNEL_SAMPLES, "cpu", replay.now);
    follow(&follower, 1000);
    assert_int_equal(replay_recorded_total(follower.decoder.recording, -1, 0, HOUR), 0);

    size_t hidden = history_bytes(replay.history);
    assert_true(history_maintain(replay.history, replay.now));
    assert_true(history_bytes(replay.history) < hidden / 2);
    replay_run(&replay, SECOND);
    follow(&follower, 1000);
    assert_total(&replay, follower.decoder.recording, -1, 20 * SECOND, 21 * SECOND, 0);
    recording_free(follower.decoder.recording);
    hang_up(&follower);
    replay_end(&replay);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thinning_keeps_the_budget_and_the_totals),
        cmocka_unit_test(a_reader_that_stalls_or_resumes_misses_nothing),
        cmocka_unit_test(profiled_samples_outlive_the_time_limit),
        cmocka_unit_test(clearing_hides_at_once_and_erases_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
