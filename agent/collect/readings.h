/* Each series' latest point and running total, for those who ask without reading the history. Any thread. */
#pragma once

#include "recording/model.h"

enum { READING_NAME_BYTES = 96 };

struct reading {
    char series[READING_NAME_BYTES];
    const char *unit;
    struct point latest;
    double total; /* each value times its span in seconds: of a rate, the amount so far */
};

void readings_note(const struct channel *series, struct point point);
/* In the order of their first points. `visit` must not note any. */
void readings_each(void (*visit)(void *context, const struct reading *reading), void *context);
