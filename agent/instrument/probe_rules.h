/* Which methods each built-in probe hooks. */
#pragma once

#include "instrument/hooks.h"

extern const struct hook_set database_hooks, servlet_hooks, http_client_hooks, file_hooks, socket_hooks,
    process_hooks, sync_hooks;
/* More for Databases, if an option asks for bound values. */
extern const struct hook_set bound_value_hooks;
