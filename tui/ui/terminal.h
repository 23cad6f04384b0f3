/* The real terminal. This is the one module that talks to curses. */
#pragma once

#include "base/error.h"
#include "ui/canvas.h"
#include "ui/input.h"

struct terminal;

bool terminal_check(struct error *error);
/* One at a time. Until it is closed, whatever is written to stderr is held back. */
struct terminal *terminal_open(struct error *error);
void terminal_close(struct terminal *terminal);

/* The user's wishes for the display, first as the environment suggests them. The caller may change them. */
struct display *terminal_display(struct terminal *terminal);

/* Returns a blank canvas of the terminal's present size. */
struct canvas *terminal_begin_frame(struct terminal *terminal);
/* Sends what differs from the last frame, and returns about how many bytes that took. */
size_t terminal_end_frame(struct terminal *terminal);

/* The last frame that was sent, for what its mouse targets mean. */
const struct canvas *terminal_shown(const struct terminal *terminal);

/* Waits for input, a signal, the timeout (microseconds) or `other_fd`, which may be -1. Returns false once
 * the terminal is gone or a signal has asked us to end. */
bool terminal_wait(struct terminal *terminal, int other_fd, int64_t timeout);
/* Takes the next input that has arrived. A new size or a return from Ctrl-Z comes as INPUT_NOTHING. */
bool terminal_next(struct terminal *terminal, struct input *input);
