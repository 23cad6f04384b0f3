/* A tree as the rows of a table. What is open is kept by path, so it lasts from one profile to the next. */
#pragma once

#include "analysis/profile.h"
#include "ui/table.h"

struct outline_row {
    struct tree_node *node;

    bool open;
};

/* A zeroed outline is empty. */
struct outline {
    struct tree_node *root;
    struct map open;
    ARRAY(struct outline_row) rows;
    struct table table;
    bool arranged; /* by the user; until then the hot path opens by itself */
};

/* Takes over the root, which may be NULL, and frees the one before. */
void outline_set_root(struct outline *outline, struct tree_node *root);
void outline_release(struct outline *outline);
/* The node under the cursor, or NULL. */
struct tree_node *outline_node(const struct outline *outline);
uint64_t outline_key(void *outline, size_t row);

/* Opens the way to the node, and puts the cursor on it. */
void outline_show(struct outline *outline, struct tree_node *node);
/* Closes all but the way to where most of the label's weight lies. */
void outline_show_label(struct outline *outline, const struct profile *profile, const struct label *label);
bool outline_act(struct outline *outline, struct command command);
/* Writes the row's indentation and its marker. */
void outline_draw_branch(const struct outline *outline, size_t row, struct pen *pen);

/* Walking a tree. */
/* The end of the chain of heaviest children. */
struct tree_node *tree_hot_end(struct tree_node *node);
/* The next node after `from` (NULL for the first), depth first, whose name holds `sought`; the one before if
 * `backward`. Gives up, with NULL, before the search would hold up the screen. */
struct tree_node *tree_search(struct tree_node *root, struct tree_node *from, const char *sought,
                              bool backward);
