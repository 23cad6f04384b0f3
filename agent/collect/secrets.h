/* Keeps what looks like a secret out of recordings. */
#pragma once

#include "base/buffer.h"

/* Appends an argument with its secrets masked. `*secret_follows` carries from one argument to the next, for
 * forms such as "--password hunter2"; start with false. */
void secrets_mask(const char *argument, bool *secret_follows, struct buffer *out);
