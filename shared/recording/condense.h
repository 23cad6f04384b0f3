/* Writes sealed segments again, smaller: without what was cleared, thinned, or merged into one. */
#pragma once

#include "recording/recording.h"

struct condensing {
    unsigned thinning; /* the result's level */
    bool halve;        /* merge neighbouring samples in pairs, keeping their weight */
    bool profile_only; /* keep samples and thread states, but no series or events */
    uint64_t first_id; /* the lowest id that the result replaces */
};

/* Appends one sealed record that stands for all of the recording's segments. */
bool condense(const struct recording *recording, const struct condensing *how, struct buffer *out);
