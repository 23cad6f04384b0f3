#include "browser/browser.h"

#include <string.h>

struct listing *browser_listing(const struct browser *browser)
{
    size_t count = browser->trails[browser->tab].count;
    return count ? &browser->trails[browser->tab].items[count - 1] : NULL;
}

/* Ends the browser when memory runs out, and returns NULL. */
static struct listing *new_listing(struct browser *browser, enum listing_kind tab)
{
    size_t count = browser->trails[tab].count;
    if (array_reserve(&browser->trails[tab], count + 1) && browser->trails[tab].items) {
        browser->trails[tab].items[browser->trails[tab].count++] = (struct listing){ browser->heap };
        return &browser->trails[tab].items[count];
    }
    browser_end(browser, VISIT_QUIT);
    return NULL;
}

static int by_column(const void *left, const void *right, void *context)
{
    const struct table *table = context;
    const struct row *a = left, *b = right;
    int64_t first = row_figure(a, table->sort), second = row_figure(b, table->sort);
    if (first == second) {
        first = a->totals.shallow;
        second = b->totals.shallow;
    }
    int order = first != second ? (first < second ? 1 : -1) : strcmp(a->name, b->name);
    return table->inverted ? -order : order;
}

static void fill_classes(struct browser *browser, struct listing *listing)
{
    listing_of_classes(listing, &browser->survey, browser->search);
    if (listing->rows.count)
        qsort_r(listing->rows.items, listing->rows.count, sizeof(struct row), by_column, &listing->table);
}

static bool inspect(void *context, struct progress *progress, struct error *error)
{
    struct browser *browser = context;
    inspections_release(&browser->inspections);
    return inspections_run(&browser->inspections, browser->heap, progress, error);
}

static void set_search(struct browser *browser, int key)
{
    struct listing *listing = browser_listing(browser);
    input_edit(browser->search, sizeof browser->search, key);
    if (listing && listing->kind == LISTING_CLASSES)
        fill_classes(browser, listing);
}

static void show_tab(struct browser *browser, enum listing_kind tab)
{
    browser->tab = tab;
    browser->search[0] = 0;
    struct listing *listing = browser_listing(browser);
    if (listing && listing->kind == LISTING_CLASSES && listing->rows.count < browser->survey.classes.count)
        fill_classes(browser, listing);
    if (!listing && tab == LISTING_INSPECTIONS && !browser->task.running) {
        task_start(&browser->task, inspect, browser);
        browser->awaited = true;
    }
    if (listing || tab == LISTING_INSPECTIONS || !(listing = new_listing(browser, tab)))
        return;
    listing->table.sort = browser->survey.compared ? LISTING_SHALLOW_CHANGE : LISTING_SHALLOW;
    if (tab == LISTING_RETAINERS)
        listing_of_retainers(listing, &browser->survey);
    else if (tab == LISTING_CLASSES)
        fill_classes(browser, listing);
    else
        listing_of_dominators(listing);
}

void browser_poll(struct browser *browser)
{
    if (browser->ended || (browser->loaded && !browser->awaited) || !task_wait(&browser->task, 0))
        return;
    browser->awaited = false;
    struct listing *listing;
    if (!browser->loaded && !browser->task.succeeded) {
        browser_end(browser, VISIT_FAILED);
    } else if (!browser->loaded) {
        browser->loaded = true;
        show_tab(browser, LISTING_RETAINERS);
    } else if (!browser->task.succeeded) {
        error_set(&browser->notice, "Not inspected: %s", browser->task.error.text);
        show_tab(browser, LISTING_RETAINERS);
    } else if ((listing = new_listing(browser, LISTING_INSPECTIONS))) {
        listing_of_inspections(listing, &browser->inspections);
    }
}

void browser_end(struct browser *browser, enum visit_end end)
{
    browser->ended = true;
    browser->end = end;
}

static void enter(struct browser *browser, struct listing *listing)
{
    struct row row = *listing_row(listing);
    if (row.kind == ROW_MORE || row.kind == ROW_INSPECTION) {
        (row.open ? listing_close : listing_open)(listing);
    } else if ((row.object || row.kind == ROW_CLASS) && (listing = new_listing(browser, browser->tab))) {
        if (row.object)
            listing_of_object(listing, row.object);
        else
            listing_of_instances(listing, row.name);
    }
}

/* Opens the largest child again and again, for as long as it holds most of its parent. */
static void open_hot_path(struct listing *listing)
{
    enum { DEEPEST = 30 };
    for (int depth = 0; depth < DEEPEST && listing_row(listing) && listing_row(listing)->opens; depth++) {
        if (!listing_row(listing)->open)
            listing_open(listing);
        struct row *row = listing_row(listing);
        if (listing->table.cursor + 1 == listing->rows.count ||
            row[1].totals.retained < row->totals.retained / 2)
            return;
        listing->table.cursor++;
    }
}

static bool act_on_listing(struct browser *browser, struct listing *listing, struct command command)
{
    struct table_column columns[LISTING_COLUMNS];
    struct table_model model = browser_model(browser, columns);
    bool seeks = command.action == ACTION_NEXT_MATCH || command.action == ACTION_PREVIOUS_MATCH;
    if (table_opens(&listing->table, command)) {
        enter(browser, listing);
    } else if (command.action == ACTION_RIGHT) {
        listing_open(listing);
    } else if (command.action == ACTION_LEFT) {
        listing_close(listing);
    } else if (command.action == ACTION_HOT_PATH) {
        open_hot_path(listing);
    } else if (seeks && browser->search[0]) {
        if (!listing_seek(listing, browser->search, command.action == ACTION_PREVIOUS_MATCH))
            error_set(&browser->notice, "No row here holds \"%s\".", browser->search);
    } else if (listing->kind == LISTING_CLASSES && table_sort(&listing->table, &model, command)) {
        fill_classes(browser, listing);
    } else {
        return table_move(&listing->table, command);
    }
    return true;
}

static void go_back(struct browser *browser)
{
    struct listing *listing = browser_listing(browser);
    if (browser->loaded && !listing) {
        task_cancel(&browser->task);
    } else if (browser->trails[browser->tab].count > 1) {
        listing_release(listing);
        browser->trails[browser->tab].count--;
    } else if (browser->search[0]) {
        set_search(browser, INPUT_ESCAPE);
    } else if (browser->has_screen || !browser->loaded) {
        browser_end(browser, VISIT_BACK);
    }
}

static void act(struct browser *browser, struct command command)
{
    struct listing *listing = browser_listing(browser);
    if (command.action == ACTION_QUIT) {
        browser_end(browser, VISIT_QUIT);
    } else if (browser->helping) {
        browser->helping = page_act(&browser->help.text, command, "");
    } else if (command.action == ACTION_HELP) {
        browser->helping = true;
    } else if (command.action == ACTION_BACK) {
        go_back(browser);
    } else if (!browser->loaded || (listing && act_on_listing(browser, listing, command))) {
        return;
    } else if (command.action == ACTION_TAB && command.value < LISTING_TABS) {
        show_tab(browser, command.value);
    } else if (command.action == ACTION_NEXT_PANE || command.action == ACTION_PREVIOUS_PANE) {
        show_tab(browser,
                 (browser->tab + (command.action == ACTION_NEXT_PANE ? 1 : LISTING_TABS - 1)) % LISTING_TABS);
    } else if (command.action == ACTION_SEARCH) {
        set_search(browser, INPUT_ESCAPE);
        browser->typing = true;
    }
}

static void type_search(struct browser *browser, int key)
{
    struct listing *listing = browser_listing(browser);
    browser->typing = key != INPUT_ENTER && key != INPUT_ESCAPE && key != INPUT_CONTROL('C');
    if (key != INPUT_ENTER)
        set_search(browser, key);
    else if (listing && listing->kind != LISTING_CLASSES)
        act(browser, (struct command){ ACTION_NEXT_MATCH });
}

void browser_input(struct browser *browser, const struct canvas *shown, struct input input)
{
    if (input.key == INPUT_NOTHING || input.key == INPUT_DRAG || input.key == INPUT_RELEASE)
        return;
    browser->notice.text[0] = 0;
    browser->typing &= input.key != INPUT_PRESS;
    if (input.key == INPUT_PRESS)
        act(browser, canvas_command_at(shown, input.x, input.y));
    else if (input.key == INPUT_WHEEL_UP || input.key == INPUT_WHEEL_DOWN)
        act(browser, (struct command){ input.key == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN });
    else if (browser->typing && input.key != INPUT_UP && input.key != INPUT_DOWN)
        type_search(browser, input.key);
    else
        act(browser, command_of_key(input.key));
}

void browser_release(struct browser *browser)
{
    task_cancel(&browser->task);
    for (int tab = 0; tab < LISTING_TABS; tab++) {
        for (size_t i = 0; i < browser->trails[tab].count; i++)
            listing_release(&browser->trails[tab].items[i]);
        array_release(&browser->trails[tab]);
    }
    dialog_release(&browser->help);
    inspections_release(&browser->inspections);
    survey_release(&browser->survey);
    heap_free(browser->heap);
}
