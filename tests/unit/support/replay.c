#include "support/replay.h"

#include "base/random.h"
#include "recording/decoder.h"
#include "recording/feed.h"
#include "support/synthetic.h"

#include <stdio.h>
#include <string.h>

enum { THREADS = 64, METHODS = 6000, INTERVAL = 10000, BATCH = 500000 };

void replay_begin(struct replay *replay, struct history_limits limits, unsigned cores)
{
    *replay = (struct replay){ .history = history_new(limits, 0), .cores = cores };
    struct writer *writer = history_lock(replay->history);
    for (uint64_t id = 1; id <= THREADS; id++) {
        char name[32];
        snprintf(name, sizeof name, "worker-%lu", id);
        writer_thread(writer, &(struct thread){ id, name });
    }
    history_unlock(replay->history);
}

/* A walk through a fixed call graph in which each method has a few call sites, the first of them the
 * likeliest. */
static uint32_t random_stack(struct replay *replay, struct writer *writer, unsigned job, struct map *known)
{
    char owner[48];
    char name[32];
    uint32_t frames[64];
    size_t depth = 20 + random_below(&replay->random, 27);
    snprintf(name, sizeof name, "run%u", job);
    frames[0] = writer_frame(writer, writer_method(writer, METHOD_JAVA, "Job", name), 1);
    uint32_t method = job + 1;
    for (size_t i = 1; i < depth; i++) {
        uint32_t site = (uint32_t)__builtin_ctzll(random_below(&replay->random, 256) | 256) / 2;
        uint32_t id = map_get(known, method);
        if (!id) {
            snprintf(owner, sizeof owner, "org.example.part%u.Type%x", method % 40,
                     (unsigned)hash_word(method / 8));
            snprintf(name, sizeof name, "do%x", (unsigned)hash_word(method));
            map_put(known, method, id = writer_method(writer, METHOD_JAVA, owner, name));
        }
        frames[i] = writer_frame(writer, id, method % 900 + site * 3 + 1);
        method = (uint32_t)(hash_word(map_pair(method, site)) % METHODS) + 1;
    }
    return writer_stack(writer, frames, depth);
}

static void add_batch(struct replay *replay, struct writer *writer, struct map *known)
{
    /* Every other ten seconds, a quarter of the cores rest. */
    unsigned busy = replay->now / (10 * SECOND) % 2 ? replay->cores : replay->cores - replay->cores / 4;
    size_t count = (size_t)busy * BATCH / INTERVAL;
    for (size_t i = 0; i < count; i++) {
        unsigned job = (unsigned)random_below(&replay->random, REPLAY_JOBS);
        struct sample sample = { replay->now + (int64_t)(i * BATCH / count), INTERVAL, .count = 1 };
        sample.stack = random_stack(replay, writer, job, known);
        sample.thread = writer_find_thread(writer, 1 + random_below(&replay->random, THREADS));
        writer_sample(writer, &SYNTHETIC_CPU, &sample);
        for (size_t each = 0; each < REPLAY_JOBS; each++)
            if (replay->seconds[each].count <= (size_t)(sample.time / SECOND) &&
                !array_push(&replay->seconds[each], 0))
                abort();
        replay->seconds[job].items[sample.time / SECOND] += INTERVAL;
    }
}

void replay_run(struct replay *replay, int64_t duration)
{
    struct map known = { 0 };
    uint64_t segment = 0;
    for (int64_t end = replay->now + duration; replay->now < end;) {
        struct writer *writer = history_lock(replay->history);
        if (writer_header(writer).id != segment)
            map_release(&known);
        segment = writer_header(writer).id;
        add_batch(replay, writer, &known);
        history_unlock(replay->history);
        replay->now += BATCH;
        replay->peak_bytes = MAX(replay->peak_bytes, history_bytes(replay->history));
        history_flush(replay->history, replay->now);
        while (history_maintain(replay->history, replay->now))
            continue;
    }
    map_release(&known);
}

void replay_end(struct replay *replay)
{
    history_free(replay->history);
    for (size_t job = 0; job < REPLAY_JOBS; job++)
        array_release(&replay->seconds[job]);
}

struct recording *replay_read(struct history *history)
{
    struct feed *feed = feed_open(history, 0);
    struct decoder decoder = { .recording = recording_new() };
    struct buffer bytes = { 0 };
    struct error error;
    for (; feed_next(feed, &bytes); buffer_clear(&bytes)) {
        if (!decoder_feed(&decoder, bytes.data, bytes.length, &error)) {
            fprintf(stderr, "%s\n", error.text);
            abort();
        }
    }
    buffer_release(&bytes);
    decoder_release(&decoder);
    feed_close(feed);
    return decoder.recording;
}

int64_t replay_true_total(const struct replay *replay, int job, int64_t from, int64_t to)
{
    int64_t total = 0;
    for (int each = 0; each < REPLAY_JOBS; each++)
        for (int64_t second = from / SECOND; (job < 0 || job == each) && second < to / SECOND; second++)
            total += replay->seconds[each].items[second];
    return total;
}

static int job_of(const struct recording *recording, const struct segment *segment, uint32_t node)
{
    while (segment->nodes.items[node].parent)
        node = segment->nodes.items[node].parent;
    const struct symbols *symbols = &recording->symbols;
    uint32_t name =
        symbols->methods.items[symbols->frames.items[segment->nodes.items[node].frame].method].name;
    return atoi(recording_text(recording, name) + strlen("run"));
}

int64_t replay_recorded_total(const struct recording *recording, int job, int64_t from, int64_t to)
{
    uint32_t cpu = recording_channel(recording, CHANNEL_SAMPLES, SYNTHETIC_CPU.name);
    int64_t total = 0;
    for (size_t i = 0; i < recording->segments.count; i++) {
        const struct segment *segment = recording->segments.items[i];
        const struct track *track = segment_track(segment, cpu);
        for (size_t at = 0; segment->end >= from && segment->start < to && at < track->samples.count; at++) {
            const struct sample *sample = &track->samples.items[at];
            if (sample->time >= from && sample->time < to &&
                (job < 0 || job_of(recording, segment, sample->stack) == job))
                total += (int64_t)sample->weight;
        }
    }
    return total;
}
