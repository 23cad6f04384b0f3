/* Mapping files and categories: the two ways in which users name their code. */
#include "analysis/categories.h"
#include "analysis/deadlocks.h"
#include "export/export.h"
#include "recording/mapping.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char clean[] = "# compiler: R8\n"
                            "shop.Cart -> a.a:\n"
                            "# {\"id\":\"sourceFile\",\"fileName\":\"Cart.java\"}\n"
                            "    java.util.List items -> a\n"
                            "    1:5:void add(int,long):20:24 -> a\n"
                            "    6:7:int shop.Tax.rate():90:91 -> a\n"
                            "    6:7:int tax():55 -> a\n"
                            "    6:7:int total():41 -> a\n"
                            "    8:9:void clear():70:70 -> a\n"
                            "    30:35:void kept() -> b\n"
                            "    void first() -> c\n"
                            "    void second(int) -> c\n"
                            "    0:65535:void only():12:12 -> d\n"
                            "shop.Cart$Item -> a.b:\n";

static struct error error;

static struct recording *record(const char *stack, const char *subject)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    struct sample sample = { SECOND, 7, synthetic_stack(&build, stack), .count = 1,
                             .subject = subject ? writer_string(build.writer, subject) : 0 };
    writer_sample(build.writer, &SYNTHETIC_CPU, &sample);
    synthetic_document(&build, "deadlocks",
                       "{\"deadlocks\":[{\"cycle\":[{\"lock\":\"a.b@1f\",\"stack\":[\"a.a.a:6\"]}]}]}");
    return synthetic_finish(&build, 2 * SECOND);
}

static char *collapsed(const struct recording *recording, struct query query)
{
    char *text;
    size_t length;
    struct analyzer *analyzer = analyzer_new(recording);
    query.kind = KIND_CPU;
    query.range = RANGE_ALL;
    struct profile *profile = profile_new(analyzer, &query, NULL, &error);
    assert_true(export_and_close(export_format_find("collapsed", &error), profile,
                                 open_memstream(&text, &length), "", &error));
    profile_free(profile);
    analyzer_free(analyzer);
    return text;
}

static void expect_mapped(const char *file, const char *stack, const char *subject, const char *expected)
{
    struct mapping *mapping = mapping_parse(file, &error);
    assert_non_null(mapping);
    struct recording *recording = record(stack, subject);
    mapping_apply(mapping, recording);
    char *text = collapsed(recording, (struct query){ .level = LEVEL_LINE });
    assert_string_equal(text, expected);
    free(text);
    recording_free(recording);
    mapping_free(mapping);
}

static void names_and_lines_are_restored(void **state)
{
    (void)state;
    expect_mapped(clean, "a.a.a:3;a.a.a:9;a.a.b:33", NULL,
                  "shop.Cart.add:22;shop.Cart.clear:70;shop.Cart.kept:33 7\n");
    expect_mapped(clean, "a.a.a:7;a.a.d:4", NULL,
                  "shop.Cart.total:41;shop.Cart.tax:55;shop.Tax.rate:91;shop.Cart.only:12 7\n");
    expect_mapped(clean, "a.a.a;a.a.c:5;a.a.b", NULL,
                  "shop.Cart.add|total|clear;shop.Cart.first|second;shop.Cart.kept 7\n");
    expect_mapped(clean, "a.a$$Lambda$1.run;a.b.<init>:2;a.z.a:3", "a.b[]",
                  "shop.Cart$$Lambda$1.run;shop.Cart$Item.<init>:2;a.z.a:3;[shop.Cart$Item[]] 7\n");
}

static void deadlocks_are_renamed_once(void **state)
{
    (void)state;
    struct mapping *mapping = mapping_parse(clean, &error),
                   *other = mapping_parse("x -> shop.Cart$Item:", &error);
    struct recording *recording = record("a.a.a:1", NULL);
    mapping_apply(mapping, recording);
    mapping_apply(other, recording);
    struct deadlock deadlock = deadlock_get(recording, 0);
    struct deadlock_thread thread = deadlock_thread(&deadlock, 0);
    assert_string_equal(thread.lock, "shop.Cart$Item@1f");
    assert_string_equal(json_text(thread.stack),
                        "[\"shop.Tax.rate:90\",\"shop.Cart.tax:55\",\"shop.Cart.total:41\"]");
    recording_free(recording);
    mapping_free(mapping);
    mapping_free(other);
}

static void inlining_cannot_overfill_a_stack(void **state)
{
    (void)state;
    struct buffer stack = { 0 };
    for (int i = 0; i < STACK_DEPTH_LIMIT; i++)
        buffer_printf(&stack, "%sa.a.a:6", i ? ";" : "");
    struct mapping *mapping = mapping_parse(clean, &error);
    struct recording *recording = record(buffer_text(&stack), NULL);
    mapping_apply(mapping, recording);
    assert_int_equal(recording->segments.items[0]->nodes.count, STACK_MAX_DEPTH + 1);
    recording_free(recording);
    mapping_free(mapping);
    buffer_release(&stack);
}

static void an_untidy_mapping_reads_the_same(void **state)
{
    (void)state;
    expect_mapped("\xef\xbb\xbfshop.Cart\t->\ta.a : \r\n\r\n\t1 : 5 : void\tadd(int, long) : 20 : 24->a  \r"
                  "8:9:void clear():70 -> a",
                  "a.a.a:3;a.a.a:9", NULL, "shop.Cart.add:22;shop.Cart.clear:70 7\n");
}

static void a_wrong_mapping_names_its_line(void **state)
{
    (void)state;
    const char *const wrong[] = { "x -> a:\r\nnonsense",      "\n  void orphan() -> a",
                                  "x -> a:\ny -> b",          "x -> a:\n1:2:void f( -> a",
                                  "x -> a:\nvoid f():x -> a", "x -> a:\nvoid f() ->" };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_null(mapping_parse(wrong[i], &error));
        assert_non_null(strstr(error.text, "line 2: "));
    }
    assert_null(mapping_parse("# nothing\n", &error));
    assert_non_null(strstr(error.text, "no class"));
}

static void expect_category(const char *rules, const char *category, const char *expected)
{
    struct recording *recording =
        record("shop.Web.serve;shop.Dao.load;org.h2.Row.get;java.lang.String.length", NULL);
    assert_true(categories_check(rules, category, &error));
    char *text = collapsed(recording, (struct query){ .level = category ? LEVEL_PACKAGE : LEVEL_CATEGORY,
                                                      .categories = rules,
                                                      .category = category });
    assert_string_equal(text, expected);
    free(text);
    recording_free(recording);
}

static void a_stack_has_its_innermost_category(void **state)
{
    (void)state;
    expect_category(NULL, NULL, "Database 7\n");
    expect_category("Web = shop.Web; Storage = Dao.load", NULL, "Storage 7\n");
    expect_category("\xef\xbb\xbf# mine; all of it\r\n\r\nFirst\t= x, shop \r\nSecond = shop.Dao\r\n", NULL,
                    "First 7\n");
    expect_category("Mail = javax.mail", NULL, "Other 7\n");
    expect_category(NULL, "database", "shop;org.h2;java.lang 7\n");
    expect_category(NULL, "Other", "");
    assert_false(categories_check("A = a\nB", NULL, &error));
    assert_non_null(strstr(error.text, "line 2"));
    assert_false(categories_check("A = a", "B", &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_lines_are_restored),
        cmocka_unit_test(deadlocks_are_renamed_once),
        cmocka_unit_test(inlining_cannot_overfill_a_stack),
        cmocka_unit_test(an_untidy_mapping_reads_the_same),
        cmocka_unit_test(a_wrong_mapping_names_its_line),
        cmocka_unit_test(a_stack_has_its_innermost_category),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
