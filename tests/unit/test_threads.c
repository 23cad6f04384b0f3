#include "analysis/threads.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static const struct thread_row *row_named(const struct recording *recording, const struct thread_table *table,
                                          const char *name)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (!strcmp(recording->threads.items[table->rows.items[i].thread].name, name))
            return &table->rows.items[i];
    return NULL;
}

static void rows_pools_and_groups_describe_the_shop(void **state)
{
    (void)state;
    struct recording *shop = synthetic_shop();
    struct thread_table table = { 0 };
    struct query query = QUERY_DEFAULT;
    for (int round = 0; round < 2; round++) {
        assert_true(threads_list(shop, &query, &table));
        assert_int_equal(table.rows.count, 20);
        assert_string_equal(table.pools.items[0].name, "http-exec-*");
        assert_int_equal(table.pools.items[0].threads, 6);
        assert_int_equal(table.pools.items[0].allocated, table.pools.items[0].cpu * 200);
        assert_ptr_equal(row_named(shop, &table, "http-exec-4"), table.rows.items);
        assert_int_equal(row_named(shop, &table, "GC Thread#0")->cpu, 750 * MILLISECOND);
        assert_false(row_named(shop, &table, "invoice-1")->alive);
        assert_int_equal(row_named(shop, &table, "invoice-1")->time_in[STATE_RUNNING], 5 * SECOND);
        assert_int_equal(row_named(shop, &table, "payment-2")->time_in[STATE_BLOCKED], 30 * SECOND);
        assert_int_equal(row_named(shop, &table, "report-1")->frozen_since, MINUTE);
    }
    struct stack_groups groups = { 0 };
    assert_true(threads_group(&table, &groups));
    assert_int_equal(groups.groups.items[0].frozen, 3);
    assert_string_equal(shop->threads.items[groups.groups.items[0].threads[2]].name, "payment-3");
    stack_groups_release(&groups);

    query.range = (struct range){ 30 * SECOND, 30400 * MILLISECOND };
    assert_true(threads_list(shop, &query, &table));
    assert_in_range(row_named(shop, &table, "http-exec-4")->cpu, 400 * MILLISECOND, 450 * MILLISECOND);
    assert_null(row_named(shop, &table, "invoice-1"));
    assert_int_equal(row_named(shop, &table, "report-1")->frozen_since, 0);

    query = (struct query){ .range = RANGE_ALL, .pool = "back-office-*", .state = STATE_BLOCKED };
    assert_true(threads_list(shop, &query, &table));
    assert_int_equal(table.rows.count, 2);
    threads_release(&table);
    recording_free(shop);
}

static void a_thread_has_a_timeline_and_a_stack_at_each_moment(void **state)
{
    (void)state;
    struct recording *shop = synthetic_shop();
    struct thread_table table = { 0 };
    assert_true(threads_list(shop, &QUERY_DEFAULT, &table));
    uint32_t threads[] = { row_named(shop, &table, "payment-1")->thread,
                           row_named(shop, &table, "invoice-1")->thread };
    uint8_t cells[8];
    threads_timeline(shop, threads, 2, (struct grid){ 0, 40 * SECOND, 4 }, cells);
    const uint8_t expected[] = { STATE_WAITING, STATE_WAITING, STATE_BLOCKED, STATE_GONE,
                                 STATE_RUNNING, STATE_GONE,    STATE_GONE,    STATE_GONE };
    assert_memory_equal(cells, expected, sizeof cells);

    struct stack stack;
    struct buffer names = { 0 };
    assert_int_equal(thread_at(shop, threads[1], 25 * SECOND, &stack), STATE_GONE);
    assert_int_equal(thread_at(shop, threads[0], 90 * SECOND - 1, &stack), STATE_WAITING);
    frame_append_name(&names, shop, stack_telling_frame(shop, stack));
    assert_int_equal(thread_at(shop, threads[0], 2 * MINUTE, &stack), STATE_BLOCKED);
    buffer_printf(&names, " ");
    frame_append_name(&names, shop, stack_telling_frame(shop, stack));
    assert_string_equal(buffer_text(&names),
                        "java.util.concurrent.LinkedBlockingQueue.take:435 shop.Ledger.book:11");
    buffer_release(&names);
    threads_release(&table);
    recording_free(shop);
}

#define CONCURRENT "java.util.concurrent."
#define TASK CONCURRENT "ThreadPoolExecutor.runWorker;A.task;"

static void only_stuck_threads_are_frozen(void **state)
{
    (void)state;
    static const struct {
        const char *name, *stack;
        enum thread_state state;
        bool frozen;
    } cases[] = {
        { "on a lock", "A.enter", STATE_BLOCKED, true },
        { "on a future", "A.f;" CONCURRENT "CompletableFuture.join", STATE_WAITING, true },
        { "task on a latch", TASK CONCURRENT "CountDownLatch.await", STATE_WAITING, true },
        { "task on a socket", TASK "java.net.Socket$SocketInputStream.read", STATE_IO, true },
        { "contending", "A.enter", STATE_BLOCKED, false },
        { "main", "A.main;" CONCURRENT "CompletableFuture.join", STATE_WAITING, false },
        { "shutdown", "A.f;" CONCURRENT "CountDownLatch.await", STATE_WAITING, false },
        { "idle", CONCURRENT "ThreadPoolExecutor.runWorker;" CONCURRENT "ThreadPoolExecutor.getTask",
          STATE_WAITING, false },
        { "consumer", TASK CONCURRENT "LinkedBlockingQueue.take", STATE_WAITING, false },
        { "sleeper", TASK "java.lang.Thread.sleep", STATE_WAITING, false },
        { "acceptor", TASK "java.net.ServerSocket.accept", STATE_IO, false },
        { "second acceptor", "A.f;sun.nio.ch.ServerSocketChannelImpl.accept", STATE_BLOCKED, false },
        { "connection", "A.serve;java.net.SocketInputStream.read", STATE_IO, false },
        { "busy", "A.compute", STATE_RUNNING, false },
    };
    struct synthetic build;
    synthetic_begin(&build, 0);
    for (int64_t time = SECOND; time <= 40 * SECOND; time += SECOND) {
        writer_poll(build.writer, time);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            if (time == SECOND)
                synthetic_thread(&build, cases[i].name, ROLE_JAVA, 0);
            synthetic_state(&build, i + 1, cases[i].state, cases[i].stack);
            if (!strcmp(cases[i].name, "contending"))
                synthetic_gain(&build, &SYNTHETIC_THREAD_CPU, time, i + 1, 5 * MILLISECOND);
        }
        if (time % (7 * SECOND) == 0)
            synthetic_next_segment(&build, time);
    }
    struct recording *recording = synthetic_finish(&build, 40 * SECOND);
    struct thread_table table = { 0 };
    assert_true(threads_list(recording, &QUERY_DEFAULT, &table));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (row_named(recording, &table, cases[i].name)->frozen_since != (cases[i].frozen ? SECOND : 0))
            fail_msg("wrong about '%s'", cases[i].name);
    assert_true(threads_list(recording, &(struct query){ .range = { 0, 9 * SECOND } }, &table));
    assert_int_equal(row_named(recording, &table, "on a lock")->frozen_since, 0);
    threads_release(&table);
    recording_free(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_pools_and_groups_describe_the_shop),
        cmocka_unit_test(a_thread_has_a_timeline_and_a_stack_at_each_moment),
        cmocka_unit_test(only_stuck_threads_are_frozen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
