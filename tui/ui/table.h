/* Rows with a cursor, under headings. Scrolling and the choice of sort order exist once, here. */
#pragma once

#include "ui/canvas.h"

enum { TABLE_MAX_COLUMNS = 10 };

struct table_column {
    const char *title;
    int width; /* the least */
    int grow;  /* its share of the spare room */
    int needs; /* it is left out of a table narrower than this */
    bool right;
    bool sorts;
};

/* A zeroed table is empty. */
struct table {
    size_t count;
    size_t cursor;
    size_t top;
    int page;     /* rows on show when last drawn */
    uint64_t key; /* of the cursor's row, for table_refill() */
    int sort;     /* a column */
    bool inverted;
};

struct table_model {
    const struct table_column *columns;
    int column_count;
    void (*draw_cell)(void *context, size_t row, int column, struct pen *pen);
    uint64_t (*key)(void *context, size_t row); /* may be NULL */
    bool headless;
    bool sticky; /* the cursor stays with its row even if that is the first */
};

/* Follows every change of the rows. A cursor that was moved off the first row stays with its row. */
void table_refill(struct table *table, const struct table_model *model, void *context, size_t count);
void table_draw(struct table *table, const struct table_model *model, void *context, struct canvas *canvas,
                struct rect area);

/* Each returns whether the command was its to take. */
bool table_move(struct table *table, struct command command);
bool table_sort(struct table *table, const struct table_model *model, struct command command);
/* Whether the command opens the cursor's row: Enter, or a click on it. */
bool table_opens(const struct table *table, struct command command);

/* Where a command that moves leads from `position`, within 0 to `last`. Returns false for other commands. */
bool scroll_move(size_t *position, size_t last, int page, struct command command);
/* Marks, in the column after the area, which part of `count` rows is on show. */
void scroll_bar(struct canvas *canvas, struct rect area, size_t top, size_t count);
