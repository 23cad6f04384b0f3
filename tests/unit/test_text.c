#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static void expect_cut(const char *text, int width, const char *expected, int cells)
{
    struct buffer out = { 0 };
    assert_int_equal(text_append_cut(&out, text, width), cells);
    assert_string_equal(buffer_text(&out), expected);
    buffer_release(&out);
}

static void controls_and_broken_bytes_are_replaced(void **state)
{
    (void)state;
    expect_cut("a\033[31mb\x7f", 80, "a\ufffd[31mb\ufffd", 8);
    expect_cut("\xc2\x9b"
               "2J",
               80, "\ufffd2J", 3);
    expect_cut("a\tb\r\n", 80, "a b  ", 5);
    expect_cut("\xff\xe6\xb3", 80, "\ufffd\ufffd\ufffd", 3);
    expect_cut("\xed\xa0\x80", 80, "\ufffd\ufffd\ufffd", 3);
}

static void what_reorders_or_joins_is_left_out(void **state)
{
    (void)state;
    expect_cut("a\xe2\x80\x8f"
               "b",
               80, "ab", 2);
    expect_cut("\U0001f469\U0001f3fd\u200d\U0001f4bb\ufe0f", 80, "\U0001f469\U0001f4bb", 4);
}

static void width_is_in_cells(void **state)
{
    (void)state;
    assert_int_equal(text_width(""), 0);
    assert_int_equal(text_width("注文x"), 5);
    assert_int_equal(text_width("e\u0301"), 1);
    assert_int_equal(text_width("🔥"), 2);
}

static void cuts_never_split_a_glyph(void **state)
{
    (void)state;
    expect_cut("abcdefgh", 8, "abcdefgh", 8);
    expect_cut("abcdefgh", 7, "abcd...", 7);
    expect_cut("注文処理", 6, "注...", 5);
    expect_cut("注文", 3, "注", 2);
    expect_cut("abc", 0, "", 0);
    struct buffer out = { 0 };
    text_append_padded(&out, "注文処理", 6);
    assert_string_equal(buffer_text(&out), "注... ");
    buffer_release(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_and_broken_bytes_are_replaced),
        cmocka_unit_test(what_reorders_or_joins_is_left_out),
        cmocka_unit_test(width_is_in_cells),
        cmocka_unit_test(cuts_never_split_a_glyph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
