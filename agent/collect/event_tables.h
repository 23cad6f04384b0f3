/* The event tables: their definitions, their totals, and their limit on rows. */
#pragma once

#include "base/json.h"
#include "collect/inbox.h"

enum table {
    TABLE_GC,
    TABLE_MARKS,
    TABLE_SPANS,
    TABLE_TRIGGERS,
    TABLE_THREAD,
    TABLE_CLASS_LOADING,
    TABLE_DATABASE,
    TABLE_SERVLET,
    TABLE_HTTP_CLIENT,
    TABLE_FILE,
    TABLE_SOCKET,
    TABLE_PROCESS,
    TABLE_SYNC,
    TABLE_MESSAGE,
    BUILT_IN_TABLES,
    MAX_TABLES = BUILT_IN_TABLES + 16, /* with those of the user's probes */
    NO_TABLE
};

enum table event_tables_count(void);
/* The rows of each table that are kept and listed: EVENT_TABLE_ROWS, or fewer. */
void event_tables_set_limit(size_t rows);
size_t event_tables_limit(void);
/* One thread at a time may add one. The channel's texts must last. */
enum table event_table_add(const struct channel *channel);
uint64_t event_table_total(enum table table);
/* For a meter, which counts each event on its own thread, and writes some of them on the recorder's. */
void event_table_count(enum table table);
void event_table_write(struct writer *writer, enum table table, const struct event *row);
const char *event_table_name(enum table table);
/* Counts the event, even if there is no room for its row. The entry needs no type or channel. */
void event_put(enum table table, struct entry entry, const struct entry_parts *parts);
/* A moment for the charts. `kind` is snapshot, mode or deadlock. */
void event_mark(const char *kind, const char *text);
void event_table_clear(enum table table);
/* Recorder only, after each flush: gives up old segments' rows once newer ones hold a full table. */
void event_tables_trim(uint64_t open_segment);
json_object *event_tables_totals(void);
