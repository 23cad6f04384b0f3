#include "analysis/analyzer.h"
#include "analysis/digest.h"
#include "analysis/excerpt.h"
#include "recording/history.h"
#include "report/views.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static struct error error;

/* Who a hot spot's heaviest thread is may be a tie, which the order of reading decides. */
static json_object *answer(view_writer *write, struct report report)
{
    report.top = SIZE_MAX;
    report.stacks = true;
    json_object *packed =
        report_json(&(struct report_view){ "view", false, write }, &report, 8 << 20, &error);
    json_object *json = json_tokener_parse(json_text(packed)), *rows = json_get(json, "hotspots");
    assert_non_null(json);
    for (size_t i = 0; i < json_length(rows); i++)
        json_object_object_del(json_object_array_get_idx(rows, i), "thread");
    json_object_put(packed);
    return json;
}

static void expect_same(const struct recording *recording, view_writer *write, struct query query)
{
    struct history *history = synthetic_history(recording);
    struct analyzer *analyzer = analyzer_new(recording);
    struct excerpt excerpt;
    assert_true(excerpt_open(&excerpt, history, &error));
    assert_true(
        (write == report_threads ? excerpt_read_threads : excerpt_read_stacks)(&excerpt, &query, &error));
    json_object *whole = answer(write, (struct report){ recording, analyzer, .query = query });
    json_object *read = answer(write, (struct report){ excerpt.recording, excerpt.analyzer, query,
                                                       .thread_sums = &excerpt.thread_sums });
    assert_true(strlen(json_text(whole)) > 400);
    if (write != report_threads)
        assert_string_equal(json_text(read), json_text(whole));
    assert_string_equal(json_text(json_get(read, "pools")), json_text(json_get(whole, "pools")));
    assert_int_equal(json_length(json_get(read, "threads")), json_length(json_get(whole, "threads")));
    json_object_put(whole);
    json_object_put(read);
    excerpt_close(&excerpt);
    analyzer_free(analyzer);
    history_free(history);
}

static void it_answers_as_the_whole_recording_does(void **state)
{
    (void)state;
    struct recording *shop = synthetic_shop();
    const struct query queries[] = {
        QUERY_DEFAULT,
        { KIND_CPU, { 29 * SECOND, 76 * SECOND }, .frames = FRAMES_APPLICATION, .level = LEVEL_CLASS },
        { KIND_CPU, RANGE_ALL, .threads = "http-*", .focus = "Coupons", .count = true },
        { KIND_WALL, { 50 * SECOND, 100 * SECOND }, .state = STATE_BLOCKED },
        { KIND_CPU, RANGE_ALL, .level = LEVEL_CATEGORY },
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        expect_same(shop, report_hotspots, queries[i]);
        expect_same(shop, report_tree, queries[i]);
    }
    expect_same(shop, report_callers, QUERY_DEFAULT);
    expect_same(shop, report_threads, QUERY_DEFAULT);
    recording_free(shop);

    struct recording *longer = synthetic_large(7 * MINUTE, 3000, 20);
    expect_same(longer, report_threads, (struct query){ KIND_CPU, { 30 * SECOND, 400 * SECOND } });
    recording_free(longer);
}

static void past_its_limit_it_thins_and_keeps_the_weight(void **state)
{
    (void)state;
    struct recording *large = synthetic_large(5 * MINUTE, 50000, 20);
    struct history *history = synthetic_history(large);
    struct analyzer *analyzer = analyzer_new(large);
    struct query query = QUERY_DEFAULT;
    struct excerpt excerpt;
    assert_true(excerpt_open(&excerpt, history, &error) && excerpt_read_stacks(&excerpt, &query, &error));
    assert_in_range(excerpt.analyzer->digest->nodes.count, DIGEST_NODES / 4, DIGEST_NODES + STACK_MAX_DEPTH);
    for (size_t i = 0; i < excerpt.recording->segments.count; i++)
        assert_int_equal(excerpt.recording->segments.items[i]->nodes.count, 1);

    struct profile *whole = profile_new(analyzer, &query, NULL, &error);
    struct profile *thinned = profile_new(excerpt.analyzer, &query, NULL, &error);
    assert_true(thinned->thinned && !whole->thinned);
    assert_int_equal(thinned->all.weight, whole->all.weight);
    size_t compared = 0;
    for (const struct hotspot *row = thinned->hotspots.items;
         row < thinned->hotspots.items + thinned->hotspots.count; row++) {
        for (size_t i = 0; i < 10; i++) {
            if (strcmp(row->label->name, whole->hotspots.items[i].label->name))
                continue;
            assert_float_equal(profile_share(thinned, row->total),
                               profile_share(whole, whole->hotspots.items[i].total),
                               2 * profile_error(thinned, row->total));
            compared++;
        }
    }
    assert_int_equal(compared, 10);

    struct report report = { large, analyzer, .query = query, .top = SIZE_MAX };
    assert_null(report_json(&(struct report_view){ "tree", false, report_tree }, &report, 100 << 10, &error));
    assert_non_null(strstr(error.text, "over the limit of 100 KB"));
    profile_free(whole);
    profile_free(thinned);
    excerpt_close(&excerpt);
    analyzer_free(analyzer);
    history_free(history);
    recording_free(large);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_answers_as_the_whole_recording_does),
        cmocka_unit_test(past_its_limit_it_thins_and_keeps_the_weight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
