/* The listening socket. It is ours, not libwebsockets', for port ranges, exact errors and close-on-exec. */
#pragma once

#include "base/endpoint_file.h"
#include "server/server.h"

/* Returns a non-blocking socket, or -1. Fills the file's address and port. */
int listener_open(const struct server_config *config, struct endpoint_file *file, struct error *error);
