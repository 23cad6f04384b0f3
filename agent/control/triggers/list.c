#include "control/triggers/list.h"

#include "collect/event_tables.h"
#include "collect/recorder.h"
#include "control/triggers/disk_use.h"
#include "jvm/java_text.h"

#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct trigger_set list;
static int next_id;
static atomic_bool changed;
/* By id. The ids in use, with those of a set that is on its way in, are consecutive and so never collide. */
static _Atomic int64_t ready_from[2 * MAX_TRIGGERS];

static _Atomic int64_t *readiness(int id)
{
    return &ready_from[(size_t)id % COUNT_OF(ready_from)];
}

void trigger_list_number(struct trigger_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        set->items[i]->id = next_id + (int)i;
        atomic_store(readiness(set->items[i]->id), set->items[i]->most_firings ? 0 : INT64_MAX);
    }
}

void trigger_list_adopt(struct trigger_set *set, bool append)
{
    pthread_mutex_lock(&lock);
    if (!append)
        trigger_set_release(&list);
    for (size_t i = 0; i < set->count; i++)
        list.items[list.count++] = set->items[i];
    next_id += (int)set->count;
    set->count = 0;
    pthread_mutex_unlock(&lock);
    atomic_store(&changed, true);
}

void trigger_list_hold(struct trigger_set *set)
{
    pthread_mutex_lock(&lock);
    *set = list;
    for (size_t i = 0; i < list.count; i++)
        atomic_fetch_add(&list.items[i]->holders, 1);
    pthread_mutex_unlock(&lock);
}

struct trigger *trigger_list_find(int id)
{
    pthread_mutex_lock(&lock);
    size_t index = list.count ? (size_t)(id - list.items[0]->id) : 0;
    struct trigger *trigger = index < list.count ? list.items[index] : NULL;
    if (trigger)
        atomic_fetch_add(&trigger->holders, 1);
    pthread_mutex_unlock(&lock);
    return trigger;
}

bool trigger_is_ready(int id)
{
    return jvm_now() >= atomic_load_explicit(readiness(id), memory_order_relaxed);
}

bool trigger_is_exhausted(const struct trigger *trigger)
{
    return atomic_load(readiness(trigger->id)) == INT64_MAX;
}

bool trigger_claim(struct trigger *trigger)
{
    pthread_mutex_lock(&lock);
    bool ready = list.count && trigger->id >= list.items[0]->id && trigger_is_ready(trigger->id);
    if (ready) {
        trigger->last_firing = jvm_now();
        bool last = ++trigger->firings == trigger->most_firings;
        atomic_store(readiness(trigger->id), last ? INT64_MAX : trigger->last_firing + trigger->cooldown);
    }
    pthread_mutex_unlock(&lock);
    return ready;
}

void trigger_report(struct trigger *trigger, int64_t start, const char *outcome, bool failed)
{
    pthread_mutex_lock(&lock);
    java_text(trigger->outcome, sizeof trigger->outcome, outcome);
    trigger->last_failed = failed;
    pthread_mutex_unlock(&lock);
    atomic_store(&changed, true);
    event_put(TABLE_TRIGGERS, (struct entry){ .time = start, .weight = jvm_now() - start },
              &(struct entry_parts){ .subject = outcome, .detail = trigger->heading });
}

static void describe(const struct trigger *trigger, json_object *row)
{
    json_put_text(row, "text", buffer_text(&trigger->text));
    json_put_int(row, "firings", trigger->firings);
    json_put_int(row, "maxTriggerCount", trigger->most_firings);
    json_put_int(row, "cooldown", trigger->cooldown);
    if (trigger->event == ON_METHOD)
        json_put_int(row, "methods", atomic_load(&trigger->hooked_methods));
    if (!trigger->firings)
        return;
    json_put_int(row, "lastFiring", trigger->last_firing);
    json_put_text(row, "outcome", trigger->outcome);
    json_put_bool(row, "failed", trigger->last_failed);
}

void trigger_list_describe(json_object *reply)
{
    struct buffer text = { 0 };
    json_object *rows = json_object_new_array();
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < list.count; i++) {
        buffer_printf(&text, "%s", buffer_text(&list.items[i]->text));
        describe(list.items[i], json_append(rows, json_object_new_object()));
    }
    pthread_mutex_unlock(&lock);
    json_put_text(reply, "triggers", buffer_text(&text));
    json_put(reply, "list", rows);
    disk_use_describe(reply);
    buffer_release(&text);
}

void trigger_list_touch(void)
{
    atomic_store(&changed, true);
}

void trigger_list_publish(void)
{
    static pthread_mutex_t publishing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&publishing);
    if (atomic_exchange(&changed, false)) {
        json_object *document = json_object_new_object();
        trigger_list_describe(document);
        json_object_object_del(document, "triggers");
        history_set_document(recorder_history(), "triggers", document);
    }
    pthread_mutex_unlock(&publishing);
}
