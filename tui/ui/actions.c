#include "ui/actions.h"

#include "base/array.h"
#include "ui/input.h"

const struct binding bindings[] = {
    { "Time", ACTION_PREVIOUS_SPIKE, { ',' }, ", .", NULL, "select the previous or next spike" },
    { NULL, ACTION_NEXT_SPIKE, { '.' }, "." },
    { NULL, ACTION_PREVIOUS_SPAN, { '{' }, "{ }", NULL, "select the program's own spans" },
    { NULL, ACTION_NEXT_SPAN, { '}' }, "}" },
    { NULL, ACTION_SELECT, { 'v' }, "v", "v, drag", "select a range with the arrows" },
    { NULL, ACTION_LEFT, { INPUT_LEFT, 'h' }, "←→", "← → h l", "move the cursor, or in a tree" },
    { NULL, ACTION_RIGHT, { INPUT_RIGHT, 'l' }, "→" },
    { NULL, ACTION_FAR_LEFT, { 'H', INPUT_FAR_LEFT }, "H L", NULL, "move the cursor ten columns" },
    { NULL, ACTION_FAR_RIGHT, { 'L', INPUT_FAR_RIGHT }, "L" },
    { NULL, ACTION_RANGE_START, { '[' }, "[ ]", NULL, "begin or end the range here" },
    { NULL, ACTION_RANGE_END, { ']' }, "]" },
    { NULL, ACTION_ZOOM_IN, { '+' }, "+ -", "+ - =, wheel", "zoom in, zoom out, reset" },
    { NULL, ACTION_ZOOM_OUT, { '-' }, "-" },
    { NULL, ACTION_ZOOM_RESET, { '=' }, "=" },
    { NULL, ACTION_BASELINE, { 'b' }, "b", NULL, "make the range the baseline" },
    { NULL, ACTION_FREEZE, { ' ' }, "Space", NULL, "freeze; recording goes on" },

    { "Moving about", ACTION_TAB, { 0 }, "1-8", NULL, "choose a tab" },
    { NULL, ACTION_NEXT_PANE, { INPUT_TAB }, "Tab", "Tab, Shift-Tab", "the next or previous view" },
    { NULL, ACTION_PREVIOUS_PANE, { INPUT_BACK_TAB }, "Shift-Tab" },
    { NULL, ACTION_UP, { INPUT_UP, 'k' }, "↑↓", "↑ ↓ k j", "move a row" },
    { NULL, ACTION_DOWN, { INPUT_DOWN, 'j' }, "↓" },
    { NULL, ACTION_PAGE_UP, { INPUT_PAGE_UP }, "PgUp", "PgUp PgDn g G", "move a page, or to an end" },
    { NULL, ACTION_PAGE_DOWN, { INPUT_PAGE_DOWN }, "PgDn" },
    { NULL, ACTION_FIRST, { INPUT_HOME, 'g' }, "g" },
    { NULL, ACTION_LAST, { INPUT_END, 'G' }, "G" },
    { NULL, ACTION_ENTER, { INPUT_ENTER }, "Enter", NULL, "open what is under the cursor" },
    { NULL, ACTION_BACK, { INPUT_ESCAPE }, "Esc", NULL, "go back, or clear the range" },
    { NULL, ACTION_SEARCH, { '/' }, "/", "/ n N", "search; next, previous match" },
    { NULL, ACTION_NEXT_MATCH, { 'n' }, "n" },
    { NULL, ACTION_PREVIOUS_MATCH, { 'N' }, "N" },
    { NULL, ACTION_SORT_LEFT, { '<' }, "< >", "< > I", "sort by another column; invert" },
    { NULL, ACTION_SORT_RIGHT, { '>' }, ">" },
    { NULL, ACTION_SORT_INVERT, { 'I' }, "I" },
    { NULL, ACTION_ENLARGE, { 'z' }, "z", NULL, "hide or show the charts" },
    { NULL, ACTION_CHARTS, { 'c' }, "c", NULL, "chart any series" },

    { "Profiles", ACTION_HOT_PATH, { '*' }, "*", NULL, "open the hot path" },
    { NULL, ACTION_UNFOLD, { 'u' }, "u", NULL, "unfold libraries and recursion" },
    { NULL, ACTION_LEVEL, { 'y' }, "y", NULL, "by method, line, class, thread…" },
    { NULL, ACTION_KIND, { 'w' }, "w", NULL, "weigh by CPU time, wall time…" },
    { NULL, ACTION_STATE, { 'e' }, "e", NULL, "only threads in one state" },
    { NULL, ACTION_THREADS, { 't' }, "t", NULL, "only threads with a name" },
    { NULL, ACTION_FOCUS, { 'f' }, "f", NULL, "focus on this method or thread" },
    { NULL, ACTION_IGNORE, { 'i' }, "i", NULL, "ignore this method (what if?)" },
    { NULL, ACTION_TRACE, { 'T' }, "T", NULL, "trace calls from this method" },
    { NULL, ACTION_EXPORT, { 'E' }, "E", NULL, "export: HTML, pprof, CSV…" },
    { NULL, ACTION_CLEAR_FILTERS, { 'x' }, "x", NULL, "clear all filters" },

    { "The JVM", ACTION_SAVE, { 's' }, "s", NULL, "save a snapshot in this folder" },
    { NULL, ACTION_DUMP, { 'S' }, "S", NULL, "dump or browse the heap" },
    { NULL, ACTION_RECORD, { 'r' }, "r", NULL, "recording modes, GC, clearing" },
    { NULL, ACTION_PROBES, { 'p' }, "p", NULL, "probes: on, off or auto" },

    { "The screen", ACTION_DISPLAY, { 'D' }, "D", NULL, "glyphs, background and mouse" },
    { NULL, ACTION_DEMO, { 'd' }, "d" },
    { NULL, ACTION_HELP, { '?', INPUT_F1 }, "?", "? F1", "this help" },
    { NULL, ACTION_NONE, { 0 }, "Ctrl-L Ctrl-Z", NULL, "repaint, suspend" },
    { NULL, ACTION_QUIT, { 'q', INPUT_CONTROL('C') }, "q", "q Ctrl-C", "quit; the agent keeps recording" },
};
const size_t binding_count = COUNT_OF(bindings);

struct command command_of_key(int key)
{
    if (key >= '1' && key <= '9')
        return (struct command){ ACTION_TAB, key - '1' };
    for (size_t i = 0; key && i < binding_count; i++)
        for (size_t k = 0; k < COUNT_OF(bindings[i].keys); k++)
            if (bindings[i].keys[k] == key)
                return (struct command){ bindings[i].action };
    return (struct command){ ACTION_NONE };
}

const char *action_key_name(enum action action)
{
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].action == action)
            return bindings[i].name;
    return "";
}
