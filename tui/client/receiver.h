/* The link's background half: a thread that holds the stream and queues its bytes for the owner. */
#pragma once

#include "base/buffer.h"
#include "client/link.h"

struct receiver;

struct delivery {
    bool fresh; /* the bytes are the first of a new stream */
    enum link_state state;
    struct error reason;
};

/* The thread adds to `wake_fd`, an eventfd, whenever receiver_take has news. */
struct receiver *receiver_start(const struct endpoint *endpoint, int64_t lease, int wake_fd,
                                struct error *error);
void receiver_stop(struct receiver *receiver);

/*
 * Exchanges the empty `bytes` for what has arrived. Call it only once all that it gave before is applied:
 * `resume_point` is where a new stream would start. Never waits for the network.
 */
struct delivery receiver_take(struct receiver *receiver, struct buffer *bytes, uint64_t resume_point);
