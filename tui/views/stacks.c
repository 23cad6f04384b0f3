#include "views/stacks.h"

#include "views/profile_view.h"

enum { NAMES_PER_GROUP = 6, MOST_GROUPS = 300, LEAST_FOLDED = 2 };

const struct state_look state_looks[THREAD_STATES] = {
    [STATE_GONE] = { "", ' ', " ", STYLE_DIM },
    [STATE_RUNNING] = { "running", L'■', "■", STYLE_RUNNING },
    [STATE_BLOCKED] = { "blocked", L'×', "×", STYLE_BLOCKED },
    [STATE_WAITING] = { "waiting", L'·', "·", STYLE_WAITING },
    [STATE_IO] = { "in I/O", L'○', "○", STYLE_IO },
};

static enum label_kind frame_kind(const struct recording *recording, uint32_t frame)
{
    return method_label_kind(&recording->symbols, recording->symbols.frames.items[frame].method);
}

/* Returns the length of the package. */
static size_t frame_name(struct buffer *name, const struct recording *recording, uint32_t frame)
{
    buffer_clear(name);
    size_t package = frame_append_name(name, recording, frame);
    return MIN(package, name->length);
}

void draw_frame_name(struct pen *pen, const struct recording *recording, uint32_t frame)
{
    struct buffer name = { 0 };
    size_t package = frame_name(&name, recording, frame);
    pen_name(pen, frame_kind(recording, frame) == LABEL_APPLICATION ? STYLE_TEXT : STYLE_DIM,
             buffer_text(&name) + package);
    buffer_release(&name);
}

void page_add_stack(struct page *page, const struct screen *screen, struct stack stack, int indent)
{
    const struct recording *recording = screen->recording;
    uint32_t frames[STACK_MAX_DEPTH];
    size_t depth = stack_innermost_first(stack, frames);
    struct buffer name = { 0 };
    for (size_t i = 0; i < depth; i++) {
        size_t package = frame_name(&name, recording, frames[i]);
        page_line(page, indent);
        page_add(page, STYLE_DIM, "%.*s", (int)package, buffer_text(&name));
        page_add(page, label_style(frame_kind(recording, frames[i])), "%s", buffer_text(&name) + package);
        size_t end = i;
        while (!screen->unfolded && end < depth && frame_kind(recording, frames[end]) != LABEL_APPLICATION)
            end++;
        if (end >= i + 2 + LEAST_FOLDED) {
            page_line(page, indent);
            page_add(page, STYLE_DIM, "… %zu library frames", end - i - 2);
            i = end - 2;
        }
    }
    buffer_release(&name);
    if (!depth) {
        page_line(page, indent);
        page_add(page, STYLE_DIM, "no stack was recorded");
    }
}

bool page_pane_act(void *state, struct screen *screen, struct command command)
{
    if (command.action == ACTION_UNFOLD)
        return profile_view_act(screen, NULL, command);
    return page_act(state, command, screen->search);
}

void draw_table_over_page(struct table *table, const struct table_model *model, void *context,
                          struct page *page, struct canvas *canvas, struct rect area)
{
    int height = MIN((int)MIN(table->count, (size_t)area.height) + 1, MAX(area.height * 2 / 5, 2));
    table_draw(table, model, context, canvas, rect_take_top(&area, height));
    canvas_fill(canvas, rect_take_top(&area, area.height > 4), U'─', STYLE_BORDER);
    page_draw(page, canvas, area);
}

bool table_over_page_act(struct table *table, struct page *page, struct screen *screen,
                         struct command command)
{
    if (command.action == ACTION_PAGE_UP || command.action == ACTION_PAGE_DOWN)
        return page_act(page, command, "");
    if (command.action == ACTION_UNFOLD)
        screen->unfolded = !screen->unfolded;
    else if (!table_move(table, command))
        return false;
    page->top = 0;
    table->key = 0;
    screen->pane_stale = true;
    return true;
}

void page_pane_release(void *state)
{
    page_release(state);
}

static void add_group(struct page *page, struct screen *screen, const struct stack_group *group)
{
    const struct state_look *look = &state_looks[group->state];
    page_line(page, 0);
    page_add(page, look->style | STYLE_BOLD, "%s %s thread%s %s", look->symbol,
             format_count(group->count).text, group->count == 1 ? "" : "s", look->name);
    if (group->frozen)
        page_add(page, STYLE_BAD, ", %zu FROZEN", group->frozen);
    for (size_t i = 0; i < MIN(group->count, NAMES_PER_GROUP); i++)
        page_add(page, STYLE_ACCENT, "%s%s", i ? ", " : "  ",
                 screen->recording->threads.items[group->threads[i]].name);
    if (group->count > NAMES_PER_GROUP)
        page_add(page, STYLE_DIM, " and %zu more", group->count - NAMES_PER_GROUP);
    page_add_stack(page, screen, group->stack, 4);
    page_line(page, 0);
}

static bool update_groups(void *state, struct screen *screen)
{
    struct query query = screen_query(screen);
    query.range.to = timeline_moment(&screen->timeline) + 1;
    query.range.from = query.range.to - 1;
    struct thread_table table = { 0 };
    struct stack_groups groups = { 0 };
    page_clear(state);
    size_t count = threads_list(screen->recording, &query, &table) && threads_group(&table, &groups)
                       ? groups.groups.count
                       : 0;
    for (size_t i = 0; i < MIN(count, MOST_GROUPS); i++)
        if (groups.groups.items[i].state != STATE_GONE)
            add_group(state, screen, &groups.groups.items[i]);
    if (count > MOST_GROUPS) {
        page_line(state, 0);
        page_add(state, STYLE_DIM, "%zu rarer stacks are left out; t narrows the threads.",
                 count - MOST_GROUPS);
    }
    stack_groups_release(&groups);
    threads_release(&table);
    return true;
}

static void draw_groups(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct page *page = state;
    pen_format(title, STYLE_TITLE, " Stacks at %s ",
               time_on_clock(screen->recording, timeline_moment(&screen->timeline), 0).text);
    pen_optional(title, STYLE_DIM, " threads with the same stack are listed once ");
    if (page->lines.count)
        page_draw(page, title->canvas, area);
    else
        draw_explanation(title->canvas, area, "No stacks at this moment",
                         "No thread was watched then, or none passes the filters.");
}

static const struct hint moment_hints[] = { { ACTION_LEFT, "earlier, later" },
                                            { ACTION_UNFOLD, "unfold" },
                                            { 0 } };

const struct pane stacks_pane = {
    "Stacks", sizeof(struct page), update_groups, draw_groups, page_pane_act, page_pane_release, moment_hints,
};

static void fill_thread(struct screen *screen, struct dialog *dialog)
{
    const struct recording *recording = screen->recording;
    const struct thread *thread = &recording->threads.items[screen->dialog_subject];
    int64_t moment = timeline_moment(&screen->timeline);
    struct stack stack;
    enum thread_state state = thread_at(recording, screen->dialog_subject, moment, &stack);
    struct page *page = &dialog->text;
    dialog_begin(dialog, screen->body, 100);
    dialog_title(dialog, thread->name);
    page_line(page, 0);
    page_add(page, STYLE_TITLE, "At %s  ", time_on_clock(recording, moment, 1).text);
    if (state != STATE_GONE)
        page_add(page, state_looks[state].style | STYLE_BOLD, "%s %s", state_looks[state].symbol,
                 state_looks[state].name);
    else if (thread->role > ROLE_VIRTUAL)
        page_add(page, STYLE_DIM, "no Java stack; f on its row shows its CPU");
    else if (thread->end && moment >= thread->end)
        page_add(page, STYLE_DIM, "it had ended, at %s", time_on_clock(recording, thread->end, 1).text);
    else
        page_add(page, STYLE_DIM, moment < thread->start ? "it had not started" : "its state was not read");
    page_add(page, STYLE_DIM, "   OS id %u", thread->os_id);
    if (thread->java_id)
        page_add(page, STYLE_DIM, ", Java id %llu", (unsigned long long)thread->java_id);
    if (state != STATE_GONE) {
        page_line(page, 0);
        page_add_stack(page, screen, stack, 0);
    }
}

const struct dialog_type thread_dialog = { fill_thread, NULL, moment_hints, .follows_cursor = true };
