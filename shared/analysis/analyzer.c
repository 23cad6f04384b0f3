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

static void cache_empty(struct slice_cache *cache)
{
    for (size_t i = 0; i < cache->slices.count; i++)
        slice_unref(cache->slices.items[i]);
    array_release(&cache->slices);
}

static void cache_free(struct slice_cache *cache)
{
    if (!cache)
        return;
    cache_empty(cache);
    lens_release(&cache->lens);
    free(cache);
}

void analyzer_free(struct analyzer *analyzer)
{
    if (!analyzer)
        return;
    for (size_t i = 0; i < CACHED_QUERIES; i++)
        cache_free(analyzer->caches[i]);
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
            cache_empty(cache);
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
        cache_free(caches[at]);
    }
    memmove(caches + 1, caches, at * sizeof *caches);
    caches[0] = cache;
    if (!lens_update(&cache->lens))
        cache_empty(cache);
    drop_outdated_slices(cache, analyzer->recording);
    return cache->lens.failed ? NULL : cache;
}

static struct slice *cached_slice(const struct slice_cache *cache, const struct segment *segment)
{
    for (size_t i = 0; i < cache->slices.count; i++)
        if (cache->slices.items[i]->version == segment->version)
            return cache->slices.items[i];
    return NULL;
}

/* Returns a new reference. */
static struct slice *whole_slice(struct analyzer *analyzer, struct slice_cache *cache,
                                 const struct segment *segment)
{
    struct slice *slice = cached_slice(cache, segment);
    if (!slice) {
        trim_earlier_queries(analyzer);
        slice = slice_new(analyzer->slicer, &cache->lens, segment, RANGE_ALL);
        if (!slice || !array_push(&cache->slices, slice))
            return slice;
    }
    slice->references++;
    return slice;
}

bool analyzer_prepare(struct analyzer *analyzer, const struct query *query)
{
    const struct recording *recording = analyzer->recording;
    struct slice_cache *cache = kind_is_census(query->kind) ? NULL : cache_for(analyzer, query);
    for (size_t i = recording->segments.count; cache && i-- > 0;) {
        const struct segment *segment = recording->segments.items[i];
        if (!segment->sealed || cached_slice(cache, segment) ||
            !range_length(weights_extent(&cache->lens, segment)))
            continue;
        struct slice *slice = whole_slice(analyzer, cache, segment);
        if (slice)
            slice_unref(slice);
        return cached_slice(cache, segment);
    }
    return false;
}

bool analyzer_collect(struct analyzer *analyzer, const struct query *query, struct range range, bool baseline,
                      struct profile_parts *parts)
{
    const struct recording *recording = analyzer->recording;
    struct slice_cache *cache = cache_for(analyzer, query);
    if (!cache || !array_reserve(&parts->all, parts->all.count + recording->segments.count + 1))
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
        struct range extent = weights_extent(&cache->lens, segment);
        int64_t overlap = range_length(range_overlap(range, extent));
        if (!overlap)
            continue;
        struct slice *slice = overlap == range_length(extent)
                                  ? whole_slice(analyzer, cache, segment)
                                  : slice_new(analyzer->slicer, &cache->lens, segment, range);
        if (!slice)
            return false;
        parts->all.items[parts->all.count++] = (struct part){ slice, baseline };
        parts->thinned |= segment->thinning > 0;
    }
    return true;
}
