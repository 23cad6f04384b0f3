#include "server/stream.h"

#include "base/protocol.h"
#include "collect/recorder.h"
#include "control/leases.h"
#include "server/reply.h"

#include <stdatomic.h>
#include <string.h>

static atomic_int open_streams;

/* `key` ends in "=". The number is 0 if absent. */
static bool read_number(const struct connection *connection, const char *key, uint64_t *value)
{
    char argument[64];
    *value = 0;
    for (int i = 0;
         lws_hdr_copy_fragment(connection->wsi, argument, sizeof(argument), WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++) {
        if (strncmp(argument, key, strlen(key)) != 0)
            continue;
        const char *number = argument + strlen(key);
        if (!*number || number[strspn(number, "0123456789")])
            return false;
        *value = strtoull(number, NULL, 10);
    }
    return true;
}

static int open_feed(struct connection *connection, struct error *error)
{
    char path[sizeof(STREAM_PATH)];
    uint64_t from;
    if (!connection_header(connection, WSI_TOKEN_GET_URI, path, sizeof(path)) ||
        strcmp(path, STREAM_PATH) != 0) {
        error_set(error, "there is no such websocket; the stream is at " STREAM_PATH);
        return HTTP_STATUS_NOT_FOUND;
    }
    if (!read_number(connection, "from=", &from)) {
        error_set(error, "from= takes the number of a segment; leave it out to get the whole history");
        return HTTP_STATUS_BAD_REQUEST;
    }
    if (!read_number(connection, "lease=", &connection->lease)) {
        error_set(error, "lease= takes a whole number, which commands can then name");
        return HTTP_STATUS_BAD_REQUEST;
    }
    connection->feed = recorder_open_feed(from);
    if (!connection->feed) {
        error_set(error, "the agent is out of memory; try again");
        return HTTP_STATUS_SERVICE_UNAVAILABLE;
    }
    open_streams++;
    leases_stream_opened(connection->lease);
    connection_new_output(connection);
    return HTTP_STATUS_OK;
}

bool stream_open(struct connection *connection, const struct access *access)
{
    struct error error;
    int status = access_check(access, connection, &error);
    if (status == HTTP_STATUS_OK)
        status = open_feed(connection, &error);
    if (status == HTTP_STATUS_OK)
        return true;
    reply_error(connection, status, &error);
    connection_send(connection, LWS_WRITE_HTTP);
    return false;
}

bool stream_write(struct connection *connection, bool last)
{
    if (connection_has_output(connection)) {
        /* A reader that works through a backlog is alive, though our ping waits behind the data. */
        lws_validity_confirmed(connection->wsi);
    } else if (!feed_next(connection->feed, connection_new_output(connection))) {
        if (last)
            lws_close_reason(connection->wsi, LWS_CLOSE_STATUS_GOINGAWAY, NULL, 0);
        return !last;
    }
    lws_callback_on_writable(connection->wsi);
    return connection_send(connection, LWS_WRITE_BINARY);
}

void stream_close(struct connection *connection)
{
    if (!connection->feed)
        return;
    feed_close(connection->feed);
    connection->feed = NULL;
    open_streams--;
    leases_stream_closed(connection->lease);
}

bool stream_any_open(void)
{
    return open_streams > 0;
}
