#include "collect/inbox.h"

#include "collect/ring.h"
#include "jvm/unloading.h"

#include <string.h>
#include <unistd.h>

enum { SMALLEST_RING = 256 << 10, RING_PER_CPU = 512 << 10, FRAME_BUFFERS = 64 };

struct bell inbox_bell;

static struct ring ring;

static struct raw_frame *frame_buffers; /* only the pages that deep stacks touch become resident */
static _Atomic uint64_t borrowed;       /* a bit for each */

bool inbox_start(size_t budget, struct error *error)
{
    size_t size = SMALLEST_RING;
    while (size < (size_t)sysconf(_SC_NPROCESSORS_ONLN) * RING_PER_CPU && size * 2 <= budget / 16)
        size *= 2;
    unloading_init();
    frame_buffers = calloc(FRAME_BUFFERS, RAW_STACK_FRAMES * sizeof *frame_buffers);
    return (frame_buffers && ring_init(&ring, size)) || fail(error, "out of memory");
}

size_t inbox_bytes(void)
{
    return ring.size;
}

static uint8_t *append(uint8_t *at, const void *bytes, size_t length)
{
    return length ? mempcpy(at, bytes, length) : at;
}

bool inbox_put(struct entry entry, const struct entry_parts *parts)
{
    const char *subject = parts->subject ? parts->subject : "";
    const char *detail = parts->detail ? parts->detail : "";
    size_t frame_bytes = entry.depth * sizeof(struct raw_frame);
    size_t thread_bytes = parts->virtual_thread ? sizeof *parts->virtual_thread : 0;
    size_t subject_bytes = strlen(subject) + 1;
    size_t detail_bytes = strlen(detail) + 1;
    size_t length = sizeof entry + frame_bytes + thread_bytes + subject_bytes + detail_bytes;
    uint8_t *record = subject_bytes <= UINT16_MAX ? ring_claim(&ring, length) : NULL;
    if (!record)
        return false;
    entry.thread_id = entry.thread ? atomic_load_explicit(&entry.thread->id, memory_order_relaxed) : 0;
    entry.epoch = unloading_epoch();
    entry.on_virtual_thread = thread_bytes != 0;
    entry.subject_bytes = (uint16_t)subject_bytes;
    uint8_t *at = append(record, &entry, sizeof entry);
    at = append(at, parts->frames, frame_bytes);
    at = append(at, parts->virtual_thread, thread_bytes);
    append(append(at, subject, subject_bytes), detail, detail_bytes);
    ring_commit(record);
    size_t used = ring_used(&ring);
    if (used >= ring.size / 4 && used < ring.size / 4 + length + 16)
        bell_ring(&inbox_bell);
    return true;
}

bool inbox_put_patiently(struct entry entry, const struct entry_parts *parts)
{
    for (int64_t waited = 0; ring_used(&ring) > ring.size / 2 && waited < SECOND; waited += MILLISECOND) {
        bell_ring(&inbox_bell);
        usleep(MILLISECOND);
    }
    return inbox_put(entry, parts);
}

struct raw_frame *inbox_borrow_frames(void)
{
    /* The lowest free one is the likeliest to be in a cache. */
    for (uint64_t taken = atomic_load(&borrowed); ~taken;) {
        int index = __builtin_ctzll(~taken);
        if (atomic_compare_exchange_weak(&borrowed, &taken, taken | (uint64_t)1 << index))
            return frame_buffers + (size_t)index * RAW_STACK_FRAMES;
    }
    return NULL;
}

void inbox_return_frames(const struct raw_frame *frames)
{
    if (frames)
        atomic_fetch_and(&borrowed, ~((uint64_t)1 << (size_t)(frames - frame_buffers) / RAW_STACK_FRAMES));
}

uint64_t inbox_put_mark(void)
{
    return atomic_load(&ring.claimed);
}

uint64_t inbox_taken_mark(void)
{
    return atomic_load(&ring.released);
}

const struct entry *inbox_peek(struct entry_parts *parts)
{
    const struct entry *entry = ring_peek(&ring);
    if (!entry)
        return NULL;
    parts->frames = (const struct raw_frame *)(entry + 1);
    const struct virtual_thread *thread = (const struct virtual_thread *)(parts->frames + entry->depth);
    parts->virtual_thread = entry->on_virtual_thread ? thread : NULL;
    parts->subject = (const char *)(thread + entry->on_virtual_thread);
    parts->detail = parts->subject + entry->subject_bytes;
    return entry;
}

void inbox_pop(void)
{
    ring_pop(&ring);
}
