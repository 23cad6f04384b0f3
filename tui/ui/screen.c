#include "ui/screen.h"

#include "analysis/deadlocks.h"
#include "analysis/locks.h"
#include "base/clock.h"
#include "recording/snapshot.h"

#include <stdarg.h>
#include <stdio.h>

#define NOTICE_TIME (8 * SECOND)

struct screen *screen_new(struct recording *recording, struct link *link, const char *source,
                          struct display *display, const struct app_options *options)
{
    struct screen *screen = calloc(1, sizeof *screen);
    if (!screen || !(screen->analyzer = analyzer_new(recording))) {
        free(screen);
        return NULL;
    }
    screen->recording = recording;
    screen->link = link;
    screen->source = source;
    screen->categories = options ? options->categories : NULL;
    screen->display = display;
    screen->timeline = (struct timeline){ .recording = recording, .live = link };
    for (int tab = 0; tab < TABS; tab++)
        screen->tabs[tab] = (struct tab_state){ .kind = tabs[tab].kind, .state = tabs[tab].state };
    if (options && options->notice)
        screen_say(screen, true, "%s", options->notice);
    if (options && options->baseline) {
        screen->other_name = options->baseline_name ? options->baseline_name : "the baseline";
        if (!(screen->other_analyzer = analyzer_new_beside(screen->analyzer, options->baseline))) {
            screen_free(screen);
            return NULL;
        }
    }
    screen_refresh(screen);
    return screen;
}

void screen_free(struct screen *screen)
{
    if (!screen)
        return;
    for (int tab = 0; tab < TABS; tab++) {
        for (int pane = 0; pane < TAB_PANES; pane++) {
            void *state = screen->tabs[tab].panes[pane];
            if (state && tabs[tab].panes[pane]->release)
                tabs[tab].panes[pane]->release(state);
            free(state);
        }
    }
    profile_free(screen->unfinished);
    dialog_release(&screen->dialog);
    array_release(&screen->spikes);
    if (screen->other_analyzer)
        analyzer_free(screen->other_analyzer);
    analyzer_free(screen->analyzer);
    free(screen);
}

const struct pane *screen_pane(const struct screen *screen)
{
    return tabs[screen->tab].panes[screen->tabs[screen->tab].pane];
}

void *screen_pane_state(const struct screen *screen)
{
    return screen->tabs[screen->tab].panes[screen->tabs[screen->tab].pane];
}

void screen_show(struct screen *screen, enum tab_id tab, const struct pane *pane)
{
    if (!pane && tab == TAB_LOCKS && deadlocks_count(screen->recording))
        pane = &deadlocks_pane;
    else if (!pane && tabs[tab].panes[screen->tabs[tab].pane] == &deadlocks_pane)
        pane = &locks_pane;
    screen->tab = tab;
    for (int i = 0; pane && i < TAB_PANES; i++)
        if (tabs[tab].panes[i] == pane)
            screen->tabs[tab].pane = i;
    screen->search[0] = 0;
    screen->spikes_stale |= screen->link && !screen->timeline.frozen;
    screen->pane_stale = true;
}

struct query screen_query(const struct screen *screen)
{
    const struct filters *filters = &screen->filters;
    struct query query = QUERY_DEFAULT;
    query.kind = screen->tabs[screen->tab].kind;
    query.state = screen->tabs[screen->tab].state;
    query.range = timeline_range(&screen->timeline);
    query.threads = filters->threads;
    query.pool = filters->pool;
    query.thread = filters->thread;
    query.focus = filters->focus;
    query.ignore = filters->ignore;
    query.categories = screen->categories;
    query.category = filters->category;
    query.subjects = filters->subjects_tab == screen->tab ? filters->subjects : "";
    query.level = screen->level;
    query.frames = screen->unfolded ? FRAMES_ALL : FRAMES_APPLICATION;
    return query;
}

void screen_show_subjects(struct screen *screen, const char *patterns, const char *kind,
                          const struct pane *pane)
{
    snprintf(screen->filters.subjects, sizeof screen->filters.subjects, "%s", patterns);
    screen->filters.subjects_tab = screen->tab;
    screen_tab(screen)->kind = kind;
    screen_show(screen, screen->tab, pane);
}

const struct spike *screen_spike(const struct screen *screen)
{
    struct range selection = screen->timeline.selection;
    for (size_t i = 0; i < screen->spikes.count; i++) {
        const struct spike *spike = &screen->spikes.items[i];
        if (range_holds(selection, spike->peak_time) &&
            range_length(selection) <= 2 * range_length(spike->range))
            return spike;
    }
    return NULL;
}

void screen_open(struct screen *screen, const struct dialog_type *type, uint64_t subject)
{
    dialog_release(&screen->dialog);
    screen->dialog_type = type;
    screen->dialog_subject = subject;
    if (type && type->fill)
        type->fill(screen, &screen->dialog);
    screen->dialog.table.count = screen->dialog.items.count;
}

void screen_say(struct screen *screen, bool bad, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(screen->notice, sizeof screen->notice, format, arguments);
    va_end(arguments);
    screen->notice_bad = bad;
    screen->notice_until = bad ? INT64_MAX : clock_monotonic() + NOTICE_TIME;
}

bool screen_can_command(struct screen *screen)
{
    if (screen->link && link_state(screen->link) != LINK_ENDED)
        return true;
    screen_say(screen, true, "That needs a running JVM, and %s.",
               screen->link ? "the link to this one has ended" : "this is a snapshot");
    return false;
}

static void on_answer(void *context, json_object *reply, const struct error *error)
{
    struct call *slot = context, call = *slot;
    slot->screen = NULL;
    if (error)
        screen_say(call.screen, true, "%s failed: %s", call.busy, error->text);
    else if (call.done)
        screen_say(call.screen, false, "%s %s", call.done, json_get_text(reply, "path"));
    if (call.answered)
        call.answered(call.screen, reply);
    screen_refresh(call.screen);
}

bool screen_call(struct screen *screen, const char *command, json_object *params, struct call call)
{
    struct call *slot = screen->calls;
    while (slot < screen->calls + SCREEN_CALLS && slot->screen)
        slot++;
    if (slot == screen->calls + SCREEN_CALLS)
        screen_say(screen, true, "The agent has yet to answer %d commands; try again when it has.",
                   SCREEN_CALLS);
    if (slot == screen->calls + SCREEN_CALLS || !screen_can_command(screen)) {
        json_object_put(params);
        return false;
    }
    struct error error;
    if (!link_call(screen->link, command, params, on_answer, slot, &error)) {
        screen_say(screen, true, "%s", error.text);
        return false;
    }
    *slot = call;
    slot->screen = screen;
    slot->started = clock_monotonic();
    return true;
}

void screen_start_over(struct screen *screen)
{
    profile_free(screen->unfinished);
    screen->unfinished = NULL;
}

void screen_refresh(struct screen *screen)
{
    screen_start_over(screen);
    screen->spikes_stale = screen->pane_stale = true;
    if (!screen->locks_seen && (screen->locks_seen = locks_recorded(screen->recording)))
        screen->tabs[TAB_LOCKS].kind = KIND_LOCKS;
}

bool screen_has_work(const struct screen *screen)
{
    return screen->spikes_stale || screen->pane_stale || screen->must_save;
}

static void save(struct screen *screen)
{
    char path[PATH_MAX];
    struct error error;
    if (snapshot_save(screen->recording, ".", path, &error))
        screen_say(screen, false, "Saved %s", path);
    else
        screen_say(screen, true, "Not saved: %s", error.text);
}

void screen_work(struct screen *screen)
{
    if (screen->must_save) {
        screen->must_save = false;
        save(screen);
    } else if (screen->spikes_stale) {
        screen->spikes_stale = false;
        spikes_find(screen->recording, &screen->spikes);
    } else if (screen->pane_stale) {
        const struct pane *pane = screen_pane(screen);
        void **state = &screen_tab(screen)->panes[screen_tab(screen)->pane];
        if (!*state)
            *state = calloc(1, pane->state_size);
        screen->pane_stale = *state && !pane->update(*state, screen);
        screen->seek_subject &= screen->pane_stale;
    }
}

void screen_work_ahead(struct screen *screen)
{
    struct query query = screen_query(screen);
    screen->can_work_ahead =
        spikes_prepare(screen->analyzer, &screen->spikes) || analyzer_prepare_ahead(screen->analyzer, &query);
}
