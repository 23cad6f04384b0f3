#pragma once

#include "control/commands.h"

extern const struct parameter add_probe_parameters[], add_probe_reply[], add_message_parameters[];

enum http_status get_probe_activity_modes(struct call *call);
enum http_status set_probe_activity_modes(struct call *call);
enum http_status add_probe(struct call *call);
enum http_status add_message(struct call *call);
