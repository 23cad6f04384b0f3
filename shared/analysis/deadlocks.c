#include "analysis/deadlocks.h"

#include "recording/format.h"

static json_object *all_deadlocks(const struct recording *recording)
{
    return json_get(recording_document(recording, "deadlocks"), "deadlocks");
}

static json_object *element(json_object *array, size_t index)
{
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

size_t deadlocks_count(const struct recording *recording)
{
    return json_length(all_deadlocks(recording));
}

struct deadlock deadlock_get(const struct recording *recording, size_t index)
{
    json_object *json = element(all_deadlocks(recording), index);
    return (struct deadlock){ .since = MAX(MIN(json_get_int(json, "since"), FORMAT_MAX_TIME), 0),
                              .cycle = json_length(json_get(json, "cycle")),
                              .bystanders = json_length(json_get(json, "bystanders")),
                              .json = json };
}

struct deadlock_thread deadlock_thread(const struct deadlock *deadlock, size_t index)
{
    json_object *json = index < deadlock->cycle
                            ? element(json_get(deadlock->json, "cycle"), index)
                            : element(json_get(deadlock->json, "bystanders"), index - deadlock->cycle);
    return (struct deadlock_thread){ .name = json_get_text(json, "name"),
                                     .java_id = (uint64_t)json_get_int(json, "javaId"),
                                     .lock = json_get_text(json, "lock"),
                                     .lock_kind = json_get_text(json, "lockKind"),
                                     .owner = json_get_text(json, "owner"),
                                     .depth = json_length(json_get(json, "stack")),
                                     .stack = json_get(json, "stack") };
}

const char *deadlock_frame(const struct deadlock_thread *thread, size_t index)
{
    const char *frame = json_object_get_string(element(thread->stack, index));
    return frame ? frame : "";
}

const char *deadlocks_checked(const struct recording *recording)
{
    return json_get_text(recording_document(recording, "deadlocks"), "checked");
}

bool deadlocks_involve(const struct recording *recording, uint64_t java_id)
{
    for (size_t d = 0; java_id && d < deadlocks_count(recording); d++) {
        struct deadlock deadlock = deadlock_get(recording, d);
        for (size_t i = 0; i < deadlock.cycle + deadlock.bystanders; i++)
            if (deadlock_thread(&deadlock, i).java_id == java_id)
                return true;
    }
    return false;
}
