#include "base/array.h"
#include "base/perf_data.h"
#include "client/jvm_arguments.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* Takes words separated by '|'. */
static struct buffer words_of(const char *text)
{
    struct buffer words = { 0 };
    for (const char *at = text; *at; at++)
        buffer_append(&words, *at == '|' ? "" : at, 1);
    buffer_append(&words, "", 1);
    return words;
}

static struct buffer perf_data_with(const char *name, const char *value)
{
    const uint8_t start[24] = { 0xca, 0xfe, 0xc0, 0xc0, 1, 2 };
    const uint32_t data_offset = 20 + (uint32_t)strlen(name) + 1;
    const uint32_t numbers[] = { 32, 1, data_offset + (uint32_t)strlen(value) + 1, 20, 0 };
    struct buffer file = { 0 };
    buffer_append(&file, start, sizeof start);
    buffer_append(&file, numbers, sizeof numbers);
    buffer_append(&file, "B\0\0", 4);
    buffer_append(&file, &data_offset, sizeof data_offset);
    buffer_append(&file, name, strlen(name) + 1);
    buffer_append(&file, value, strlen(value) + 1);
    return file;
}

static void names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "/usr/bin/java|-Xmx1g|-cp|a.jar:b|shop.Main|-jar|x", "shop.Main" },
        { "java|--add-opens|java.base/java.lang=ALL-UNNAMED|-jar|/opt/my app.jar", "my app.jar" },
        { "java|-p|mods|-m|shop/shop.Main", "shop.Main" },
        { "java|--module=shop", "shop" },
        { "java|--source|17|Tool.java", "Tool.java" },
        { "java|@arguments|input.txt", "from.PerfData" },
        { "/jdk/bin/javac|-cp|lib|A.java", "javac" },
        { "java|-cp", "from.PerfData" },
        { "", "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct jvm_arguments arguments = {
            .command_line = words_of(cases[i][0]),
            .perf_data = perf_data_with("sun.rt.javaCommand", "from.PerfData input.txt"),
        };
        char name[64];
        jvm_arguments_name(&arguments, name, sizeof name);
        assert_string_equal(name, cases[i][1]);
        jvm_arguments_release(&arguments);
    }
}

static void flags(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        { "java|-XX:+Flag|Main", "", "+" },
        { "java|-XX:+Flag|-XX:-Flag|Main|-XX:+Flag", "", "-" },
        { "java|-XX:+FlagOfOthers|-Dchild=-XX:+Flag|-XX:|Main", "MY_JAVA_OPTIONS=-XX:+Flag", "" },
        { "java|Main", "A=b|JAVA_TOOL_OPTIONS=-Xss1m '-XX:+Flag'", "+" },
        { "java|-XX:-Flag|Main", "JDK_JAVA_OPTIONS=-XX:+Flag", "-" },
        { "java|-XX:-Flag|Main", "_JAVA_OPTIONS=-XX:+Flag", "+" },
        { "javac|A.java|-J-XX:+Flag", "", "+" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct jvm_arguments arguments = { words_of(cases[i][0]), words_of(cases[i][1]) };
        assert_int_equal(jvm_arguments_flag(&arguments, "Flag"), cases[i][2][0]);
        jvm_arguments_release(&arguments);
    }
}

/* Each variant has a block of its exact size, so that the sanitizer sees any read past it. */
static void a_number_is_found_where_the_jvm_updates_it(void **state)
{
    (void)state;
    /* The prologue, an entry's header, its name, and its value. */
    _Alignas(int64_t) uint32_t memory[16] = { [2] = sizeof memory, [6] = 32, 1, 32, 20, 0, 'J', 24, 'n' };
    memcpy(memory, "\xca\xfe\xc0\xc0\1\2\0", 8);
    assert_true(perf_data_number(memory, "n") == (int64_t *)&memory[14]);
    assert_true(!perf_data_number(memory, "m"));
    memory[2]--;
    assert_true(!perf_data_number(memory, "n"));
}

static void cut_and_damaged_perf_data(void **state)
{
    (void)state;
    struct buffer whole = perf_data_with("name", "value");
    assert_string_equal(perf_data_text(&whole, "name"), "value");
    assert_null(perf_data_text(&whole, "other"));
    for (size_t length = 1; length <= whole.length; length++) {
        uint8_t *bytes = memcpy(malloc(length), whole.data, length);
        struct buffer file = { .data = bytes, .length = length };
        assert_true((perf_data_text(&file, "name") != NULL) == (length == whole.length));
        for (size_t at = 0; at < length; at++) {
            for (int value = 0; value < 256; value++) {
                bytes[at] = (uint8_t)value;
                const char *text = perf_data_text(&file, "name");
                assert_true(!text || (const uint8_t *)strchr(text, 0) < bytes + length);
            }
            bytes[at] = whole.data[at];
        }
        free(bytes);
    }
    buffer_release(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names),
        cmocka_unit_test(flags),
        cmocka_unit_test(a_number_is_found_where_the_jvm_updates_it),
        cmocka_unit_test(cut_and_damaged_perf_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
