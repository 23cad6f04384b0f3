/* A costly mode that a screen starts must not outlive it. A stream may name a lease when it opens, and a
 * command whose row has an `undo` may name the same one: the undo then runs when the last such stream closes.
 * A later command with the same undo takes the mode over, with its own lease or with none. */
#pragma once

#include "control/commands.h"

#define LEASE_PARAMETER                                                                                      \
    {                                                                                                        \
        "lease", json_type_int,                                                                              \
            "ends the mode when the stream that was opened with ?lease=N closes; by default the mode stays " \
            "on"                                                                                             \
    }

/* Server thread. A lease of 0 is none. */
void leases_stream_opened(uint64_t lease);
void leases_stream_closed(uint64_t lease);
/* Runs a command that has an undo. */
enum http_status leases_run(const struct command *command, struct call *call);
