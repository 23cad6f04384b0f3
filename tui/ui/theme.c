#include "ui/theme.h"

enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };
enum { OWN = OWN_COLOUR };
enum { BOLD = 1, FAINT = 2, FILLED = 4, FILLED_DARK = 8 };

/* The colour of a filled role is its background. Its text is black, or white if the fill is dark. */
static const struct role {
    short on_dark, on_light, of_eight;
    unsigned traits;
} roles[STYLE_ROLES] = {
    [STYLE_TEXT] = { OWN, OWN, OWN },
    [STYLE_DIM] = { 245, 242, OWN, FAINT },
    [STYLE_BORDER] = { 240, 248, OWN, FAINT },
    [STYLE_TITLE] = { OWN, OWN, OWN, BOLD },
    [STYLE_ACCENT] = { 75, 26, CYAN },
    [STYLE_KEY] = { 215, 166, YELLOW, BOLD },
    [STYLE_GOOD] = { 78, 28, GREEN },
    [STYLE_WARNING] = { 214, 130, YELLOW },
    [STYLE_BAD] = { 203, 160, RED, BOLD },
    [STYLE_MATCH] = { 213, 219, MAGENTA, FILLED },
    [STYLE_TAB] = { 75, 117, CYAN, FILLED | BOLD },
    [STYLE_BANNER] = { 124, 160, RED, FILLED_DARK | BOLD },
    [STYLE_NOTICE] = { 179, 222, YELLOW, FILLED },
    [STYLE_APPLICATION] = { 43, 30, GREEN },
    [STYLE_GC] = { 209, 166, RED },
    [STYLE_JIT] = { 141, 92, MAGENTA },
    [STYLE_OTHER] = { 103, 103, BLUE },
    [STYLE_MEMORY] = { 75, 32, CYAN },
    [STYLE_RUNNING] = { 78, 28, GREEN },
    [STYLE_BLOCKED] = { 203, 160, RED },
    [STYLE_WAITING] = { 103, 103, BLUE },
    [STYLE_IO] = { 179, 136, YELLOW },
    [STYLE_FLAME_CURSOR] = { 231, 123, WHITE, FILLED | BOLD },
    [STYLE_FLAME_OWN] = { 215, 215, YELLOW, FILLED },
    { 209, 209, YELLOW, FILLED },
    { 221, 221, YELLOW, FILLED },
    { 216, 216, YELLOW, FILLED },
    [STYLE_FLAME_LIBRARY] = { 109, 152, CYAN, FILLED },
    { 110, 153, CYAN, FILLED },
    { 73, 116, CYAN, FILLED },
    { 116, 110, CYAN, FILLED },
    [STYLE_FLAME_RUNTIME] = { 139, 182, GREEN, FILLED },
    { 140, 183, GREEN, FILLED },
    { 146, 189, GREEN, FILLED },
    { 103, 146, GREEN, FILLED },
    [STYLE_FLAME_MORE] = { 248, 252, WHITE, FILLED },
    { 217, 224, RED, FILLED },
    { 210, 217, RED, FILLED },
    { 203, 210, RED, FILLED },
    [STYLE_FLAME_LESS] = { 248, 252, WHITE, FILLED },
    { 153, 189, CYAN, FILLED },
    { 111, 153, CYAN, FILLED },
    { 69, 111, CYAN, FILLED },
};

static short shade_colour(unsigned shade, bool light)
{
    switch (shade) {
    case SHADE_ROW:
        return light ? 254 : 237;
    case SHADE_RANGE:
        return light ? 189 : 238;
    case SHADE_BASELINE:
        return light ? 230 : 58;
    default:
        return light ? 250 : 241;
    }
}

static void add_shade(struct look *look, struct theme theme, unsigned shade)
{
    if (theme.colours < 256) {
        look->underline = shade == SHADE_BASELINE;
        look->reverse ^= shade != SHADE_BASELINE;
        look->dim = false;
        if (shade == SHADE_ROW)
            look->foreground = look->background = OWN;
    } else if (look->background == OWN) {
        look->background = shade_colour(shade, theme.light);
        /* Both colours are named, so that the text stays readable if we are wrong about the background. */
        if (look->foreground == OWN)
            look->foreground = theme.light ? 16 : 231;
    }
}

struct look theme_look(struct theme theme, unsigned style)
{
    unsigned index = style & STYLE_ROLE_MASK;
    const struct role *role = &roles[index];
    bool rich = theme.colours >= 256;
    short colour = !theme.colours ? OWN
                   : !rich        ? role->of_eight
                   : theme.light  ? role->on_light
                                  : role->on_dark;
    struct look look = { .foreground = colour,
                         .background = OWN,
                         .bold = role->traits & BOLD || style & STYLE_BOLD,
                         .dim = role->traits & FAINT && !rich };
    if (role->traits & (FILLED | FILLED_DARK)) {
        look.background = colour;
        look.foreground = !theme.colours          ? OWN
                          : role->traits & FILLED ? (rich ? 16 : BLACK)
                          : rich                  ? 231
                                                  : WHITE;
        /* Without colour, the cursor and matches stand out as the frames that are not reversed. */
        look.reverse = !theme.colours && index != STYLE_FLAME_CURSOR && index != STYLE_MATCH;
        look.underline = !theme.colours && !look.reverse;
    }
    if (style & SHADE_MASK)
        add_shade(&look, theme, style & SHADE_MASK);
    return look;
}
