/* As much of an agent's history as answers one query. It decodes only the segments in range, one after
 * another, so its memory does not grow with the length of the range.
 *
 *     excerpt_open      gives a recording with documents and times, against which to parse the query;
 *     excerpt_read_...  then makes the analyzer answer that query, and no other. */
#pragma once

#include "analysis/profile.h"
#include "analysis/threads.h"

struct history;

struct excerpt {
    struct history *history;
    struct recording *recording;
    struct analyzer *analyzer;
    struct thread_sums thread_sums; /* of the segments that were let go */
};

bool excerpt_open(struct excerpt *excerpt, struct history *history, struct error *error);
/* Follows every excerpt_open. */
void excerpt_close(struct excerpt *excerpt);

bool excerpt_read_stacks(struct excerpt *excerpt, const struct query *query, struct error *error);
bool excerpt_read_threads(struct excerpt *excerpt, const struct query *query, struct error *error);
