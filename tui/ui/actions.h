/* Keys become actions before any view sees them. One table yields the dispatch, the help and the footer. */
#pragma once

#include <stddef.h>

enum action {
    ACTION_NONE,
    ACTION_TAB, /* value: its index */
    ACTION_NEXT_PANE,
    ACTION_PREVIOUS_PANE,
    ACTION_ENLARGE,
    ACTION_CHARTS,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_FAR_LEFT,
    ACTION_FAR_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_ENTER,
    ACTION_BACK,
    ACTION_SELECT,
    ACTION_RANGE_START,
    ACTION_RANGE_END,
    ACTION_PREVIOUS_SPIKE,
    ACTION_NEXT_SPIKE,
    ACTION_PREVIOUS_SPAN,
    ACTION_NEXT_SPAN,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_ZOOM_RESET,
    ACTION_BASELINE,
    ACTION_FREEZE,
    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_SORT_LEFT,
    ACTION_SORT_RIGHT,
    ACTION_SORT_INVERT,
    ACTION_HOT_PATH,
    ACTION_UNFOLD,
    ACTION_LEVEL,
    ACTION_KIND,
    ACTION_STATE,
    ACTION_THREADS,
    ACTION_FOCUS,
    ACTION_IGNORE,
    ACTION_TRACE,
    ACTION_CLEAR_FILTERS,
    ACTION_SAVE,
    ACTION_EXPORT,
    ACTION_DUMP,
    ACTION_PROBES,
    ACTION_RECORD,
    ACTION_DISPLAY,
    ACTION_DEMO,
    ACTION_HELP,
    ACTION_QUIT,
    /* The rest come from the mouse alone, and their value says what it is on. */
    ACTION_PICK_PANE,
    ACTION_PICK_ROW,
    ACTION_PICK_COLUMN,
    ACTION_PICK_TIME,
    ACTION_PICK_SPAN,
};

struct command {
    enum action action;
    int value;
};

struct binding {
    const char *section; /* begins a part of the help, or NULL */
    enum action action;
    int keys[3];
    const char *name; /* of the key, as the footer has it */
    const char *all;  /* of the keys in the help, if that says more; it may cover the rows that follow */
    const char *help; /* NULL if the row before covers it */
};

extern const struct binding bindings[];
extern const size_t binding_count;

struct command command_of_key(int key);
const char *action_key_name(enum action action);

/* A footer's entry. A zeroed one ends a list. */
struct hint {
    enum action action;
    const char *text;
};
