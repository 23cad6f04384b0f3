#include "base/array.h"
#include "base/clock.h"
#include "base/units.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define EXPECT(figure, expected) assert_string_equal((figure).text, expected)

static void figures_round_into_the_next_unit(void **state)
{
    (void)state;
    EXPECT(format_duration(850), "850 us");
    EXPECT(format_duration(12500), "12.5 ms");
    EXPECT(format_duration(999600), "1 s");
    EXPECT(format_duration(59990000), "1m00s");
    EXPECT(format_duration(3 * HOUR + 2 * MINUTE), "3h02m");
    EXPECT(format_duration(-2900 * MILLISECOND), "-2.9 s");
    EXPECT(format_bytes(1023), "1023 B");
    EXPECT(format_bytes(1536), "1.5 KB");
    EXPECT(format_bytes((1 << 20) - 1), "1 MB");
    EXPECT(format_bytes(INT64_MIN), "-8 EB");
    EXPECT(format_count(-123456), "-123,456");
    EXPECT(format_percent(0.0001), "<0.1%");
    EXPECT(format_percent(0.0999), "10%");
    EXPECT(format_value(2300, "permille"), "230%");
    EXPECT(format_value(2048, "bytes/s"), "2 KB/s");
    EXPECT(format_value(7, "rows"), "7 rows");
    EXPECT(format_change(1500, "us"), "+1.5 ms");
    EXPECT(format_iso_time(1799071331250999), "2027-01-04T14:02:11.250Z");
}

static void durations_and_sizes_read_as_people_type_them(void **state)
{
    (void)state;
    static const struct {
        bool (*parse)(const char *, int64_t *, struct error *);
        const char *text;
        int64_t value; /* -1 if refused */
    } cases[] = {
        { parse_duration, "250ms", 250 * MILLISECOND },
        { parse_duration, " 1.5 S\r\n", 1500 * MILLISECOND },
        { parse_duration, "30", 30 * SECOND },
        { parse_duration, "1h30m", 90 * MINUTE },
        { parse_duration, ".5min", 30 * SECOND },
        { parse_duration, "", -1 },
        { parse_duration, "-1s", -1 },
        { parse_duration, "1h30", -1 },
        { parse_duration, "1.2.3s", -1 },
        { parse_duration, "5 parsecs", -1 },
        { parse_duration, "99999999999999999999d", -1 },
        { parse_size, "64m", 64 << 20 },
        { parse_size, "1.5 GB", 3 << 29 },
        { parse_size, "100", 100 },
        { parse_size, "m", -1 },
        { parse_size, "1m1k", -1 },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        int64_t value = -1;
        if (!cases[i].parse(cases[i].text, &value, &error))
            assert_non_null(strstr(error.text, cases[i].text));
        assert_int_equal(value, cases[i].value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_round_into_the_next_unit),
        cmocka_unit_test(durations_and_sizes_read_as_people_type_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
