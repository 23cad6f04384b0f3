/* The probe that the Probes tab is on. Its chart, subjects, events and trees all follow it. */
#pragma once

#include "ui/screen.h"

/* The name of a chart that shows that probe's rate. */
#define CHART_PROBE_RATE "Probe rate"

/* `name` is that of a probe, or of a table that no probe fills. */
void probe_select(struct screen *screen, const char *name);
