#include "analysis/patterns.h"
#include "analysis/query.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static void every_form_of_time_is_read(void **state)
{
    (void)state;
    static const struct {
        const char *zone, *text;
        int64_t milliseconds;
    } cases[] = {
        { "UTC0", "-30s", 90000 },
        { "UTC0", "12.5s", 12500 },
        { "UTC0", "14:01:11", 71000 },
        { "UTC0", "14:01", 60000 },
        { "UTC0", " 14:00:04.2 ", 4200 },
        { "UTC0", "13:59:00", -60000 },
        { "AAA-2", "16:01:11", 71000 },
        { "AAA-2", "2027-01-04T14:01:11.250Z", 71250 },
        { "AAA-2", "2027-01-04 16:01:11", 71000 },
        { "UTC0", "2027-01-04T19:31:11+05:30", 71000 },
        /* The recording spans midnight there. */
        { "AAA-9:59", "23:59:30", 30000 },
        { "AAA-9:59", "00:00:30", 90000 },
    };
    struct recording *shop = synthetic_shop();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("TZ", cases[i].zone, 1);
        tzset();
        struct error error;
        int64_t time;
        assert_true(time_parse(shop, cases[i].text, &time, &error));
        assert_int_equal(time, cases[i].milliseconds * MILLISECOND);
    }
    recording_free(shop);
}

static void bad_flags_name_their_cause(void **state)
{
    (void)state;
    static const struct {
        struct query_flags flags;
        const char *message;
        bool usage; /* wrong whatever the recording */
    } cases[] = {
        { { .from = "yesterday" }, "'yesterday' is not a time", true },
        { { .to = "25:00:00" }, "is not a time", true },
        { { .by = "file" }, "choose method, line,", true },
        { { .kind = "cpu", .state = "io" }, "use --kind wall", true },
        { { .profiled = true, .from = "1s" }, "leave out --from", true },
        { { .kind = "alloc" }, "no recorded --kind 'alloc'; choose cpu or wall", false },
        { { .from = "20s", .to = "10s" }, "earlier time first", false },
        { { .from = "500s" }, "outside the recording", false },
    };
    struct recording *shop = synthetic_shop();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        struct query query = QUERY_DEFAULT;
        assert_int_equal(query_check(&cases[i].flags, &error), !cases[i].usage);
        assert_false(query_parse(&cases[i].flags, shop, &query, &error));
        assert_non_null(strstr(error.text, cases[i].message));
    }
    recording_free(shop);
}

static void flags_fill_the_query(void **state)
{
    (void)state;
    struct recording *shop = synthetic_shop();
    struct error error;
    struct query query = QUERY_DEFAULT;
    assert_true(query_parse(&(struct query_flags){ .profiled = true, .state = "Blocked", .by = "LINE" }, shop,
                            &query, &error));
    assert_int_equal(query.range.from, 70 * SECOND);
    assert_int_equal(query.range.to, 80 * SECOND);
    assert_int_equal(query.level, LEVEL_LINE);
    assert_string_equal(query.kind, KIND_WALL);
    recording_free(shop);
}

static void patterns_match_methods_classes_and_packages(void **state)
{
    (void)state;
    const char *name = "com.acme.Cart$Line.total", *brief = "Cart$Line.total";
    static const char *const matching[] = { "com.acme.*",      "com.acme", "com.acme.Cart", "Cart",
                                            "Cart$Line.total", "*.total",  "x, com.a?me" };
    static const char *const others[] = { "com.ac", "acme", "total", "Car", "", ",", "[GC]" };
    for (size_t i = 0; i < COUNT_OF(matching); i++)
        assert_true(patterns_match_frame(matching[i], name, brief));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(patterns_match_frame(others[i], name, brief));
    assert_true(patterns_match_frame("[GC]", "[GC]", "[GC]"));
    assert_false(patterns_match_frame("[GC]", "C.run", "C.run"));
    assert_true(patterns_match_name("Thread[a,5]", "Thread[a,5]"));
    assert_false(patterns_match_name("http", "http-1"));
}

static void pools_come_from_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "http-nio-8080-exec-12", "http-nio-8080-exec-*" },
        { "pool-3-thread-1", "pool-3-thread-*" },
        { "C2 CompilerThread0", "C2 CompilerThread*" },
        { "G1 Service", "G1 Service" },
        { "GC Thread#11", "GC Thread#*" },
        { "log4j-flusher", "log4j-flusher" },
        { "worker 7 (idle)", "worker * (idle)" },
        { "main", "main" },
        { "", "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char pool[POOL_NAME_SIZE];
        pool_name(cases[i][0], pool);
        assert_string_equal(pool, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_time_is_read),
        cmocka_unit_test(bad_flags_name_their_cause),
        cmocka_unit_test(flags_fill_the_query),
        cmocka_unit_test(patterns_match_methods_classes_and_packages),
        cmocka_unit_test(pools_come_from_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
