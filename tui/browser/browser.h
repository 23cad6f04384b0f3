/* All that the heap browser knows. Like the screen, it takes input and draws on a canvas. */
#pragma once

#include "browser/listing.h"
#include "browser/visit.h"
#include "client/task.h"
#include "ui/dialog.h"
#include "ui/input.h"

enum { BROWSER_SEARCH_SIZE = 256 };

enum listing_column {
    LISTING_RETAINED,
    LISTING_RETAINED_CHANGE,
    LISTING_BAR,
    LISTING_SHALLOW,
    LISTING_SHALLOW_CHANGE,
    LISTING_COUNT,
    LISTING_COUNT_CHANGE,
    LISTING_NAME,
    LISTING_COLUMNS
};

/* It begins zeroed, with a task that fills `heap` and `survey`, or with those filled and a task that
 * succeeded. */
struct browser {
    char name[NAME_MAX + 1], baseline_name[NAME_MAX + 1];
    bool has_screen;
    struct task task; /* loads the heap, and later inspects it */
    struct heap *heap;
    struct survey survey;
    struct inspections inspections;
    bool loaded;
    bool awaited; /* inspections were begun, and their outcome is not taken in yet */

    enum listing_kind tab;
    ARRAY(struct listing)
    trails[LISTING_TABS]; /* the pages that were opened on each tab, the present one last */
    char search[BROWSER_SEARCH_SIZE];
    bool typing, helping;
    struct dialog help;
    struct error notice;

    bool ended;
    enum visit_end end;
};

/* Takes in the result of a task that is over. */
void browser_poll(struct browser *browser);
void browser_input(struct browser *browser, const struct canvas *shown, struct input input);
void browser_draw(struct browser *browser, struct canvas *canvas);
void browser_end(struct browser *browser, enum visit_end end);
/* Cancels any task. */
void browser_release(struct browser *browser);

/* The page on show, or NULL while it is being made. */
struct listing *browser_listing(const struct browser *browser);
/* Fills `columns` with those that the page has. */
struct table_model browser_model(const struct browser *browser, struct table_column columns[LISTING_COLUMNS]);
/* The number in one of a row's columns. */
int64_t row_figure(const struct row *row, enum listing_column column);
