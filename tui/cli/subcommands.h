/* The subcommands, in the order of the help. A row NAME stands for `NAME_subcommand` in tui/cli/NAME.c. */
#pragma once

#include "cli/cli.h"

// clang-format off
#define SUBCOMMANDS(ROW) \
    ROW(demo) \
    ROW(run) \
    ROW(ps) \
    ROW(attach) \
    ROW(detach) \
    ROW(record) \
    ROW(report) \
    ROW(export) \
    ROW(ctl) \
    ROW(download) \
    ROW(token) \
    ROW(agent_path) \
    /* end of the list */
// clang-format on

#define DECLARE_SUBCOMMAND(name) extern const struct subcommand name##_subcommand;
SUBCOMMANDS(DECLARE_SUBCOMMAND)
#undef DECLARE_SUBCOMMAND

/* `jspike [TARGET]`: what runs when no subcommand is named. */
extern const struct subcommand open_subcommand;
