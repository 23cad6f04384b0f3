#include "analysis/series.h"
#include "analysis/spikes.h"
#include "base/random.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define TICK (100 * MILLISECOND)

static void columns_keep_peaks_and_gaps(void **state)
{
    (void)state;
    struct synthetic build;
    synthetic_begin(&build, 0);
    for (int64_t time = SECOND; time <= 30 * SECOND; time += SECOND) {
        if (time > 10 * SECOND && time <= 20 * SECOND)
            continue;
        synthetic_point(&build, "g.a", UNIT_COUNT, time, SECOND, time == 4 * SECOND ? 101 : 1);
        synthetic_point(&build, "g.b", UNIT_COUNT, time, SECOND, time == 5 * SECOND ? 52 : 2);
        synthetic_point(&build, "gg.c", UNIT_COUNT, time, SECOND, 1000);
        if (time == 7 * SECOND)
            synthetic_next_segment(&build, time);
    }
    struct recording *recording = synthetic_finish(&build, 30 * SECOND);
    struct series sum = series_find(recording, "g.*"), absent = series_find(recording, "g");
    struct grid grid = grid_ending_at(recording, 27 * SECOND, 10 * SECOND, 4);
    assert_int_equal(grid.start, -10 * SECOND);
    assert_int_equal(grid_ending_at(recording, 30 * SECOND, 10 * SECOND, 4).start, grid.start);
    struct bucket buckets[4];
    series_resample(recording, &sum, grid, buckets);
    assert_int_equal(buckets[0].covered, 0);
    assert_int_equal(buckets[1].covered, 10 * SECOND);
    assert_int_equal(buckets[1].peak, 103);
    assert_int_equal(buckets[1].low, 3);
    assert_int_equal((int)buckets[1].mean, 18);
    assert_int_equal(buckets[2].covered, 0);
    assert_int_equal(buckets[3].peak, 3);

    series_resample(recording, &sum, (struct grid){ 3500 * MILLISECOND, 250 * MILLISECOND, 4 }, buckets);
    assert_true(buckets[1].peak == 103 && buckets[2].peak == 53);
    int64_t latest;
    assert_true(series_latest(recording, &sum, &latest) && latest == 3);
    assert_false(series_latest(recording, &absent, &latest));
    recording_free(recording);
}

static void the_shops_spikes_have_their_causes(void **state)
{
    (void)state;
    static const struct {
        int64_t from, to;
        const char *cause;
    } expected[] = {
        { 0, 2000, "JIT compilation" },
        { 30000, 30400, "Coupons.validate:88 in java.util.regex" },
        { 50000, 50600, "garbage collection" },
        { 75000, 75400, "Coupons.validate:88 in java.util.regex" },
        { 110000, 111800, "Coupons.validate:88 in java.util.regex" },
    };
    struct recording *shop = synthetic_shop();
    struct analyzer *analyzer = analyzer_new(shop);
    struct spikes spikes = { 0 };
    assert_true(spikes_find(shop, &spikes));
    assert_int_equal(spikes.count, COUNT_OF(expected));
    for (size_t i = 0; i < spikes.count; i++) {
        assert_int_equal(spikes.items[i].range.from, expected[i].from * MILLISECOND);
        assert_in_range(spikes.items[i].range.to, expected[i].to * MILLISECOND,
                        expected[i].to * MILLISECOND + 2 * TICK);
        assert_int_equal(spikes.items[i].start_up, i == 0);
        assert_string_equal(spike_cause(analyzer, &spikes.items[i]).text, expected[i].cause);
    }
    array_release(&spikes);
    analyzer_free(analyzer);
    recording_free(shop);
}

/* Ten minutes of `level` plus even noise, and `extra` within the range. */
static void expect_spikes(int level, int noise, struct range range, int extra, size_t count)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    uint64_t thread = synthetic_thread(&build, "main", ROLE_JAVA, 0);
    for (int64_t time = 0; time < 10 * MINUTE; time += TICK) {
        int steady = level + (int)random_below(&build.random, noise),
            more = range_holds(range, time) ? extra : 0;
        synthetic_point(&build, "cpu.application", UNIT_PERMILLE, time + TICK, TICK, steady + more);
        synthetic_cpu(&build, time, thread, steady * TICK / 1000, "A.steady");
        if (more)
            synthetic_cpu(&build, time, thread, more * TICK / 1000, "A.burst");
    }
    struct recording *recording = synthetic_finish(&build, 10 * MINUTE);
    struct analyzer *analyzer = analyzer_new(recording);
    struct spikes spikes = { 0 };
    assert_true(spikes_find(recording, &spikes));
    assert_int_equal(spikes.count, count);
    if (spikes.count) {
        assert_true(range_length(range_overlap(spikes.items[0].range, range)) == range_length(range));
        assert_string_equal(spike_cause(analyzer, &spikes.items[0]).text, "A.burst");
    }
    array_release(&spikes);
    analyzer_free(analyzer);
    recording_free(recording);
}

static void noise_and_new_levels_are_not_spikes(void **state)
{
    (void)state;
    expect_spikes(0, 300, RANGE_ALL, 0, 0);
    expect_spikes(1000, 2000, RANGE_ALL, 0, 0);
    expect_spikes(50, 50, (struct range){ 3 * MINUTE, 10 * MINUTE }, 1000, 0);
}

static void a_spike_is_found_on_top_of_heavier_steady_work(void **state)
{
    (void)state;
    expect_spikes(3000, 300, (struct range){ MINUTE, MINUTE + 3 * TICK }, 1000, 1);
    expect_spikes(20, 20, (struct range){ MINUTE, 2 * MINUTE }, 1000, 1);
}

/* Each thread gets a fifth of a core: two compilers for two seconds, and the application for `burst`. */
static enum spike_source source_when_starved(int64_t burst)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    for (int64_t time = 0; time < MINUTE; time += TICK) {
        int64_t since = time - 20 * SECOND;
        synthetic_point(&build, "cpu.application", UNIT_PERMILLE, time + TICK, TICK,
                        since >= 0 && since < burst ? 220 : 20);
        synthetic_point(&build, "cpu.jit", UNIT_PERMILLE, time + TICK, TICK,
                        since >= 0 && since < 2 * SECOND ? 400 : 0);
    }
    struct recording *recording = synthetic_finish(&build, MINUTE);
    struct spikes spikes = { 0 };
    assert_true(spikes_find(recording, &spikes));
    assert_int_equal(spikes.count, 1);
    enum spike_source source = spikes.items[0].source;
    array_release(&spikes);
    recording_free(recording);
    return source;
}

static void a_starved_burst_is_not_blamed_on_its_compilation(void **state)
{
    (void)state;
    assert_int_equal(source_when_starved(4 * TICK), SPIKE_APPLICATION);
    assert_int_equal(source_when_starved(TICK), SPIKE_JIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_keep_peaks_and_gaps),
        cmocka_unit_test(the_shops_spikes_have_their_causes),
        cmocka_unit_test(a_starved_burst_is_not_blamed_on_its_compilation),
        cmocka_unit_test(noise_and_new_levels_are_not_spikes),
        cmocka_unit_test(a_spike_is_found_on_top_of_heavier_steady_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
