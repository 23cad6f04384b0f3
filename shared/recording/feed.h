/* One reader's place in a history: the source of a stream's or a snapshot's bytes. It yields the documents
 * and the open segment, then sealed segments newest first, and always puts what is new ahead of the rest.
 * It holds no data, so a stalled reader costs nothing. Any one thread may use it; it locks the history. */
#pragma once

#include "base/buffer.h"

struct feed;
struct history;

/* Leaves out the segments before `from`. NULL when memory runs out. */
struct feed *feed_open(struct history *history, uint64_t from);
/* Appends the next records, a few hundred KB at most. Returns false if there is nothing for now. */
bool feed_next(struct feed *feed, struct buffer *out);
/* Whether it has yielded all that the history held at one moment, as a complete snapshot must. */
bool feed_caught_up(const struct feed *feed);
void feed_close(struct feed *feed);
