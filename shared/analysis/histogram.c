#include "analysis/histogram.h"

#include "recording/format.h"

/* A document may come from any file, and sums and differences of these must not overflow. */
static int64_t bounded(json_object *json, const char *key)
{
    return MAX(MIN(json_get_int(json, key), FORMAT_MAX_TIME), -FORMAT_MAX_TIME);
}

static struct histogram_row row_of(json_object *json)
{
    return (struct histogram_row){ json_get_text(json, "name"), bounded(json, "count"),
                                   bounded(json, "bytes"), bounded(json, "countChange"),
                                   bounded(json, "bytesChange") };
}

struct histogram histogram_get(const struct recording *recording)
{
    json_object *json = recording_document(recording, "histogram"), *classes = json_get(json, "classes");
    return (struct histogram){
        .taken = json,
        .compared = json_get(json, "previousTime"),
        .live = json_get_bool(json, "live"),
        .time = bounded(json, "time"),
        .previous_time = bounded(json, "previousTime"),
        .duration = bounded(json, "duration"),
        .all = row_of(json),
        .count = json_length(classes),
        .classes = classes,
    };
}

struct histogram_row histogram_row(const struct histogram *histogram, size_t index)
{
    return row_of(json_object_array_get_idx(histogram->classes, index));
}

const char *histogram_label(const struct histogram *histogram)
{
    return histogram->live ? "live" : "including garbage";
}
