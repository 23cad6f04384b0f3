/* --mapping and --baseline-mapping. The files stay open until the program ends. */
#pragma once

#include "cli/cli.h"
#include "recording/mapping.h"

enum mapping_role { MAPPING_OF_TARGET, MAPPING_OF_BASELINE, MAPPING_ROLES };

/* A group for a subcommand's options. */
extern const struct cli_option mapping_options[];

/* Also hands them to the reader of heap dumps. A second call does nothing. */
bool mappings_open(struct error *error);
/* NULL if none was given. */
const struct mapping *mappings_get(enum mapping_role role);
void mappings_apply(struct recording *recording, enum mapping_role role);
