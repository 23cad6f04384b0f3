/* The table of open connections, and what the server's files share about each. Server thread only. */
#pragma once

#include "control/commands.h"
#include "server/body.h"
#include "server/lws.h"

enum {
    MAX_CONNECTIONS = 64,
    /* Room for a newcomer who is to be told that all are taken, and for dropped ones on their way out. */
    CONNECTION_SLOTS = MAX_CONNECTIONS + 8,
    /* A retried TLS write must be as long as the first try, which holds only for writes up to the protocol's
     * tx_packet_size. */
    MAX_WRITE_BYTES = 64 * 1024,
};

enum request_phase { REQUEST_NONE, REQUEST_READING, REQUEST_RUNNING, REQUEST_REPLYING, REQUEST_CLOSING };

struct request {
    enum request_phase phase;
    const struct command *command;
    const struct page *page; /* NULL for a command of the API */
    json_object *query;      /* a page's parameters, until it runs */
    enum dialect dialect;
    struct body body;
    struct job *job;
    bool keep_alive;
    bool wants_head_only;
    int64_t discard_until; /* of a refused body */
    bool sends_file;
    int file;
    off_t file_left; /* bytes that are not in the output yet */
};

struct connection {
    struct lws *wsi; /* NULL for a free slot */
    int fd;
    int64_t accepted;
    bool trusted; /* it has passed the access check once; the others are strangers */
    bool own_user;
    bool dropped;
    struct request request;
    struct feed *feed; /* once it is a stream */
    uint64_t lease;
    struct buffer output;
    size_t output_sent;
};

extern struct connection connections[CONNECTION_SLOTS];

/* Takes one waiting connection. At the limit, that costs the oldest stranger its place. */
void connection_accept(int listener, struct lws_vhost *vhost);
/* False if the limit leaves no room for another. */
bool connection_trust(struct connection *connection);

/* Empties the output, and returns it for appending. */
struct buffer *connection_new_output(struct connection *connection);
bool connection_has_output(const struct connection *connection);
/* Writes the next slice. False if the connection has failed. */
bool connection_send(struct connection *connection, enum lws_write_protocol kind);

/* Copies a request header to `value` and returns that, or NULL if it is absent. One too long reads as "?". */
const char *connection_header(const struct connection *connection, enum lws_token_indexes header, char *value,
                              size_t size);

/* A message may quote a part of the request, and must be valid UTF-8. */
static inline bool is_printable_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}
