#include "cli/mappings.h"

#include "heap/survey.h"

static const char *paths[MAPPING_ROLES];
static struct mapping *mappings[MAPPING_ROLES];

const struct cli_option mapping_options[] = {
    { "mapping", 0, "FILE", "undo obfuscation with ProGuard's or R8's mapping file",
      .text = &paths[MAPPING_OF_TARGET] },
    { "baseline-mapping", 0, "FILE", "the same for a baseline file from another build",
      .text = &paths[MAPPING_OF_BASELINE] },
    { 0 },
};

bool mappings_open(struct error *error)
{
    for (size_t role = 0; role < MAPPING_ROLES; role++)
        if (paths[role] && !mappings[role] && !(mappings[role] = mapping_open(paths[role], error)))
            return false;
    survey_use_mappings(mappings_get(MAPPING_OF_TARGET), mappings_get(MAPPING_OF_BASELINE));
    return true;
}

const struct mapping *mappings_get(enum mapping_role role)
{
    return mappings[role] ? mappings[role] : mappings[MAPPING_OF_TARGET];
}

void mappings_apply(struct recording *recording, enum mapping_role role)
{
    if (mappings_get(role))
        mapping_apply(mappings_get(role), recording);
}
