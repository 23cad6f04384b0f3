#include "server/connection.h"

#include "base/array.h"
#include "base/clock.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

struct connection connections[CONNECTION_SLOTS];

static void make_room(void)
{
    int open = 0;
    struct connection *oldest_stranger = NULL;
    for (struct connection *each = connections; each < connections + CONNECTION_SLOTS; each++) {
        if (!each->wsi || each->dropped)
            continue;
        open++;
        if (!each->trusted && (!oldest_stranger || each->accepted < oldest_stranger->accepted))
            oldest_stranger = each;
    }
    if (open >= MAX_CONNECTIONS && oldest_stranger) {
        /* libwebsockets sees a hang-up on its next turn, whatever state the connection is in. */
        shutdown(oldest_stranger->fd, SHUT_RDWR);
        oldest_stranger->dropped = true;
    }
}

static struct connection *free_slot(void)
{
    for (struct connection *each = connections; each < connections + CONNECTION_SLOTS; each++)
        if (!each->wsi)
            return each;
    return NULL;
}

void connection_accept(int listener, struct lws_vhost *vhost)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd < 0) {
        /* The listener stays readable while the application holds every descriptor: do not spin on it. */
        if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
            usleep(50 * MILLISECOND);
        return;
    }
    make_room();
    struct connection *connection = free_slot();
    if (!connection) {
        close(fd);
        return;
    }
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    *connection = (struct connection){ .fd = fd, .accepted = clock_monotonic() };
    connection->wsi = lws_adopt_descriptor_vhost_via_info(&(lws_adopt_desc_t){
        .vh = vhost,
        .type = LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | LWS_ADOPT_ALLOW_SSL,
        .fd.sockfd = fd,
    });
}

bool connection_trust(struct connection *connection)
{
    int others = 0;
    for (struct connection *each = connections; each < connections + CONNECTION_SLOTS; each++)
        others += each != connection && each->wsi && each->trusted;
    connection->trusted = others < MAX_CONNECTIONS;
    return connection->trusted;
}

struct buffer *connection_new_output(struct connection *connection)
{
    /* libwebsockets puts its framing in front of what it is given. */
    static const uint8_t headroom[LWS_PRE];
    if (connection->output.capacity > MAX_WRITE_BYTES)
        buffer_release(&connection->output);
    buffer_clear(&connection->output);
    buffer_append(&connection->output, headroom, sizeof(headroom));
    connection->output_sent = sizeof(headroom);
    return &connection->output;
}

bool connection_has_output(const struct connection *connection)
{
    return connection->output_sent < connection->output.length;
}

bool connection_send(struct connection *connection, enum lws_write_protocol kind)
{
    if (connection->output.failed)
        return false;
    uint8_t *slice = connection->output.data + connection->output_sent;
    size_t length = MIN(connection->output.length - connection->output_sent, (size_t)MAX_WRITE_BYTES);
    connection->output_sent += length;
    return lws_write(connection->wsi, slice, length, kind) >= 0;
}

const char *connection_header(const struct connection *connection, enum lws_token_indexes header, char *value,
                              size_t size)
{
    if (lws_hdr_total_length(connection->wsi, header) == 0)
        return NULL;
    if (lws_hdr_copy(connection->wsi, value, (int)size, header) < 0)
        snprintf(value, size, "?");
    return value;
}
