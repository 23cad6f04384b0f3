/* Fetches a file that an agent wrote. */
#pragma once

#include "base/progress.h"
#include "client/endpoint.h"

#include <limits.h>

/* `remote` is its path or name at the JVM. It gets that name in `folder`, with a number if that is taken, and
 * is complete or absent. Blocks; any thread. */
bool download(const struct endpoint *endpoint, const char *remote, const char *folder, char path[PATH_MAX],
              struct progress *progress, struct error *error);
