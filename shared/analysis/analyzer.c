#include "analysis/analyzer.h"

#include "analysis/digest.h"
#include "analysis/liveness.h"

#include <string.h>

/* The last two queries keep their slices whatever their size, and earlier ones within this. */
#define EARLIER_QUERIES_BYTES ((size_t)64 << 20)

struct analyzer *analyzer_new(const struct recording *recording)
{
    struct analyzer *analyzer = calloc(1, sizeof *analyzer);
    if (!analyzer || !(analyzer->slicer = slicer_new())) {
        free(analyzer);
        return NULL;
    }
    analyzer->recording = recording;
    analyzer->labels = &analyzer->own_labels;
    return analyzer;
}

struct analyzer *analyzer_new_beside(struct analyzer *first, const struct recording *recording)
{
    struct analyzer *analyzer = analyzer_new(recording);
    if (analyzer)
        analyzer->labels = first->labels;
    return analyzer;
}

const struct recording *analyzer_recording(const struct analyzer *analyzer)
{
    return analyzer->recording;
}

/* To give back all of a query's memory at once would hold up a key. Returns false if none was left. */
static bool free_one_retired(struct analyzer *analyzer)
{
    if (!analyzer->retired.count)
        return false;
    slice_unref(analyzer->retired.items[--analyzer->retired.count]);
    return true;
}

static void cache_empty(struct analyzer *analyzer, struct slice_cache *cache)
{
    for (size_t i = 0; i < cache->slices.count; i++)
        if (!array_push(&analyzer->retired, cache->slices.items[i]))
            slice_unref(cache->slices.items[i]);
    array_release(&cache->slices);
    for (size_t i = 0; i < CACHED_EDGES && cache->edges[i]; i++) {
        slice_unref(cache->edges[i]);
        cache->edges[i] = NULL;
    }
    if (analyzer->preparing.cache == cache)
        analyzer->preparing.cache = NULL;
}

static void cache_free(struct analyzer *analyzer, struct slice_cache *cache)
{
    if (!cache)
        return;
    cache_empty(analyzer, cache);
    lens_release(&cache->lens);
    free(cache);
}

void analyzer_free(struct analyzer *analyzer)
{
    if (!analyzer)
        return;
    for (size_t i = 0; i < CACHED_QUERIES; i++)
        cache_free(analyzer, analyzer->caches[i]);
    while (free_one_retired(analyzer))
        continue;
    array_release(&analyzer->retired);
    slicer_free(analyzer->preparing.slicer);
    slicer_free(analyzer->slicer);
    if (analyzer->digest)
        digest_release(analyzer->digest);
    free(analyzer->digest);
    labels_release(&analyzer->own_labels);
    array_release(&analyzer->causes);
    threads_release(&analyzer->threads);
    free(analyzer);
}

static void drop_outdated_slices(struct slice_cache *cache, const struct recording *recording)
{
    size_t kept = 0;
    for (size_t i = 0; i < cache->slices.count; i++) {
        struct slice *slice = cache->slices.items[i];
        bool current = false;
        for (size_t s = 0; s < recording->segments.count && !current; s++)
            current = recording->segments.items[s]->version == slice->version;
        if (current)
            cache->slices.items[kept++] = slice;
        else
            slice_unref(slice);
    }
    cache->slices.count = kept;
}

static void trim_earlier_queries(struct analyzer *analyzer)
{
    size_t bytes = 0;
    for (size_t i = 2; i < CACHED_QUERIES && analyzer->caches[i]; i++) {
        struct slice_cache *cache = analyzer->caches[i];
        for (size_t s = 0; s < cache->slices.count; s++)
            bytes += cache->slices.items[s]->bytes;
        if (bytes > EARLIER_QUERIES_BYTES)
            cache_empty(analyzer, cache);
    }
}

static struct slice_cache *cache_for(struct analyzer *analyzer, const struct query *query)
{
    struct slice_cache **caches = analyzer->caches;
    size_t at = 0;
    while (at + 1 < CACHED_QUERIES && caches[at] && !lens_serves(&caches[at]->lens, query))
        at++;
    struct slice_cache *cache = caches[at];
    if (!cache || !lens_serves(&cache->lens, query)) {
        if (!(cache = calloc(1, sizeof *cache)))
            return NULL;
        lens_init(&cache->lens, analyzer->recording, analyzer->labels, query);
        cache_free(analyzer, caches[at]);
    }
    memmove(caches + 1, caches, at * sizeof *caches);
    caches[0] = cache;
    return cache;
}

static bool cache_update(struct analyzer *analyzer, struct slice_cache *cache)
{
    if (!lens_update(&cache->lens))
        cache_empty(analyzer, cache);
    drop_outdated_slices(cache, analyzer->recording);
    return !cache->lens.failed;
}

static bool same_range(struct range a, struct range b)
{
    return a.from == b.from && a.to == b.to;
}

/* What to ask of the segment for this range: all, a part, or with an empty result nothing. */
static struct range cut_of(const struct slice_cache *cache, const struct segment *segment, struct range range)
{
    struct range extent = weights_extent(&cache->lens, segment), cut = range_overlap(range, extent);
    return range_length(cut) && same_range(cut, extent) ? RANGE_ALL : cut;
}

static struct slice *cached_slice(const struct slice_cache *cache, const struct segment *segment,
                                  struct range cut)
{
    bool whole = same_range(cut, RANGE_ALL);
    struct slice *const *slices = whole ? cache->slices.items : cache->edges;
    for (size_t i = 0; i < (whole ? cache->slices.count : CACHED_EDGES) && slices[i]; i++)
        if (slices[i]->version == segment->version && same_range(slices[i]->range, cut))
            return slices[i];
    return NULL;
}

/* Takes a reference of its own. */
static bool keep_slice(struct analyzer *analyzer, struct slice_cache *cache, struct slice *slice)
{
    if (same_range(slice->range, RANGE_ALL)) {
        trim_earlier_queries(analyzer);
        if (!array_push(&cache->slices, slice))
            return false;
    } else {
        if (cache->edges[CACHED_EDGES - 1])
            slice_unref(cache->edges[CACHED_EDGES - 1]);
        memmove(cache->edges + 1, cache->edges, (CACHED_EDGES - 1) * sizeof *cache->edges);
        cache->edges[0] = slice;
    }
    slice->references++;
    return true;
}

/* Returns a new reference. */
static struct slice *take_slice(struct analyzer *analyzer, struct slice_cache *cache,
                                const struct segment *segment, struct range cut)
{
    struct slice *slice = cached_slice(cache, segment, cut);
    if (slice) {
        slice->references++;
        return slice;
    }
    while (free_one_retired(analyzer))
        continue;
    if ((slice = slice_new(analyzer->slicer, &cache->lens, segment, cut)) && same_range(cut, RANGE_ALL))
        keep_slice(analyzer, cache, slice);
    return slice;
}

/* One step towards the slice. Returns false to leave it to analyzer_collect. */
static bool prepare_slice(struct analyzer *analyzer, struct slice_cache *cache, const struct segment *segment,
                          struct range cut)
{
    struct preparation *job = &analyzer->preparing;
    if (job->cache != cache || job->version != segment->version || !same_range(job->range, cut)) {
        /* On a starved machine the open segment could grow sooner than its slice, time after time. */
        bool overtaken =
            job->cache == cache && job->open && !segment->sealed && job->version != segment->version;
        job->cache = NULL;
        if (overtaken || (!job->slicer && !(job->slicer = slicer_new())) ||
            !slicer_begin(job->slicer, &cache->lens, segment, cut))
            return false;
        *job = (struct preparation){ job->slicer, cache, segment->version, cut, !segment->sealed };
    }
    struct slice *slice;
    if (slicer_step(job->slicer, &slice))
        return true;
    job->cache = NULL;
    bool kept = slice && keep_slice(analyzer, cache, slice);
    if (slice)
        slice_unref(slice);
    return kept && segment->sealed;
}

static bool prepare(struct analyzer *analyzer, const struct query *query, struct range range, bool open_too)
{
    const struct recording *recording = analyzer->recording;
    struct slice_cache *cache = kind_is_census(query->kind) ? NULL : cache_for(analyzer, query);
    if (free_one_retired(analyzer) || (cache && lens_prepare(&cache->lens)))
        return true;
    if (!cache || !cache_update(analyzer, cache))
        return false;
    size_t edges = 0; /* a range and its baseline must both fit */
    for (size_t i = 0; i < recording->segments.count; i++) {
        const struct segment *segment = recording->segments.items[i];
        struct range cut = cut_of(cache, segment, range);
        if (!range_length(cut) || (!segment->sealed && !open_too) ||
            (!same_range(cut, RANGE_ALL) && ++edges > CACHED_EDGES / 2))
            continue;
        if (!cached_slice(cache, segment, cut))
            return prepare_slice(analyzer, cache, segment, cut);
    }
    return false;
}

bool analyzer_prepare(struct analyzer *analyzer, const struct query *query)
{
    return prepare(analyzer, query, query->range, true);
}

bool analyzer_prepare_ahead(struct analyzer *analyzer, const struct query *query)
{
    return prepare(analyzer, query, RANGE_ALL, false);
}

bool analyzer_collect(struct analyzer *analyzer, const struct query *query, struct range range, bool baseline,
                      struct profile_parts *parts)
{
    const struct recording *recording = analyzer->recording;
    struct slice_cache *cache = cache_for(analyzer, query);
    if (!cache || !cache_update(analyzer, cache) ||
        !array_reserve(&parts->all, parts->all.count + recording->segments.count + 1))
        return false;
    if (analyzer->digest) {
        struct slice *slice = slice_of_digest(analyzer->slicer, &cache->lens, analyzer->digest);
        if (slice)
            parts->all.items[parts->all.count++] = (struct part){ slice, baseline };
        parts->thinned = analyzer->digest->thinned;
        return slice;
    }
    range = kind_range(recording, query->kind, range);
    for (size_t i = 0; i < recording->segments.count; i++) {
        const struct segment *segment = recording->segments.items[i];
        struct range cut = cut_of(cache, segment, range);
        if (!range_length(cut))
            continue;
        struct slice *slice = take_slice(analyzer, cache, segment, cut);
        if (!slice)
            return false;
        parts->all.items[parts->all.count++] = (struct part){ slice, baseline };
        parts->thinned |= segment->thinning > 0;
    }
    return true;
}
