#include "analysis/findings.h"
#include "analysis/subjects.h"
#include "collect/privacy.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static void sql_loses_its_literals(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "select a1, t.b from t2 where c = 'x' and d > -1.5e+3",
          "select a1, t.b from t2 where c = ? and d > -?" },
        { "insert into t values ('it''s', 0x1F, .5, N'é', null)",
          "insert into t values (?, ?, ?, N?, null)" },
        { "  select 1 -- secret\r\n\tfrom /* secret */ t # secret", "select ? from t" },
        { "update t set a = ?1, b = :2, c = $3, d = :name",
          "update t set a = ?1, b = :2, c = $3, d = :name" },
        { "select $$it's$$, $a$ $$ $a$, v$session", "select ?, ?, v$session" },
        { "select q'[it's]', nq'!a'b!' from dual", "select ?, ? from dual" },
        { "select \"a 1\", `b'2` from t where t.c = \"u\".\"c\"",
          "select \"a 1\", `b'2` from t where t.c = \"u\".\"c\"" },
        { "select a from t where b = \"secret\" or c in (\"x\", \"y\")",
          "select a from t where b = ? or c in (?, ?)" },
        { "select a from t where b = 'it\\'s secret' and c = 'secret'", "select a from t where b = ?" },
        { "select a from t where b like ? escape '\\' and c = 'a\\\\' or d",
          "select a from t where b like ? escape ? and c = ? or d" },
        { "create user me identified by secret", "create user me identified by ?" },
        { "select 'cut off secr", "select ?" },
        { "select /* cut off secr", "select" },
        { "q'", "q?" },
        { "", "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *sql = strdup(cases[i][0]);
        privacy_scrub_sql(sql);
        assert_string_equal(sql, cases[i][1]);
        free(sql);
    }
}

static void urls_lose_their_secrets(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        { "GET https://me:p@ss@host:8/a@b?k=v#f", "GET https://host:8/a@b", "GET https://host:8/a@b?k=v#f" },
        { "GET /cart;jsessionid=1", "GET /cart", "GET /cart;jsessionid=1" },
        { "GET /a?to=http://me@host", "GET /a", "GET /a?to=http://me@host" },
        { "", "", "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int keep_query = 0; keep_query < 2; keep_query++) {
            char *url = strdup(cases[i][0]);
            privacy_scrub_url(url, keep_query);
            assert_string_equal(url, cases[i][1 + keep_query]);
            free(url);
        }
    }
}

static void add_statements(struct synthetic *build, int64_t time, const char *sql, const char *caller,
                           uint32_t count, int64_t each)
{
    static const struct channel kind = { CHANNEL_SAMPLES,   "probe:Databases",
                                         UNIT_MICROSECONDS, "",
                                         "Statement",       "" };
    char stack[128];
    snprintf(stack, sizeof stack, "shop.Main.main:1;%s;acme.driver.Statement.execute:9", caller);
    writer_sample(build->writer, &kind,
                  &(struct sample){ time, (uint64_t)(count * each), synthetic_stack(build, stack), 0, count,
                                    writer_string(build->writer, sql) });
}

static struct recording *with_statements(void)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    add_statements(&build, 1 * SECOND, "select a", "shop.Cart.load:5", 980, 100);
    add_statements(&build, 2 * SECOND, "select b", "shop.Cart.load:6", 2, 50);
    synthetic_next_segment(&build, 3 * SECOND);
    add_statements(&build, 4 * SECOND, "select a", "shop.Cart.load:5", 19, 3 * MILLISECOND);
    add_statements(&build, 5 * SECOND, "select a", "shop.Report.build:7", 1, 2 * SECOND);
    return synthetic_finish(&build, 6 * SECOND);
}

static void assert_caller(const struct recording *recording, uint32_t frame, const char *wanted)
{
    struct buffer name = { 0 };
    subjects_append_caller(&name, recording, frame);
    assert_string_equal(buffer_text(&name), wanted);
    buffer_release(&name);
}

static void subjects_have_figures_and_callers(void **state)
{
    (void)state;
    struct recording *recording = with_statements();
    struct subject_table table = { 0 };
    struct query query = QUERY_DEFAULT;
    query.kind = "probe:Databases";
    assert_true(subjects_list(recording, &query, &table));
    assert_int_equal(table.rows.count, 2);
    const struct subject_row *row = &table.rows.items[0];
    assert_string_equal(recording_text(recording, row->subject), "select a");
    assert_int_equal(row->count, 1000);
    assert_int_equal(subject_mean(row), 2155);
    assert_int_equal(row->p99, 3 * MILLISECOND);
    assert_int_equal(row->longest, 2 * SECOND);
    assert_int_equal(row->callers, 2);
    assert_caller(recording, table.callers.items[row->first_caller].frame, "Report.build:7");
    assert_int_equal(table.callers.items[row->first_caller + 1].count, 999);

    query.ignore = "shop.Report";
    query.range.from = 2 * SECOND;
    assert_true(subjects_list(recording, &query, &table));
    assert_int_equal(table.count, 21);
    subjects_release(&table);
    recording_free(recording);
}

static void only_a_slow_statement_is_a_finding(void **state)
{
    (void)state;
    struct recording *recording = with_statements();
    struct analyzer *analyzer = analyzer_new(recording);
    struct findings findings = { 0 };
    assert_true(findings_find(analyzer, RANGE_ALL, &findings));
    assert_int_equal(findings.count, 1);
    assert_string_equal(findings.items[0].title, "A slow statement took 2 s: select a");
    assert_true(findings_find(analyzer, (struct range){ 0, 5 * SECOND }, &findings));
    assert_int_equal(findings.count, 0);
    array_release(&findings);
    analyzer_free(analyzer);
    recording_free(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(sql_loses_its_literals),
                                        cmocka_unit_test(urls_lose_their_secrets),
                                        cmocka_unit_test(subjects_have_figures_and_callers),
                                        cmocka_unit_test(only_a_slow_statement_is_a_finding) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
