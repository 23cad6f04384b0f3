/* Where an agent listens, how to recognise it, and how to prove ourselves to it. */
#pragma once

#include "base/endpoint_file.h"
#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* Plain data: copy it freely. */
struct endpoint {
    char name[288]; /* for messages: "the agent in process 4711" or "the agent at host:10001" */
    char host[64];  /* numeric */
    int port;
    pid_t pid;                          /* of a local JVM; 0 if we know only the address */
    bool other_network;                 /* the address holds in that process's network namespace */
    char token[TOKEN_SIZE];             /* may be empty */
    char fingerprint[FINGERPRINT_SIZE]; /* nothing is sent to a server with another certificate */
};

enum agent_state {
    AGENT_ABSENT,   /* never loaded, or detached; also when the process is gone */
    AGENT_STARTING, /* ask again in a few milliseconds */
    AGENT_FAILED,   /* it has no server, or we may not look at the process */
    AGENT_READY,
};

/*
 * Reads /proc alone, and never waits. Fills `endpoint` if the agent is ready, and `error` in all other cases.
 * A JVM in another network namespace is reached through that namespace, which takes root.
 */
enum agent_state endpoint_of_process(pid_t pid, struct endpoint *endpoint, struct error *error);

/* What the user gave on the command line; each may be NULL. */
struct endpoint_options {
    const char *token_file;
    const char *fingerprint;
    const char *cacert;
};

/* Whether the text has the form HOST:PORT or [IPV6]:PORT. */
bool endpoint_is_address(const char *text);

/*
 * The token comes from the token file, JSPIKE_TOKEN, or a local agent that listens there. The certificate is
 * trusted by the fingerprint, the CA file, that local agent, an earlier answer, or a question on the
 * terminal. So call this before the screen opens.
 */
bool endpoint_of_address(const char *address, const struct endpoint_options *options,
                         struct endpoint *endpoint, struct error *error);
