#pragma once

#include "base/progress.h"

/* Does long work, with a line of progress on stderr if that is a terminal. Ctrl-C ends the program as usual.
 */
bool cli_watch(bool (*work)(void *, struct progress *, struct error *), void *context, struct error *error);
