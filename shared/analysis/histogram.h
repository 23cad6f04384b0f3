/* The class histogram that the agent took last. */
#pragma once

#include "recording/recording.h"

#define HISTOGRAM_COMMAND "captureClassHistogram"

struct histogram_row {
    const char *name;
    int64_t count, bytes;
    int64_t count_change, bytes_change; /* since the previous histogram of its kind */
};

/* Borrows from the recording until that changes. */
struct histogram {
    bool taken, compared, live;
    int64_t time, previous_time, duration;
    struct histogram_row all;
    size_t count;
    json_object *classes;
};

struct histogram histogram_get(const struct recording *recording);
/* The largest come first. */
struct histogram_row histogram_row(const struct histogram *histogram, size_t index);
/* "live" or "including garbage". */
const char *histogram_label(const struct histogram *histogram);
