#include "analysis/events.h"
#include "analysis/findings.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* Frees the recording. */
static void expect_titles(struct recording *recording, struct range range, const char *expected)
{
    struct analyzer *analyzer = analyzer_new(recording);
    struct findings findings = { 0 };
    struct buffer titles = { 0 };
    assert_true(findings_find(analyzer, range, &findings));
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        buffer_printf(&titles, "%s %d: %s%s%s\n", severity_names[finding->severity],
                      (int)(finding->range.from / SECOND), finding->title, *finding->pool ? " / " : "",
                      finding->pool);
    }
    assert_string_equal(buffer_text(&titles), expected);
    buffer_release(&titles);
    array_release(&findings);
    analyzer_free(analyzer);
    recording_free(recording);
}

static void the_worst_comes_first(void **state)
{
    (void)state;
    expect_titles(synthetic_shop(), RANGE_ALL,
                  "critical 90: back-office-1 and back-office-2 are deadlocked\n"
                  "warning 60: report-1 is frozen in Reports.nightly:73\n"
                  "warning 110: 3 CPU spikes came from Coupons.validate:88 in java.util.regex\n"
                  "notice 50: A garbage collection stopped the application for 280 ms\n"
                  "notice 50: A CPU spike came from garbage collection\n");
    expect_titles(synthetic_shop(), (struct range){ 0, 40 * SECOND },
                  "notice 30: A CPU spike came from Coupons.validate:88 in java.util.regex\n");
}

static void a_healthy_jvm_has_none(void **state)
{
    (void)state;
    expect_titles(synthetic_healthy_shop(), RANGE_ALL, "");
    expect_titles(recording_new(), RANGE_ALL, "");
}

/* Starts a thread a second until `until`. */
static struct recording *growing(int64_t until)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    for (int64_t time = SECOND; time <= 2 * MINUTE; time += SECOND) {
        if (time <= until)
            synthetic_thread(&build, "Timer-1", ROLE_JAVA, time);
        synthetic_point(&build, "threads.waiting", UNIT_COUNT, time, SECOND,
                        10 + (int64_t)build.threads.count);
    }
    return synthetic_finish(&build, 2 * MINUTE);
}

static void threads_must_keep_growing(void **state)
{
    (void)state;
    expect_titles(growing(2 * MINUTE), RANGE_ALL,
                  "warning 0: Threads grew from 11 to 130 in 2m00s, and keep growing / Timer-*\n");
    expect_titles(growing(MINUTE), RANGE_ALL, "");
}

static void gc_pressure_and_a_full_heap_are_found(void **state)
{
    (void)state;
    struct synthetic build;
    synthetic_begin(&build, 0);
    for (int64_t time = SECOND; time <= MINUTE; time += SECOND) {
        synthetic_point(&build, "gc.paused", UNIT_PERMILLE, time, SECOND, time > 50 * SECOND ? 250 : 20);
        synthetic_point(&build, "gc.count", UNIT_COUNT, time, SECOND, time / SECOND);
        synthetic_point(&build, "heap.used", UNIT_BYTES, time, SECOND, 950);
        synthetic_point(&build, "heap.max", UNIT_BYTES, time, SECOND, 1000);
    }
    expect_titles(synthetic_finish(&build, MINUTE), RANGE_ALL,
                  "critical 30: The heap is nearly full\nwarning 50: Garbage collection paused the "
                  "application 25% of the time\n");
}

static void a_table_lists_its_newest_rows_and_totals_them_all(void **state)
{
    (void)state;
    enum { ROWS = EVENT_TABLE_ROWS + 5 };
    struct synthetic build;
    synthetic_begin(&build, 0);
    synthetic_document(&build, "status", "{\"eventTotals\":{\"GC\":70000}}");
    for (int64_t i = 0; i < ROWS; i++) {
        if (i == ROWS / 2)
            synthetic_next_segment(&build, i * MILLISECOND);
        writer_event(build.writer, &SYNTHETIC_GC, &(struct event){ i * MILLISECOND, 2 });
    }
    struct recording *recording = synthetic_finish(&build, MINUTE);
    struct event_table table = { 0 };
    assert_true(events_list(recording, TABLE_GC, &QUERY_DEFAULT, &table));
    assert_int_equal(table.rows.count, EVENT_TABLE_ROWS);
    assert_int_equal(table.rows.items[0].event->time, (ROWS - 1) * MILLISECOND);
    assert_int_equal(table.total_duration, 2 * ROWS);
    assert_int_equal(table.ever, 70000);
    assert_true(events_list(recording, TABLE_GC, &(struct query){ .range = { SECOND, 2 * SECOND } }, &table));
    assert_int_equal(table.matched, 1000);
    assert_true(events_list(recording, "absent", &QUERY_DEFAULT, &table));
    assert_true(!table.channel && !table.rows.count);
    events_release(&table);
    recording_free(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worst_comes_first),
        cmocka_unit_test(a_healthy_jvm_has_none),
        cmocka_unit_test(threads_must_keep_growing),
        cmocka_unit_test(gc_pressure_and_a_full_heap_are_found),
        cmocka_unit_test(a_table_lists_its_newest_rows_and_totals_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
