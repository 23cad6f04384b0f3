#include "server/request.h"

#include "base/array.h"
#include "base/byte_order_mark.h"
#include "base/clock.h"
#include "base/protocol.h"
#include "server/downloads.h"
#include "server/job.h"
#include "server/pages.h"
#include "server/reply.h"
#include "server/wake.h"

#include <string.h>
#include <unistd.h>

enum { DISCARD_SECONDS = 2 };

static const struct {
    const char *prefix;
    enum dialect dialect;
} command_routes[] = {
    { API_PATH, DIALECT_OWN },
    { "/yjp/api/v1/", DIALECT_VENDOR },
    { "/yjp/api/v2/", DIALECT_VENDOR },
};

static bool is_method(const struct connection *connection, enum lws_token_indexes method)
{
    return lws_hdr_total_length(connection->wsi, method) > 0;
}

static bool header_is(const struct connection *connection, enum lws_token_indexes header, const char *wanted)
{
    char value[32];
    return connection_header(connection, header, value, sizeof(value)) && strcasecmp(value, wanted) == 0;
}

static int route_to_page(struct connection *connection, struct error *error)
{
    struct request *request = &connection->request;
    request->command = &request->page->command;
    if (!is_method(connection, WSI_TOKEN_GET_URI) && !request->wants_head_only) {
        error_set(error, "%s takes the GET method", request->command->name);
        return HTTP_STATUS_METHOD_NOT_ALLOWED;
    }
    request->query = page_parameters(connection, error);
    return request->query ? HTTP_STATUS_OK : HTTP_STATUS_BAD_REQUEST;
}

static int route(struct connection *connection, const char *path, struct error *error)
{
    if (strcmp(path, STREAM_PATH) == 0) {
        error_set(error, "the stream is a websocket; open wss://HOST:PORT" STREAM_PATH);
        return 426;
    }
    if ((connection->request.page = page_find(path)))
        return route_to_page(connection, error);
    for (size_t i = 0; i < COUNT_OF(command_routes) && is_printable_ascii(path); i++) {
        size_t length = strlen(command_routes[i].prefix);
        if (strncmp(path, command_routes[i].prefix, length) != 0)
            continue;
        connection->request.dialect = command_routes[i].dialect;
        connection->request.command = command_find(path + length, error);
        if (!connection->request.command)
            return HTTP_STATUS_NOT_FOUND;
        if (is_method(connection, WSI_TOKEN_POST_URI))
            return HTTP_STATUS_OK;
        error_set(error, "a command takes the POST method; with curl, add -X POST");
        return HTTP_STATUS_METHOD_NOT_ALLOWED;
    }
    error_set(error,
              "there is no such path; commands are POST " API_PATH "NAME, such as " API_PATH "getStatus");
    return HTTP_STATUS_NOT_FOUND;
}

/* Leaves *parameters NULL for a blank body. */
static bool parse_parameters(const struct buffer *body, json_object **parameters, struct error *error)
{
    const char *text = buffer_text(body);
    text += byte_order_mark_length(text, body->length);
    text += strspn(text, " \t\r\n");
    size_t length = body->length - (text - buffer_text(body));
    *parameters = length ? json_parse(text, length, error) : NULL;
    return length == 0 || *parameters;
}

/* Takes over the reply. */
static void answer(struct connection *connection, int status, json_object *reply)
{
    const struct page *page = connection->request.page;
    if (page && status == HTTP_STATUS_OK) {
        reply_bytes(connection, status, page->content_type, json_object_get_string(reply),
                    json_object_get_string_len(reply));
        json_object_put(reply);
    } else {
        reply_json(connection, status, reply);
    }
}

static void run_command(struct connection *connection)
{
    struct request *request = &connection->request;
    struct error error;
    json_object *parameters = request->query;
    request->query = NULL;
    bool parsed = parameters || parse_parameters(&request->body.content, &parameters, &error);
    buffer_release(&request->body.content);
    if (!parsed) {
        reply_error(connection, HTTP_STATUS_BAD_REQUEST, &error);
    } else if (!request->command->slow) {
        json_object *reply;
        int status = command_run(request->command, request->dialect, parameters, &reply);
        json_object_put(parameters);
        answer(connection, status, reply);
    } else if ((request->job =
                    job_start(request->command, request->dialect, parameters, wake_loop, &error))) {
        request->phase = REQUEST_RUNNING;
        lws_callback_on_writable(connection->wsi);
    } else {
        reply_error(connection, HTTP_STATUS_SERVICE_UNAVAILABLE, &error);
    }
}

static void act_on_body(struct connection *connection)
{
    struct error error;
    switch (connection->request.body.state) {
    case BODY_INCOMPLETE:
        break;
    case BODY_COMPLETE:
        run_command(connection);
        break;
    case BODY_TOO_LARGE:
        error_set(&error, "the request body is over the limit of 1 MB (%d bytes); send less", BODY_MAX_BYTES);
        reply_error(connection, HTTP_STATUS_REQ_ENTITY_TOO_LARGE, &error);
        break;
    case BODY_MALFORMED:
        error_set(&error, "the body's length is malformed; send a Content-Length or plain chunked encoding");
        reply_error(connection, HTTP_STATUS_BAD_REQUEST, &error);
        break;
    }
}

static void read_headers(struct connection *connection)
{
    struct request *request = &connection->request;
    char length_text[32], encoding_text[32];
    const char *length =
        connection_header(connection, WSI_TOKEN_HTTP_CONTENT_LENGTH, length_text, sizeof(length_text));
    const char *encoding =
        connection_header(connection, WSI_TOKEN_HTTP_TRANSFER_ENCODING, encoding_text, sizeof(encoding_text));
    body_init(&request->body, length, encoding);
    request->phase = REQUEST_READING;
    request->wants_head_only = is_method(connection, WSI_TOKEN_HEAD_URI);
    request->discard_until = clock_monotonic() + DISCARD_SECONDS * SECOND;
    /* libwebsockets can find the start of the next request only after a body whose length it was told. */
    request->keep_alive = (length || is_method(connection, WSI_TOKEN_GET_URI)) &&
                          header_is(connection, WSI_TOKEN_HTTP, "HTTP/1.1") &&
                          !header_is(connection, WSI_TOKEN_CONNECTION, "close");
}

static void send_file(struct connection *connection, const char *name)
{
    struct error error;
    off_t size = 0;
    int fd = downloads_open(name, &size, &error);
    if (fd < 0)
        reply_error(connection, HTTP_STATUS_NOT_FOUND, &error);
    else
        reply_file(connection, fd, size);
}

bool request_begin(struct connection *connection, const struct access *access, const char *path)
{
    struct request *request = &connection->request;
    if (request->phase != REQUEST_NONE)
        return false;
    read_headers(connection);

    struct error error;
    int status = access_check(access, connection, &error);
    request->keep_alive &= status == HTTP_STATUS_OK;
    if (status == HTTP_STATUS_OK && strncmp(path, DOWNLOAD_PATH, strlen(DOWNLOAD_PATH)) == 0) {
        send_file(connection, path + strlen(DOWNLOAD_PATH));
        return true;
    }
    if (status == HTTP_STATUS_OK)
        status = route(connection, path, &error);
    if (status != HTTP_STATUS_OK) {
        reply_error(connection, status, &error);
    } else if (request->body.state != BODY_INCOMPLETE) {
        act_on_body(connection);
    } else if (header_is(connection, WSI_TOKEN_HTTP_EXPECT, "100-continue")) {
        buffer_printf(connection_new_output(connection), "HTTP/1.1 100 Continue\r\n\r\n");
        return connection_send(connection, LWS_WRITE_HTTP_HEADERS);
    }
    return true;
}

bool request_take_body(struct connection *connection, const uint8_t *bytes, size_t length)
{
    struct request *request = &connection->request;
    if (length == 0)
        return true;
    if (request->phase == REQUEST_READING) {
        body_take(&request->body, bytes, length);
        act_on_body(connection);
        return true;
    }
    request->keep_alive = false;
    lws_callback_on_writable(connection->wsi);
    return request->phase == REQUEST_RUNNING || clock_monotonic() < request->discard_until;
}

void request_poll(struct connection *connection)
{
    int status;
    json_object *reply;
    if (connection->request.phase == REQUEST_RUNNING &&
        job_take_answer(connection->request.job, &status, &reply))
        answer(connection, status, reply);
}

static bool write_reply(struct connection *connection)
{
    if (!connection_send(connection, LWS_WRITE_HTTP) ||
        (!connection_has_output(connection) && !reply_continue(connection)))
        return false;
    if (!connection_has_output(connection)) {
        if (connection->request.keep_alive) {
            request_release(&connection->request);
            connection_new_output(connection);
            return lws_http_transaction_completed(connection->wsi) == 0;
        }
        connection->request.phase = REQUEST_CLOSING;
    }
    lws_callback_on_writable(connection->wsi);
    return true;
}

/* Timeouts are set here, because libwebsockets restarts its own after each piece of a body. */
bool request_write(struct connection *connection)
{
    switch (connection->request.phase) {
    case REQUEST_RUNNING:
        lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
        return true;
    case REQUEST_REPLYING:
        return write_reply(connection);
    case REQUEST_CLOSING:
        /* Closing on a refused body resets the connection, and its sender would never read why. */
        lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, DISCARD_SECONDS);
        return connection->request.body.state != BODY_COMPLETE;
    default:
        return true;
    }
}

void request_release(struct request *request)
{
    job_release(request->job);
    json_object_put(request->query);
    if (request->sends_file)
        close(request->file);
    buffer_release(&request->body.content);
    *request = (struct request){ 0 };
}
