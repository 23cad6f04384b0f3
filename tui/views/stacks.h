/* Threads' states and stacks as text, and panes that are only a page. */
#pragma once

#include "analysis/threads.h"
#include "ui/screen.h"

struct state_look {
    const char *name;
    uint32_t glyph;
    const char *symbol; /* the glyph as text */
    unsigned style;
};

extern const struct state_look state_looks[THREAD_STATES];

/* A line for each frame, innermost first. Unless the screen is unfolded, a run of library frames shows only
 * its ends. */
void page_add_stack(struct page *page, const struct screen *screen, struct stack stack, int indent);
void draw_frame_name(struct pen *pen, const struct recording *recording, uint32_t frame);

/* For a pane whose state is a struct page. */
bool page_pane_act(void *state, struct screen *screen, struct command command);
void page_pane_release(void *state);

/* A short table, and under it a page about the cursor's row. The page keys scroll the page. */
void draw_table_over_page(struct table *table, const struct table_model *model, void *context,
                          struct page *page, struct canvas *canvas, struct rect area);
/* After the cursor has moved, the pane is updated, and should then fill the page anew. */
bool table_over_page_act(struct table *table, struct page *page, struct screen *screen,
                         struct command command);

/* The width that a pane's text may take. */
static inline int pane_text_width(const struct screen *screen)
{
    return screen->pane_area.width - 4;
}
