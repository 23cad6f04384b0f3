#include "client/api.h"

#include "base/json.h"
#include "client/exchange.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ANSWER_BYTES = 256 << 20, MAX_NAME_LENGTH = 100 };

static bool collect(void *context, const uint8_t *bytes, size_t length)
{
    struct buffer *answer = context;
    buffer_append(answer, bytes, length);
    return !answer->failed && answer->length <= MAX_ANSWER_BYTES;
}

/* The name goes into the request line. */
static bool is_command_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return length > 0 && length <= MAX_NAME_LENGTH && !name[length];
}

static json_object *read_answer(const struct exchange *exchange, const struct buffer *text,
                                struct error *error)
{
    json_object *answer = json_parse(buffer_text(text), text->length, error);
    if (exchange->status == 200 && json_object_is_type(answer, json_type_object))
        return answer;
    if (*json_get_text(answer, "error"))
        error_set(error, "%s", json_get_text(answer, "error"));
    else
        error_set(error,
                  "%s answered with HTTP status %d and no JSON object; check that the address is an agent's",
                  exchange->endpoint->name, exchange->status);
    json_object_put(answer);
    return NULL;
}

json_object *api_call(const struct endpoint *endpoint, const char *command, json_object *params,
                      int64_t timeout, struct error *error)
{
    if (!is_command_name(command)) {
        error_set(error, "'%.100s' is not a command's name; one looks like getStatus", command);
        return NULL;
    }
    char path[sizeof(API_PATH) + MAX_NAME_LENGTH];
    snprintf(path, sizeof(path), API_PATH "%s", command);
    struct buffer text = { 0 };
    struct exchange exchange = {
        .endpoint = endpoint,
        .path = path,
        .body = params ? json_text(params) : "{}",
        .timeout = timeout,
        .receive = collect,
        .context = &text,
    };
    json_object *answer =
        exchange_run(&exchange, error) == EXCHANGE_DONE ? read_answer(&exchange, &text, error) : NULL;
    buffer_release(&text);
    return answer;
}
