#include "base/text.h"
#include "report/report.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static const char *const view_names[] = { "summary", "spikes",   "hotspots",  "tree",
                                          "callers", "threads",  "deadlocks", "telemetry",
                                          "events",  "findings", "overhead" };

static char *print(const struct recording *recording, const char *view, struct query query, size_t top,
                   bool json)
{
    char *text;
    size_t length;
    struct error error;
    struct report report = { recording, analyzer_new(recording), query, .top = top, .stacks = true };
    setenv("TZ", "UTC0", 1);
    tzset();
    FILE *out = open_memstream(&text, &length);
    assert_true(report_print(report_view_find(view, &error), &report, json, out, &error));
    fclose(out);
    analyzer_free(report.analyzer);
    return text;
}

static json_object *print_json(const struct recording *recording, const char *view)
{
    char *text = print(recording, view, QUERY_DEFAULT, SIZE_MAX, true);
    json_object *json = json_tokener_parse(text);
    assert_string_equal(json_get_text(json, "view"), view);
    free(text);
    return json;
}

static void every_view_gives_harmless_text_and_valid_json(void **state)
{
    (void)state;
    struct recording *recordings[] = { synthetic_shop(), synthetic_healthy_shop(), recording_new() };
    for (size_t r = 0; r < COUNT_OF(recordings); r++) {
        for (size_t v = 0; v < COUNT_OF(view_names); v++) {
            char *text = print(recordings[r], view_names[v], QUERY_DEFAULT, SIZE_MAX, false);
            assert_true(strlen(text) > 20);
            assert_null(strpbrk(text, "\033\r\t"));
            free(text);
            json_object_put(print_json(recordings[r], view_names[v]));
        }
        recording_free(recordings[r]);
    }
}

static void hot_spots_read_as_a_table(void **state)
{
    (void)state;
    struct recording *shop = synthetic_shop();
    char *text = print(
        shop, "hotspots",
        (struct query){ KIND_CPU, { 110 * SECOND, 112 * SECOND }, .frames = FRAMES_APPLICATION }, 2, false);
    assert_string_equal(
        text,
        "14:01:50.0 to 14:01:52.0   2.2 s of CPU time   222 samples\n\n"
        "SHARE   +/-    SELF   TOTAL  SAMPLES  METHOD                    IN               THREADS\n"
        "  81%  5.2%   1.8 s   1.8 s      180  shop.Coupons.validate:88  java.util.regex  http-exec-4\n"
        " 9.5%  3.9%  210 ms  210 ms       21  shop.Catalog.render:41                     http-exec-3, +5\n"
        "... and 6 more\n");
    free(text);
    recording_free(shop);
}

static void odd_names_keep_columns_straight_and_stay_exact_in_json(void **state)
{
    (void)state;
    struct recording *shop = synthetic_shop();
    char *text = print(shop, "threads", (struct query){ KIND_CPU, RANGE_ALL, .threads = "注*,cache*,evil*" },
                       SIZE_MAX, false);
    size_t rows = 0;
    int column = 0;
    for (char *rest, *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *cell = strstr(line, "  waiting  ");
        if (!cell)
            continue;
        *cell = '\0';
        assert_true(!rows++ || column == text_width(line));
        column = text_width(line);
    }
    assert_int_equal(rows, 3);
    free(text);

    json_object *json = print_json(shop, "threads");
    assert_non_null(strstr(json_text(json), "\"evil\\u001b[31m\\nname\""));
    json_object_put(json);
    recording_free(shop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_gives_harmless_text_and_valid_json),
        cmocka_unit_test(hot_spots_read_as_a_table),
        cmocka_unit_test(odd_names_keep_columns_straight_and_stay_exact_in_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
