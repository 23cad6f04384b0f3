#include "server/body.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* The outcome must not depend on how the network cuts the bytes. */
static void expect(const char *length, const char *encoding, const char *wire, enum body_state state,
                   const char *content, bool surplus)
{
    size_t size = strlen(wire);
    for (size_t cut = 0; cut <= size; cut++) {
        struct body body;
        body_init(&body, length, encoding);
        body_take(&body, (const uint8_t *)wire, cut);
        body_take(&body, (const uint8_t *)wire + cut, size - cut);
        assert_int_equal(body.state, state);
        if (state == BODY_COMPLETE) {
            assert_string_equal(buffer_text(&body.content), content);
            assert_int_equal(body.surplus, surplus);
        }
        buffer_release(&body.content);
    }
}

static void counted_bodies(void **state)
{
    (void)state;
    expect(NULL, NULL, "", BODY_COMPLETE, "", false);
    expect("2", NULL, "{}", BODY_COMPLETE, "{}", false);
    expect("2", NULL, "{}\r\n", BODY_COMPLETE, "{}", true);
    expect("1048576", NULL, "{", BODY_INCOMPLETE, NULL, false);
    expect("1048577", NULL, "", BODY_TOO_LARGE, NULL, false);
    expect("99999999999999999999999", NULL, "", BODY_TOO_LARGE, NULL, false);
    expect("-1", NULL, "", BODY_MALFORMED, NULL, false);
    expect("2,3", NULL, "{}", BODY_MALFORMED, NULL, false);
}

static void chunked_bodies(void **state)
{
    (void)state;
    expect(NULL, "Chunked", "1;x=y\r\n{\r\nA\r\n\"a\":\"bc\r\n}\r\n0\r\nT: v\r\n\r\n", BODY_COMPLETE,
           "{\"a\":\"bc\r\n}", false);
    expect(NULL, "chunked", "0\r\n\r\nPOST", BODY_COMPLETE, "", true);
    expect(NULL, "chunked", "1\r\n{\r\nfffff\r\n", BODY_INCOMPLETE, NULL, false);
    expect(NULL, "chunked", "1\r\n{\r\n100000\r\n", BODY_TOO_LARGE, NULL, false);
    expect(NULL, "chunked", "1\r\n{}\r\n", BODY_MALFORMED, NULL, false);
    expect(NULL, "chunked", "0x2\r\n", BODY_MALFORMED, NULL, false);
    expect(NULL, "gzip", "", BODY_MALFORMED, NULL, false);
    expect("2", "chunked", "", BODY_MALFORMED, NULL, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(counted_bodies), cmocka_unit_test(chunked_bodies) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
