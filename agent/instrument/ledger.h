/* What rewriting has done and cost since the agent started. Any thread. */
#pragma once

#include "base/json.h"

void ledger_rewrote(size_t methods, int64_t duration);
/* `method` is NULL for a whole class. Each is counted once, however often it is tried. */
void ledger_skipped(const char *class, const char *method, const char *reason);
void ledger_retransformed(size_t classes, int64_t duration);
/* Adds "rewriting" to the status, once there was any. */
void ledger_describe(json_object *status, size_t methods_hooked);
