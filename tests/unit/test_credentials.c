#include "base/credentials.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#undef fail
#include <cmocka.h>

#define SHA256_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static char token[TOKEN_SIZE];
static struct error error;

static bool parse(const char *text)
{
    return token_parse(text, strlen(text), "the file", token, &error);
}

static void tokens_read_as_editors_save_them(void **state)
{
    (void)state;
    assert_true(parse("\xef\xbb\xbf\r\n  s3cret+/= \r\n\r\n"));
    assert_string_equal(token, "s3cret+/=");
    assert_false(parse(" \n"));
    assert_non_null(strstr(error.text, "no token"));
    assert_false(parse("s3cret\nmore"));
    assert_non_null(strstr(error.text, "more than one word"));
    assert_null(strstr(error.text, "s3cret"));
    assert_false(token_parse("\xff\xfes\0", 4, "the file", token, &error));
    assert_non_null(strstr(error.text, "UTF-16"));

    char longest[TOKEN_MAX_LENGTH + 1];
    memset(longest, 'x', sizeof(longest));
    assert_true(token_parse(longest, TOKEN_MAX_LENGTH, "the file", token, &error));
    assert_false(token_parse(longest, TOKEN_MAX_LENGTH + 1, "the file", token, &error));
}

static void fingerprints_read_as_tools_print_them(void **state)
{
    (void)state;
    char fingerprint[FINGERPRINT_SIZE];
    assert_true(fingerprint_of((const uint8_t *)"abc", 3, fingerprint));
    assert_string_equal(fingerprint, SHA256_OF_ABC);
    assert_true(fingerprint_parse("sha256 Fingerprint=BA:78:16:BF:8F:01:CF:EA:41:41:40:DE:5D:AE:22:23:"
                                  "B0:03:61:A3:96:17:7A:9C:B4:10:FF:61:F2:00:15:AD\n",
                                  fingerprint, &error));
    assert_string_equal(fingerprint, SHA256_OF_ABC);
    assert_true(fingerprint_parse("SHA256:" SHA256_OF_ABC, fingerprint, &error));
    assert_false(fingerprint_parse(SHA256_OF_ABC "0", fingerprint, &error));
    assert_false(fingerprint_parse("ba7816", fingerprint, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_read_as_editors_save_them),
        cmocka_unit_test(fingerprints_read_as_tools_print_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
