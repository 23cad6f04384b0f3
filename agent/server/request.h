/* The life of an HTTP request: checked, routed, read, run and answered. A false result closes the connection.
 */
#pragma once

#include "server/access.h"

bool request_begin(struct connection *connection, const struct access *access, const char *path);
bool request_take_body(struct connection *connection, const uint8_t *bytes, size_t length);
/* Answers if a slow command has ended. */
void request_poll(struct connection *connection);
bool request_write(struct connection *connection);
void request_release(struct request *request);
