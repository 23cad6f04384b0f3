/* Where each key and click goes: to the prompt, the dialog, the pane, or the screen as a whole. */
#include "ui/screen.h"

#include "ui/chart.h"
#include "views/spans.h"

static void walk_spikes(struct screen *screen, bool backward)
{
    struct timeline *timeline = &screen->timeline;
    struct range from = timeline->has_cursor ? timeline_cursor_range(timeline) : timeline->selection;
    const struct spike *found = NULL;
    /* Catching up waits while keys are being pressed, and the spike that was just seen must not be missed. */
    if (screen->link && !timeline->frozen)
        spikes_find(screen->recording, &screen->spikes);
    /* With nothing selected, either key goes to the latest. */
    if (!range_length(from)) {
        from.from = timeline->now;
        backward = true;
    }
    for (size_t i = 0; i < screen->spikes.count; i++) {
        const struct spike *spike = &screen->spikes.items[i];
        if (backward ? spike->peak_time < from.from : !found && spike->peak_time >= from.to)
            found = spike;
    }
    if (found)
        timeline_select(timeline, found->range);
    else if (!screen->spikes.count)
        screen_say(screen, false, "No CPU spike has been recorded.");
    else
        screen_say(screen, false, "There is no %s spike.", backward ? "earlier" : "later");
}

static void set_baseline(struct screen *screen)
{
    struct timeline *timeline = &screen->timeline;
    if (!range_length(timeline->selection) && !range_length(timeline->baseline))
        screen_say(screen, false,
                   "Select a range first (v, or drag on a chart); b then makes it the baseline.");
    timeline->baseline = timeline->selection;
    timeline->selection = (struct range){ 0 };
    timeline->selecting = false;
}

static void step_pane(struct screen *screen, int step)
{
    const struct tab *tab = &tabs[screen->tab];
    int count = 0;
    while (count < TAB_PANES && tab->panes[count])
        count++;
    screen_show(screen, screen->tab, tab->panes[(screen_tab(screen)->pane + count + step) % MAX(count, 1)]);
}

static void clear_filters(struct screen *screen)
{
    screen->filters = (struct filters){ 0 };
    screen->level = LEVEL_METHOD;
    screen_tab(screen)->kind = tabs[screen->tab].kind;
    screen_tab(screen)->state = tabs[screen->tab].state;
}

/* Returns whether the command changed what panes show. */
static bool change_query(struct screen *screen, struct command command)
{
    switch (command.action) {
    case ACTION_PREVIOUS_SPIKE:
    case ACTION_NEXT_SPIKE:
        walk_spikes(screen, command.action == ACTION_PREVIOUS_SPIKE);
        return true;
    case ACTION_PREVIOUS_SPAN:
    case ACTION_NEXT_SPAN:
        spans_walk(screen, command.action == ACTION_PREVIOUS_SPAN);
        return true;
    case ACTION_PICK_SPAN:
        spans_pick(screen, command.value);
        return true;
    case ACTION_BASELINE:
        set_baseline(screen);
        return true;
    case ACTION_STATE:
        screen_tab(screen)->state = (screen_tab(screen)->state + 1) % THREAD_STATES;
        return true;
    case ACTION_CLEAR_FILTERS:
        clear_filters(screen);
        return true;
    case ACTION_BACK:
        if (screen->search[0])
            screen->search[0] = 0;
        else if (screen->enlarged)
            screen->enlarged = false;
        else if (!timeline_act(&screen->timeline, ACTION_BACK))
            screen->filters = (struct filters){ 0 };
        return true;
    default:
        return timeline_act(&screen->timeline, command.action);
    }
}

static void act_on_screen(struct screen *screen, struct command command)
{
    switch (command.action) {
    case ACTION_TAB:
        if (command.value < TABS)
            screen_show(screen, command.value, NULL);
        break;
    case ACTION_NEXT_PANE:
    case ACTION_PREVIOUS_PANE:
        step_pane(screen, command.action == ACTION_NEXT_PANE ? 1 : -1);
        break;
    case ACTION_PICK_PANE:
        step_pane(screen, command.value - screen_tab(screen)->pane);
        break;
    case ACTION_ENLARGE:
        screen->enlarged = !screen->enlarged;
        break;
    case ACTION_SEARCH:
    case ACTION_THREADS:
        screen->prompt = command.action == ACTION_SEARCH ? screen->search : screen->filters.threads;
        screen->prompt[0] = 0;
        screen->pane_stale = true;
        break;
    case ACTION_SAVE:
        screen->must_save = true;
        break;
    case ACTION_EXPORT:
        screen_open(screen, &export_dialog, 0);
        break;
    case ACTION_DUMP:
        dump_dialog_open(screen);
        break;
    case ACTION_RECORD:
        if (screen_can_command(screen))
            screen_open(screen, &record_dialog, 0);
        break;
    case ACTION_PROBES:
        screen_open(screen, &probes_dialog, 0);
        break;
    case ACTION_CHARTS:
        screen_open(screen, &charts_dialog, 0);
        break;
    case ACTION_DISPLAY:
        screen_open(screen, &display_dialog, 0);
        break;
    case ACTION_HELP:
        screen_open(screen, &help_dialog, 0);
        break;
    case ACTION_QUIT:
        screen->quit = true;
        break;
    default:
        screen->pane_stale |= change_query(screen, command);
    }
}

static bool moves_cursor(enum action action)
{
    return action == ACTION_LEFT || action == ACTION_RIGHT || action == ACTION_FAR_LEFT ||
           action == ACTION_FAR_RIGHT;
}

/* Returns false for a command that closes the dialog and then acts on the screen behind it. */
static bool act_on_dialog(struct screen *screen, struct command command)
{
    const struct dialog_type *type = screen->dialog_type;
    if (command.action == ACTION_TAB || command.action == ACTION_QUIT || command.action == ACTION_SAVE) {
        screen_open(screen, NULL, 0);
        return false;
    }
    if (type->follows_cursor && command.action == ACTION_UNFOLD) {
        screen->unfolded = !screen->unfolded;
        return true;
    }
    if (type->follows_cursor && moves_cursor(command.action)) {
        act_on_screen(screen, command);
        return true;
    }
    const struct dialog_item *item = dialog_act(&screen->dialog, command);
    bool done =
        !screen->dialog.items.count && (command.action == ACTION_ENTER || command.action == ACTION_HELP);
    if (item)
        type->choose(screen, item->id);
    else if (done || command.action == ACTION_BACK)
        screen_open(screen, NULL, 0);
    return true;
}

static void dispatch(struct screen *screen, struct command command)
{
    if (screen->dialog_type && act_on_dialog(screen, command))
        return;
    enum action action = command.action;
    bool for_range = screen->timeline.selecting &&
                     (moves_cursor(action) || action == ACTION_ENTER || action == ACTION_BACK);
    void *state = screen_pane_state(screen);
    if (for_range || !state || !screen_pane(screen)->act(state, screen, command))
        act_on_screen(screen, command);
}

static void type_at_prompt(struct screen *screen, int key)
{
    bool seek = key == INPUT_ENTER && screen->prompt == screen->search;
    input_edit(screen->prompt, FILTER_SIZE, key);
    if (key == INPUT_ENTER || key == INPUT_ESCAPE || key == INPUT_CONTROL('C'))
        screen->prompt = NULL;
    if (seek)
        dispatch(screen, (struct command){ ACTION_NEXT_MATCH });
    screen->pane_stale |= key != INPUT_ENTER;
}

static void use_mouse(struct screen *screen, struct command under, struct input input)
{
    struct timeline *timeline = &screen->timeline;
    int column = input.x - screen->charts.x - 1 - CHART_GUTTER;
    bool on_chart = under.action == ACTION_PICK_TIME, up = input.key == INPUT_WHEEL_UP;
    bool wheel = up || input.key == INPUT_WHEEL_DOWN;
    if (wheel && on_chart) {
        timeline_zoom_about(timeline, up ? -1 : 1, column);
    } else if (input.key == INPUT_PRESS && on_chart) {
        timeline_press(timeline, column);
        screen->dragging = true;
    } else if (input.key == INPUT_DRAG && screen->dragging) {
        timeline_drag(timeline, column);
    } else if (input.key == INPUT_RELEASE && screen->dragging) {
        timeline_release(timeline);
        screen->dragging = false;
    } else {
        if (wheel || input.key == INPUT_PRESS)
            dispatch(screen, !wheel ? under : (struct command){ up ? ACTION_UP : ACTION_DOWN });
        return;
    }
    screen->pane_stale = true;
}

void screen_input(struct screen *screen, const struct canvas *shown, struct input input)
{
    screen_start_over(screen);
    if (input.key == INPUT_NOTHING)
        return;
    if (input.key <= INPUT_PRESS)
        screen->notice[0] = 0;
    if (input.key == INPUT_PRESS)
        screen->prompt = NULL;
    if (input.key >= INPUT_PRESS)
        use_mouse(screen, canvas_command_at(shown, input.x, input.y), input);
    else if (screen->prompt && input.key != INPUT_UP && input.key != INPUT_DOWN)
        type_at_prompt(screen, input.key);
    else
        dispatch(screen, command_of_key(input.key));
}
