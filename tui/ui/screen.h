/* All that the screen knows. It takes input and draws on a canvas, and never meets the terminal. */
#pragma once

#include "analysis/spikes.h"
#include "browser/visit.h"
#include "client/link.h"
#include "ui/app.h"
#include "ui/input.h"
#include "ui/timeline.h"
#include "views/view.h"

enum { FILTER_SIZE = 512, SCREEN_CALLS = 8 };

/* They hold on every tab. */
struct filters {
    char threads[FILTER_SIZE];
    char pool[POOL_NAME_SIZE];
    uint32_t thread;
    char focus[FILTER_SIZE];
    char ignore[FILTER_SIZE];
    char category[FILTER_SIZE];
    char subjects[FILTER_SIZE]; /* a class or a lock, which means something on one tab alone */
    enum tab_id subjects_tab;
};

struct tab_state {
    int pane;
    void *panes[TAB_PANES];
    const char *kind;
    enum thread_state state;
    const char *extra_chart; /* or NULL */
};

/* A command on its way to the agent. Its texts are constants. */
struct call {
    const char *busy; /* "Collecting garbage" */
    const char *done; /* may be NULL. A path in the answer follows it */
    void (*answered)(struct screen *screen, json_object *reply); /* may be NULL; `reply` is NULL on failure */
    struct screen *screen;                                       /* NULL while the slot is free */
    int64_t started;
};

struct screen {
    struct recording *recording;
    struct link *link; /* NULL for a file */
    const char *source;
    struct display *display;
    struct analyzer *analyzer;
    struct analyzer *other_analyzer; /* of the recording to compare with, or NULL */
    struct profile *unfinished;      /* the pane's next one, or NULL */
    const char *other_name;
    const char *categories; /* the user's rules, or NULL */

    struct timeline timeline;
    struct spikes spikes;
    struct filters filters;
    enum level level;
    bool unfolded;
    const struct label *subject; /* the method that the user was last on */
    bool seek_subject;           /* the next pane to be updated should go to it */
    char event_table[96];        /* these three are of the Probes tab; see views/subjects.h */
    char probe_kind[104];
    char probe_series[104];

    enum tab_id tab;
    struct tab_state tabs[TABS];
    bool enlarged;
    struct rect body; /* as last laid out, as are the next two */
    struct rect charts;
    struct rect pane_area;

    char search[FILTER_SIZE];
    char *prompt; /* the search or a filter while it is typed, or NULL */
    bool dragging;
    const struct dialog_type *dialog_type; /* NULL if none is open */
    struct dialog dialog;
    uint64_t dialog_subject;

    char notice[1024];
    bool notice_bad;
    int64_t notice_until;
    struct call calls[SCREEN_CALLS];
    char pending_probe[96]; /* the mode that was asked for it is not confirmed yet */
    const char *pending_mode;
    struct heap_visit heap_visit;
    bool remote; /* the JVM is known only by its address */

    bool locks_seen; /* the Locks tab has gone over from thread states to recorded waits */
    bool spikes_stale, pane_stale, must_save; /* the work that is due */
    bool can_work_ahead;
    bool quit;
};

/* All but `options`, which may be NULL, must outlive the screen. Returns NULL when memory runs out. */
struct screen *screen_new(struct recording *recording, struct link *link, const char *source,
                          struct display *display, const struct app_options *options);
void screen_free(struct screen *screen);

/* `shown` is the last frame, which says what the mouse is on. */
void screen_input(struct screen *screen, const struct canvas *shown, struct input input);
/* Fits the screen to a size and to the recording as it is now. It comes before working and drawing. */
void screen_lay_out(struct screen *screen, int width, int height);
/* Drops the profile in the making, because the query may have changed. */
void screen_start_over(struct screen *screen);
/* Makes work of catching up with the recording. */
void screen_refresh(struct screen *screen);
bool screen_has_work(const struct screen *screen);
/* Does a few milliseconds of it. */
void screen_work(struct screen *screen);
/* While `can_work_ahead` and no work is due: does a few milliseconds of what makes later selections quick. */
void screen_work_ahead(struct screen *screen);
void screen_draw(struct screen *screen, struct canvas *canvas);

/* For views. */
static inline struct tab_state *screen_tab(struct screen *screen)
{
    return &screen->tabs[screen->tab];
}

const struct pane *screen_pane(const struct screen *screen);
/* NULL until it has been updated once. */
void *screen_pane_state(const struct screen *screen);
/* Goes to the tab, and to this pane of it unless that is NULL. */
void screen_show(struct screen *screen, enum tab_id tab, const struct pane *pane);
/* The range, the filters and the present tab's kind. Its texts are the screen's. */
struct query screen_query(const struct screen *screen);
/* Narrows the present tab to these subjects, and goes to a pane of it with this kind. */
void screen_show_subjects(struct screen *screen, const char *patterns, const char *kind,
                          const struct pane *pane);
/* The spike that is selected, or NULL. */
const struct spike *screen_spike(const struct screen *screen);
void screen_open(struct screen *screen, const struct dialog_type *type, uint64_t subject);
void screen_say(struct screen *screen, bool bad, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Says why not, if there is no JVM to take commands. */
bool screen_can_command(struct screen *screen);
/* Takes over `params`, which may be NULL. Returns whether the command is on its way. */
bool screen_call(struct screen *screen, const char *command, json_object *params, struct call call);
