/* The command table, as an OpenAPI description. */
#pragma once

#include "control/commands.h"

enum http_status get_open_api(struct call *call);
