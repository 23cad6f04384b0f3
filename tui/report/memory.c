/* Leaks, recorded objects and contended locks. */
#include "report/views.h"

#include "analysis/liveness.h"
#include "analysis/locks.h"

enum { TEXT_DETAILS = 3, TEXT_PARTIES = 3, TEXT_FRAMES = 12 };

static void write_summary(const struct report *report, struct sheet *sheet, const char *title)
{
    const struct recording *recording = report->recording;
    struct liveness_summary summary = liveness_summary(recording);
    bool estimated = allocation_precision(recording, KIND_LIVE) == PRECISION_ESTIMATED;
    sheet_flag(sheet, "estimated", estimated);
    sheet_time(sheet, "recordedFrom", NULL, summary.range.from);
    sheet_time(sheet, "collected", NULL, summary.collected);
    sheet_time(sheet, "fullyCollected", NULL, summary.fully_collected);
    sheet_line(sheet, "%s   %s%s%s%s", sheet_range_text(recording, summary.range).text, title,
               estimated ? ", estimated" : "", summary.collected ? ", as of the collection at " : "",
               summary.collected ? time_on_clock(recording, summary.collected, 0).text : "");
    sheet_blank_line(sheet);
}

static bool require_objects(const struct report *report, struct error *error)
{
    return liveness_summary(report->recording).recorded ||
           fail(error, "allocations were not recorded; use the agent's option `alloc`, or `jspike ctl TARGET "
                       "startAllocationRecording`, and let the application run for a while");
}

static void write_texts(struct sheet *sheet, const char *key, json_object *texts, size_t most)
{
    sheet_open_list(sheet, key);
    for (size_t i = 0; i < MIN(json_length(texts), most); i++)
        sheet_item(sheet, 4, json_text_at(texts, i));
    sheet_close(sheet);
}

static void write_leak(const struct leak *leak, struct sheet *sheet)
{
    sheet_open_row(sheet);
    sheet_value(sheet, "rate", "GROWTH", leak->rate, UNIT_BYTE_RATE);
    sheet_value(sheet, "rateError", NULL, leak->rate_error, UNIT_BYTE_RATE);
    sheet_share(sheet, NULL, "+/-", leak_margin(leak));
    sheet_value(sheet, "bytes", "LIVE", leak->live.bytes, UNIT_BYTES);
    sheet_value(sheet, "objects", NULL, leak->live.count, UNIT_COUNT);
    sheet_value(sheet, "samples", "SAMPLES", leak->samples, UNIT_COUNT);
    sheet_time(sheet, "since", NULL, leak->since);
    sheet_text(sheet, "site", "ALLOCATED AT", leak->site);
    sheet_text(sheet, "class", "CLASS", leak->class_name);
    sheet_text(sheet, "holder", "HELD BY", leak->holder);
    if (sheet->json) {
        write_texts(sheet, "path", leak->path, SIZE_MAX);
        write_texts(sheet, "stack", leak->stack, SIZE_MAX);
    }
    sheet_close(sheet);
}

static void write_leak_detail(const struct report *report, const struct leak *leak, struct sheet *sheet)
{
    char text[512];
    leak_describe(report->recording, leak, text, sizeof text);
    sheet_blank_line(sheet);
    sheet_line(sheet, "%s from %s", leak->class_name, leak->site);
    sheet_line(sheet, "  %s", text);
    if (leak->path) {
        sheet_line(sheet, "  Reached from a root by way of");
        write_texts(sheet, "path", leak->path, SIZE_MAX);
    }
    sheet_line(sheet, "  Allocated at");
    write_texts(sheet, "stack", leak->stack, TEXT_FRAMES);
}

static void write_leaks(const struct report *report, const char *key, size_t first, size_t count,
                        struct sheet *sheet)
{
    sheet_open_list(sheet, key);
    for (size_t i = 0; i < MIN(count, report->top); i++) {
        struct leak leak = leak_get(report->recording, first + i);
        write_leak(&leak, sheet);
    }
    sheet_close(sheet);
    report_rest(sheet, report->top, count);
}

bool report_leaks(const struct report *report, struct sheet *sheet, struct error *error)
{
    if (!require_objects(report, error))
        return false;
    size_t confirmed = leaks_confirmed(report->recording),
           suspects = leaks_count(report->recording) - confirmed;
    write_summary(report, sheet, "leaks");
    write_leaks(report, "leaks", 0, confirmed, sheet);
    for (size_t i = 0; !sheet->json && i < MIN(MIN(confirmed, report->top), TEXT_DETAILS); i++) {
        struct leak leak = leak_get(report->recording, i);
        write_leak_detail(report, &leak, sheet);
    }
    if (!confirmed) {
        const char *headline, *detail;
        leaks_explain_none(report->recording, &headline, &detail);
        sheet_line(sheet, "%s. %s", headline, detail);
    }
    if (suspects) {
        sheet_blank_line(sheet);
        sheet_line(sheet, "Suspects, which may be no more than promoted garbage:");
    }
    write_leaks(report, "suspects", confirmed, suspects, sheet);
    return true;
}

static void write_live(struct sheet *sheet, struct objects live)
{
    sheet_nonzero(sheet, "liveBytes", "LIVE", live.bytes, UNIT_BYTES);
    sheet_nonzero(sheet, "liveObjects", "OBJECTS", live.count, UNIT_COUNT);
}

static void write_class(struct sheet *sheet, const struct recorded_class *row, bool by_package)
{
    char age[24] = "";
    if (row->samples)
        snprintf(age, sizeof age, "%.1f", (double)row->age_tenths / 10);
    sheet_open_row(sheet);
    write_live(sheet, row->live);
    sheet_nonzero(sheet, "samples", "SAMPLES", row->samples, UNIT_COUNT);
    sheet_share(sheet, "age", NULL, (double)row->age_tenths / 10);
    sheet_figure(sheet, "AGE", age);
    sheet_nonzero(sheet, "survivingGenerations", "GENERATIONS", row->surviving_generations, UNIT_COUNT);
    sheet_nonzero(sheet, "collectedBytes", "COLLECTED", row->collected.bytes, UNIT_BYTES);
    sheet_value(sheet, "collectedObjects", NULL, row->collected.count, UNIT_COUNT);
    sheet_value(sheet, "allocatedBytes", "ALLOCATED", row->allocated.bytes, UNIT_BYTES);
    sheet_value(sheet, "allocatedObjects", "OBJECTS", row->allocated.count, UNIT_COUNT);
    sheet_text(sheet, "name", by_package ? "PACKAGE" : "CLASS", row->name);
    sheet_close(sheet);
}

static void write_generations(const struct report *report, struct sheet *sheet)
{
    size_t count = generations_count(report->recording);
    if (count < 2 && !sheet->json)
        return;
    sheet_blank_line(sheet);
    sheet_open_list(sheet, "generations");
    for (size_t i = 0; i < count; i++) {
        struct generation_row generation = generation_get(report->recording, i);
        sheet_open_row(sheet);
        sheet_value(sheet, "number", "GENERATION", generation.number, UNIT_COUNT);
        sheet_time(sheet, "from", "FROM", generation.from);
        write_live(sheet, generation.live);
        sheet_text(sheet, "mostly", "MOSTLY",
                   json_length(generation.classes) ? generation_class(&generation, 0).name : "");
        sheet_text(sheet, "description", "DESCRIPTION", generation.description);
        sheet_close(sheet);
    }
    sheet_close(sheet);
}

bool report_objects(const struct report *report, struct sheet *sheet, struct error *error)
{
    if (!require_objects(report, error))
        return false;
    bool by_package = report->query.level == LEVEL_PACKAGE;
    size_t count = recorded_classes_count(report->recording, by_package);
    write_summary(report, sheet, "recorded objects");
    sheet_open_list(sheet, by_package ? "packages" : "classes");
    for (size_t i = 0; i < MIN(count, report->top); i++) {
        struct recorded_class row = recorded_class_get(report->recording, by_package, i);
        write_class(sheet, &row, by_package);
    }
    sheet_close(sheet);
    report_rest(sheet, report->top, count);
    write_generations(report, sheet);
    return true;
}

static void write_parties(const struct report *report, const struct lock_row *lock, enum lock_side side,
                          struct sheet *sheet)
{
    struct buffer place = { 0 }, threads = { 0 };
    for (size_t i = 0; i < MIN(lock->parties[side].count, sheet->json ? report->top : TEXT_PARTIES); i++) {
        const struct lock_party *party = &lock->parties[side].items[i];
        buffer_clear(&place);
        buffer_clear(&threads);
        lock_append_place(&place, report->recording, party, sheet->json ? 0 : 2);
        lock_append_threads(&threads, report->recording, party);
        sheet_line(sheet, "  %8s %s %s  %s", format_duration(party->waited).text,
                   side == LOCK_HOLDERS ? "held in  " : "waited in", buffer_text(&place),
                   buffer_text(&threads));
        if (sheet->json) {
            sheet_open_row(sheet);
            sheet_value(sheet, "waited", NULL, party->waited, UNIT_MICROSECONDS);
            sheet_text(sheet, "place", NULL, buffer_text(&place));
            sheet_text(sheet, "thread", NULL,
                       party->thread ? report->recording->threads.items[party->thread].name : "");
            sheet_value(sheet, "threads", NULL, (int64_t)party->threads, UNIT_COUNT);
            report_stack(sheet, party->stack);
            sheet_close(sheet);
        } else if (report->stacks) {
            report_stack(sheet, party->stack);
        }
    }
    buffer_release(&place);
    buffer_release(&threads);
}

static void write_lock(const struct report *report, const struct lock_table *table,
                       const struct lock_row *lock, struct sheet *sheet)
{
    const char *name = recording_text(report->recording, lock->name);
    sheet_blank_line(sheet);
    sheet_line(sheet, "%s: %s waited by %zu thread%s, %.1f at a time; %zu in the last half second", name,
               format_duration(lock->waited).text, lock->waiters, lock->waiters == 1 ? "" : "s",
               lock_mean_waiters(table, lock), lock->still_waiting);
    if (!sheet->json) {
        write_parties(report, lock, LOCK_HOLDERS, sheet);
        write_parties(report, lock, LOCK_WAITERS, sheet);
        return;
    }
    sheet_open_row(sheet);
    sheet_text(sheet, "lock", NULL, name);
    sheet_value(sheet, "waited", NULL, lock->waited, UNIT_MICROSECONDS);
    sheet_value(sheet, "threads", NULL, (int64_t)lock->waiters, UNIT_COUNT);
    sheet_value(sheet, "stillWaiting", NULL, (int64_t)lock->still_waiting, UNIT_COUNT);
    for (enum lock_side side = 0; side < LOCK_SIDES; side++) {
        sheet_open_list(sheet, side == LOCK_HOLDERS ? "holders" : "waiters");
        write_parties(report, lock, side, sheet);
        sheet_close(sheet);
    }
    sheet_close(sheet);
}

bool report_locks(const struct report *report, struct sheet *sheet, struct error *error)
{
    if (!locks_recorded(report->recording))
        return fail(error,
                    "lock waits were not recorded; use the agent's option `monitors`, or `jspike ctl TARGET "
                    "startMonitorProfiling`");
    struct lock_table table = { 0 };
    bool listed = locks_list(report->recording, &report->query, SIZE_MAX, &table);
    sheet_value(sheet, "waited", NULL, table.waited, UNIT_MICROSECONDS);
    sheet_line(sheet, "%s   %s waited for locks, by sampling",
               sheet_range_text(report->recording, table.range).text, format_duration(table.waited).text);
    if (sheet->json)
        sheet_open_list(sheet, "locks");
    for (size_t i = 0; i < MIN(table.rows.count, report->top); i++)
        write_lock(report, &table, &table.rows.items[i], sheet);
    if (sheet->json)
        sheet_close(sheet);
    report_rest(sheet, report->top, table.rows.count);
    locks_release(&table);
    return listed || fail(error, OUT_OF_MEMORY);
}
