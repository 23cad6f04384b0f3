/* Lets other threads interrupt the server's poll, also while the server starts or stops. */
#pragma once

#include "server/lws.h"

/* Server thread: the context to wake from now on, or NULL before it is destroyed. */
void wake_set_context(struct lws_context *context);
/* Any thread. */
void wake_loop(void);
