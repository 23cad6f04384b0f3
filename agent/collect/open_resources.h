/* The files, sockets and connections that were opened while a probe recorded, and not closed since. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_OPEN_RESOURCES = 4096 };

/* Any thread; none of these waits. `since` is the time of the opening's row. Returns a ticket, or 0 if there
 * is no room. */
int64_t open_resources_add(int probe, const char *subject, int64_t since);
/* `abandoned` says that it was collected without having been closed. It then stays listed. */
void open_resources_end(int64_t ticket, bool abandoned);
/* Once a probe stops, closings go unseen, so only the abandoned ones are worth keeping. */
void open_resources_forget(int probe, bool abandoned_too);
/* Recorder only: writes the "resources" document. */
void open_resources_publish(int64_t now);
