/* The counters that HotSpot keeps for jstat. Reading them runs no Java code. */
#pragma once

#include <stdint.h>

/* -1 if there is no such number, as with -XX:-UsePerfData. */
int64_t perf_counter(const char *name);
