/* The websocket: a feed's bytes in binary messages, which may be cut anywhere. False closes the connection.
 */
#pragma once

#include "server/access.h"

/* Before the upgrade. Sends the refusal itself. */
bool stream_open(struct connection *connection, const struct access *access);
/* With `last`, says goodbye once the feed has no more. */
bool stream_write(struct connection *connection, bool last);
void stream_close(struct connection *connection);
/* Any thread. */
bool stream_any_open(void);
