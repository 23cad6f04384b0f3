/* Reads a history one segment at a time, for a reader that cannot afford to decode all of it. */
#pragma once

#include "recording/history.h"
#include "recording/recording.h"

/* The documents and the open segment, and for each sealed segment an empty one with its id and times. NULL on
 * failure. */
struct recording *outline_read(struct history *history, struct error *error);
/* Decodes the sealed segment that now has that id's data, in place of the empty ones that it covers. *filled
 * is NULL if the history has let it go. */
bool outline_fill(struct history *history, struct recording *outline, uint64_t id, struct segment **filled,
                  struct error *error);
/* Frees the segment, and leaves an empty one in its place. Returns false when memory runs out. */
bool outline_empty(struct recording *outline, struct segment *segment);
