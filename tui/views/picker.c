/* The list of local JVMs that a bare `jspike` opens with. */
#include "ui/app.h"

#include "base/clock.h"
#include "base/units.h"
#include "client/discovery.h"
#include "ui/page.h"
#include "ui/table.h"
#include "ui/terminal.h"

#include <stdio.h>
#include <string.h>

#define SCAN_INTERVAL (2 * SECOND)

struct picker {
    struct jvm_list jvms;
    ARRAY(const struct jvm *) rows; /* those that match the search */
    struct table table;
    char search[128];
    bool searching;
    const char *notice;
};

enum { PID, NAME, USER, JDK, UPTIME, CPU, MEMORY, AGENT, PICKER_COLUMNS };

static const struct table_column columns[PICKER_COLUMNS] = {
    [PID] = { "PID", 7, .right = true },
    [NAME] = { "Main class or jar", 16, .grow = 1 },
    [USER] = { "User", 10, .needs = 96 },
    [JDK] = { "JDK", 9, .needs = 64 },
    [UPTIME] = { "Up", 7, .needs = 84, .right = true },
    [CPU] = { "CPU", 5, .right = true },
    [MEMORY] = { "Memory", 7, .needs = 50, .right = true },
    [AGENT] = { "Agent", 11, .needs = 72 },
};

static void draw_cell(void *context, size_t row, int column, struct pen *pen)
{
    const struct jvm *jvm = ((struct picker *)context)->rows.items[row];
    if (column == PID)
        pen_right(pen, STYLE_DIM, "%d", jvm->pid);
    else if (column == NAME)
        pen_text(pen, jvm->restricted ? STYLE_DIM : STYLE_TITLE, jvm->name);
    else if (column == USER || column == JDK)
        pen_text(pen, STYLE_TEXT, column == USER ? jvm->user : jvm->jdk);
    else if (column == UPTIME)
        pen_right(pen, STYLE_TEXT, "%s", format_duration(jvm->uptime - jvm->uptime % SECOND).text);
    else if (column == CPU)
        pen_right(pen, STYLE_TEXT, "%s", format_percent(jvm->cpu_percent / 100).text);
    else if (column == MEMORY)
        pen_right(pen, STYLE_TEXT, "%s", format_bytes(jvm->resident_bytes).text);
    else if (jvm->stopped || jvm->restricted)
        pen_text(pen, STYLE_WARNING, jvm->stopped ? "stopped" : "needs sudo");
    else
        pen_text(pen, jvm->has_agent ? STYLE_GOOD : STYLE_DIM, jvm->has_agent ? "● recording" : "○ none yet");
}

static uint64_t row_key(void *context, size_t row)
{
    return ((struct picker *)context)->rows.items[row]->pid;
}

static const struct table_model model = { columns, PICKER_COLUMNS, draw_cell, row_key, .sticky = true };

static void list_rows(struct picker *picker)
{
    picker->rows.count = 0;
    for (const struct jvm *jvm = picker->jvms.items; jvm && jvm < picker->jvms.items + picker->jvms.count;
         jvm++) {
        char pid[16];
        snprintf(pid, sizeof pid, "%d", jvm->pid);
        if (strcmp(pid, picker->search) == 0 || text_matches(jvm->name, picker->search))
            (void)array_push(&picker->rows, jvm);
    }
    table_refill(&picker->table, &model, picker, picker->rows.count);
}

static void draw(struct picker *picker, struct canvas *canvas)
{
    struct rect area = canvas_rect(canvas);
    struct pen pen = pen_in(canvas, rect_take_top(&area, 1), 0);
    pen_text(&pen, STYLE_ACCENT | STYLE_BOLD, " jspike  ");
    pen_text(&pen, STYLE_DIM, "Choose a JVM. It is not restarted, and recording starts at once.");
    pen = pen_in(canvas, rect_take_bottom(&area, 1), 0);
    if (picker->searching)
        pen_prompt(&pen, "Name or pid", picker->search);
    if (picker->rows.count)
        pen_hints(&pen, (struct hint[]){ { ACTION_UP, "move" }, { ACTION_ENTER, "watch" }, { 0 } });
    if (picker->searching)
        pen_hints(&pen, (struct hint[]){ { ACTION_BACK, "all" }, { 0 } });
    else
        pen_hints(&pen,
                  (struct hint[]){
                      { ACTION_SEARCH, "search" }, { ACTION_DEMO, "demo" }, { ACTION_QUIT, "quit" }, { 0 } });

    struct page notice = { 0 };
    page_paragraph(&notice, STYLE_BANNER, 1, area.width - 1, picker->notice ? picker->notice : "");
    struct rect banner = rect_take_bottom(&area, notice.lines.count);
    canvas_fill(canvas, banner, ' ', STYLE_BANNER);
    page_draw(&notice, canvas, banner);
    page_release(&notice);

    canvas_box(canvas, area, STYLE_BORDER);
    pen = pen_in(canvas, rect_inset(area, 1, 0), 0);
    pen_text(&pen, STYLE_TITLE, " JVMs on this machine ");
    if (picker->searching)
        pen_format(&pen, STYLE_DIM, " %zu of %zu match ", picker->rows.count, picker->jvms.count);
    if (picker->jvms.count)
        table_draw(&picker->table, &model, picker, canvas, rect_inset(area, 2, 1));
    else
        draw_explanation(canvas, rect_inset(area, 2, 1), "No JVM is running",
                         "One that starts will appear here. Press d to try jspike on its demo application.");
}

/* Returns false while the user has not decided. */
static bool take_input(struct picker *picker, struct terminal *terminal, enum pick *pick)
{
    struct input input;
    while (terminal_next(terminal, &input)) {
        if (picker->searching && input.key < INPUT_UP && input.key != INPUT_ENTER) {
            input_edit(picker->search, sizeof picker->search, input.key);
            picker->searching = input.key != INPUT_ESCAPE && input.key != INPUT_CONTROL('C');
            list_rows(picker);
            continue;
        }
        struct command command = input.key == INPUT_PRESS
                                     ? canvas_command_at(terminal_shown(terminal), input.x, input.y)
                                 : input.key == INPUT_WHEEL_UP   ? (struct command){ ACTION_UP }
                                 : input.key == INPUT_WHEEL_DOWN ? (struct command){ ACTION_DOWN }
                                                                 : command_of_key(input.key);
        *pick = table_opens(&picker->table, command) ? PICK_JVM
                : command.action == ACTION_DEMO      ? PICK_DEMO
                                                     : PICK_NOTHING;
        if (*pick != PICK_NOTHING || command.action == ACTION_QUIT)
            return true;
        picker->searching |= command.action == ACTION_SEARCH;
        if (command.action == ACTION_BACK) {
            picker->searching = false;
            picker->search[0] = 0;
            list_rows(picker);
        }
        table_move(&picker->table, command);
    }
    return false;
}

enum pick app_pick(const char *notice, struct jvm *jvm, struct error *error)
{
    struct terminal *terminal = terminal_open(error);
    if (!terminal)
        return PICK_FAILED;
    struct picker picker = { .notice = notice };
    enum pick pick = PICK_NOTHING;
    int64_t next_scan = 0;
    do {
        if (clock_monotonic() >= next_scan) {
            if (!discovery_scan(&picker.jvms, error)) {
                pick = PICK_FAILED;
                break;
            }
            list_rows(&picker);
            next_scan = clock_monotonic() + SCAN_INTERVAL;
        }
        draw(&picker, terminal_begin_frame(terminal));
        terminal_end_frame(terminal);
    } while (terminal_wait(terminal, -1, next_scan - clock_monotonic()) &&
             !take_input(&picker, terminal, &pick));
    if (pick == PICK_JVM && picker.rows.count)
        *jvm = *picker.rows.items[picker.table.cursor];
    array_release(&picker.rows);
    array_release(&picker.jvms);
    terminal_close(terminal);
    return pick;
}
