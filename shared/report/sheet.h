/* Where a report goes. A view describes its content once, and it comes out as aligned text or as JSON. */
#pragma once

#include "analysis/range.h"

#include <stdio.h>

enum { SHEET_DEPTH = 8, SHEET_COLUMNS = 16 };

struct sheet_column {
    const char *heading;
    bool right;
    int width; /* of its widest cell; a column with none but empty ones is left out */
};

struct sheet {
    FILE *out;
    const struct recording *recording;
    bool json;
    bool failed;
    size_t depth;
    json_object *open[SHEET_DEPTH];
    size_t most_bytes; /* unless 0, finished rows are kept as text, and more than this much is a failure */
    size_t bytes;

    /* The table that is being gathered. */
    size_t table_depth;
    struct sheet_column columns[SHEET_COLUMNS];
    size_t column_count;
    size_t next_column;
    struct buffer cells; /* each ends in a NUL */
};

void sheet_begin(struct sheet *sheet, FILE *out, const struct recording *recording, bool json);
/* Prints what is left, unless `complete` is false. Returns false if memory ran out. */
bool sheet_end(struct sheet *sheet, bool complete);

/* Text only. Every text, here and below, is made harmless. */
void sheet_line(struct sheet *sheet, const char *format, ...) __attribute__((format(printf, 2, 3)));
void sheet_blank_line(struct sheet *sheet);

/* A list of rows is a table in text, and an array of objects in JSON. Each is ended by sheet_close. */
void sheet_open_list(struct sheet *sheet, const char *key);
void sheet_open_row(struct sheet *sheet);
void sheet_open_object(struct sheet *sheet, const char *key);
void sheet_close(struct sheet *sheet);

/* A cell without a key is left out of JSON, and one without a heading is left out of text. All rows of a
 * table have the same headings, which must outlive it. */
void sheet_text(struct sheet *sheet, const char *key, const char *heading, const char *text);
/* Text only, and aligned to the right. */
void sheet_figure(struct sheet *sheet, const char *heading, const char *text);
void sheet_value(struct sheet *sheet, const char *key, const char *heading, int64_t value, const char *unit);
/* The same, but 0 is an empty cell. */
void sheet_nonzero(struct sheet *sheet, const char *key, const char *heading, int64_t value,
                   const char *unit);
/* With its sign in text, where 0 is an empty cell. */
void sheet_change(struct sheet *sheet, const char *key, const char *heading, int64_t value, const char *unit);
void sheet_share(struct sheet *sheet, const char *key, const char *heading, double fraction);
/* On the clock in text; microseconds since the JVM started in JSON. */
void sheet_time(struct sheet *sheet, const char *key, const char *heading, int64_t time);
/* JSON only. A range is "from" and "to", and "fromTime" and "toTime" in ISO 8601. */
void sheet_flag(struct sheet *sheet, const char *key, bool value);
void sheet_range(struct sheet *sheet, struct range range);
/* A string in the open list; in text, an indented line. */
void sheet_item(struct sheet *sheet, int indent, const char *text);

/* "14:02:04.2 to 14:02:06.0". */
struct figure sheet_range_text(const struct recording *recording, struct range range);
