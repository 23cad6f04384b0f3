/* One command to an agent, and its answer. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "client/endpoint.h"

#include <json-c/json.h>

#define API_TIMEOUT (15 * SECOND)
#define API_NO_TIMEOUT 0 /* for commands as slow as a heap dump; connecting still has its limit */

/*
 * Blocks; any thread. `params` is borrowed and may be NULL. Returns the answer, to be freed with
 * json_object_put, or NULL with the agent's own message or the reason that it could not be asked.
 */
struct json_object *api_call(const struct endpoint *endpoint, const char *command, struct json_object *params,
                             int64_t timeout, struct error *error);
