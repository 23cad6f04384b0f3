/* The rewriter reads whatever a class loader hands the JVM, before the JVM has checked it. */
#include "base/random.h"
#include "support/idle_hooks.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The agent's own runtime is at hand, and has loops, handlers, constructors and locks. */
static const struct {
    const char *name;
    const char *bytes;
    size_t length;
} samples[] = {
#include "runtime_classes.inc"
};

enum { VERSION_AT = 7 };

/* Of the exact size, so that the sanitizer sees any read past the end. */
static uint8_t *copy_of(size_t sample, size_t length)
{
    uint8_t *copy = malloc(length + !length);
    assert_non_null(copy);
    return memcpy(copy, samples[sample].bytes, length);
}

/* Whatever comes out must be well formed enough to go in again. */
static bool rewrites(const uint8_t *bytes, size_t length, struct rewrite_tally *tally, struct error *error)
{
    struct buffer once = { 0 };
    struct buffer twice = { 0 };
    bool done = rewrite_with_idle_hooks(bytes, length, &once, tally, error);
    if (done && once.length)
        assert_true(
            rewrite_with_idle_hooks(once.data, once.length, &twice, &(struct rewrite_tally){ 0 }, error));
    buffer_release(&once);
    buffer_release(&twice);
    return done;
}

static void only_known_versions_are_touched(void **state)
{
    (void)state;
    uint8_t *bytes = copy_of(0, samples[0].length);
    for (uint8_t version = 44; version <= 70; version++) {
        struct rewrite_tally tally = { 0 };
        struct error error = { "" };
        bool known = version >= 45 && version <= 69;
        bytes[VERSION_AT] = version;
        assert_int_equal(rewrites(bytes, samples[0].length, &tally, &error), known);
        assert_int_equal(tally.rewritten > 0, known);
        assert_int_equal(strstr(error.text, "class-file version") == NULL, known);
    }
    free(bytes);
}

static void a_cut_file_is_refused(void **state)
{
    (void)state;
    for (size_t length = 0; length < samples[0].length; length++) {
        uint8_t *bytes = copy_of(0, length);
        assert_false(rewrites(bytes, length, &(struct rewrite_tally){ 0 }, &(struct error){ 0 }));
        free(bytes);
    }
}

/* Fills the pool with integers, up to `free_places` short of the limit. */
static bool rewrites_with_room(size_t free_places, struct error *error)
{
    struct class_file class;
    const uint8_t *bytes = (const uint8_t *)samples[0].bytes;
    assert_true(class_file_parse(&class, bytes, samples[0].length, error));
    struct buffer full = { 0 };
    buffer_append(&full, bytes, class.pool_end);
    for (size_t count = class.constant_count; count < UINT16_MAX - free_places; count++)
        buffer_append(&full, "\3abcd", 5);
    patch_u2(&full, VERSION_AT + 1, UINT16_MAX - free_places);
    buffer_append(&full, bytes + class.pool_end, samples[0].length - class.pool_end);
    bool done = rewrites(full.data, full.length, &(struct rewrite_tally){ 0 }, error);
    buffer_release(&full);
    class_file_release(&class);
    return done;
}

static void a_full_pool_is_left_alone(void **state)
{
    (void)state;
    struct error error;
    assert_true(rewrites_with_room(500, &error));
    assert_false(rewrites_with_room(3, &error));
    assert_non_null(strstr(error.text, "65,535 constants"));
}

static void damaged_files_do_no_harm(void **state)
{
    (void)state;
    const char *wanted = getenv("JSPIKE_FUZZ_ROUNDS");
    uint64_t random = 1;
    struct rewrite_tally tally = { 0 };
    size_t refused = 0;
    for (long round = wanted ? atol(wanted) : 5000; round > 0; round--) {
        size_t sample = random_below(&random, COUNT_OF(samples));
        size_t length = samples[sample].length;
        uint8_t *bytes = copy_of(sample, length);
        for (uint64_t changes = 1 + random_below(&random, 4); changes > 0; changes--) {
            /* Switches and wide instructions have the most to go wrong with. */
            static const uint8_t telling[] = { 0,      1, 0x7f, 0x80, 0xff, OP_TABLESWITCH, OP_LOOKUPSWITCH,
                                               OP_WIDE };
            uint64_t pick = random_below(&random, 512);
            bytes[random_below(&random, length)] =
                pick < 256 ? (uint8_t)pick : telling[pick % COUNT_OF(telling)];
        }
        refused += !rewrites(bytes, length, &tally, &(struct error){ 0 });
        free(bytes);
    }
    assert_true(refused > 100 && tally.skipped > 100 && tally.rewritten > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_known_versions_are_touched),
        cmocka_unit_test(a_cut_file_is_refused),
        cmocka_unit_test(a_full_pool_is_left_alone),
        cmocka_unit_test(damaged_files_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
