#include "collect/event_tables.h"

#include "collect/recorder.h"

static struct {
    struct channel channel;
    _Atomic uint64_t total;
    _Atomic uint64_t rows; /* ever put */
    /* The recorder's: a segment, and how many rows had been put when it was first seen open. */
    uint64_t mark_segment;
    uint64_t mark_rows;
} tables[MAX_TABLES] = {
    [TABLE_GC] = { { CHANNEL_EVENTS, "GC", "", "", "Event" } },
    [TABLE_MARKS] = { { CHANNEL_EVENTS, "Marks", "", "", "Mark", "Kind" } },
    [TABLE_SPANS] = { { CHANNEL_EVENTS, "Spans", "", "", "Span" } },
    [TABLE_TRIGGERS] = { { CHANNEL_EVENTS, "Triggers", "", "", "Outcome", "Trigger" } },
    [TABLE_THREAD] = { { CHANNEL_EVENTS, "Thread", UNIT_MICROSECONDS, "CPU time", "Name", "Event" } },
    [TABLE_CLASS_LOADING] = { { CHANNEL_EVENTS, "Class Loading", "", "", "Class", "Loader" } },
    [TABLE_DATABASE] = { { CHANNEL_EVENTS, "Database", UNIT_COUNT, "Rows", "Statement", "Event" } },
    [TABLE_SERVLET] = { { CHANNEL_EVENTS, "JSP/Servlet", "", "", "Request", "Status" } },
    [TABLE_HTTP_CLIENT] = { { CHANNEL_EVENTS, "HTTP Client", "", "", "Request", "Status" } },
    [TABLE_FILE] = { { CHANNEL_EVENTS, "File", UNIT_BYTES, "Bytes", "Path", "Event" } },
    [TABLE_SOCKET] = { { CHANNEL_EVENTS, "Socket", UNIT_BYTES, "Bytes", "Peer", "Event" } },
    [TABLE_PROCESS] = { { CHANNEL_EVENTS, "Process", "", "", "Program", "Event" } },
    [TABLE_SYNC] = { { CHANNEL_EVENTS, "Sync", "", "", "Waited on", "Event" } },
    [TABLE_MESSAGE] = { { CHANNEL_EVENTS, "Message", "", "", "Message", "Category" } },
};

static _Atomic enum table count = BUILT_IN_TABLES;
static atomic_size_t limit = EVENT_TABLE_ROWS;

void event_tables_set_limit(size_t rows)
{
    atomic_store(&limit, rows);
}

size_t event_tables_limit(void)
{
    return atomic_load(&limit);
}

enum table event_tables_count(void)
{
    return atomic_load(&count);
}

enum table event_table_add(const struct channel *channel)
{
    tables[event_tables_count()].channel = *channel;
    return atomic_fetch_add(&count, 1);
}

uint64_t event_table_total(enum table table)
{
    return atomic_load(&tables[table].total);
}

void event_table_count(enum table table)
{
    atomic_fetch_add_explicit(&tables[table].total, 1, memory_order_relaxed);
}

void event_table_write(struct writer *writer, enum table table, const struct event *row)
{
    writer_event(writer, &tables[table].channel, row);
    atomic_fetch_add(&tables[table].rows, 1);
}

const char *event_table_name(enum table table)
{
    return tables[table].channel.name;
}

void event_put(enum table table, struct entry entry, const struct entry_parts *parts)
{
    entry.type = ENTRY_EVENT;
    entry.channel = &tables[table].channel;
    event_table_count(table);
    if (inbox_put(entry, parts))
        atomic_fetch_add(&tables[table].rows, 1);
}

void event_mark(const char *kind, const char *text)
{
    event_put(TABLE_MARKS, (struct entry){ .time = jvm_now() },
              &(struct entry_parts){ .subject = text, .detail = kind });
}

void event_table_clear(enum table table)
{
    recorder_clear(CHANNEL_EVENTS, event_table_name(table));
    atomic_store(&tables[table].total, 0);
}

void event_tables_trim(uint64_t open_segment)
{
    static uint64_t last_open;
    if (open_segment == last_open)
        return;
    last_open = open_segment;
    for (enum table table = 0; table < event_tables_count(); table++) {
        uint64_t rows = atomic_load(&tables[table].rows);
        if (rows - tables[table].mark_rows < event_tables_limit())
            continue;
        history_clear_before(recorder_history(), CHANNEL_EVENTS, event_table_name(table),
                             tables[table].mark_segment);
        tables[table].mark_segment = open_segment;
        tables[table].mark_rows = rows;
    }
}

json_object *event_tables_totals(void)
{
    json_object *totals = json_object_new_object();
    for (enum table table = 0; table < event_tables_count(); table++)
        json_put_int(totals, event_table_name(table), (int64_t)event_table_total(table));
    return totals;
}
