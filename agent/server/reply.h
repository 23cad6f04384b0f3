/* HTTP replies. Each function leaves a whole one in the connection's output, and asks for it to be sent. */
#pragma once

#include "server/connection.h"

void reply_bytes(struct connection *connection, int status, const char *content_type, const void *bytes,
                 size_t length);
/* Takes over the descriptor. Only the headers go into the output now, and reply_continue adds the rest. */
void reply_file(struct connection *connection, int fd, off_t size);
/* Once the output is sent: puts the next piece of a file there, if any. False if it cannot be read. */
bool reply_continue(struct connection *connection);
/* Takes over `json`. */
void reply_json(struct connection *connection, int status, json_object *json);
void reply_error(struct connection *connection, int status, const struct error *error);
