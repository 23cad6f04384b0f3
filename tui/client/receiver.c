#include "client/receiver.h"

#include "base/array.h"
#include "base/clock.h"
#include "client/exchange.h"
#include "client/quiet_thread.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define FIRST_PAUSE (100 * MILLISECOND)
#define LONGEST_PAUSE (2 * SECOND)

enum { MAX_QUEUED_BYTES = 4 << 20 };

struct receiver {
    struct endpoint endpoint;
    int64_t lease;
    int wake_fd;
    int stop_fd;
    pthread_t thread;
    bool stream_began;

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t taken;
    struct buffer queue;
    struct delivery news;
    bool all_applied; /* so resume_point is final, if the stream is broken */
    uint64_t resume_point;
    bool stopping;
};

static bool enqueue(void *context, const uint8_t *bytes, size_t length)
{
    struct receiver *receiver = context;
    pthread_mutex_lock(&receiver->lock);
    while (receiver->queue.length >= MAX_QUEUED_BYTES && !receiver->stopping)
        pthread_cond_wait(&receiver->taken, &receiver->lock);
    if (!receiver->stream_began)
        receiver->news = (struct delivery){ .fresh = true, .state = LINK_LIVE };
    receiver->stream_began = true;
    receiver->all_applied = false;
    if (receiver->queue.length == 0)
        eventfd_write(receiver->wake_fd, 1);
    buffer_append(&receiver->queue, bytes, length);
    bool go_on = !receiver->stopping && !receiver->queue.failed;
    pthread_mutex_unlock(&receiver->lock);
    return go_on;
}

static void report(struct receiver *receiver, enum link_state state, const struct error *reason)
{
    pthread_mutex_lock(&receiver->lock);
    receiver->news.state = state;
    receiver->news.reason = *reason;
    eventfd_write(receiver->wake_fd, 1);
    pthread_mutex_unlock(&receiver->lock);
}

/* Waiting for the owner also keeps two streams' bytes from meeting in the queue. False when stopping. */
static bool await_resume_point(struct receiver *receiver, uint64_t *from)
{
    pthread_mutex_lock(&receiver->lock);
    while (!receiver->all_applied && !receiver->stopping)
        pthread_cond_wait(&receiver->taken, &receiver->lock);
    *from = receiver->resume_point;
    bool go_on = !receiver->stopping;
    pthread_mutex_unlock(&receiver->lock);
    return go_on;
}

/* Only a local JVM can be known to be gone: from afar, a dead JVM and a dead tunnel look alike. */
static bool agent_is_gone(const struct endpoint *endpoint)
{
    struct endpoint now;
    struct error ignored;
    return endpoint->pid && (endpoint_of_process(endpoint->pid, &now, &ignored) != AGENT_READY ||
                             strcmp(now.fingerprint, endpoint->fingerprint) != 0);
}

static void *hold_stream(void *argument)
{
    struct receiver *receiver = argument;
    pthread_setname_np(pthread_self(), "jspike-stream");
    char path[96];
    struct exchange exchange = {
        &receiver->endpoint, path, .cancel_fd = &receiver->stop_fd, .receive = enqueue, .context = receiver,
    };
    int64_t pause = 0;
    for (uint64_t from; await_resume_point(receiver, &from);) {
        struct error reason = { "there is no memory left for the stream; close other programs" };
        snprintf(path, sizeof(path), STREAM_PATH "?from=%" PRIu64 "&lease=%" PRId64, from, receiver->lease);
        receiver->stream_began = false;
        if (exchange_run(&exchange, &reason) != EXCHANGE_BROKEN) {
            report(receiver, LINK_ENDED, &reason);
            break;
        }
        /* Pause first: a killed JVM's socket closes a moment before the process is gone. */
        pause = receiver->stream_began ? FIRST_PAUSE : MIN(2 * pause + FIRST_PAUSE, LONGEST_PAUSE);
        poll(&(struct pollfd){ receiver->stop_fd, POLLIN }, 1, (int)(pause / MILLISECOND));
        if (agent_is_gone(&receiver->endpoint)) {
            error_set(&reason, "the JVM in process %d has ended", receiver->endpoint.pid);
            report(receiver, LINK_ENDED, &reason);
            break;
        }
        report(receiver, LINK_BROKEN, &reason);
    }
    return NULL;
}

struct receiver *receiver_start(const struct endpoint *endpoint, int64_t lease, int wake_fd,
                                struct error *error)
{
    struct receiver *receiver = malloc(sizeof(*receiver));
    int stop_fd = eventfd(0, EFD_CLOEXEC);
    if (receiver && stop_fd >= 0) {
        *receiver = (struct receiver){ *endpoint,
                                       lease,
                                       wake_fd,
                                       stop_fd,
                                       .lock = PTHREAD_MUTEX_INITIALIZER,
                                       .taken = PTHREAD_COND_INITIALIZER,
                                       .all_applied = true };
        if (start_quiet_thread(&receiver->thread, hold_stream, receiver, error))
            return receiver;
    } else {
        error_set(error, NO_RESOURCES);
    }
    if (stop_fd >= 0)
        close(stop_fd);
    free(receiver);
    return NULL;
}

void receiver_stop(struct receiver *receiver)
{
    pthread_mutex_lock(&receiver->lock);
    receiver->stopping = true;
    pthread_cond_signal(&receiver->taken);
    pthread_mutex_unlock(&receiver->lock);
    eventfd_write(receiver->stop_fd, 1);
    pthread_join(receiver->thread, NULL);
    close(receiver->stop_fd);
    buffer_release(&receiver->queue);
    free(receiver);
}

struct delivery receiver_take(struct receiver *receiver, struct buffer *bytes, uint64_t resume_point)
{
    pthread_mutex_lock(&receiver->lock);
    struct buffer arrived = receiver->queue;
    receiver->queue = *bytes;
    *bytes = arrived;
    receiver->all_applied = arrived.length == 0;
    receiver->resume_point = resume_point;
    struct delivery delivery = receiver->news;
    receiver->news.fresh = false;
    pthread_cond_signal(&receiver->taken);
    pthread_mutex_unlock(&receiver->lock);
    return delivery;
}
