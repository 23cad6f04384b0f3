#include "collect/deadlocks.h"

#include "collect/deadlock_report.h"
#include "collect/event_tables.h"
#include "collect/recorder.h"
#include "collect/thread_state.h"

/* How long threads must have been blocked, each on the same lock, to be worth a safepoint. */
#define SUSPICIOUS_WAIT (300 * MILLISECOND)
#define LONGEST_BACK_OFF (10 * SECOND)

#define CHECKED \
    "Monitors and java.util.concurrent locks of platform threads were checked; virtual threads were not."

typedef ARRAY(const struct tracked_thread *) thread_list;

static ARRAY(struct stuck_thread) suspects;
static uint64_t suspects_signature;
static uint64_t checked_signature;
static int64_t next_check;
static size_t known_cycles;
static atomic_size_t detected;

static bool may_own(const struct tracked_thread *owner, const struct tracked_thread *waiter)
{
    if (!waiter->poll.lock_is_monitor)
        return (uintptr_t)owner->java.java_id == waiter->poll.lock;
    return owner != waiter &&
           (owner->poll.lock != waiter->poll.lock || waiter->poll.lock == UNKNOWN_MONITOR) &&
           java_thread_may_own(&owner->java, waiter->poll.lock == UNKNOWN_MONITOR ? 0 : waiter->poll.lock);
}

/* A cycle needs two locks whose owners are blocked themselves. One slow owner with any number of waiters is
 * none. */
static bool may_hold_cycle(const thread_list *blocked)
{
    enum { MOST_COMPARISONS = 200000 };
    struct map locks_seen = { 0 };
    size_t held_by_blocked = 0;
    for (size_t i = 0; i < blocked->count && held_by_blocked < 2; i++) {
        const struct tracked_thread *waiter = blocked->items[i];
        uint64_t lock = waiter->poll.lock * 2 + waiter->poll.lock_is_monitor;
        if (map_get(&locks_seen, lock) && waiter->poll.lock != UNKNOWN_MONITOR)
            continue;
        map_put(&locks_seen, lock, 1);
        bool found = locks_seen.count * blocked->count > MOST_COMPARISONS;
        for (size_t other = 0; other < blocked->count && !found; other++)
            found = may_own(blocked->items[other], waiter);
        held_by_blocked += found;
    }
    map_release(&locks_seen);
    return held_by_blocked >= 2;
}

int64_t deadlocks_watch(int64_t now)
{
    thread_list blocked = { 0 };
    thread_list stuck = { 0 };
    FOR_EACH_LIVE_THREAD (thread) {
        if (thread->poll.lock && array_push(&blocked, thread) &&
            now - thread->poll.blocked_since >= SUSPICIOUS_WAIT)
            (void)array_push(&stuck, thread);
    }
    suspects.count = 0;
    suspects_signature = 0;
    if (may_hold_cycle(&stuck)) {
        for (size_t i = 0; i < stuck.count; i++) {
            const struct tracked_thread *thread = stuck.items[i];
            (void)array_push(&suspects,
                             (struct stuck_thread){ thread->java.java_id, thread->poll.blocked_since });
            suspects_signature = hash_word(suspects_signature + atomic_load(&thread->id)) + thread->poll.lock;
        }
    }
    bool look_soon = blocked.count > stuck.count && !deadlocks_detected() && may_hold_cycle(&blocked);
    array_release(&blocked);
    array_release(&stuck);
    return now + (look_soon ? SUSPICIOUS_WAIT : SECOND);
}

static void publish(json_object *deadlocks, const char *checked)
{
    if (json_length(deadlocks) > known_cycles)
        event_mark("deadlock", "deadlock");
    known_cycles = json_length(deadlocks);
    atomic_store(&detected, known_cycles);
    json_object *document = json_object_new_object();
    json_put_text(document, "checked", checked);
    json_put(document, "deadlocks", deadlocks ? deadlocks : json_object_new_array());
    history_set_document(recorder_history(), "deadlocks", document);
    recorder_flush(0);
}

void deadlocks_confirm(JNIEnv *jni)
{
    static bool announced;
    if (!announced)
        publish(NULL, CHECKED);
    announced = true;
    int64_t start = jvm_now();
    if (suspects_signature == checked_signature || start < next_check)
        return;
    struct error error;
    json_object *deadlocks =
        suspects.count ? deadlock_report(jni, suspects.items, suspects.count, &error) : NULL;
    if (deadlocks || !suspects.count) {
        checked_signature = suspects_signature;
        publish(deadlocks, CHECKED);
    } else if (!deadlocks_detected()) {
        error_set(&error, "%zu threads seem to block each other, but %s", suspects.count, error.text);
        publish(NULL, error.text);
    }
    /* Where checks are slow, they are rare. The first one also loads classes, which says nothing of the next.
     */
    static bool warm;
    next_check = jvm_now() + (!deadlocks && suspects.count ? LONGEST_BACK_OFF
                              : warm                       ? MIN((jvm_now() - start) * 50, LONGEST_BACK_OFF)
                                                           : 0);
    warm |= deadlocks != NULL;
}

bool deadlocks_detected(void)
{
    return deadlocks_cycles() > 0;
}

size_t deadlocks_cycles(void)
{
    return atomic_load(&detected);
}
