#include "analysis/liveness.h"

#include <stdio.h>
#include <string.h>

bool kind_is_census(const char *kind)
{
    return !strcmp(kind, KIND_LIVE);
}

struct range kind_range(const struct recording *recording, const char *kind, struct range range)
{
    if (!kind_is_census(kind))
        return range;
    uint32_t channel = recording_channel(recording, CHANNEL_SAMPLES, kind);
    for (size_t i = recording->segments.count; i-- > 0;) {
        size_t count;
        const struct sample *samples = range_samples(segment_track(recording->segments.items[i], channel),
                                                     (struct range){ RANGE_ALL.from, range.to }, &count);
        if (count)
            return (struct range){ samples[count - 1].time, samples[count - 1].time + 1 };
    }
    return (struct range){ 0, 0 };
}

static json_object *part(const struct recording *recording, const char *name)
{
    return json_get(recording_document(recording, DOCUMENT_LIVENESS), name);
}

enum precision allocation_precision(const struct recording *recording, const char *kind)
{
    bool watched = !strcmp(kind, KIND_LIVE) || !strcmp(kind, KIND_COLLECTED);
    if (!watched && strcmp(kind, KIND_ALLOC))
        return PRECISION_SAMPLED;
    json_object *estimated = json_get(recording_document(recording, "status"), "allocationEstimated");
    return !estimated || json_object_get_boolean(estimated) ||
                   (watched && json_object_get_boolean(part(recording, "thinned")))
               ? PRECISION_ESTIMATED
               : PRECISION_EXACT;
}

const char *estimate_title(const char *kind)
{
    return kind_is_census(kind)        ? "live objects (estimated)"
           : !strcmp(kind, KIND_ALLOC) ? "allocation (estimated)"
                                       : "collected objects (estimated)";
}

/* A damaged file's figures must not overflow a sum or a difference. */
static int64_t figure(json_object *object, const char *key)
{
    return MIN(MAX(json_get_int(object, key), 0), FORMAT_MAX_TIME);
}

struct liveness_summary liveness_summary(const struct recording *recording)
{
    json_object *document = recording_document(recording, DOCUMENT_LIVENESS);
    return (struct liveness_summary){ json_get(document, "from"),
                                      json_get_bool(document, "watched"),
                                      { figure(document, "from"), json_get(document, "to")
                                                                      ? figure(document, "to")
                                                                      : recording_end(recording) },
                                      figure(document, "collected"),
                                      figure(document, "fullyCollected") };
}

static struct objects objects_of(json_object *row, const char *prefix)
{
    char bytes[32], count[32];
    snprintf(bytes, sizeof bytes, "%sBytes", prefix);
    snprintf(count, sizeof count, "%sObjects", prefix);
    return (struct objects){ figure(row, bytes), figure(row, count) };
}

size_t recorded_classes_count(const struct recording *recording, bool by_package)
{
    return json_length(part(recording, by_package ? "packages" : "classes"));
}

static struct recorded_class recorded_class_of(json_object *row)
{
    return (struct recorded_class){
        json_get_text(row, "name"),         objects_of(row, "allocated"), objects_of(row, "live"),
        objects_of(row, "collected"),       figure(row, "samples"),       figure(row, "ageTenths"),
        figure(row, "survivingGenerations")
    };
}

struct recorded_class recorded_class_get(const struct recording *recording, bool by_package, size_t index)
{
    return recorded_class_of(
        json_object_array_get_idx(part(recording, by_package ? "packages" : "classes"), index));
}

struct recorded_class generation_class(const struct generation_row *generation, size_t index)
{
    return recorded_class_of(json_object_array_get_idx(generation->classes, index));
}

size_t generations_count(const struct recording *recording)
{
    return json_length(part(recording, "generations"));
}

struct generation_row generation_get(const struct recording *recording, size_t index)
{
    json_object *row = json_object_array_get_idx(part(recording, "generations"), index);
    return (struct generation_row){ figure(row, "number"), json_get_text(row, "description"),
                                    figure(row, "from"), objects_of(row, "live"), json_get(row, "classes") };
}

size_t leaks_count(const struct recording *recording)
{
    return json_length(part(recording, "leaks"));
}

const char *member_brief_name(const char *name)
{
    const char *last = strrchr(name, '.');
    const char *before = last ? memrchr(name, '.', (size_t)(last - name)) : NULL;
    return before ? before + 1 : name;
}

size_t leaks_confirmed(const struct recording *recording)
{
    size_t count = 0;
    while (count < leaks_count(recording) && leak_get(recording, count).confirmed)
        count++;
    return count;
}

struct leak leak_get(const struct recording *recording, size_t index)
{
    json_object *row = json_object_array_get_idx(part(recording, "leaks"), index),
                *path = json_get(row, "path");
    const char *site = json_get_text(row, "site");
    return (struct leak){ .class_name = json_get_text(row, "class"),
                          .site = site,
                          .rate = figure(row, "rate"),
                          .rate_error = figure(row, "rateError"),
                          .live = { figure(row, "bytes"), figure(row, "objects") },
                          .samples = figure(row, "samples"),
                          .since = figure(row, "since"),
                          .confirmed = json_get_bool(row, "confirmed"),
                          .stack = json_get(row, "stack"),
                          .path = json_get(path, "steps"),
                          .holder = json_get_text(path, "holder") };
}

double leak_margin(const struct leak *leak)
{
    return MIN((double)leak->rate_error / (double)MAX(leak->rate, 1), 1);
}

void leak_describe(const struct recording *recording, const struct leak *leak, char *text, size_t size)
{
    snprintf(text, size, "%s in %s objects, born evenly since %s, still live (%s samples).%s",
             format_bytes(leak->live.bytes).text, format_count(leak->live.count).text,
             time_on_clock(recording, leak->since, 0).text, format_count(leak->samples).text,
             leak->confirmed ? "" : " They may be garbage: no full collection has looked at them.");
}

void leaks_explain_none(const struct recording *recording, const char **headline, const char **detail)
{
    struct liveness_summary summary = liveness_summary(recording);
    if (!summary.recorded) {
        *headline = "Allocations were not recorded";
        *detail = "Leaks are found by watching which recorded objects survive.";
    } else if (!summary.watched) {
        *headline = "Objects were only counted";
        *detail = "Any other mode of allocation recording watches which survive.";
    } else if (!summary.collected) {
        *headline = "Too early to tell";
        *detail = "No garbage was collected since allocation recording began.";
    } else if (leaks_count(recording)) {
        *headline = "No leak is confirmed";
        *detail = "Objects pile up, but only a full collection tells a leak from promoted garbage.";
    } else {
        *headline = "No leak found";
        *detail = "Nowhere do survivors pile up steadily. A slow leak takes longer to show.";
    }
}
