#include "client/exchange.h"

#include "base/array.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <libwebsockets.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    CONNECT_SECONDS = 10,
    PING_SECONDS = 3,
    HANG_UP_SECONDS = 10,
    SLICE_BYTES = 16 * 1024, /* one TLS record */
    MAX_CERTIFICATE_BYTES = 16 * 1024,
};

#define SILENCE "%s does not answer; check that its JVM is not suspended, and the network in between"

struct run {
    struct exchange *exchange;
    struct buffer *certificate; /* if set, all that is wanted */
    struct error *error;
    struct lws_context *context;
    lws_sorted_usec_list_t timer;
    int64_t started;
    size_t body_sent;
    struct lws *awaiting_answer;
    bool secured;
    bool finished;
    enum exchange_outcome outcome;
};

/* The first outcome counts. Returns what closes the connection when a callback returns it. */
static int finish(struct run *run, enum exchange_outcome outcome)
{
    if (!run->finished) {
        run->outcome = outcome;
        lws_cancel_service(run->context);
    }
    run->finished = true;
    return -1;
}

/* As finish, with a message whose first argument is the endpoint's name. */
#define GIVE_UP(run, outcome, format, ...)                                                              \
    ((run)->finished ? (void)0                                                                          \
                     : error_set((run)->error, format, (run)->exchange->endpoint->name, ##__VA_ARGS__), \
     finish(run, outcome))

static int check_certificate(struct run *run, struct lws *wsi)
{
    union {
        union lws_tls_cert_info_results results;
        uint8_t room[offsetof(union lws_tls_cert_info_results, ns.name) + MAX_CERTIFICATE_BYTES];
    } info;
    const uint8_t *der = info.room + offsetof(union lws_tls_cert_info_results, ns.name);
    char fingerprint[FINGERPRINT_SIZE];
    if (lws_tls_peer_cert_info(wsi, LWS_TLS_CERT_INFO_DER_RAW, &info.results, MAX_CERTIFICATE_BYTES) != 0 ||
        !fingerprint_of(der, info.results.ns.len, fingerprint))
        return GIVE_UP(run, EXCHANGE_REFUSED, "%s shows no usable certificate; check the address");
    if (run->certificate) {
        buffer_append(run->certificate, der, info.results.ns.len);
        return finish(run, EXCHANGE_DONE);
    }
    if (strcmp(fingerprint, run->exchange->endpoint->fingerprint) != 0)
        return GIVE_UP(run, EXCHANGE_REFUSED,
                       "%s is gone, and a server with another certificate has its port; connect anew");
    run->secured = true;
    return 0;
}

static int add_headers(struct run *run, struct lws *wsi, char **at, size_t room)
{
    const struct exchange *exchange = run->exchange;
    char *end = *at + room;
    if (exchange->endpoint->token[0])
        *at += lws_snprintf(*at, end - *at, "Authorization: Bearer %s\r\n", exchange->endpoint->token);
    if (exchange->body && !exchange->get) {
        *at += lws_snprintf(*at, end - *at, "Content-Type: application/json\r\nContent-Length: %zu\r\n",
                            strlen(exchange->body));
        lws_client_http_body_pending(wsi, 1);
        lws_callback_on_writable(wsi);
    }
    return 0;
}

static int send_body(struct run *run, struct lws *wsi)
{
    uint8_t slice[LWS_PRE + SLICE_BYTES];
    const char *rest = run->exchange->body + run->body_sent;
    size_t length = strnlen(rest, SLICE_BYTES);
    if (length == 0)
        return 0;
    memcpy(slice + LWS_PRE, rest, length);
    run->body_sent += length;
    if (!rest[length])
        run->awaiting_answer = wsi;
    lws_client_http_body_pending(wsi, rest[length] != '\0');
    lws_callback_on_writable(wsi);
    return lws_write(wsi, slice + LWS_PRE, length, rest[length] ? LWS_WRITE_HTTP : LWS_WRITE_HTTP_FINAL) < 0
               ? -1
               : 0;
}

/* Returns 0 for a status that is the caller's to judge. */
static int check_status(struct run *run, struct lws *wsi)
{
    int status = run->exchange->status = wsi ? (int)lws_http_client_http_response(wsi) : 0;
    if (status == HTTP_STATUS_UNAUTHORIZED)
        return GIVE_UP(
            run, EXCHANGE_REFUSED,
            "%s %s; run `jspike token PID` on its host, and pass that in JSPIKE_TOKEN or --token-file",
            run->exchange->endpoint->token[0] ? "refused the token" : "needs a token");
    if (run->exchange->body || status < HTTP_STATUS_OK)
        return 0;
    if (status == HTTP_STATUS_SERVICE_UNAVAILABLE)
        return GIVE_UP(run, EXCHANGE_BROKEN, "%s has no connection to spare; close another client");
    return GIVE_UP(run, status >= HTTP_STATUS_INTERNAL_SERVER_ERROR ? EXCHANGE_BROKEN : EXCHANGE_REFUSED,
                   "%s refused the stream with HTTP status %d; check that the address is an agent's", status);
}

static void note_length(struct run *run, struct lws *wsi)
{
    char length[32] = "";
    lws_hdr_copy(wsi, length, sizeof(length), WSI_TOKEN_HTTP_CONTENT_LENGTH);
    run->exchange->length = strtoull(length, NULL, 10);
}

static int check_identity(struct run *run, struct lws *wsi)
{
    char identity[STREAM_IDENTITY_SIZE] = "";
    char *known = run->exchange->identity;
    lws_hdr_custom_copy(wsi, identity, sizeof(identity), STREAM_IDENTITY_HEADER,
                        strlen(STREAM_IDENTITY_HEADER));
    if (known[0] && strcmp(known, identity) != 0)
        return GIVE_UP(run, EXCHANGE_REFUSED, "%s is now another JVM's; connect anew");
    memcpy(known, identity, sizeof(identity));
    return 0;
}

static int explain_failure(struct run *run, const char *detail)
{
    if (clock_monotonic() - run->started >= (CONNECT_SECONDS - 1) * SECOND && !run->secured)
        return GIVE_UP(run, EXCHANGE_BROKEN, SILENCE);
    if (run->secured)
        return GIVE_UP(run, EXCHANGE_BROKEN, "the connection to %s broke; check that its JVM still runs");
    int code;
    if (detail && sscanf(detail, "conn fail: %d", &code) == 1)
        return GIVE_UP(run, EXCHANGE_BROKEN,
                       "cannot reach %s: %s; check that the JVM runs, and its options port= and listen=",
                       strerror(code));
    return GIVE_UP(run, EXCHANGE_BROKEN, "no TLS connection to %s (%s); check that the address is an agent's",
                   detail ? detail : "closed");
}

static int receive(struct run *run, const void *bytes, size_t length)
{
    if (run->finished || (length && !run->exchange->receive(run->exchange->context, bytes, length)))
        return finish(run, EXCHANGE_DONE);
    return 0;
}

static int read_answer(struct lws *wsi)
{
    char room[LWS_PRE + SLICE_BYTES];
    return lws_http_client_read(wsi, &(char *){ room + LWS_PRE }, &(int){ SLICE_BYTES }) < 0 ? -1 : 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length)
{
    (void)user;
    struct run *run = wsi ? lws_context_user(lws_get_context(wsi)) : NULL;
    if (!run)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER: /* nothing has been sent through TLS yet */
        return check_certificate(run, wsi) ? -1 : add_headers(run, wsi, in, length);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        return run->exchange->body ? send_body(run, wsi) : 0;
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        note_length(run, wsi);
        return check_status(run, wsi);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return read_answer(wsi);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        /* A download may take any time, as long as it moves. */
        if (run->exchange->get)
            lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, HANG_UP_SECONDS);
        return receive(run, in, length);
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
    case LWS_CALLBACK_RAW_RX_FILE:
        return finish(run, EXCHANGE_DONE);
    case LWS_CALLBACK_CLIENT_FILTER_PRE_ESTABLISH:
        return run->exchange->body ? 0 : check_identity(run, wsi);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        lws_validity_confirmed(wsi);
        return receive(run, in, length);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        if (length >= 2 && lws_ser_ru16be(in) == LWS_CLOSE_STATUS_GOINGAWAY)
            return GIVE_UP(run, EXCHANGE_GOODBYE, "%s has shut down");
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        return check_status(run, wsi) ? -1 : explain_failure(run, in);
    case LWS_CALLBACK_WSI_DESTROY:
        if (wsi == run->awaiting_answer)
            run->awaiting_answer = NULL;
        return 0;
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
        return explain_failure(run, NULL);
    default:
        return 0;
    }
}

static const struct lws_protocols protocols[] = {
    { .name = "jspike", .callback = on_event, .rx_buffer_size = 4 * SLICE_BYTES },
    { 0 },
};

static void on_timeout(lws_sorted_usec_list_t *timer)
{
    GIVE_UP(lws_container_of(timer, struct run, timer), EXCHANGE_BROKEN, SILENCE);
}

static void connect_here(struct run *run)
{
    static const lws_retry_bo_t idle_policy = { .secs_since_valid_ping = PING_SECONDS,
                                                .secs_since_valid_hangup = HANG_UP_SECONDS };
    const struct exchange *exchange = run->exchange;
    const struct lws_client_connect_info request = {
        .context = run->context,
        .address = exchange->endpoint->host,
        .port = exchange->endpoint->port,
        .host = exchange->endpoint->host,
        .path = exchange->path,
        .method = exchange->get    ? "GET"
                  : exchange->body ? "POST"
                                   : NULL,
        .local_protocol_name = protocols[0].name,
        .alpn = "http/1.1",
        /* check_certificate stands in for all the checks that are switched off here. */
        .ssl_connection = LCCSCF_USE_SSL | LCCSCF_ALLOW_SELFSIGNED | LCCSCF_SKIP_SERVER_CERT_HOSTNAME_CHECK |
                          LCCSCF_ALLOW_INSECURE | LCCSCF_ALLOW_EXPIRED | LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
        .retry_and_idle_policy = &idle_policy,
    };
    if (!lws_client_connect_via_info(&request))
        explain_failure(run, NULL);
}

/* A socket stays in the network namespace in which it was made, so this thread need only visit. */
static void connect_in_namespace(struct run *run)
{
    char path[40];
    snprintf(path, sizeof(path), "/proc/%d/ns/net", run->exchange->endpoint->pid);
    int ours = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
    int theirs = open(path, O_RDONLY | O_CLOEXEC);
    if (ours >= 0 && theirs >= 0 && setns(theirs, CLONE_NEWNET) == 0) {
        connect_here(run);
        setns(ours, CLONE_NEWNET);
    } else {
        GIVE_UP(run, EXCHANGE_REFUSED,
                "cannot enter the network namespace of %s: %s; run jspike as root or in the container",
                strerror(errno));
    }
    if (ours >= 0)
        close(ours);
    if (theirs >= 0)
        close(theirs);
}

static void silence_library(void)
{
    lws_set_log_level(0, NULL);
}

static bool watch_cancellation(struct run *run)
{
    if (!run->exchange->cancel_fd)
        return true;
    lws_sock_file_fd_type copy = { .filefd = fcntl(*run->exchange->cancel_fd, F_DUPFD_CLOEXEC, 0) };
    return copy.filefd >= 0 &&
           lws_adopt_descriptor_vhost(lws_get_vhost_by_name(run->context, "default"), LWS_ADOPT_RAW_FILE_DESC,
                                      copy, protocols[0].name, NULL);
}

static enum exchange_outcome run_to_end(struct run *run)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_library);
    run->started = clock_monotonic();
    run->context = lws_create_context(&(struct lws_context_creation_info){
        .options = LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .user = run,
        .uid = -1,
        .gid = -1,
        .fd_limit_per_thread = 8,
        .pt_serv_buf_size = 2 * SLICE_BYTES,
        .timeout_secs = CONNECT_SECONDS,
        .connect_timeout_secs = CONNECT_SECONDS,
        /* A slow command is silent, so only TCP can tell that its host is gone. */
        .ka_time = HANG_UP_SECONDS,
        .ka_interval = PING_SECONDS,
        .ka_probes = 3,
    });
    if (run->context && watch_cancellation(run)) {
        if (run->exchange->timeout)
            lws_sul_schedule(run->context, 0, &run->timer, on_timeout, run->exchange->timeout);
        (run->exchange->endpoint->other_network ? connect_in_namespace : connect_here)(run);
        while (!run->finished && lws_service(run->context, 0) >= 0) {
            /* libwebsockets sets a limit of its own for the answer, with no callback afterwards. */
            if (run->awaiting_answer)
                lws_set_timeout(run->awaiting_answer, NO_PENDING_TIMEOUT, 0);
        }
        lws_sul_cancel(&run->timer);
    }
    if (!run->finished)
        error_set(run->error, NO_RESOURCES);
    enum exchange_outcome outcome = run->finished ? run->outcome : EXCHANGE_BROKEN;
    run->finished = true;
    lws_context_destroy(run->context);
    return outcome;
}

enum exchange_outcome exchange_run(struct exchange *exchange, struct error *error)
{
    return run_to_end(&(struct run){ .exchange = exchange, .error = error });
}

bool exchange_fetch_certificate(const struct endpoint *endpoint, struct buffer *der, struct error *error)
{
    struct exchange exchange = { .endpoint = endpoint,
                                 .path = STREAM_PATH,
                                 .timeout = CONNECT_SECONDS * SECOND };
    return run_to_end(&(struct run){ .exchange = &exchange, .certificate = der, .error = error }) ==
           EXCHANGE_DONE;
}
