#include "client/link.h"

#include "base/array.h"
#include "base/map.h"
#include "client/api.h"
#include "client/exchange.h"
#include "client/quiet_thread.h"
#include "client/receiver.h"
#include "recording/decoder.h"
#include "recording/format.h"

#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PUMP_TIME (5 * MILLISECOND)

enum { PUMP_SLICE_BYTES = 8 * 1024 };

/* Shared by its thread and the link, and freed by whichever lets go last: closing waits for no command. */
struct pending_call {
    struct pending_call *next;
    struct endpoint endpoint;
    char command[128];
    json_object *params;
    int wake_fd;
    link_callback *callback;
    void *context;
    json_object *reply;
    struct error error;
    atomic_bool answered;
    atomic_int holders;
};

struct link {
    struct endpoint endpoint;
    int wake_fd;
    int64_t lease;
    struct receiver *receiver; /* NULL once ended */
    struct pending_call *calls;
    enum link_state state;
    struct error reason;

    struct decoder decoder;
    struct buffer arrived;
    size_t applied; /* of `arrived` */

    struct buffer *copy;
    struct buffer uncopied; /* the stream's bytes since the last whole record */
    bool header_dropped;
};

static void call_release(struct pending_call *call)
{
    if (atomic_fetch_sub(&call->holders, 1) > 1)
        return;
    if (call->wake_fd >= 0)
        close(call->wake_fd);
    json_object_put(call->params);
    json_object_put(call->reply);
    free(call);
}

static void *run_call(void *argument)
{
    struct pending_call *call = argument;
    pthread_setname_np(pthread_self(), "jspike-call");
    call->reply = api_call(&call->endpoint, call->command, call->params, API_NO_TIMEOUT, &call->error);
    call->answered = true;
    eventfd_write(call->wake_fd, 1);
    call_release(call);
    return NULL;
}

json_object *link_leased(const struct link *link, json_object *params)
{
    params = params ? params : json_object_new_object();
    if (link)
        json_object_object_add(params, "lease", json_object_new_int64(link->lease));
    return params;
}

bool link_call(struct link *link, const char *command, json_object *params, link_callback *callback,
               void *context, struct error *error)
{
    struct pending_call *call = malloc(sizeof(*call));
    if (!call) {
        json_object_put(params);
        return fail(error, NO_RESOURCES);
    }
    *call = (struct pending_call){
        .next = link->calls,
        .endpoint = link->endpoint,
        .params = params,
        .wake_fd = fcntl(link->wake_fd, F_DUPFD_CLOEXEC, 0),
        .callback = callback,
        .context = context,
        .holders = 2,
    };
    snprintf(call->command, sizeof(call->command), "%s", command);
    pthread_t thread;
    if (link->state == LINK_ENDED) {
        *error = link->reason;
    } else if (call->wake_fd < 0) {
        error_set(error, NO_RESOURCES);
    } else if (start_quiet_thread(&thread, run_call, call, error)) {
        pthread_detach(thread);
        link->calls = call;
        return true;
    }
    call->holders = 1;
    call_release(call);
    return false;
}

static bool deliver_answers(struct link *link)
{
    bool delivered = false;
    for (struct pending_call **place = &link->calls; *place;) {
        struct pending_call *call = *place;
        if (!call->answered) {
            place = &call->next;
            continue;
        }
        *place = call->next;
        if (call->callback)
            call->callback(call->context, call->reply, call->reply ? NULL : &call->error);
        call_release(call);
        delivered = true;
    }
    return delivered;
}

struct link *link_open(const struct endpoint *endpoint, struct recording *recording, struct error *error)
{
    struct link *link = malloc(sizeof(*link));
    error_set(error, NO_RESOURCES);
    if (!link)
        return NULL;
    *link =
        (struct link){ *endpoint, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .decoder.recording = recording };
    /* It need only differ from other clients'. */
    link->lease =
        (int64_t)(hash_word(map_pair((uint32_t)getpid(), 0) ^ (uint64_t)clock_read(CLOCK_REALTIME)) >> 1 | 1);
    if (link->wake_fd >= 0)
        link->receiver = receiver_start(endpoint, link->lease, link->wake_fd, error);
    if (link->receiver)
        return link;
    link_close(link);
    return NULL;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    if (link->receiver)
        receiver_stop(link->receiver);
    for (struct pending_call *call = link->calls, *next; call; call = next) {
        next = call->next;
        call_release(call);
    }
    if (link->wake_fd >= 0)
        close(link->wake_fd);
    decoder_release(&link->decoder);
    buffer_release(&link->arrived);
    buffer_release(&link->uncopied);
    free(link);
}

static void end_stream(struct link *link, const struct error *reason)
{
    receiver_stop(link->receiver);
    link->receiver = NULL;
    link->state = LINK_ENDED;
    if (link->decoder.recording->jvm_ended)
        error_set(&link->reason, "the JVM has ended");
    else
        link->reason = *reason;
}

static void begin_stream(struct link *link)
{
    struct recording *recording = link->decoder.recording;
    decoder_release(&link->decoder);
    link->decoder = (struct decoder){ .recording = recording };
    buffer_clear(&link->uncopied);
    link->header_dropped = false;
}

static void copy_whole_records(struct link *link, const uint8_t *bytes, size_t length)
{
    buffer_append(&link->uncopied, bytes, length);
    link->copy->failed |= link->uncopied.failed;
    if (!link->decoder.header_seen || link->uncopied.failed)
        return;
    size_t whole = link->uncopied.length - link->decoder.pending.length;
    struct reader records = reader_of(link->uncopied.data, whole);
    if (!link->header_dropped) {
        reader_bytes(&records, FORMAT_MAGIC_BYTES);
        reader_varint(&records);
        link->header_dropped = true;
    }
    if (whole) {
        buffer_append(link->copy, records.at, reader_left(&records));
        buffer_consume(&link->uncopied, whole);
    }
}

static void apply_slice(struct link *link)
{
    const uint8_t *slice = link->arrived.data + link->applied;
    size_t length = MIN(link->arrived.length - link->applied, (size_t)PUMP_SLICE_BYTES);
    link->applied += length;
    struct error cause, reason;
    if (!decoder_feed(&link->decoder, slice, length, &cause)) {
        error_set(&reason, "cannot read the stream of %s: %s", link->endpoint.name, cause.text);
        end_stream(link, &reason);
    } else if (link->copy) {
        copy_whole_records(link, slice, length);
    }
}

/* Returns whether there was any news. A break shows only once the bytes before it are applied. */
static bool take_news(struct link *link)
{
    buffer_clear(&link->arrived);
    link->applied = 0;
    struct delivery news =
        receiver_take(link->receiver, &link->arrived, recording_resume_point(link->decoder.recording));
    if (news.fresh)
        begin_stream(link);
    if (link->arrived.length)
        news = (struct delivery){ .state = LINK_LIVE };
    bool changed =
        link->arrived.length || news.state != link->state || strcmp(news.reason.text, link->reason.text) != 0;
    link->state = news.state;
    link->reason = news.reason;
    if (news.state == LINK_ENDED || (news.state == LINK_BROKEN && link->decoder.recording->jvm_ended))
        end_stream(link, &news.reason);
    return changed;
}

bool link_pump(struct link *link)
{
    eventfd_t ignored;
    eventfd_read(link->wake_fd, &ignored);
    bool changed = deliver_answers(link);
    int64_t deadline = clock_monotonic() + PUMP_TIME;
    while (link->receiver) {
        if (link->applied < link->arrived.length)
            apply_slice(link);
        else if (!take_news(link))
            break;
        changed = true;
        if (clock_monotonic() >= deadline) {
            eventfd_write(link->wake_fd, 1);
            break;
        }
    }
    return changed;
}

int link_fd(const struct link *link)
{
    return link->wake_fd;
}

enum link_state link_state(const struct link *link)
{
    return link->state;
}

const char *link_reason(const struct link *link)
{
    return link->reason.text;
}

void link_copy_records(struct link *link, struct buffer *copy)
{
    link->copy = copy;
}

bool link_fetch(const struct endpoint *endpoint, struct recording *recording, struct error *error)
{
    struct link *link = link_open(endpoint, recording, error);
    if (!link)
        return false;
    while (!link->decoder.caught_up && (link->state == LINK_CONNECTING || link->state == LINK_LIVE)) {
        poll(&(struct pollfd){ link->wake_fd, POLLIN }, 1, -1);
        link_pump(link);
    }
    bool fetched = link->decoder.caught_up || fail(error, "%s", link->reason.text);
    link_close(link);
    return fetched;
}
