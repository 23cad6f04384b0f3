/*
 * A lasting connection to an agent. Background threads hold the stream, reconnect and run commands. All that
 * they bring is handed over inside link_pump, so the recording and the callbacks see only the owner's thread.
 *
 *     poll() on link_fd(link) and the terminal;  if (link_pump(link)) redraw;
 */
#pragma once

#include "base/error.h"
#include "client/endpoint.h"

#include <json-c/json.h>
#include <stdbool.h>

struct buffer;
struct link;
struct recording;

enum link_state {
    LINK_CONNECTING, /* for the first time */
    LINK_LIVE,
    LINK_BROKEN, /* the JVM may well be alive: we keep trying, and resume where we were */
    LINK_ENDED,  /* for good: the JVM ended, or its agent refused us. All that arrived has been applied. */
};

/* Returns at once. `recording` starts empty, and must outlive the link. */
struct link *link_open(const struct endpoint *endpoint, struct recording *recording, struct error *error);
/* Callbacks of unanswered commands are never called. Takes NULL. */
void link_close(struct link *link);

/* Readable whenever link_pump has work. */
int link_fd(const struct link *link);
/*
 * Applies what has arrived for a few milliseconds at most, and calls back for answered commands. Never waits.
 * Returns whether the recording or the state changed, or a callback ran.
 */
bool link_pump(struct link *link);

/* Both as of the last link_pump. The reason is one line while broken or ended, and empty otherwise. */
enum link_state link_state(const struct link *link);
const char *link_reason(const struct link *link);

/*
 * Call before the first link_pump, which then also appends each whole record that it applies to `copy`. After
 * a header, they make a snapshot, however often the link broke.
 */
void link_copy_records(struct link *link, struct buffer *copy);

/* One of `reply` and `error` is NULL; both are borrowed. */
typedef void link_callback(void *context, struct json_object *reply, const struct error *error);

/* Returns `params`, or for NULL a new object, with what makes the agent end the command's mode when this
 * link's connection does. Takes a NULL link. */
struct json_object *link_leased(const struct link *link, struct json_object *params);

/* Starts a command, and takes over `params`, which may be NULL. A slow command delays no other. */
bool link_call(struct link *link, const char *command, struct json_object *params, link_callback *callback,
               void *context, struct error *error);

/* Blocks until the empty `recording` holds all that the agent has now. */
bool link_fetch(const struct endpoint *endpoint, struct recording *recording, struct error *error);
