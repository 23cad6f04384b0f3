/* The screen without a terminal: bytes go in, as a terminal would send them, and text comes out. */
#pragma once

#include "ui/screen.h"

#define UP "\033[A"
#define DOWN "\033[B"
#define RIGHT "\033[C"
#define LEFT "\033[D"
#define ESC "\033"

struct stage {
    struct screen *screen;
    struct display display;
    struct canvas canvas;
    int width, height;
    struct buffer text;
};

/* Borrows the recording. Times are shown in UTC. */
void stage_open(struct stage *stage, struct recording *recording, int width, int height);
void stage_close(struct stage *stage);
/* Finishes the work that is due, and draws. */
void stage_settle(struct stage *stage);
/* Settles after each key. */
void stage_type(struct stage *stage, const char *bytes);
/* The screen in UTF-8, valid until the next call. */
const char *stage_text(struct stage *stage);
/* The cell in which `text` first begins. Returns false if it is not on the screen. */
bool stage_find(struct stage *stage, const char *text, int *x, int *y);
/* The first row with a control character, half of a wide one, or a gap in the pane's border; else -1. */
int stage_broken_row(const struct stage *stage);
