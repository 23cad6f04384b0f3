/* A tree as a flame graph that hangs from its root. */
#pragma once

#include "analysis/profile.h"
#include "ui/canvas.h"

struct flame_box {
    struct tree_node *node;
    int x, width, depth;
};

/* A zeroed graph is ready for flame_set_root(). */
struct flame {
    struct tree_node *root; /* borrowed */
    struct tree_node *zoom;
    struct tree_node *cursor;
    ARRAY(uint64_t) zoom_trail; /* the paths that lead to those two, to find them in the next tree */
    ARRAY(uint64_t) cursor_trail;
    ARRAY(struct flame_box) boxes; /* as last drawn */
    int top;
};

void flame_set_root(struct flame *flame, struct tree_node *root);
void flame_release(struct flame *flame);
/* Puts the cursor on the node, and zooms if it would be too narrow to see. */
void flame_show(struct flame *flame, struct tree_node *node);
void flame_draw(struct flame *flame, const struct profile *profile, struct canvas *canvas, struct rect area);
bool flame_act(struct flame *flame, struct command command);
