/* The parts of the agent that need no JVM. */
#include "base/map.h"
#include "base/random.h"
#include "collect/ring.h"
#include "collect/secrets.h"
#include "jvm/guarded.h"
#include "jvm/java_text.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum { WRITERS = 4, RECORDS = 20000 };

static struct ring ring;

static void *write_records(void *argument)
{
    uint32_t writer = (uint32_t)(uintptr_t)argument;
    for (uint32_t number = 0; number < RECORDS; number++) {
        uint32_t *record = NULL;
        while (!(record = ring_claim(&ring, (2 + number % 50) * sizeof *record)))
            sched_yield();
        record[0] = writer;
        for (uint32_t i = 1; i < 2 + number % 50; i++)
            record[i] = number;
        ring_commit(record);
    }
    return NULL;
}

static void the_ring_keeps_each_writers_order(void **state)
{
    (void)state;
    pthread_t threads[WRITERS];
    uint32_t next[WRITERS] = { 0 };
    assert_true(ring_init(&ring, 1 << 16));
    assert_null(ring_claim(&ring, 1 << 16));
    for (uintptr_t i = 0; i < WRITERS; i++)
        pthread_create(&threads[i], NULL, write_records, (void *)i);
    for (int taken = 0; taken < WRITERS * RECORDS; taken++, ring_pop(&ring)) {
        const uint32_t *record = NULL;
        while (!(record = ring_peek(&ring)))
            sched_yield();
        uint32_t number = next[record[0]]++;
        assert_int_equal(record[1 + number % 50], number);
    }
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(ring_used(&ring), 0);
    ring_release(&ring);
}

static void the_map_agrees_with_an_array(void **state)
{
    (void)state;
    struct map map = { 0 };
    uint32_t truth[512] = { 0 };
    uint64_t random = 0;
    for (uint32_t step = 1; step < 50000; step++) {
        uint64_t key = random_below(&random, 512);
        assert_int_equal(map_get(&map, key), truth[key]);
        truth[key] = step % 3 ? step : 0;
        if (truth[key])
            assert_true(map_put(&map, key, step));
        else
            map_remove(&map, key);
    }
    map_release(&map);
}

#ifdef __x86_64__
static char *closed_page;
static volatile int foreign_faults;

static void stand_in_for_the_jvm(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    foreign_faults++;
    mprotect(closed_page, 4096, PROT_READ);
}

static void guarded_reads_survive_and_other_faults_are_passed_on(void **state)
{
    (void)state;
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 7, 8192);
    closed_page = pages + 4096;
    mprotect(closed_page, 4096, PROT_NONE);
    char copy[16];
    assert_false(guarded_copy(copy, (uintptr_t)closed_page - 8, sizeof copy));
    struct sigaction action = { .sa_sigaction = stand_in_for_the_jvm, .sa_flags = SA_SIGINFO };
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    assert_true(guard_install(&(struct error){ 0 }));

    assert_int_equal(peek_byte((uintptr_t)closed_page - 1), 7);
    assert_int_equal(peek((uintptr_t)closed_page), 0);
    assert_int_equal(peek_int(0xdead000000000000), 0);
    assert_false(guarded_copy(copy, (uintptr_t)closed_page - 8, sizeof copy));
    assert_int_equal(foreign_faults, 0);
    assert_int_equal(*(volatile char *)closed_page, 7);
    assert_int_equal(foreign_faults, 1);
    munmap(pages, 8192);
}
#endif

static void assert_java_text(const char *modified, size_t size, const char *expected)
{
    char text[64];
    java_text(text, size, modified);
    assert_string_equal(text, expected);
}

static void modified_utf8_becomes_standard(void **state)
{
    (void)state;
    assert_java_text("a\xed\xa0\xbd\xed\xb8\x80z", 64, "a😀z");
    assert_java_text("\xed\xa0\xbd!\xc0\x80\xff", 64, "\xef\xbf\xbd!\xef\xbf\xbd\xef\xbf\xbd");
    assert_java_text("注文", 6, "注");
    assert_java_text(NULL, 64, "");
    char names[][40] = { "a/B$$Lambda+0x00007f01", "a/B$$Lambda.0x0800c0", "a/B$$Lambda$1/12345",
                         "v2/log4j/B$1" };
    const char *expected[] = { "a.B$$Lambda", "a.B$$Lambda", "a.B$$Lambda$1", "v2.log4j.B$1" };
    for (size_t i = 0; i < 4; i++) {
        java_class_name(names[i]);
        assert_string_equal(names[i], expected[i]);
    }
}

static void secrets_are_masked_and_the_rest_is_kept(void **state)
{
    (void)state;
    static const char *const arguments[][2] = {
        { "-Ddb.PASSWORD=a=b", "-Ddb.PASSWORD=***" },
        { "--api-key", "--api-key" },
        { "s3cr3t", "***" },
        { "-Xmx1g", "-Xmx1g" },
        { "-Durl=postgres://me:p@ss@db/x", "-Durl=postgres://***@db/x" },
        { "jdbc:mysql://db/x?user=me&password=p", "jdbc:mysql://db/x?***" },
        { "jdbc:sqlserver://db;user=me;password=p", "jdbc:sqlserver://db;user=me;password=***" },
        { "jdbc:oracle:thin:me/p@db", "jdbc:oracle:thin:***@db" },
        { "https://host/x?sig=abc", "https://host/x?***" },
        { "jdbc:oracle:oci:me/p@db", "jdbc:oracle:oci:***@db" },
        { "mysql://db/x?user=me@corp&pw=p", "mysql://***" },
        { "redis://me:MyPass=1@cache", "redis://***" },
        { "-noauth", "-noauth" },
        { "-password", "***" },
        { "hunter2", "***" },
        { "/opt/keycloak/app.jar", "/opt/keycloak/app.jar" },
    };
    bool secret_follows = false;
    for (size_t i = 0; i < sizeof arguments / sizeof arguments[0]; i++) {
        struct buffer masked = { 0 };
        secrets_mask(arguments[i][0], &secret_follows, &masked);
        assert_string_equal(buffer_text(&masked), arguments[i][1]);
        buffer_release(&masked);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ring_keeps_each_writers_order),
        cmocka_unit_test(the_map_agrees_with_an_array),
        cmocka_unit_test(modified_utf8_becomes_standard),
        cmocka_unit_test(secrets_are_masked_and_the_rest_is_kept),
#ifdef __x86_64__
        cmocka_unit_test(guarded_reads_survive_and_other_faults_are_passed_on),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
