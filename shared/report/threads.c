/* Threads and deadlocks. */
#include "report/views.h"

#include "analysis/deadlocks.h"
#include "analysis/threads.h"
#include "base/clock.h"

static const char *const role_names[THREAD_ROLES] = { "java", "virtual", "gc", "jit", "vm", "agent" };

static void write_usage(struct sheet *sheet, const struct thread_table *table, int64_t cpu, int64_t allocated)
{
    double length = (double)MAX(range_length(table->range), MILLISECOND);
    sheet_value(sheet, "cpu", "CPU TIME", cpu, UNIT_MICROSECONDS);
    sheet_share(sheet, "cpuShare", "OF A CORE", (double)cpu / length);
    sheet_value(sheet, "allocated", NULL, allocated, UNIT_BYTES);
    sheet_nonzero(sheet, "allocationRate", "ALLOCATION", (int64_t)((double)allocated / length * SECOND),
                  UNIT_BYTE_RATE);
}

static void write_pools(const struct report *report, const struct thread_table *table, struct sheet *sheet)
{
    static const char *const headings[THREAD_STATES] = { NULL, "RUNNING", "BLOCKED", "WAITING", "IO" };
    size_t rows = 0;
    sheet_open_list(sheet, "pools");
    for (const struct thread_pool *pool = table->pools.items; pool < table->pools.items + table->pools.count;
         pool++) {
        if (pool->threads < 2 || rows++ >= report->top)
            continue;
        sheet_open_row(sheet);
        sheet_text(sheet, "name", "POOL", pool->name);
        write_usage(sheet, table, pool->cpu, pool->allocated);
        sheet_value(sheet, "alive", "ALIVE", (int64_t)pool->alive, UNIT_COUNT);
        sheet_nonzero(sheet, "ended", "ENDED", (int64_t)(pool->threads - pool->alive), UNIT_COUNT);
        for (int state = STATE_RUNNING; state < THREAD_STATES; state++)
            sheet_nonzero(sheet, state_names[state], headings[state], (int64_t)pool->in_state[state],
                          UNIT_COUNT);
        sheet_nonzero(sheet, "frozen", "FROZEN", (int64_t)pool->frozen, UNIT_COUNT);
        sheet_close(sheet);
    }
    sheet_close(sheet);
    report_rest(sheet, report->top, rows);
    if (rows)
        sheet_blank_line(sheet);
}

static void write_thread(const struct thread_table *table, const struct thread_row *row, struct sheet *sheet)
{
    const struct thread *thread = &sheet->recording->threads.items[row->thread];
    sheet_open_row(sheet);
    sheet_text(sheet, "name", "THREAD", thread->name);
    sheet_text(sheet, "pool", NULL, table->pools.items[row->pool].name);
    sheet_text(sheet, "role", NULL, role_names[thread->role]);
    sheet_value(sheet, "javaId", NULL, (int64_t)thread->java_id, UNIT_COUNT);
    sheet_value(sheet, "osId", NULL, thread->os_id, UNIT_COUNT);
    sheet_time(sheet, "start", NULL, thread->start);
    sheet_time(sheet, thread->end ? "end" : NULL, NULL, thread->end);
    sheet_flag(sheet, "alive", row->alive);
    write_usage(sheet, table, row->cpu, row->allocated);
    sheet_text(sheet, "state", "STATE", !row->alive ? "ended" : row->state ? state_names[row->state] : "");
    sheet_flag(sheet, "frozen", row->frozen_since);
    sheet_nonzero(sheet, "frozenFor", "FROZEN FOR",
                  row->frozen_since ? table->range.to - row->frozen_since : 0, UNIT_MICROSECONDS);
    sheet_open_object(sheet, "timeIn");
    for (int state = STATE_RUNNING; state < THREAD_STATES; state++)
        sheet_value(sheet, state_names[state], NULL, row->time_in[state], UNIT_MICROSECONDS);
    sheet_close(sheet);
    struct buffer place = { 0 };
    if (row->stack.node)
        frame_append_name(&place, sheet->recording, stack_telling_frame(sheet->recording, row->stack));
    sheet_text(sheet, "at", "AT", buffer_text(&place));
    buffer_release(&place);
    sheet_close(sheet);
}

static bool write_stacks(const struct report *report, const struct thread_table *table, struct sheet *sheet)
{
    enum { NAMES_IN_TEXT = 4 };
    struct stack_groups groups = { 0 };
    bool grouped = threads_group(table, &groups);
    sheet_open_list(sheet, "stacks");
    for (size_t g = 0; g < MIN(groups.groups.count, report->top); g++) {
        const struct stack_group *group = &groups.groups.items[g];
        struct buffer names = { 0 };
        sheet_open_row(sheet);
        sheet_text(sheet, "state", NULL, state_names[group->state]);
        sheet_value(sheet, "frozen", NULL, (int64_t)group->frozen, UNIT_COUNT);
        sheet_open_list(sheet, "threads");
        for (size_t i = 0; i < group->count; i++) {
            const char *name = report->recording->threads.items[group->threads[i]].name;
            sheet_text(sheet, "", NULL, name);
            if (i < NAMES_IN_TEXT)
                buffer_printf(&names, "%s%s", i ? ", " : "", name);
        }
        sheet_close(sheet);
        if (group->count > NAMES_IN_TEXT)
            buffer_printf(&names, " and %zu more", group->count - NAMES_IN_TEXT);
        sheet_blank_line(sheet);
        sheet_line(sheet, "%s: %s%s", buffer_text(&names), state_names[group->state],
                   group->frozen ? ", FROZEN" : "");
        report_stack(sheet, group->stack);
        sheet_close(sheet);
        buffer_release(&names);
    }
    sheet_close(sheet);
    report_rest(sheet, report->top, groups.groups.count);
    stack_groups_release(&groups);
    return grouped;
}

/* So that a short table never hides a frozen thread. */
static int compare_rows(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;
    int order = DESCENDING(a->frozen_since != 0, b->frozen_since != 0);
    order = order ? order : DESCENDING(a->cpu, b->cpu);
    return order ? order : DESCENDING(b->thread, a->thread);
}

bool report_threads(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct thread_table table = { .earlier = report->thread_sums };
    bool done = threads_list(report->recording, &report->query, &table);
    size_t alive = 0, frozen = 0;
    for (size_t i = 0; i < table.pools.count; i++) {
        alive += table.pools.items[i].alive;
        frozen += table.pools.items[i].frozen;
    }
    sheet_line(sheet, "%s   %zu threads alive at the end, %zu of them frozen; %zu ended",
               sheet_range_text(report->recording, table.range).text, alive, frozen,
               table.rows.count - alive);
    sheet_blank_line(sheet);
    write_pools(report, &table, sheet);
    if (table.rows.count)
        qsort(table.rows.items, table.rows.count, sizeof(struct thread_row), compare_rows);
    sheet_open_list(sheet, "threads");
    for (size_t i = 0; i < MIN(table.rows.count, report->top); i++)
        write_thread(&table, &table.rows.items[i], sheet);
    sheet_close(sheet);
    report_rest(sheet, report->top, table.rows.count);
    done = done && (!report->stacks || write_stacks(report, &table, sheet));
    threads_release(&table);
    return done || fail(error, OUT_OF_MEMORY);
}

static void write_waiters(const struct deadlock *deadlock, bool cycle, struct sheet *sheet)
{
    size_t first = cycle ? 0 : deadlock->cycle, count = cycle ? deadlock->cycle : deadlock->bystanders;
    if (!cycle && count) {
        sheet_blank_line(sheet);
        sheet_line(sheet, "  Stuck behind them:");
    }
    sheet_open_list(sheet, cycle ? "cycle" : "bystanders");
    for (size_t i = first; i < first + count; i++) {
        struct deadlock_thread thread = deadlock_thread(deadlock, i);
        sheet_open_row(sheet);
        sheet_text(sheet, "name", NULL, thread.name);
        sheet_value(sheet, "javaId", NULL, (int64_t)thread.java_id, UNIT_COUNT);
        sheet_text(sheet, "lock", NULL, thread.lock);
        sheet_text(sheet, "lockKind", NULL, thread.lock_kind);
        sheet_text(sheet, "owner", NULL, thread.owner);
        if (cycle)
            sheet_blank_line(sheet);
        sheet_line(sheet, "%*s%s waits for the %s %s, held by %s", cycle ? 2 : 4, "", thread.name,
                   thread.lock_kind, thread.lock, thread.owner);
        sheet_open_list(sheet, "stack");
        for (size_t frame = 0; frame < thread.depth && (cycle || sheet->json); frame++)
            sheet_item(sheet, 6, deadlock_frame(&thread, frame));
        sheet_close(sheet);
        sheet_close(sheet);
    }
    sheet_close(sheet);
}

bool report_deadlocks(const struct report *report, struct sheet *sheet, struct error *error)
{
    (void)error;
    const char *checked = deadlocks_checked(report->recording);
    size_t found = 0;
    sheet_text(sheet, "checked", NULL, checked);
    sheet_open_list(sheet, "deadlocks");
    for (size_t i = 0; i < deadlocks_count(report->recording); i++) {
        struct deadlock deadlock = deadlock_get(report->recording, i);
        if (deadlock.since >= report->query.range.to)
            continue;
        if (found++)
            sheet_blank_line(sheet);
        sheet_line(sheet, "DEADLOCK of %zu thread%s since %s", deadlock.cycle, deadlock.cycle == 1 ? "" : "s",
                   time_on_clock(report->recording, deadlock.since, 0).text);
        sheet_open_row(sheet);
        sheet_time(sheet, "since", NULL, deadlock.since);
        write_waiters(&deadlock, true, sheet);
        write_waiters(&deadlock, false, sheet);
        sheet_close(sheet);
    }
    sheet_close(sheet);
    if (!found)
        sheet_line(sheet,
                   *checked ? "No deadlock. %s" : "The deadlock watch has not reported in this recording.%s",
                   checked);
    return true;
}
