#include "ui/flame.h"

#include "base/text.h"
#include "ui/outline.h"

#include <math.h>
#include <string.h>

enum { PADDED_WIDTH = 32 };

static struct tree_node *follow(struct tree_node *node, const uint64_t *trail, size_t length)
{
    for (size_t step = length; node && step-- > 0;) {
        size_t count, i = 0;
        struct tree_node *children = tree_children(node, &count);
        while (i < count && (children[i].path != trail[step] || !children[i].total.weight))
            i++;
        if (i == count)
            break;
        node = &children[i];
    }
    return node;
}

static void place(struct flame *flame, struct tree_node *zoom, struct tree_node *cursor)
{
    flame->zoom = zoom;
    flame->cursor = cursor;
    flame->zoom_trail.count = flame->cursor_trail.count = 0;
    for (; zoom->parent; zoom = zoom->parent)
        (void)array_push(&flame->zoom_trail, zoom->path);
    for (; cursor->parent; cursor = cursor->parent)
        (void)array_push(&flame->cursor_trail, cursor->path);
}

void flame_set_root(struct flame *flame, struct tree_node *root)
{
    flame->root = root;
    flame->zoom = follow(root, flame->zoom_trail.items, flame->zoom_trail.count);
    flame->cursor = follow(root, flame->cursor_trail.items, flame->cursor_trail.count);
    flame->boxes.count = 0;
}

void flame_release(struct flame *flame)
{
    array_release(&flame->zoom_trail);
    array_release(&flame->cursor_trail);
    array_release(&flame->boxes);
}

static const struct flame_box *box_of(const struct flame *flame, const struct tree_node *node)
{
    for (size_t i = 0; i < flame->boxes.count; i++)
        if (flame->boxes.items[i].node == node)
            return &flame->boxes.items[i];
    return NULL;
}

void flame_show(struct flame *flame, struct tree_node *node)
{
    if (node)
        place(flame, box_of(flame, node) ? flame->zoom : node, node);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(struct tree_node *const *)a)->label->name, (*(struct tree_node *const *)b)->label->name);
}

/* Siblings lie in the order of their names, so that a live graph keeps its shape. Those narrower than a cell
 * become one box without a node. */
static void lay_out(struct flame *flame, struct tree_node *node, double x, double scale)
{
    int left = (int)lround(x), width = (int)lround(x + node->total.weight * scale) - left;
    if (width < 1 || !array_push(&flame->boxes, (struct flame_box){ node, left, width, node->depth }))
        return;
    size_t count;
    struct tree_node *children = tree_children(node, &count);
    ARRAY(struct tree_node *) wide = { 0 };
    double narrow = 0;
    for (size_t i = 0; i < count; i++)
        if (children[i].total.weight * scale < 1 || !array_push(&wide, &children[i]))
            narrow += children[i].total.weight * scale;
    if (wide.count)
        qsort(wide.items, wide.count, sizeof *wide.items, by_name);
    for (size_t i = 0; i < wide.count; i++) {
        lay_out(flame, wide.items[i], x, scale);
        x += wide.items[i]->total.weight * scale;
    }
    array_release(&wide);
    left = (int)lround(x);
    if (lround(x + narrow) > left)
        (void)array_push(&flame->boxes,
                         (struct flame_box){ NULL, left, (int)lround(x + narrow) - left, node->depth + 1 });
}

static unsigned box_style(const struct profile *profile, const struct tree_node *node, const char *sought)
{
    const struct label *label = node->label;
    if (label && sought && *sought && text_matches(label->name, sought))
        return STYLE_MATCH;
    if (profile->compared) {
        int64_t change = profile_change(profile, node->total);
        double part = fabs((double)change) / MAX(MAX(node->total.weight, node->total.weight - change), 1);
        return (change > 0 ? STYLE_FLAME_MORE : STYLE_FLAME_LESS) + (part > 0.1) + (part > 0.4) +
               (part > 0.7);
    }
    if (!label)
        return STYLE_FLAME_MORE;
    unsigned tone = hash_bytes(label->name, strlen(label->name)) % FLAME_TONES;
    if (label->kind == LABEL_LIBRARY || label->kind == LABEL_JDK)
        return STYLE_FLAME_LIBRARY + tone;
    return (label->kind == LABEL_APPLICATION || label->kind >= LABEL_SUBJECT ? STYLE_FLAME_OWN
                                                                             : STYLE_FLAME_RUNTIME) +
           tone;
}

static void draw_box(struct canvas *canvas, struct rect rect, const struct tree_node *node, unsigned style)
{
    /* A gap tells neighbours apart even without colour. */
    rect.width -= rect.width > 2;
    canvas_fill(canvas, rect, ' ', style);
    const char *name = node->label ? node->label->brief : "all", *method = strrchr(name, '.');
    bool java = node->label && node->label->kind <= LABEL_JDK;
    if (text_width(name) > rect.width && java && method)
        name = method + 1;
    struct pen pen = pen_in(canvas, rect, 0);
    pen.x += rect.width >= PADDED_WIDTH;
    if (rect.width > 2)
        pen_text(&pen, style, name);
}

void flame_draw(struct flame *flame, const struct profile *profile, struct canvas *canvas, struct rect area)
{
    flame->boxes.count = 0;
    if (!flame->root || flame->zoom->total.weight <= 0)
        return;
    for (struct tree_node *above = flame->zoom->parent; above; above = above->parent)
        (void)array_push(&flame->boxes, (struct flame_box){ above, 0, area.width + 1, above->depth });
    lay_out(flame, flame->zoom, 0, (area.width + 1.0) / flame->zoom->total.weight);
    while (flame->cursor->parent && !box_of(flame, flame->cursor))
        flame->cursor = flame->cursor->parent;

    int depth = flame->cursor->depth, deepest = 0;
    for (size_t i = 0; i < flame->boxes.count; i++)
        deepest = MAX(deepest, flame->boxes.items[i].depth);
    flame->top = MAX(MIN(flame->top, depth), depth + MIN(area.height / 3, 3) + 1 - area.height);
    flame->top = MAX(MIN(flame->top, deepest + 1 - area.height), 0);
    scroll_bar(canvas, area, flame->top, deepest + 1);
    for (size_t i = 0; i < flame->boxes.count; i++) {
        const struct flame_box *box = &flame->boxes.items[i];
        struct rect rect = { area.x + box->x, area.y + box->depth - flame->top, box->width, 1 };
        if (box->depth < flame->top || box->depth >= flame->top + area.height)
            continue;
        if (!box->node) {
            rect.width = MIN(rect.width, area.width - box->x);
            canvas_fill(canvas, rect, L'·', STYLE_DIM);
            continue;
        }
        draw_box(canvas, rect, box->node,
                 box->node == flame->cursor ? STYLE_FLAME_CURSOR
                                            : box_style(profile, box->node, canvas->highlight));
        canvas_target(canvas, rect, ACTION_PICK_ROW, i);
    }
}

static struct tree_node *neighbour(const struct flame *flame, enum action action)
{
    const struct flame_box *from = box_of(flame, flame->cursor), *best = NULL;
    for (size_t i = 0; from && i < flame->boxes.count; i++) {
        const struct flame_box *box = &flame->boxes.items[i];
        if (!box->node)
            continue;
        int distance = action == ACTION_LEFT ? from->x - box->x : box->x - from->x;
        if (action == ACTION_DOWN
                ? box->node->parent == from->node && (!best || box->width > best->width)
                : box->depth == from->depth && distance > 0 && (!best || distance < abs(best->x - from->x)))
            best = box;
    }
    return best ? best->node : flame->cursor;
}

bool flame_act(struct flame *flame, struct command command)
{
    struct tree_node *zoom = flame->zoom, *cursor = flame->cursor;
    if (!flame->root)
        return false;
    switch (command.action) {
    case ACTION_UP:
        cursor = cursor->parent ? cursor->parent : cursor;
        break;
    case ACTION_DOWN:
    case ACTION_LEFT:
    case ACTION_RIGHT:
        cursor = neighbour(flame, command.action);
        break;
    case ACTION_FIRST:
        cursor = flame->root;
        break;
    case ACTION_HOT_PATH:
        flame_show(flame, tree_hot_end(cursor));
        return true;
    case ACTION_PICK_ROW:
        if ((size_t)command.value >= flame->boxes.count || !flame->boxes.items[command.value].node)
            return true;
        cursor = flame->boxes.items[command.value].node;
        zoom = cursor == flame->cursor ? cursor : zoom;
        break;
    case ACTION_ENTER:
        zoom = cursor;
        break;
    case ACTION_BACK:
        if (zoom == flame->root)
            return false;
        zoom = flame->root;
        break;
    default:
        return false;
    }
    place(flame, zoom, cursor);
    return true;
}
