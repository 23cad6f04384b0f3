/* The call tree, the callers of one method, and the flame graph. */
#include "views/profile_view.h"

#include "ui/flame.h"
#include "ui/outline.h"

#include <string.h>

struct tree_view {
    struct profile *profile;
    struct outline outline; /* owns the tree, for the flame graph too */
    struct flame flame;
    struct range range; /* that the outline was arranged in */
};

static void replace(struct tree_view *view, struct screen *screen, struct profile *profile,
                    struct tree_node *root)
{
    if (memcmp(&view->range, &screen->timeline.selection, sizeof view->range) != 0)
        view->outline.arranged = false;
    view->range = screen->timeline.selection;
    outline_set_root(&view->outline, root);
    profile_free(view->profile);
    view->profile = profile;
}

static bool update_calls(void *state, struct screen *screen)
{
    struct tree_view *view = state;
    struct profile *profile;
    if (!profile_view_query(screen, &profile))
        return false;
    replace(view, screen, profile, profile ? tree_of_calls(profile) : NULL);
    if (screen->seek_subject)
        outline_show_label(&view->outline, profile, screen->subject);
    return true;
}

static bool in_profile(const struct profile *profile, const struct label *label)
{
    for (size_t i = 0; i < profile->hotspots.count; i++)
        if (profile->hotspots.items[i].label == label)
            return true;
    return false;
}

static bool update_callers(void *state, struct screen *screen)
{
    struct tree_view *view = state;
    struct profile *profile;
    if (!profile_view_query(screen, &profile))
        return false;
    const struct label *label = screen->subject;
    if (profile && !in_profile(profile, label))
        label = profile->hotspots.count ? profile->hotspots.items[0].label : NULL;
    view->outline.arranged &= view->outline.root && view->outline.root->label == label;
    replace(view, screen, profile, profile && label ? tree_of_callers(profile, label) : NULL);
    return true;
}

static bool update_flame(void *state, struct screen *screen)
{
    struct tree_view *view = state;
    if (!update_calls(state, screen))
        return false;
    flame_set_root(&view->flame, view->outline.root);
    return true;
}

static void draw_calls(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct tree_view *view = state;
    if (profile_view_begin(screen, view->profile, title, &area))
        draw_outline(&view->outline, view->profile, title->canvas, area, CALLS_HEADING);
}

static void draw_callers(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct tree_view *view = state;
    if (profile_view_begin(screen, view->profile, title, &area))
        draw_outline(&view->outline, view->profile, title->canvas, area, "Method, then what calls it");
}

static void draw_flame(void *state, struct screen *screen, struct pen *title, struct rect area)
{
    struct tree_view *view = state;
    const struct profile *profile = view->profile;
    if (!profile_view_begin(screen, profile, title, &area) || !view->flame.root)
        return;
    struct pen pen = pen_in(title->canvas, rect_take_bottom(&area, 1), 0);
    flame_draw(&view->flame, profile, title->canvas, area);

    const struct tree_node *node = view->flame.cursor;
    int64_t samples = (profile->counts_calls ? node->self : node->total).samples;
    if (pen_room(&pen) >= 110)
        pen_right(&pen, STYLE_DIM, "  %s %s", format_count(samples).text, profile_noun(profile, samples));
    pen_right(&pen, STYLE_TEXT, "  %s", format_value(node->total.weight, profile->unit).text);
    if (profile->compared)
        draw_change(&pen, profile, node->total);
    else
        draw_share(&pen, profile, node->total);
    pen.end--;
    if (node->label)
        draw_label(&pen, node->label);
    else if (profile->compared)
        pen_text(&pen, STYLE_DIM, "Red grew and blue shrank.");
    else
        pen_text(&pen, STYLE_DIM, "Callees hang below their callers.");
}

/* Returns the next match, after saying so if there is none. */
static struct tree_node *search(struct tree_view *view, struct screen *screen, struct tree_node *from,
                                enum action action)
{
    if (!screen->search[0] || !view->outline.root)
        return NULL;
    struct tree_node *node =
        tree_search(view->outline.root, from, screen->search, action == ACTION_PREVIOUS_MATCH);
    if (!node)
        screen_say(screen, false,
                   "No match nearby. In the hot spots, / searches every method and Enter leads here.");
    return node;
}

static bool seeks_match(struct command command)
{
    return command.action == ACTION_NEXT_MATCH || command.action == ACTION_PREVIOUS_MATCH;
}

static bool act_on_callers(void *state, struct screen *screen, struct command command)
{
    struct tree_view *view = state;
    struct tree_node *node = outline_node(&view->outline);
    if (seeks_match(command))
        outline_show(&view->outline, search(view, screen, node, command.action));
    else if (!outline_act(&view->outline, command))
        return profile_view_act(screen, node ? node->label : NULL, command);
    return true;
}

static bool act_on_calls(void *state, struct screen *screen, struct command command)
{
    struct tree_view *view = state;
    bool taken = act_on_callers(state, screen, command);
    if (taken && outline_node(&view->outline))
        screen->subject = outline_node(&view->outline)->label;
    return taken;
}

static bool act_on_flame(void *state, struct screen *screen, struct command command)
{
    struct tree_view *view = state;
    struct flame *flame = &view->flame;
    if (seeks_match(command))
        flame_show(flame, search(view, screen, flame->cursor, command.action));
    else if (!flame_act(flame, command))
        return profile_view_act(screen, flame->cursor ? flame->cursor->label : NULL, command);
    if (flame->cursor && flame->cursor->label)
        screen->subject = flame->cursor->label;
    return true;
}

static void release(void *state)
{
    struct tree_view *view = state;
    flame_release(&view->flame);
    outline_release(&view->outline);
    profile_free(view->profile);
}

static const struct hint tree_hints[] = { { ACTION_HOT_PATH, "hot path" },
                                          { ACTION_UNFOLD, "unfold" },
                                          { ACTION_FOCUS, "focus" },
                                          { ACTION_IGNORE, "ignore" },
                                          { 0 } };
static const struct hint flame_hints[] = { { ACTION_ENTER, "zoom" },
                                           { ACTION_UNFOLD, "unfold" },
                                           { ACTION_ENLARGE, "enlarge" },
                                           { ACTION_FOCUS, "focus" },
                                           { 0 } };

const struct pane call_tree_pane = {
    "Call tree", sizeof(struct tree_view), update_calls, draw_calls, act_on_calls, release, tree_hints,
};
const struct pane callers_pane = {
    "Callers", sizeof(struct tree_view), update_callers, draw_callers, act_on_callers, release, tree_hints,
};
const struct pane flame_pane = {
    "Flame graph", sizeof(struct tree_view), update_flame, draw_flame, act_on_flame, release, flame_hints,
};
