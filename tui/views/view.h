/* A tab is a row in a table: some charts over one of several panes. A pane is a few callbacks. */
#pragma once

#include "analysis/query.h"
#include "ui/dialog.h"

struct screen;

enum { TAB_CHARTS = 5, TAB_PANES = 10 };

/* Each tab has its own state for each of its panes, zeroed at first. Between `update` and the other calls the
 * recording may change, so a state borrows nothing from segments. */
struct pane {
    const char *name;
    size_t state_size;
    /* Brings the state in line with the screen's query. Returns false to be called again, if that takes long.
     */
    bool (*update)(void *state, struct screen *screen);
    /* `title` writes on the top border. */
    void (*draw)(void *state, struct screen *screen, struct pen *title, struct rect area);
    bool (*act)(void *state, struct screen *screen, struct command command);
    void (*release)(void *state); /* may be NULL */
    const struct hint *hints;
};

extern const struct pane hotspots_pane, call_tree_pane, flame_pane, callers_pane;
extern const struct pane threads_pane, allocation_pane, stacks_pane, deadlocks_pane;
extern const struct pane pools_pane, pauses_pane, probes_pane, events_pane, triggers_pane;
extern const struct pane subjects_pane, exceptions_pane;
extern const struct pane histogram_pane;
extern const struct pane objects_pane, leaks_pane, locks_pane;
extern const struct pane findings_pane, spikes_pane, summary_pane;

enum tab_id {
    TAB_OVERVIEW,
    TAB_CPU,
    TAB_THREADS,
    TAB_MEMORY,
    TAB_LOCKS,
    TAB_EXCEPTIONS,
    TAB_PROBES,
    TAB_FINDINGS,
    TABS
};

struct tab {
    const char *name;
    const char *short_name;
    const char *kind; /* of its profiles, and the state that they take, until the user says otherwise */
    enum thread_state state;
    int chart_percent; /* of the height */
    struct {
        const char *name;
        int weight;
    } charts[TAB_CHARTS];
    const struct pane *panes[TAB_PANES];
    int later_chart_percent; /* if not 0: over any pane but the first, two charts in this height */
};

extern const struct tab tabs[TABS];

struct dialog_type {
    /* Begins and fills the dialog before each frame. NULL if whoever opened it has filled it. */
    void (*fill)(struct screen *screen, struct dialog *dialog);
    void (*choose)(struct screen *screen, size_t id);
    const struct hint *hints;
    bool follows_cursor; /* the keys for the time cursor work behind it */
};

extern const struct dialog_type help_dialog, display_dialog, charts_dialog, probes_dialog, record_dialog;
extern const struct dialog_type export_dialog;
extern const struct dialog_type thread_dialog; /* its subject is the thread */

void dump_dialog_open(struct screen *screen);
void histogram_dialog_open(struct screen *screen);
