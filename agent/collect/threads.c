#include "collect/threads.h"

#include "collect/cpu_sampler.h"
#include "collect/inbox.h"
#include "jvm/java_text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* In `by_os_id`, for a thread that ended while the others were being adopted. */
#define ENDED_UNSEEN UINT32_MAX

const struct channel thread_alloc_kind = { CHANNEL_SAMPLES, KIND_THREAD_ALLOC, UNIT_BYTES,
                                           "Allocation by thread" };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t pin = PTHREAD_MUTEX_INITIALIZER;
static struct tracked_thread *places;
static atomic_size_t places_used;
static atomic_size_t live;
static _Atomic int64_t total_allocation;

/* Under the lock. The two lists can hold every place, so that no thread's end needs memory. */
static uint32_t *free_places;
static size_t free_count;
static uint32_t *ended_places; /* a circular queue */
static size_t ended_first;
static size_t ended_count;
static struct map by_os_id; /* to a place plus one */
static uint64_t last_id;
static bool adopting = true;

bool threads_start(struct error *error)
{
    places = calloc(MAX_THREADS, sizeof *places);
    free_places = calloc(MAX_THREADS, sizeof *free_places);
    ended_places = calloc(MAX_THREADS, sizeof *ended_places);
    return (places && free_places && ended_places) || fail(error, "out of memory");
}

void threads_lock(void)
{
    pthread_mutex_lock(&lock);
}

void threads_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

struct tracked_thread *threads_first(void)
{
    return places;
}

struct tracked_thread *threads_last(void)
{
    return places + atomic_load(&places_used);
}

size_t threads_live(void)
{
    return atomic_load(&live);
}

size_t threads_bytes(void)
{
    return atomic_load(&places_used) * sizeof *places;
}

static struct tracked_thread *find(pid_t os_id)
{
    uint32_t place = map_get(&by_os_id, (uint64_t)os_id);
    return place && place != ENDED_UNSEEN ? &places[place - 1] : NULL;
}

struct tracked_thread *threads_find(pid_t os_id)
{
    threads_lock();
    struct tracked_thread *thread = find(os_id);
    threads_unlock();
    return thread;
}

struct tracked_thread *threads_current(const JNIEnv *jni)
{
    static struct tracked_thread *_Atomic recent[1024];
    size_t at = hash_word((uintptr_t)jni) % COUNT_OF(recent);
    struct tracked_thread *thread = atomic_load_explicit(&recent[at], memory_order_relaxed);
    if (thread && atomic_load(&thread->id) && thread->java.jni == jni && !atomic_load(&thread->ended))
        return thread;
    thread = threads_find(gettid());
    atomic_store_explicit(&recent[at], thread, memory_order_relaxed);
    return thread && thread->java.address ? thread : NULL;
}

static void end(struct tracked_thread *thread)
{
    if (atomic_load(&thread->ended) || !atomic_load(&thread->id))
        return;
    cpu_sampler_remove(thread);
    thread->end = MAX(jvm_now(), 1);
    atomic_store(&thread->changed, true);
    atomic_store(&thread->ended, true);
    map_remove(&by_os_id, (uint64_t)thread->os_id);
    atomic_fetch_sub(&live, 1);
    ended_places[(ended_first + ended_count++) % MAX_THREADS] = (uint32_t)(thread - places);
}

/* The kernel's id for a thread's CPU clock, which pthread_getcpuclockid gives only for a pthread_t. */
static clockid_t cpu_clock_of(pid_t os_id)
{
    enum { SCHEDULER_CLOCK = 2, PER_THREAD = 4 };
    return (clockid_t)(~(unsigned)os_id << 3 | PER_THREAD | SCHEDULER_CLOCK);
}

static struct tracked_thread *add(pid_t os_id, const char *name, enum thread_role role, const char *root,
                                  struct java_thread java, jthread object)
{
    size_t used = atomic_load(&places_used);
    size_t place = free_count ? free_places[free_count - 1] : used;
    int64_t cpu = clock_read(cpu_clock_of(os_id));
    if (place == MAX_THREADS || cpu < 0 || !map_put(&by_os_id, (uint64_t)os_id, (uint32_t)place + 1))
        return NULL;
    free_count -= free_count > 0;
    struct tracked_thread *thread = &places[place];
    *thread = (struct tracked_thread){ .java = java,
                                       .root = root,
                                       .os_id = os_id,
                                       .clock = cpu_clock_of(os_id),
                                       .changed = true,
                                       .object = object,
                                       .allocated = java_thread_allocated(&java),
                                       .role = role,
                                       .start = jvm_now(),
                                       .poll = { .cpu = -1, .counted_cpu = cpu },
                                       .record = { .split_cpu = cpu } };
    java_text(thread->name, sizeof thread->name, name);
    atomic_store(&thread->id, ++last_id);
    atomic_store(&places_used, MAX(used, place + 1));
    atomic_fetch_add(&live, 1);
    cpu_sampler_add(thread);
    return thread;
}

struct tracked_thread *threads_add_native(pid_t os_id, const char *name, enum thread_role role,
                                          const char *root)
{
    threads_lock();
    struct tracked_thread *thread =
        find(os_id) ? NULL : add(os_id, name, role, root, (struct java_thread){ 0 }, NULL);
    threads_unlock();
    return thread;
}

void threads_read_name(JNIEnv *jni, jthread object, char name[THREAD_NAME_BYTES])
{
    jvmtiThreadInfo info = { 0 };
    JVMTI(GetThreadInfo, object, &info);
    java_text(name, THREAD_NAME_BYTES, info.name);
    jvm_deallocate(info.name);
    if (info.thread_group)
        JNI(DeleteLocalRef, info.thread_group);
    if (info.context_class_loader)
        JNI(DeleteLocalRef, info.context_class_loader);
}

struct tracked_thread *threads_add_java(JNIEnv *jni, jthread object, pid_t os_id)
{
    char name[THREAD_NAME_BYTES];
    threads_read_name(jni, object, name);
    struct java_thread java = java_thread_of(jni, object);
    jthread kept = JNI(NewGlobalRef, object);
    bool is_current = os_id == gettid();

    threads_lock();
    struct tracked_thread *known = find(os_id);
    struct tracked_thread *thread = NULL;
    bool gone = !is_current && map_get(&by_os_id, (uint64_t)os_id) == ENDED_UNSEEN;
    if (!gone && (!known || known->java.java_id != java.java_id)) {
        if (known)
            end(known);
        thread = add(os_id, name, ROLE_JAVA, NULL, java, kept);
    }
    threads_unlock();
    if (!thread && kept)
        JNI(DeleteGlobalRef, kept);
    return thread;
}

void threads_adopt(JNIEnv *jni)
{
    jint count = 0;
    jthread *objects = NULL;
    if (JNI(PushLocalFrame, MAX_THREADS / 2) == JNI_OK) {
        JVMTI(GetAllThreads, &count, &objects);
        for (jint i = 0; i < count; i++) {
            struct java_thread java = java_thread_of(jni, objects[i]);
            pid_t os_id = java_thread_os_id(&java);
            if (os_id > 0 && !(os_id == gettid() && jvm_thread_is_ours()))
                threads_add_java(jni, objects[i], os_id);
        }
        jvm_deallocate(objects);
        JNI(PopLocalFrame, NULL);
    }
    jvm_threw(jni);
    threads_lock();
    adopting = false;
    threads_unlock();
}

static void drop_object(JNIEnv *jni, struct tracked_thread *thread)
{
    jthread object = atomic_exchange(&thread->object, NULL);
    if (object)
        JNI(DeleteGlobalRef, object);
}

void threads_end_current(JNIEnv *jni)
{
    jthread object = NULL;
    threads_lock();
    struct tracked_thread *thread = find(gettid());
    if (thread) {
        /* Many threads end before any poll has seen them. */
        struct entry rest = { ENTRY_SAMPLE, .thread = thread, .channel = &thread_alloc_kind,
                              .time = jvm_now(), .weight = threads_count_allocation(thread) };
        if (rest.weight > 0)
            inbox_put(rest, &(struct entry_parts){ 0 });
        end(thread);
        object = atomic_exchange(&thread->object, NULL);
    } else if (adopting) {
        map_put(&by_os_id, (uint64_t)gettid(), ENDED_UNSEEN);
    }
    threads_unlock();
    if (object)
        JNI(DeleteGlobalRef, object);
}

void threads_end(struct tracked_thread *thread)
{
    threads_lock();
    end(thread);
    threads_unlock();
}

void threads_rename(struct tracked_thread *thread, const char *name)
{
    threads_lock();
    if (name[0] && strcmp(thread->name, name) != 0) {
        java_text(thread->name, sizeof thread->name, name);
        atomic_store(&thread->changed, true);
    }
    threads_unlock();
}

struct thread threads_describe(const struct tracked_thread *thread, char name[THREAD_NAME_BYTES])
{
    threads_lock();
    struct thread description = { .id = atomic_load(&thread->id),
                                  .name = memcpy(name, thread->name, THREAD_NAME_BYTES),
                                  .role = atomic_load(&thread->role),
                                  .os_id = (uint32_t)thread->os_id,
                                  .java_id = (uint64_t)thread->java.java_id,
                                  .start = thread->start,
                                  .end = thread->end };
    threads_unlock();
    return description;
}

jthread threads_borrow_object(struct tracked_thread *thread)
{
    return atomic_exchange(&thread->object, NULL);
}

void threads_return_object(JNIEnv *jni, struct tracked_thread *thread, jthread object)
{
    atomic_store(&thread->object, object);
    /* If it ended meanwhile, it found no reference to delete. */
    if (atomic_load(&thread->ended))
        drop_object(jni, thread);
}

int64_t threads_count_allocation(struct tracked_thread *thread)
{
    int64_t now = java_thread_allocated(&thread->java);
    int64_t before = atomic_load(&thread->allocated);
    /* Once it has ended, its JavaThread may have been freed while we read. */
    if (now <= before || atomic_load(&thread->ended) ||
        !atomic_compare_exchange_strong(&thread->allocated, &before, now))
        return 0;
    atomic_fetch_add(&total_allocation, now - before);
    return now - before;
}

int64_t threads_total_allocation(void)
{
    return atomic_load(&total_allocation);
}

void threads_pin(void)
{
    pthread_mutex_lock(&pin);
}

void threads_unpin(void)
{
    pthread_mutex_unlock(&pin);
}

size_t threads_ended(void)
{
    threads_lock();
    size_t count = ended_count;
    threads_unlock();
    return count;
}

void threads_retire(size_t count, void (*farewell)(struct tracked_thread *thread))
{
    if (!count || pthread_mutex_trylock(&pin) != 0)
        return;
    for (; count > 0; count--) {
        uint32_t place = ended_places[ended_first];
        farewell(&places[place]);
        threads_lock();
        atomic_store(&places[place].id, 0);
        ended_first = (ended_first + 1) % MAX_THREADS;
        ended_count--;
        free_places[free_count++] = place;
        threads_unlock();
    }
    pthread_mutex_unlock(&pin);
}
