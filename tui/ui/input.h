/* Turns the terminal's bytes into keys and mouse reports. Curses cannot: most terminfo entries declare a
 * mouse encoding that ends at column 223, and none reports drags. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A key below 256 is the byte that was typed. */
enum key {
    INPUT_NOTHING,
    INPUT_TAB = '\t',
    INPUT_ENTER = '\r',
    INPUT_ESCAPE = 27,
    INPUT_BACKSPACE = 127,
    INPUT_UP = 256,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_FAR_LEFT,
    INPUT_FAR_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_BACK_TAB,
    INPUT_F1,
    INPUT_DARK_BACKGROUND, /* the terminal's answer when asked for its colour */
    INPUT_LIGHT_BACKGROUND,
    INPUT_PRESS, /* this one and the rest have a position */
    INPUT_DRAG,
    INPUT_RELEASE,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
};

#define INPUT_CONTROL(letter) ((letter)&0x1f)

struct input {
    int key;
    int x, y;
};

/* Applies a key to a line that is being typed: a character, Backspace, or Ctrl-U and Esc, which empty it. */
void input_edit(char *text, size_t size, int key);

/* Returns the number of bytes used. That is 0 for the start of a sequence, unless `final` says that no more
 * is coming. A sequence that means nothing to us yields INPUT_NOTHING. */
size_t input_decode(const uint8_t *bytes, size_t length, bool final, struct input *input);
