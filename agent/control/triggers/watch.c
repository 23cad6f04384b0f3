#include "control/triggers/watch.h"

#include "collect/deadlocks.h"
#include "collect/gc_pauses.h"
#include "collect/telemetry.h"
#include "control/triggers/actions.h"
#include "control/triggers/list.h"

#define TICK (100 * MILLISECOND)

void watch_begin(struct trigger *trigger)
{
    trigger->watch.since = jvm_now();
    trigger->watch.level = trigger->event == ON_CPU_USE ? clock_read(CLOCK_PROCESS_CPUTIME_ID) : 0;
    if (trigger->event == ON_GC_PAUSE)
        gc_pauses_take_longest();
}

/* Once for each stretch in which the reading is high. */
static bool claim_if_risen(struct trigger *trigger, bool high)
{
    bool claimed = high && !trigger->watch.spent && trigger_claim(trigger);
    trigger->watch.spent = high && (claimed || trigger->watch.spent);
    return claimed;
}

static bool claim_timer(struct trigger *trigger)
{
    int64_t elapsed = jvm_now() - trigger->watch.since;
    /* It keeps its beat, and skips those that it missed. */
    trigger->watch.since += elapsed - elapsed % trigger->period;
    return elapsed >= trigger->period && trigger_claim(trigger);
}

static bool claim_cpu_use(struct trigger *trigger)
{
    int64_t elapsed = jvm_now() - trigger->watch.since;
    if (elapsed < trigger->period)
        return false;
    int64_t before = trigger->watch.level;
    watch_begin(trigger);
    return claim_if_risen(trigger, (trigger->watch.level - before) * 100 / elapsed >= trigger->threshold);
}

static bool claim_memory_use(JNIEnv *jni, struct trigger *trigger)
{
    struct heap_size heap = telemetry_heap(jni);
    return claim_if_risen(trigger, heap.max && heap.used * 100 / heap.max >= trigger->threshold);
}

static bool claim_deadlock(struct trigger *trigger)
{
    int64_t count = (int64_t)deadlocks_cycles();
    bool claimed = count > trigger->watch.level && trigger_claim(trigger);
    trigger->watch.level = claimed ? count : MIN(count, trigger->watch.level);
    return claimed;
}

static bool claim(JNIEnv *jni, struct trigger *trigger, int64_t longest_pause)
{
    switch (trigger->event) {
    case ON_TIMER:
        return claim_timer(trigger);
    case ON_CPU_USE:
        return claim_cpu_use(trigger);
    case ON_MEMORY_USE:
        return claim_memory_use(jni, trigger);
    case ON_DEADLOCK:
        return claim_deadlock(trigger);
    case ON_GC_PAUSE:
        return longest_pause && longest_pause >= trigger->threshold && trigger_claim(trigger);
    default:
        return false;
    }
}

int64_t watch_look(JNIEnv *jni, const struct trigger_set *set)
{
    int64_t next = jvm_now() + TICK;
    int64_t longest_pause = gc_pauses_take_longest();
    for (size_t i = 0; i < set->count && !jvm_exiting(); i++) {
        struct trigger *trigger = set->items[i];
        if (trigger_is_exhausted(trigger))
            continue;
        if (claim(jni, trigger, longest_pause)) {
            actions_run(jni, trigger, AT_ENTER, NULL);
            /* A heap dump is a long pause itself, and must not set off the next. */
            if (trigger->event == ON_GC_PAUSE)
                gc_pauses_take_longest();
        }
        if (trigger->event == ON_TIMER)
            next = MIN(next, trigger->watch.since + trigger->period);
    }
    return next;
}
