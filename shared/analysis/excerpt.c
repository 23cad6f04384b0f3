#include "analysis/excerpt.h"

#include "analysis/analyzer.h"
#include "analysis/digest.h"
#include "analysis/liveness.h"
#include "base/clock.h"
#include "recording/outline.h"

/* A segment's samples may lie a little outside its own times. */
#define MARGIN (2 * SECOND)

/* The range's last ones stay, for the threads' stacks and for how long they have kept them. */
enum { WHOLE_THREAD_SEGMENTS = 3 };

bool excerpt_open(struct excerpt *excerpt, struct history *history, struct error *error)
{
    *excerpt = (struct excerpt){ history, outline_read(history, error) };
    return excerpt->recording &&
           ((excerpt->analyzer = analyzer_new(excerpt->recording)) || fail(error, "out of memory"));
}

void excerpt_close(struct excerpt *excerpt)
{
    array_release(&excerpt->thread_sums);
    analyzer_free(excerpt->analyzer);
    recording_free(excerpt->recording);
}

/* Goes through a range's segments, newest first. */
struct cursor {
    struct range range; /* what is still to be read of it */
    uint64_t below;     /* an id */
    struct segment *segment;
    bool failed;
};

static bool step(struct excerpt *excerpt, struct cursor *cursor, struct error *error)
{
    struct recording *recording = excerpt->recording;
    for (size_t at = recording->segments.count; at-- > 0;) {
        struct segment *segment = cursor->segment = recording->segments.items[at];
        int64_t end = segment->end;
        if (segment->id >= cursor->below || segment->start - MARGIN >= cursor->range.to ||
            end + MARGIN < cursor->range.from)
            continue;
        cursor->below = segment->id;
        if (segment->sealed)
            cursor->failed = !outline_fill(excerpt->history, recording, segment->id, &cursor->segment, error);
        if (cursor->failed)
            return false;
        if (!cursor->segment)
            continue;
        /* The history has just merged it with one that was read already. */
        if (cursor->segment->id != cursor->below)
            cursor->range.to = MIN(cursor->range.to, end);
        return true;
    }
    return false;
}

bool excerpt_read_stacks(struct excerpt *excerpt, const struct query *query, struct error *error)
{
    struct analyzer *analyzer = excerpt->analyzer;
    bool census = kind_is_census(query->kind), found = false;
    struct cursor cursor = { { census ? RANGE_ALL.from : query->range.from, query->range.to }, UINT64_MAX };
    struct lens lens;
    lens_init(&lens, excerpt->recording, analyzer->labels, query);
    bool done = (analyzer->digest = calloc(1, sizeof *analyzer->digest));
    while (done && !found && step(excerpt, &cursor, error)) {
        struct range range =
            kind_range(excerpt->recording, query->kind, census ? query->range : cursor.range);
        found = census && range_length(range);
        lens_update(&lens);
        done = !lens.failed && digest_add(analyzer->digest, &lens, cursor.segment, range) &&
               outline_empty(excerpt->recording, cursor.segment);
    }
    lens_release(&lens);
    if (done)
        digest_finish(analyzer->digest);
    return done ? !cursor.failed : fail(error, "out of memory");
}

bool excerpt_read_threads(struct excerpt *excerpt, const struct query *query, struct error *error)
{
    struct cursor cursor = { query->range, UINT64_MAX };
    for (size_t count = 1; step(excerpt, &cursor, error); count++)
        if (count > WHOLE_THREAD_SEGMENTS &&
            !(threads_sum(excerpt->recording, cursor.segment, cursor.range, &excerpt->thread_sums) &&
              outline_empty(excerpt->recording, cursor.segment)))
            return fail(error, "out of memory");
    return !cursor.failed;
}
