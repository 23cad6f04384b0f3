#include "server/reply.h"

#include "base/array.h"

#include <unistd.h>

enum { SEND_SECONDS = 60 };

struct status_line {
    int status;
    const char *reason;
    const char *headers;
};

static const struct status_line status_lines[] = {
    { 200, "OK", "" },
    { 400, "Bad Request", "" },
    { 401, "Unauthorized", "WWW-Authenticate: Bearer realm=\"jspike\"\r\n" },
    { 403, "Forbidden", "" },
    { 404, "Not Found", "" },
    { 405, "Method Not Allowed", "Allow: POST\r\n" },
    { 413, "Content Too Large", "" },
    { 426, "Upgrade Required", "Upgrade: websocket\r\n" },
    { 503, "Service Unavailable", "" },
};

static struct status_line status_line_of(int status)
{
    for (size_t i = 0; i < COUNT_OF(status_lines); i++)
        if (status_lines[i].status == status)
            return status_lines[i];
    return (struct status_line){ status, "Failed", "" };
}

static void begin_reply(struct connection *connection, int status, const char *content_type, size_t length)
{
    struct request *request = &connection->request;
    request->keep_alive &= request->body.state == BODY_COMPLETE && !request->body.surplus;
    struct status_line line = status_line_of(status);
    if (status == HTTP_STATUS_METHOD_NOT_ALLOWED && request->page)
        line.headers = "Allow: GET, HEAD\r\n";
    struct buffer *output = connection_new_output(connection);
    buffer_printf(output,
                  "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nCache-Control: no-store\r\n"
                  "X-Content-Type-Options: nosniff\r\n%s%s\r\n",
                  status, line.reason, content_type, length, line.headers,
                  request->keep_alive ? "" : "Connection: close\r\n");
    request->phase = REQUEST_REPLYING;
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, SEND_SECONDS);
    lws_callback_on_writable(connection->wsi);
}

void reply_bytes(struct connection *connection, int status, const char *content_type, const void *bytes,
                 size_t length)
{
    begin_reply(connection, status, content_type, length);
    if (!connection->request.wants_head_only)
        buffer_append(&connection->output, bytes, length);
}

void reply_file(struct connection *connection, int fd, off_t size)
{
    struct request *request = &connection->request;
    request->sends_file = true;
    request->file = fd;
    request->file_left = request->wants_head_only ? 0 : size;
    begin_reply(connection, HTTP_STATUS_OK, "application/octet-stream", size);
}

bool reply_continue(struct connection *connection)
{
    /* Little enough for the output to keep its memory from one piece to the next. */
    enum { PIECE_BYTES = MAX_WRITE_BYTES / 2 };
    struct request *request = &connection->request;
    if (!request->file_left)
        return true;
    struct buffer *output = connection_new_output(connection);
    uint8_t *room = buffer_reserve(output, PIECE_BYTES);
    ssize_t length = room ? read(request->file, room, MIN(request->file_left, PIECE_BYTES)) : 0;
    if (length <= 0)
        return false;
    buffer_commit(output, length);
    request->file_left -= length;
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, SEND_SECONDS);
    return true;
}

void reply_json(struct connection *connection, int status, json_object *json)
{
    struct buffer text = { 0 };
    buffer_printf(&text, "%s\n", json_text(json));
    json_object_put(json);
    reply_bytes(connection, status, "application/json", text.data, text.length);
    connection->output.failed |= text.failed;
    buffer_release(&text);
}

void reply_error(struct connection *connection, int status, const struct error *error)
{
    json_object *json = json_object_new_object();
    json_put_text(json, "error", error->text);
    reply_json(connection, status, json);
}
