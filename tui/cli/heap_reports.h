/* What `report heap`, `report histogram` and `report leaks` do besides printing. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct heap_request {
    const char *target;
    const char *baseline; /* or NULL */
    size_t top;           /* 0 unless the user chose */
    bool inspect, json;
};

/* Prints the report or the failure, and returns an exit status. */
int heap_report_run(const struct heap_request *request);
/* Has a running JVM take a histogram. Does nothing for a snapshot. */
bool histogram_request(const char *target, bool garbage, struct error *error);
/* Has a running JVM confirm its leaks and find what holds them, if that fits the pause. */
bool leaks_request(const char *target, int64_t max_pause, struct error *error);
