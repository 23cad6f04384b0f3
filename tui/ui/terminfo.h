/* A terminal description for hosts that have none for the user's TERM. */
#pragma once

#include "base/buffer.h"

#define TERMINFO_BUILT_IN "jspike-256color"

/* Appends the description in the form that curses accepts as the value of TERMINFO. */
void terminfo_built_in(struct buffer *out);
