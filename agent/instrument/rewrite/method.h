/* Puts hooks into one method. */
#pragma once

#include "instrument/rewrite/calls.h"
#include "instrument/rewrite/code.h"

/* Appends the body of the new Code attribute. On failure, part of one may have been appended. An empty result
 * that is no failure means that the hooks have no call to make here. */
bool method_rewrite(struct calls *calls, const struct code *code, struct buffer *out, struct error *error);
