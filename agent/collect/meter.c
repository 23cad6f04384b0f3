#include "collect/meter.h"

#include "base/random.h"
#include "collect/recorder.h"
#include "jvm/asgct_walker.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

#define NANOSECONDS 1000 /* in a microsecond */
/* One thread cannot flood with occurrences that take this long. */
#define ALWAYS_KEPT (10 * MILLISECOND * NANOSECONDS)

enum {
    FLOOD_RATE = 250, /* stacks a second, chosen at random */
    NOVELTY_RATE = 250,
    TALLIES = 2048,
    TALLY_SLOTS = 2 * TALLIES,
    TALLY_TEXT_BYTES = 128 << 10,
};

/* Occurrences with one subject and about one length. */
struct tally {
    uint64_t key;
    uint32_t subject; /* an offset into the texts */
    uint32_t count;
    int64_t nanoseconds;
    int64_t longest;
};

/* Only the pages that are used become resident. */
struct tally_table {
    size_t count;
    size_t text_bytes;
    uint16_t slots[TALLY_SLOTS]; /* an index, plus one */
    struct tally tallies[TALLIES];
    char texts[TALLY_TEXT_BYTES];
};

/* The recorder's: where each meter's subjects were last seen, in the open segment. */
static struct {
    uint64_t segment;
    struct map indexes; /* plus one */
    ARRAY(struct sample) samples;
} latest;

/* Four classes to each doubling keep percentiles within a quarter. */
static uint64_t length_class(int64_t nanoseconds)
{
    uint64_t length = (uint64_t)nanoseconds / NANOSECONDS;
    int shift = length < 8 ? 0 : 61 - __builtin_clzll(length);
    return (uint64_t)shift << 3 | length >> shift;
}

/* NULL if the table is full. */
static struct tally *tally_for(struct tally_table *table, const struct occurrence *occurrence, bool *novel)
{
    size_t bytes = strlen(occurrence->subject) + 1;
    uint64_t key = hash_bytes(occurrence->subject, bytes) + length_class(occurrence->nanoseconds);
    size_t slot = hash_word(key) % TALLY_SLOTS;
    for (; table->slots[slot]; slot = (slot + 1) % TALLY_SLOTS)
        if (table->tallies[table->slots[slot] - 1].key == key)
            return &table->tallies[table->slots[slot] - 1];
    if (table->count == TALLIES || table->text_bytes + bytes > TALLY_TEXT_BYTES)
        return NULL;
    struct tally *tally = &table->tallies[table->count++];
    *tally = (struct tally){ key, (uint32_t)table->text_bytes };
    memcpy(table->texts + table->text_bytes, occurrence->subject, bytes);
    table->text_bytes += bytes;
    table->slots[slot] = (uint16_t)table->count;
    *novel = true;
    return tally;
}

/* Returns the stripe that is now the caller's, or -1 if all are busy. */
static int take_stripe(struct meter *meter)
{
    unsigned first = (unsigned)sched_getcpu();
    for (unsigned i = 0; i < METER_STRIPES; i++) {
        unsigned stripe = (first + i) % METER_STRIPES;
        if (!atomic_exchange_explicit(&meter->stripes[stripe].busy, true, memory_order_acquire))
            return (int)stripe;
    }
    return -1;
}

static void give_stripe(struct meter *meter, int stripe)
{
    atomic_store_explicit(&meter->stripes[stripe].busy, false, memory_order_release);
}

/* The other half of the inbox is left to those who have no way to sum up. */
static bool inbox_has_room(void)
{
    uint64_t taken = inbox_taken_mark();
    return inbox_put_mark() - taken < inbox_bytes() / 2;
}

static int64_t put_with_stack(struct meter *meter, const struct occurrence *occurrence)
{
    if (!inbox_has_room())
        return 0;
    JNIEnv *jni = NULL;
    (*jvm.vm)->GetEnv(jvm.vm, (void **)&jni, JNI_VERSION_1_6);
    int64_t duration = (occurrence->nanoseconds + NANOSECONDS / 2) / NANOSECONDS;
    struct entry entry = { ENTRY_OCCURRENCE,        .thread = jni ? threads_current(jni) : NULL,
                           .channel = &meter->kind, .time = MAX(jvm_now() - duration, 1),
                           .weight = duration,      .value = occurrence->value };
    struct raw_frame *frames = entry.thread && entry.thread->java.address ? inbox_borrow_frames() : NULL;
    struct virtual_thread mounted;
    bool is_virtual = frames && virtual_thread_mounted(&entry.thread->java, &mounted);
    /* A virtual thread that has just waited has most of its frames on the heap, where only JVMTI looks. */
    const struct walker *best = is_virtual ? &asgct_walker : walker;
    size_t depth = 0;
    if (frames && best->walk_resting(&entry.thread->java, NULL, frames, &depth))
        entry.depth = (uint16_t)depth;
    bool put = inbox_put(entry, &(struct entry_parts){ frames, is_virtual ? &mounted : NULL,
                                                       occurrence->subject, occurrence->detail });
    inbox_return_frames(frames);
    return put ? entry.time : 0;
}

static struct entry entry_of_sum(struct meter *meter, const struct tally *tally)
{
    return (struct entry){ ENTRY_OCCURRENCE,
                           .count = tally->count,
                           .channel = &meter->kind,
                           .time = jvm_now(),
                           .weight = tally->nanoseconds / NANOSECONDS,
                           .value = tally->longest / NANOSECONDS };
}

static int64_t put_in_flood(struct meter *meter, struct tally *tally, const struct occurrence *occurrence,
                            bool chosen)
{
    int64_t time = chosen ? put_with_stack(meter, occurrence) : 0;
    if (time && tally && tally->count &&
        inbox_put(entry_of_sum(meter, tally), &(struct entry_parts){ .subject = occurrence->subject })) {
        *tally =
            (struct tally){ tally->key, tally->subject, .nanoseconds = tally->nanoseconds % NANOSECONDS };
    } else if (!time && tally) {
        tally->count++;
        tally->nanoseconds += occurrence->nanoseconds;
        tally->longest = MAX(tally->longest, occurrence->nanoseconds);
    } else if (!time) {
        atomic_fetch_add(&meter->stray_nanoseconds, (uint64_t)occurrence->nanoseconds);
        atomic_fetch_add(&meter->stray_count, 1);
    }
    return time;
}

int64_t meter_put(struct meter *meter, const struct occurrence *occurrence)
{
    uint64_t began = atomic_load_explicit(&meter->second_began, memory_order_acquire);
    uint64_t number = atomic_fetch_add_explicit(&meter->count, 1, memory_order_relaxed);
    uint64_t rate = MAX(number - began + 1, atomic_load_explicit(&meter->last_second, memory_order_relaxed));
    if (meter->table != NO_TABLE)
        event_table_count(meter->table);
    if (occurrence->value)
        atomic_fetch_add_explicit(&meter->value, occurrence->value, memory_order_relaxed);
    bool wanted = rate <= METER_EXACT_RATE || occurrence->nanoseconds >= ALWAYS_KEPT || occurrence->precious;
    int64_t time = wanted ? put_with_stack(meter, occurrence) : 0;
    if (time)
        return time;

    int stripe = take_stripe(meter);
    struct tally *tally = NULL;
    bool novel = false;
    if (stripe >= 0 && !meter->stripes[stripe].table)
        meter->stripes[stripe].table = calloc(1, sizeof(struct tally_table));
    if (stripe >= 0 && meter->stripes[stripe].table)
        tally = tally_for(meter->stripes[stripe].table, occurrence, &novel);
    bool chosen = random_below(&number, rate) < FLOOD_RATE ||
                  (novel && atomic_fetch_add(&meter->novelties, 1) < NOVELTY_RATE);
    time = put_in_flood(meter, tally, occurrence, chosen);
    if (stripe >= 0)
        give_stripe(meter, stripe);
    return time;
}

static struct sample *latest_of(struct writer *writer, const struct meter *meter, uint32_t subject)
{
    if (latest.segment != writer_header(writer).id) {
        latest.segment = writer_header(writer).id;
        latest.samples.count = 0;
        map_release(&latest.indexes);
    }
    uint64_t key = map_pair(writer_string(writer, meter->kind.name), subject);
    uint32_t index = map_get(&latest.indexes, key);
    if (index)
        return &latest.samples.items[index - 1];
    return array_push(&latest.samples, (struct sample){ 0 }) &&
                   map_put(&latest.indexes, key, (uint32_t)latest.samples.count)
               ? &latest.samples.items[latest.samples.count - 1]
               : NULL;
}

void meter_write(struct writer *writer, const struct entry *entry, const struct event *row)
{
    const struct meter *meter = (const struct meter *)entry->channel;
    bool timed = strcmp(meter->kind.unit, UNIT_MICROSECONDS) == 0;
    struct sample *last = latest_of(writer, meter, row->subject);
    if (!entry->count) {
        struct sample sample = { row->time + row->duration,
                                 timed ? (uint64_t)row->duration : 1,
                                 row->stack,
                                 row->thread,
                                 1,
                                 row->subject };
        writer_sample(writer, &meter->kind, &sample);
        if (meter->table != NO_TABLE)
            event_table_write(writer, meter->table, row);
        if (last)
            *last = sample;
        return;
    }
    struct sample sum = last ? *last : (struct sample){ 0 };
    if (!sum.stack)
        sum.stack = writer_stack(writer, &(uint32_t){ writer_marker(writer, MARKER_UNSAMPLED) }, 1);
    sum.time = entry->time;
    sum.subject = row->subject;
    sum.count = entry->count;
    sum.weight = timed ? (uint64_t)entry->weight : entry->count;
    /* The longest stands alone, so that a range's maximum is exact. */
    if (timed && sum.count > 1 && entry->value) {
        struct sample longest = sum;
        longest.count = 1;
        longest.weight = (uint64_t)entry->value;
        writer_sample(writer, &meter->kind, &longest);
        sum.count--;
        sum.weight -= longest.weight;
    }
    writer_sample(writer, &meter->kind, &sum);
}

static void write_sum(struct writer *writer, struct meter *meter, const struct tally *tally,
                      const char *subject)
{
    struct entry entry = entry_of_sum(meter, tally);
    if (tally->count)
        meter_write(writer, &entry, &(struct event){ .subject = writer_string(writer, subject) });
}

/* The stripe is held only to take its table away: an application thread that finds it gone makes another. */
static struct tally_table *take_table(struct meter *meter, int stripe)
{
    for (int tries = 0; atomic_exchange(&meter->stripes[stripe].busy, true); tries++) {
        if (tries == 50)
            return NULL; /* its holder is not running; the sums keep until the next flush */
        usleep(20);
    }
    struct tally_table *table = meter->stripes[stripe].table;
    meter->stripes[stripe].table = NULL;
    give_stripe(meter, stripe);
    return table;
}

void meter_flush(struct meter *meter)
{
    if (!atomic_load(&meter->count))
        return;
    for (int stripe = 0; stripe < METER_STRIPES; stripe++) {
        struct tally_table *table = take_table(meter, stripe);
        if (!table)
            continue;
        struct writer *writer = history_lock(recorder_history());
        for (size_t i = 0; i < table->count; i++)
            write_sum(writer, meter, &table->tallies[i], table->texts + table->tallies[i].subject);
        history_unlock(recorder_history());
        free(table);
    }
    struct tally strays = { .count = (uint32_t)atomic_exchange(&meter->stray_count, 0) };
    if (!strays.count)
        return;
    strays.nanoseconds = (int64_t)atomic_exchange(&meter->stray_nanoseconds, 0);
    write_sum(history_lock(recorder_history()), meter, &strays, SUBJECT_OTHERS);
    history_unlock(recorder_history());
}

void meter_end_second(struct meter *meter, int64_t now, int64_t span, bool charted)
{
    uint64_t count = atomic_load(&meter->count);
    int64_t gained = (int64_t)(count - atomic_exchange(&meter->second_began, count));
    int64_t rate = (gained * SECOND + span / 2) / span;
    atomic_store(&meter->last_second, (uint64_t)rate);
    atomic_store(&meter->novelties, 0);
    if (charted || gained)
        recorder_point(&meter->rate, (struct point){ now, span, rate });
}
