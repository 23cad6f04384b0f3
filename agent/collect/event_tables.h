/* The event tables: their definitions, their totals, and their limit on rows. */
#pragma once

#include "base/json.h"
#include "collect/inbox.h"

enum table { TABLE_GC, TABLE_MARKS, TABLE_THREAD, TABLE_CLASS_LOADING, TABLES };

const char *event_table_name(enum table table);
/* Counts the event, even if there is no room for its row. The entry needs no type or channel. */
void event_put(enum table table, struct entry entry, const struct entry_parts *parts);
/* A moment for the charts. `kind` is snapshot, mode or deadlock. */
void event_mark(const char *kind, const char *text);
void event_table_clear(enum table table);
/* Recorder only, after each flush: gives up old segments' rows once newer ones hold a full table. */
void event_tables_trim(uint64_t open_segment);
json_object *event_tables_totals(void);
