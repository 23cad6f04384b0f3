/* Colours have roles. Only the theme knows their numbers. */
#pragma once

#include <stdbool.h>

enum { FLAME_TONES = 4 };

/* A style is one role, at most one shade, and perhaps STYLE_BOLD, joined with `|`. */
enum style {
    STYLE_TEXT,
    STYLE_DIM,
    STYLE_BORDER,
    STYLE_TITLE,
    STYLE_ACCENT,
    STYLE_KEY,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_MATCH,
    STYLE_TAB,
    STYLE_BANNER,
    STYLE_NOTICE,
    STYLE_APPLICATION,
    STYLE_GC,
    STYLE_JIT,
    STYLE_OTHER,
    STYLE_MEMORY,
    STYLE_RUNNING,
    STYLE_BLOCKED,
    STYLE_WAITING,
    STYLE_IO,
    STYLE_FLAME_CURSOR,
    STYLE_FLAME_OWN, /* each of these begins a run of FLAME_TONES */
    STYLE_FLAME_LIBRARY = STYLE_FLAME_OWN + FLAME_TONES,
    STYLE_FLAME_RUNTIME = STYLE_FLAME_LIBRARY + FLAME_TONES,
    STYLE_FLAME_MORE = STYLE_FLAME_RUNTIME + FLAME_TONES, /* from unchanged to much more */
    STYLE_FLAME_LESS = STYLE_FLAME_MORE + FLAME_TONES,
    STYLE_ROLES = STYLE_FLAME_LESS + FLAME_TONES,

    STYLE_ROLE_MASK = 0x3f,
    STYLE_BOLD = 0x40,

    SHADE_ROW = 0x100,
    SHADE_RANGE = 0x200,
    SHADE_BASELINE = 0x300,
    SHADE_CURSOR = 0x400,
    SHADE_MASK = 0x700,
};

struct theme {
    int colours; /* 256, 8 or 0 */
    bool light;  /* the terminal's background */
};

#define OWN_COLOUR (-1) /* the terminal's own foreground or background */

struct look {
    short foreground;
    short background;
    bool bold, dim, reverse, underline;
};

struct look theme_look(struct theme theme, unsigned style);
