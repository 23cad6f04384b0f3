#include "server/loop.h"

#include "base/clock.h"
#include "base/protocol.h"
#include "server/request.h"
#include "server/stream.h"
#include "server/wake.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { REQUEST_SECONDS = 10, KEEP_ALIVE_SECONDS = 30, PING_SECONDS = 20, HANG_UP_SECONDS = 60 };

static struct {
    struct lws_context *context;
    struct access access;
    char identity[STREAM_IDENTITY_SIZE];
    atomic_bool stopping;
    bool out_of_time;
} loop;

static void attend_to_all(void)
{
    for (struct connection *each = connections; each < connections + CONNECTION_SLOTS; each++) {
        if (each->wsi && each->feed)
            lws_callback_on_writable(each->wsi);
        else if (each->wsi)
            request_poll(each);
    }
}

static void forget(struct connection *connection)
{
    stream_close(connection);
    request_release(&connection->request);
    buffer_release(&connection->output);
    *connection = (struct connection){ 0 };
}

static bool add_identity(struct lws *wsi, struct lws_process_html_args *headers)
{
    return lws_add_http_header_by_name(wsi, (const uint8_t *)STREAM_IDENTITY_HEADER,
                                       (const uint8_t *)loop.identity, (int)strlen(loop.identity),
                                       (uint8_t **)&headers->p,
                                       (uint8_t *)headers->p + headers->max_len) == 0;
}

static bool on_connection_event(struct connection *connection, enum lws_callback_reasons reason, void *in,
                                size_t length)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return request_begin(connection, &loop.access, in);
    case LWS_CALLBACK_HTTP_BODY:
        return request_take_body(connection, in, length);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return request_write(connection);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return strcasecmp(in, "websocket") != 0 ||
               (!connection->feed && stream_open(connection, &loop.access));
    case LWS_CALLBACK_ADD_HEADERS:
        return add_identity(connection->wsi, in);
    case LWS_CALLBACK_ESTABLISHED:
        lws_callback_on_writable(connection->wsi);
        return connection->feed;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return stream_write(connection, loop.stopping);
    case LWS_CALLBACK_RAW_ADOPT: /* what the CONNECT method leads to */
        return false;
    case LWS_CALLBACK_WSI_DESTROY:
        forget(connection);
        return true;
    default:
        return true;
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length)
{
    (void)user;
    if (reason == LWS_CALLBACK_EVENT_WAIT_CANCELLED)
        attend_to_all();
    else if (reason == LWS_CALLBACK_RAW_RX_FILE)
        connection_accept(lws_get_socket_fd(wsi), lws_get_vhost(wsi));
    /* Events of the whole context come with a stand-in for a connection, which is not to be looked into. */
    for (struct connection *each = connections; wsi && each < connections + CONNECTION_SLOTS; each++)
        if (each->wsi == wsi)
            return on_connection_event(each, reason, in, length) ? 0 : -1;
    return 0;
}

static const struct lws_protocols protocols[] = {
    { .name = "jspike", .callback = on_event, .rx_buffer_size = 256, .tx_packet_size = MAX_WRITE_BYTES + 16 },
    { 0 },
};

bool loop_open(int listener, const struct certificate *certificate, const struct access *access,
               struct error *error)
{
    static const lws_retry_bo_t idle_policy = { .secs_since_valid_ping = PING_SECONDS,
                                                .secs_since_valid_hangup = HANG_UP_SECONDS };
    loop.access = *access;
    loop.stopping = loop.out_of_time = false;
    snprintf(loop.identity, sizeof(loop.identity), "%d-%lld", getpid(),
             (long long)clock_read(CLOCK_REALTIME));

    const struct lws_context_creation_info settings = {
        .options = LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .uid = -1,
        .gid = -1,
        .alpn = "http/1.1",
        .server_ssl_cert_mem = certificate->der,
        .server_ssl_cert_mem_len = certificate->der_length,
        .server_ssl_private_key_mem = certificate->key,
        .server_ssl_private_key_mem_len = certificate->key_length,
        /* Otherwise its tables are sized by RLIMIT_NOFILE, which is a billion in some containers. */
        .fd_limit_per_thread = CONNECTION_SLOTS + 8,
        .max_http_header_pool = CONNECTION_SLOTS,
        .max_http_header_data = 8192,
        .timeout_secs = REQUEST_SECONDS,
        .keepalive_timeout = KEEP_ALIVE_SECONDS,
        .retry_and_idle_policy = &idle_policy,
    };
    lws_set_log_level(0, NULL);
    loop.context = lws_create_context(&settings);
    struct lws_vhost *vhost = loop.context ? lws_create_vhost(loop.context, &settings) : NULL;
    if (!vhost)
        close(listener);
    if (!vhost ||
        !lws_adopt_descriptor_vhost(vhost, LWS_ADOPT_RAW_FILE_DESC,
                                    (lws_sock_file_fd_type){ .filefd = listener }, protocols[0].name, NULL)) {
        loop_close();
        return fail(error, "cannot start the HTTPS server; check that /dev/urandom is readable and that the "
                           "process has descriptors to spare");
    }
    wake_set_context(loop.context);
    return true;
}

static bool any_busy(void)
{
    for (struct connection *each = connections; each < connections + CONNECTION_SLOTS; each++)
        if (each->trusted && (each->feed || each->request.phase != REQUEST_NONE))
            return true;
    return false;
}

static void on_deadline(lws_sorted_usec_list_t *timer)
{
    (void)timer;
    loop.out_of_time = true;
    wake_loop();
}

void loop_run(void)
{
    while (!loop.stopping && lws_service(loop.context, 0) >= 0)
        continue;

    lws_sorted_usec_list_t deadline = { 0 };
    lws_sul_schedule(loop.context, 0, &deadline, on_deadline, SECOND);
    attend_to_all();
    while (any_busy() && !loop.out_of_time && lws_service(loop.context, 0) >= 0)
        continue;
    lws_sul_cancel(&deadline);
    loop_close();
}

void loop_demand_token(void)
{
    loop.access.token_for_all = true;
}

void loop_stop(void)
{
    loop.stopping = true;
    wake_loop();
}

void loop_close(void)
{
    wake_set_context(NULL);
    lws_context_destroy(loop.context);
    loop.context = NULL;
    for (struct connection *each = connections; each < connections + CONNECTION_SLOTS; each++)
        forget(each);
}
