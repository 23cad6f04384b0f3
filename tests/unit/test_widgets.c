/* The terminal's bytes as keys, and charts as dots. */
#include "ui/chart.h"
#include "ui/input.h"

#include "recording/model.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void sequences_decode_whole_and_wait_when_cut(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        struct input input;
    } cases[] = {
        { "\033[A", { INPUT_UP } },
        { "\033OD", { INPUT_LEFT } },
        { "\033[1;2C", { INPUT_FAR_RIGHT } },
        { "\033[6~", { INPUT_PAGE_DOWN } },
        { "\033[[A", { INPUT_F1 } },
        { "\033[200~", { INPUT_NOTHING } },
        { "\033[<0;300;7M", { INPUT_PRESS, 299, 6 } },
        { "\033[<32;1;1M", { INPUT_DRAG } },
        { "\033[<0;2;2m", { INPUT_RELEASE, 1, 1 } },
        { "\033[<65;2;2M", { INPUT_WHEEL_DOWN, 1, 1 } },
        { "\033[M \xf0!", { INPUT_PRESS, 207, 0 } },
        { "\033]11;rgb:ffff/ffff/dddd\033\\", { INPUT_LIGHT_BACKGROUND } },
        { "\033]11;rgb:1e/1e/2e\a", { INPUT_DARK_BACKGROUND } },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const uint8_t *bytes = (const uint8_t *)cases[i].bytes;
        size_t length = strlen(cases[i].bytes);
        struct input input;
        for (size_t cut = 1; cut < length; cut++)
            assert_int_equal(input_decode(bytes, cut, false, &input), 0);
        assert_int_equal(input_decode(bytes, length, false, &input), length);
        assert_memory_equal(&input, &cases[i].input, sizeof input);
    }
}

static void escape_is_a_key_once_nothing_follows(void **state)
{
    (void)state;
    struct input input;
    assert_int_equal(input_decode((const uint8_t *)"\033", 1, true, &input), 1);
    assert_int_equal(input.key, INPUT_ESCAPE);
    assert_int_equal(input_decode((const uint8_t *)"\033q", 2, false, &input), 1);
    assert_int_equal(input.key, INPUT_ESCAPE);
    assert_int_equal(input_decode((const uint8_t *)"\033[<0;1", 6, true, &input), 6);
    assert_int_equal(input.key, INPUT_NOTHING);
}

static void scales_are_round(void **state)
{
    (void)state;
    assert_int_equal(chart_top(1410, UNIT_PERMILLE), 1600);
    assert_int_equal(chart_top(0, UNIT_COUNT), 2);
    assert_int_equal(chart_top(450 << 20, UNIT_BYTES), 500 << 20);
    assert_int_equal(chart_top(1010 << 20, UNIT_BYTES), (int64_t)2 << 30);
}

static void a_gap_differs_from_zero_in_every_glyph_set(void **state)
{
    (void)state;
    const struct chart_column columns[] = { { 0 }, { 0 }, { true }, { true }, { true, { 1, 9 } }, { true } };
    const uint32_t zero[GLYPH_SETS] = { L'⣀', L'▁', '_' }, peak[GLYPH_SETS] = { L'⣇', L'█', '#' };
    struct canvas canvas = { 0 };
    for (int glyphs = 0; glyphs < GLYPH_SETS; glyphs++) {
        canvas_reset(&canvas, 3, 1, glyphs);
        chart_plot(&canvas, canvas_rect(&canvas),
                   &(struct chart){ columns, { STYLE_JIT, STYLE_GC }, UNIT_COUNT, 10 });
        const struct cell *row = canvas_row(&canvas, 0);
        assert_int_equal(row[0].glyph, ' ');
        assert_int_equal(row[1].glyph, zero[glyphs]);
        assert_int_equal(row[2].glyph, peak[glyphs]);
        assert_int_equal(row[2].style, STYLE_GC);
    }
    canvas_release(&canvas);
}

static void a_long_thread_name_keeps_both_ends(void **state)
{
    (void)state;
    const wchar_t expected[] = L"http-ni…exec-10";
    struct canvas canvas = { 0 };
    canvas_reset(&canvas, COUNT_OF(expected) - 1, 1, GLYPHS_BRAILLE);
    struct pen pen = pen_in(&canvas, canvas_rect(&canvas), 0);
    pen_thread(&pen, STYLE_TEXT, "http-nio-8080-exec-10");
    for (int x = 0; x < canvas.width; x++)
        assert_int_equal(canvas_row(&canvas, 0)[x].glyph, expected[x]);
    canvas_release(&canvas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequences_decode_whole_and_wait_when_cut),
        cmocka_unit_test(escape_is_a_key_once_nothing_follows),
        cmocka_unit_test(a_long_thread_name_keeps_both_ends),
        cmocka_unit_test(scales_are_round),
        cmocka_unit_test(a_gap_differs_from_zero_in_every_glyph_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
