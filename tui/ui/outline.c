#include "ui/outline.h"

enum { SEARCH_NODES = 20000 };

struct tree_node *tree_hot_end(struct tree_node *node)
{
    for (;;) {
        size_t count;
        struct tree_node *children = tree_children(node, &count);
        if (!count || (node->label && children[0].total.weight * 4 < node->total.weight))
            return node;
        node = children;
    }
}

/* The node after this one, depth first, or the root after the last. */
static struct tree_node *following(struct tree_node *node)
{
    size_t count;
    struct tree_node *children = tree_children(node, &count);
    if (children && count)
        return children;
    for (; node->parent; node = node->parent)
        if (node + 1 < tree_children(node->parent, &count) + count)
            return node + 1;
    return node;
}

static struct tree_node *preceding(struct tree_node *node)
{
    size_t count;
    if (node->parent && node == tree_children(node->parent, &count))
        return node->parent;
    node = node->parent ? node - 1 : node;
    for (struct tree_node *children; (children = tree_children(node, &count)) && count;)
        node = &children[count - 1];
    return node;
}

struct tree_node *tree_search(struct tree_node *root, struct tree_node *from, const char *sought,
                              bool backward)
{
    struct tree_node *start = from ? from : root, *node = start;
    for (int visited = 0; visited < SEARCH_NODES; visited++) {
        node = backward ? preceding(node) : following(node);
        if (node->label && text_matches(node->label->name, sought))
            return node;
        if (node == start)
            break;
    }
    return NULL;
}

/* Follows the label's heaviest callers outward, and then the same way back down from the root. */
static struct tree_node *tree_heaviest(struct tree_node *root, const struct profile *profile,
                                       const struct label *label)
{
    struct tree_node *callers = tree_of_callers(profile, label), *outer = callers, *node = root;
    if (!callers)
        return NULL;
    size_t count;
    for (struct tree_node *next; (next = tree_children(outer, &count)) && count;)
        outer = next;
    for (; outer; outer = outer->parent) {
        struct tree_node *children = tree_children(node, &count), *found = NULL;
        for (size_t i = 0; i < count && !found; i++)
            found = children[i].label->name == outer->label->name ? &children[i] : NULL;
        node = found ? found : node;
    }
    tree_free(callers);
    return node->label ? node : NULL;
}

static void add_rows(struct outline *outline, struct tree_node *node)
{
    bool open = !node->label || (node->has_children && map_get(&outline->open, node->path));
    if (node->label && !array_push(&outline->rows, (struct outline_row){ node, open }))
        return;
    size_t count = 0;
    struct tree_node *children = open ? tree_children(node, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        add_rows(outline, &children[i]);
}

uint64_t outline_key(void *outline, size_t row)
{
    return ((struct outline *)outline)->rows.items[row].node->path;
}

static void list_rows(struct outline *outline)
{
    outline->rows.count = 0;
    if (outline->root)
        add_rows(outline, outline->root);
    table_refill(&outline->table, &(struct table_model){ .key = outline_key, .sticky = true }, outline,
                 outline->rows.count);
}

static void reveal(struct outline *outline, struct tree_node *node)
{
    for (const struct tree_node *above = node->parent; above; above = above->parent)
        map_put(&outline->open, above->path, 1);
    outline->table.key = node->path;

    list_rows(outline);
}

void outline_show(struct outline *outline, struct tree_node *node)
{
    outline->arranged = true;
    if (node)
        reveal(outline, node);
}

void outline_show_label(struct outline *outline, const struct profile *profile, const struct label *label)
{
    struct tree_node *node = outline->root && label ? tree_heaviest(outline->root, profile, label) : NULL;
    if (!node)
        return;
    map_release(&outline->open);
    map_put(&outline->open, node->path, 1);
    outline->table.top = 0;
    outline_show(outline, node);
}

void outline_set_root(struct outline *outline, struct tree_node *root)
{
    if (outline->root)
        tree_free(outline->root);
    outline->root = root;
    if (root && !outline->arranged) {
        map_release(&outline->open);
        outline->table.top = 0;
        reveal(outline, tree_hot_end(root));
        if (root->label) /* callers are read from the method outward */
            outline->table.cursor = 0;
    } else if (root) {
        list_rows(outline);
    } else {
        outline->rows.count = outline->table.count = 0;
    }
}

void outline_release(struct outline *outline)
{
    outline_set_root(outline, NULL);
    map_release(&outline->open);
    array_release(&outline->rows);
}

struct tree_node *outline_node(const struct outline *outline)
{
    return outline->table.cursor < outline->rows.count ? outline->rows.items[outline->table.cursor].node
                                                       : NULL;
}

static void set_open(struct outline *outline, struct tree_node *node, bool open)
{
    if (open)
        map_put(&outline->open, node->path, 1);
    else
        map_remove(&outline->open, node->path);
    outline_show(outline, node);
}

bool outline_act(struct outline *outline, struct command command)
{
    struct tree_node *node = outline_node(outline);
    if (!node)
        return false;
    bool open = outline->rows.items[outline->table.cursor].open;
    if (table_opens(&outline->table, command) || command.action == (open ? ACTION_LEFT : ACTION_RIGHT))
        set_open(outline, node, !open);
    else if (command.action == ACTION_RIGHT)
        table_move(&outline->table, (struct command){ ACTION_DOWN });

    else if (command.action == ACTION_LEFT)
        outline_show(outline, node->parent && node->parent->label ? node->parent : node);
    else if (command.action == ACTION_HOT_PATH)
        outline_show(outline, tree_hot_end(node));
    else if (!table_move(&outline->table, command))
        return false;
    outline->arranged = true;
    return true;
}

/* Only the depths on show need room. Where even those would crowd out the names, the ones around the cursor
 * get it, and an ellipsis stands for the rest. */
void outline_draw_branch(const struct outline *outline, size_t row, struct pen *pen)
{
    const struct outline_row *rows = outline->rows.items;
    const struct table *table = &outline->table;
    int depth = rows[row].node->depth, least = depth, most = depth, room = pen_room(pen) / 3;
    for (size_t i = table->top; i < MIN(table->top + table->page, outline->rows.count); i++) {
        least = MIN(least, (int)rows[i].node->depth);
        most = MAX(most, (int)rows[i].node->depth);
    }
    int step = (most - least) * 2 <= room ? 2 : 1;
    if (most - least > room)
        least = MAX(least, MIN((int)rows[table->cursor].node->depth - room / 2, most - room));
    int indent = (depth - least) * step;
    pen->x += MAX(MIN(indent, room), 0);
    if (indent < 0 || indent > room)
        pen_text(pen, STYLE_DIM, "… ");
    else
        pen_text(pen, STYLE_DIM, rows[row].open ? "▾ " : rows[row].node->has_children ? "▸ " : "· ");
}
