/* Says whether a class may have been unloaded between two moments. Its methods' addresses can then mean
 * others. */
#pragma once

#include <stdint.h>

void unloading_init(void);
/* At the start of each collection. */
void unloading_may_follow(void);
/* Differs between two calls if one may have been. Safe in a signal handler. */
uint32_t unloading_epoch(void);
