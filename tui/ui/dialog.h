/* A box over the screen: some text, then perhaps a list to choose from. */
#pragma once

#include "ui/page.h"
#include "ui/table.h"

struct dialog_item {
    char label[96];
    char value[32];
    unsigned value_style;
    char note[128];
    size_t id;
};

/* A zeroed dialog is empty. */
struct dialog {
    char title[128];
    int width; /* inside its border */
    struct page text;
    ARRAY(struct dialog_item) items;
    struct table table;
};

/* Empties it, for filling again, and fits the wanted width into the area. The cursor stays. */
void dialog_begin(struct dialog *dialog, struct rect area, int width);
void dialog_release(struct dialog *dialog);
void dialog_title(struct dialog *dialog, const char *title);
void dialog_say(struct dialog *dialog, unsigned style, const char *text);
void dialog_offer(struct dialog *dialog, size_t id, const char *label, const char *value,
                  unsigned value_style, const char *note);
void dialog_draw(struct dialog *dialog, struct canvas *canvas, struct rect area);
/* Moves or scrolls, and returns the item that the command chooses, or NULL. */
const struct dialog_item *dialog_act(struct dialog *dialog, struct command command);
