/* The counters that HotSpot keeps for jstat. Reading them runs no Java code. */
#pragma once

#include <stdint.h>

/* NULL if there is no such number, as with -XX:-UsePerfData. */
const volatile int64_t *perf_counter(const char *name);
