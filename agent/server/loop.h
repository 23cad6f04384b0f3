/* The server's thread: one libwebsockets context, whose events go to requests and streams. */
#pragma once

#include "server/access.h"
#include "server/certificate.h"

/* Takes over the listening socket. Connections wait in its backlog until loop_run. */
bool loop_open(int listener, const struct certificate *certificate, const struct access *access,
               struct error *error);
/* Serves until loop_stop, gives what is in progress a second to finish, and closes everything. */
void loop_run(void);
/* Any thread may call these two. */
void loop_demand_token(void);
void loop_stop(void);
/* In place of loop_run. */
void loop_close(void);
