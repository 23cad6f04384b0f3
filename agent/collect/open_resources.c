#include "collect/open_resources.h"

#include "collect/probes.h"
#include "collect/recorder.h"
#include "jvm/java_text.h"

/* Younger ones are in use, and listing them would change the document every second. */
#define LISTED_AGE (3 * SECOND)

enum { MOST_LISTED = 200, SUBJECT_BYTES = 232 };

/* A slot's state is one of these, plus a multiple of STATES that grows with each use, so that an old ticket
 * cannot close another's resource. */
enum { FREE, FILLING, OPEN, ABANDONED, STATES };

static struct resource {
    _Atomic uint32_t state;
    _Atomic int probe;
    int64_t since;
    char subject[SUBJECT_BYTES];
} resources[MAX_OPEN_RESOURCES];

static _Atomic uint64_t taken[MAX_OPEN_RESOURCES / 64]; /* a bit for each */

/* The lowest, so that few pages are ever touched. -1 if there is none. */
static int take_slot(void)
{
    for (int word = 0; word < (int)COUNT_OF(taken); word++) {
        for (uint64_t bits = atomic_load(&taken[word]); ~bits;) {
            int bit = __builtin_ctzll(~bits);
            if (atomic_compare_exchange_weak(&taken[word], &bits, bits | (uint64_t)1 << bit))
                return word * 64 + bit;
        }
    }
    return -1;
}

static bool is_taken(int slot)
{
    return atomic_load_explicit(&taken[slot / 64], memory_order_relaxed) >> slot % 64 & 1;
}

static void free_slot(int slot, uint32_t state)
{
    if (atomic_compare_exchange_strong(&resources[slot].state, &state, state - state % STATES + STATES))
        atomic_fetch_and(&taken[slot / 64], ~((uint64_t)1 << slot % 64));
}

int64_t open_resources_add(int probe, const char *subject, int64_t since)
{
    int slot = take_slot();
    if (slot < 0)
        return 0;
    struct resource *resource = &resources[slot];
    uint32_t state = atomic_fetch_add(&resource->state, FILLING) + OPEN;
    resource->probe = probe;
    resource->since = since;
    java_text(resource->subject, sizeof resource->subject, subject);
    atomic_store(&resource->state, state);
    return (int64_t)state * MAX_OPEN_RESOURCES + slot;
}

void open_resources_end(int64_t ticket, bool abandoned)
{
    int slot = (int)(ticket % MAX_OPEN_RESOURCES);
    uint32_t state = (uint32_t)(ticket / MAX_OPEN_RESOURCES);
    if (state % STATES != OPEN)
        return;
    if (abandoned)
        atomic_compare_exchange_strong(&resources[slot].state, &state, state - OPEN + ABANDONED);
    else
        free_slot(slot, state);
}

void open_resources_forget(int probe, bool abandoned_too)
{
    for (int slot = 0; slot < MAX_OPEN_RESOURCES; slot++) {
        uint32_t state = is_taken(slot) ? atomic_load(&resources[slot].state) : FREE;
        if ((state % STATES == OPEN || (abandoned_too && state % STATES == ABANDONED)) &&
            resources[slot].probe == probe)
            free_slot(slot, state);
    }
}

void open_resources_publish(int64_t now)
{
    static bool published;
    json_object *list = NULL;
    int64_t count = 0;
    for (int slot = 0; slot < MAX_OPEN_RESOURCES; slot++) {
        uint32_t state = is_taken(slot) ? atomic_load(&resources[slot].state) : FREE;
        if (state % STATES < OPEN)
            continue;
        struct resource copy = resources[slot];
        atomic_thread_fence(memory_order_acquire);
        bool abandoned = state % STATES == ABANDONED;
        if (atomic_load(&resources[slot].state) != state || (!abandoned && now - copy.since < LISTED_AGE) ||
            ++count > MOST_LISTED)
            continue;
        list = list ? list : json_object_new_array();
        json_object *item = json_append(list, json_object_new_object());
        json_put_text(item, "probe", probe_name(copy.probe));
        json_put_text(item, "subject", copy.subject);
        json_put_int(item, "since", copy.since);
        json_put_bool(item, "abandoned", abandoned);
    }
    if (!list && !published)
        return;
    published = list != NULL;
    json_object *document = json_object_new_object();
    json_put_int(document, "count", count);
    json_put(document, "open", list ? list : json_object_new_array());
    history_set_document(recorder_history(), "resources", document);
}
