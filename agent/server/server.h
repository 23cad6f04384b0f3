/* The API over HTTPS and the stream over a websocket, on one port. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

#define SERVER_FIRST_PORT 10001
#define SERVER_LAST_PORT 11000

/* A zeroed one holds the defaults. The texts are needed only during server_start. */
struct server_config {
    const char *listen;     /* "localhost" (also NULL or empty), "all", or a numeric address */
    int first_port;         /* the first free port of the range is taken; 0 for the default range */
    int last_port;          /* 0 for first_port alone */
    bool token_for_all;     /* auth=token */
    const char *token_file; /* NULL or empty for a random token */
};

/*
 * Lets local clients see that the agent is starting (`failure` is NULL) or why it cannot. Takes microseconds:
 * call it from Agent_OnLoad and Agent_OnAttach. Does nothing while the server runs.
 */
void server_announce(const struct error *failure);

/*
 * Makes a key and a certificate, so call it from an agent thread. Announces its own outcome. A server that
 * runs takes on only auth=token. On success `error` is empty, or a warning to log: a token file was unusable
 * and a random token stands in, or a setting came too late.
 */
bool server_start(const struct server_config *config, struct error *error);

/*
 * Gives open streams and answers in progress up to a second to go out, then closes the port and withdraws the
 * announcement. Not from a command: it waits for the thread that would send that command's answer.
 */
void server_stop(void);

/* Any thread: the feeds have more to give. One atomic load when no stream is open. */
void server_wake(void);

/* 0 unless the server runs. */
int server_port(void);
