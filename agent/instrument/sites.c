#include "instrument/sites.h"

#include "collect/recorder.h"
#include "jvm/java_text.h"

#include <pthread.h>

enum { MOST_SITES = 1 << 24, NODES_PER_LOCK = 512 };

/* A site is a frame of these. */
static struct symbols symbols;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int32_t number(enum method_kind kind, const char *owner, const char *name, uint16_t line)
{
    pthread_mutex_lock(&lock);
    if (!symbols.frames.count)
        symbols_init(&symbols);
    struct method method = { strings_intern_text(&symbols.strings, owner),
                             strings_intern_text(&symbols.strings, name), kind };
    uint32_t frame = symbols.frames.count < MOST_SITES
                         ? symbols_frame(&symbols, symbols_method(&symbols, method), line)
                         : 0;
    pthread_mutex_unlock(&lock);
    return (int32_t)frame;
}

int32_t sites_number(const char *class, const char *method, uint16_t line)
{
    char name[NAME_BYTES];
    java_text(name, sizeof name, method);
    return number(METHOD_JAVA, class, name, line);
}

int32_t sites_truncated(void)
{
    return number(METHOD_MARKER, "", MARKER_TRUNCATED, 0);
}

size_t sites_count(void)
{
    pthread_mutex_lock(&lock);
    size_t count = symbols.frames.count;
    pthread_mutex_unlock(&lock);
    return count;
}

static uint32_t thread_index(struct writer *writer, const struct thread *thread)
{
    uint32_t index = thread ? writer_find_thread(writer, thread->id) : 0;
    return index || !thread ? index : writer_thread(writer, thread);
}

static void write_gain(struct writer *writer, const struct channel *kind, struct sample sample,
                       struct site_gain gain)
{
    sample.weight = (uint64_t)gain.weight;
    do {
        sample.count = (uint32_t)MIN(gain.calls, UINT32_MAX);
        writer_sample(writer, kind, &sample);
        sample.weight = 0;
        gain.calls -= sample.count;
    } while (gain.calls > 0);
}

size_t sites_write(const struct channel *kind, const struct thread *thread, const struct stack_node *nodes,
                   const struct site_gain *gains, size_t count)
{
    struct map frame_copies = { 0 };
    uint64_t segment = 0;
    size_t written = 0;
    int64_t now = jvm_now();
    for (size_t node = 1; node < count;) {
        struct writer *writer = history_lock(recorder_history());
        pthread_mutex_lock(&lock);
        if (segment != writer_header(writer).id)
            map_release(&frame_copies);
        segment = writer_header(writer).id;
        struct sample sample = { .time = now, .thread = thread_index(writer, thread) };
        for (size_t end = MIN(node + NODES_PER_LOCK, count); node < end; node++) {
            if (gains[node].calls <= 0 && gains[node].weight <= 0)
                continue;
            sample.stack = writer_copy_stack(writer, &symbols, nodes, (uint32_t)node, &frame_copies);
            write_gain(writer, kind, sample, gains[node]);
            written++;
        }
        pthread_mutex_unlock(&lock);
        history_unlock(recorder_history());
    }
    map_release(&frame_copies);
    return written;
}
