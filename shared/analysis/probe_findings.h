/* Internal. What probes and exception profiling add to the findings. */
#pragma once

#include "analysis/findings.h"

/* Returns false when memory runs out. */
bool probe_findings_add(const struct recording *recording, struct range range, struct findings *findings);
