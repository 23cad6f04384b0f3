/* Reading and changing probes' modes. */
#pragma once

#include "control/commands.h"

enum http_status get_probe_activity_modes(struct call *call);
enum http_status set_probe_activity_modes(struct call *call);
