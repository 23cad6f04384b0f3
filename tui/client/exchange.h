/* One TLS connection to an agent, run to its end on the calling thread: a request, or the stream. */
#pragma once

#include "base/buffer.h"
#include "base/protocol.h"
#include "client/endpoint.h"

#define NO_RESOURCES "cannot set up a connection; check the limits on memory and open files"

enum exchange_outcome {
    EXCHANGE_DONE,    /* the answer came, or `receive` asked to stop */
    EXCHANGE_BROKEN,  /* trying again may help */
    EXCHANGE_REFUSED, /* it will not: the token is wrong, or the server is another */
    EXCHANGE_GOODBYE, /* the agent ended the stream because it is shutting down */
};

struct exchange {
    const struct endpoint *endpoint;
    const char *path;
    const char *body;     /* NULL opens a websocket */
    int64_t timeout;      /* for the whole exchange; 0 for none */
    const int *cancel_fd; /* optional: the exchange is done as soon as this is readable */
    /* Gets the answer's body or the stream's bytes. Returns false to stop. */
    bool (*receive)(void *context, const uint8_t *bytes, size_t length);
    void *context;
    bool get; /* rather than a POST; the body is "" */

    int status;                          /* of the HTTP answer */
    uint64_t length;                     /* as its headers state it */
    char identity[STREAM_IDENTITY_SIZE]; /* set by the first stream, and required of later ones */
};

/* Sets `error` unless the outcome is EXCHANGE_DONE. SIGPIPE must be ignored or blocked. */
enum exchange_outcome exchange_run(struct exchange *exchange, struct error *error);

/* Only shakes hands, and appends the server's certificate, as DER. */
bool exchange_fetch_certificate(const struct endpoint *endpoint, struct buffer *der, struct error *error);
