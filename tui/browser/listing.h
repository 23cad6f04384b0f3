/* One page of the heap browser, as rows. Rows open in place, and long lists grow a piece at a time. */
#pragma once

#include "heap/inspections.h"
#include "heap/survey.h"
#include "ui/table.h"

enum listing_kind {
    LISTING_RETAINERS,
    LISTING_CLASSES,
    LISTING_DOMINATORS,
    LISTING_INSPECTIONS,
    LISTING_TABS,
    LISTING_INSTANCES = LISTING_TABS,
    LISTING_OBJECT,
};

enum row_kind {
    ROW_HEADING,
    ROW_NOTE,
    ROW_OBJECT,
    ROW_VALUE,
    ROW_CLASS,
    ROW_INSPECTION,
    ROW_SUSPECT,
    ROW_MORE
};

enum row_source { SOURCE_DOMINATED, SOURCE_INSTANCES, SOURCE_REFERRERS, SOURCE_FIELDS };

/* No text is NULL. */
struct row {
    enum row_kind kind;
    int indent;
    uint32_t object;     /* 0 if it is about none */
    const char *label;   /* the field that leads to it */
    const char *name;    /* of its class, or all of its text */
    const char *content; /* a value or a remark */
    struct heap_totals totals, change;
    bool opens, open;
    size_t index; /* of its retainer from 1, or of its inspection; for ROW_MORE, the rows before it */
    enum row_source source; /* of a ROW_MORE */
};

struct listing {
    const struct heap *heap;
    enum listing_kind kind;
    const char *title;
    const struct inspections *inspections;
    ARRAY(struct row) rows;
    size_t next; /* where a row is added */
    struct strings texts;
    struct table table;
};

/* Each fills a listing that has its heap and is otherwise zeroed. All that they take must outlive it. */
void listing_of_retainers(struct listing *listing, const struct survey *survey);
/* May be called again. */
void listing_of_classes(struct listing *listing, const struct survey *survey, const char *sought);
void listing_of_dominators(struct listing *listing);
void listing_of_inspections(struct listing *listing, const struct inspections *inspections);
void listing_of_instances(struct listing *listing, const char *class_name);
void listing_of_object(struct listing *listing, uint32_t object);
void listing_release(struct listing *listing);

/* NULL if there are no rows. */
struct row *listing_row(const struct listing *listing);
/* These act on the cursor's row. Opening a ROW_MORE puts the next rows in its place. */
void listing_open(struct listing *listing);
/* Closes it, or else goes to the row that it lies under. */
void listing_close(struct listing *listing);
/* Goes to the next row that holds the text, round the ends. Returns false if none does. */
bool listing_seek(struct listing *listing, const char *sought, bool backward);
