#include "collect/entry_writer.h"

#include "collect/cpu_sampler.h"
#include "collect/meter.h"
#include "collect/vm_threads.h"
#include "jvm/stack_namer.h"

#include <string.h>

static struct writer *writer;
static uint64_t segment;
static int64_t poll_before_last;
static int64_t last_poll;

void entry_writer_begin(struct writer *open, JNIEnv *jni)
{
    writer = open;
    segment = writer_header(writer).id;
    stack_namer_begin(writer, jni);
}

static uint32_t thread_index(struct tracked_thread *thread)
{
    uint32_t index = writer_find_thread(writer, atomic_load(&thread->id));
    if (index && !atomic_load_explicit(&thread->changed, memory_order_relaxed))
        return index;
    atomic_store(&thread->changed, false);
    char name[THREAD_NAME_BYTES];
    struct thread description = threads_describe(thread, name);
    return writer_thread(writer, &description);
}

static uint32_t virtual_thread_index(const struct virtual_thread *thread, int64_t time)
{
    uint64_t id = VIRTUAL_THREAD_IDS + (uint64_t)thread->java_id;
    uint32_t index = writer_find_thread(writer, id);
    if (index)
        return index;
    char name[THREAD_NAME_BYTES];
    virtual_thread_name(thread, name, sizeof name);
    return writer_thread(writer,
                         &(struct thread){ id, name, ROLE_VIRTUAL, 0, (uint64_t)thread->java_id, time });
}

static uint32_t marker_stack(const char *marker)
{
    return stack_namer_name(&(struct raw_stack){ .root = marker });
}

static uint32_t entry_stack(const struct entry *entry, const struct entry_parts *parts, const char *root)
{
    struct raw_stack stack = { parts->frames, entry->depth, entry->epoch, root,
                               parts->virtual_thread != NULL };
    return entry->depth || root ? stack_namer_name(&stack) : 0;
}

static struct tracked_thread *thread_of(const struct entry *entry)
{
    return entry->thread_id && atomic_load(&entry->thread->id) == entry->thread_id ? entry->thread : NULL;
}

uint32_t entry_write_sample(const struct entry *entry, const struct entry_parts *parts)
{
    struct tracked_thread *thread = thread_of(entry);
    const char *root = entry->root;
    if (thread && root && strcmp(root, MARKER_NATIVE_THREAD) == 0) {
        vm_threads_classify(thread, parts->frames, entry->depth);
        root = thread->root;
    }
    uint32_t carrier = thread ? thread_index(thread) : 0;
    struct sample sample = { .time = entry->time, .weight = (uint64_t)entry->weight };
    sample.count = (uint32_t)MIN(MAX(entry->value, 1), UINT32_MAX);
    sample.stack = entry_stack(entry, parts, root);
    sample.thread =
        parts->virtual_thread ? virtual_thread_index(parts->virtual_thread, entry->time) : carrier;
    sample.subject = writer_string(writer, parts->subject);
    writer_sample(writer, entry->channel, &sample);
    if (!thread || entry->channel != &cpu_kind)
        return sample.stack;
    thread->record.segment = segment;
    thread->record.stack = sample.stack;
    thread->record.stack_time = entry->time;
    if (thread->record.wants_stack)
        writer_state(writer, carrier, STATE_RUNNING, sample.stack);
    thread->record.wants_stack = false;
    return sample.stack;
}

static void write_event(const struct entry *entry, const struct entry_parts *parts,
                        struct tracked_thread *thread)
{
    struct event event = { .time = entry->time, .duration = entry->weight, .value = entry->value };
    event.thread = thread ? thread_index(thread) : 0;
    event.stack = entry_stack(entry, parts, NULL);
    event.subject = writer_string(writer, parts->subject);
    event.detail = writer_string(writer, parts->detail);
    writer_event(writer, entry->channel, &event);
}

static void write_occurrence(const struct entry *entry, const struct entry_parts *parts,
                             struct tracked_thread *thread)
{
    const struct meter *meter = (const struct meter *)entry->channel;
    struct raw_stack stack = {
        parts->frames,     entry->depth,
        entry->epoch,      .virtual_only = parts->virtual_thread,
        .from_hook = true, .constructed = meter->in_constructor ? parts->subject : NULL
    };
    struct event row = { .time = entry->time, .duration = entry->weight, .value = entry->value };
    row.thread = parts->virtual_thread ? virtual_thread_index(parts->virtual_thread, entry->time)
                 : thread              ? thread_index(thread)
                                       : 0;
    row.stack = entry->depth ? stack_namer_name(&stack) : 0;
    row.subject = writer_string(writer, parts->subject);
    row.detail = writer_string(writer, parts->detail);
    meter_write(writer, entry, &row);
}

/* A running thread's last CPU sample is as fair a pick of its stack as a signal now would be, and disturbs
 * nothing. If that sample is old, the next one takes its place. */
static void write_busy(const struct entry *entry, struct tracked_thread *thread)
{
    bool has_stack = thread->record.segment == segment;
    writer_state(writer, thread_index(thread), entry->state,
                 has_stack ? thread->record.stack : marker_stack(MARKER_UNSAMPLED));
    thread->record.wants_stack = !has_stack || thread->record.stack_time < poll_before_last;
}

void entry_write(const struct entry *entry, const struct entry_parts *parts)
{
    struct tracked_thread *thread = thread_of(entry);
    if (entry->type == ENTRY_SAMPLE) {
        entry_write_sample(entry, parts);
    } else if (entry->type == ENTRY_EVENT) {
        write_event(entry, parts, thread);
    } else if (entry->type == ENTRY_OCCURRENCE) {
        write_occurrence(entry, parts, thread);
    } else if (entry->type == ENTRY_POLL) {
        poll_before_last = last_poll;
        last_poll = entry->time;
        writer_poll(writer, entry->time);
    } else if (thread && entry->type == ENTRY_BUSY) {
        write_busy(entry, thread);
    } else if (thread) {
        thread->record.wants_stack = false;
        writer_state(writer, thread_index(thread), entry->state, entry_stack(entry, parts, NULL));
    }
}

void entry_write_farewell(struct tracked_thread *thread)
{
    /* The JVM's idle helpers come and go. Those that left no trace need no record. */
    if (thread->root && !writer_find_thread(writer, atomic_load(&thread->id)))
        return;
    writer_state(writer, thread_index(thread), STATE_GONE, 0);
}

void entry_write_lost(int64_t cpu_time)
{
    if (cpu_time > 0)
        writer_sample(
            writer, &cpu_kind,
            &(struct sample){ jvm_now(), (uint64_t)cpu_time, marker_stack(MARKER_LOST), .count = 1 });
}
