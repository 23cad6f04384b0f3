#include "jvm/heap_sampler.h"

#include "base/random.h"
#include "collect/threads.h"
#include "jvm/guarded.h"
#include "jvm/hotspot_tables.h"

enum { FIRST_RELEASE = 11, FIRST_MEMORYLESS_RELEASE = 17, JVM_DEFAULT_INTERVAL = 512 << 10 };

static const jvmtiCapabilities capability = { .can_generate_sampled_object_alloc_events = 1 };

static jvmtiEnv *ti;
static heap_sample_handler *_Atomic handle;
static JNIEnv *_Atomic probing; /* the thread that is looking for its countdown */
static bool probe_sampled;
static int countdown = ABSENT;
static _Atomic int32_t rewinding; /* the interval by which we wind countdowns ourselves, or 0 */

/* With a mean of 1, by von Neumann's method, which needs no logarithm. */
static double random_exponential(uint64_t seed)
{
    const uint64_t one = (uint64_t)1 << 32;
    for (int whole = 0;; whole++) {
        uint64_t first = random_below(&seed, one);
        bool odd = true;
        for (uint64_t last = first, next = 0; (next = random_below(&seed, one)) < last; last = next)
            odd = !odd;
        if (odd)
            return whole + (double)first / (double)one;
    }
}

/* JDK 11 shortens the next distance by what the sampled object overshot this one, and so samples objects of
 * about the interval's size up to a third too often. */
static void rewind_countdown(JNIEnv *jni, int32_t interval)
{
    static _Atomic uint64_t draws;
    const struct tracked_thread *thread = threads_current(jni);
    if (thread)
        *(uintptr_t *)(thread->java.address + countdown) =
            (uintptr_t)(random_exponential(hash_word(++draws)) * interval) + 1;
}

static void JNICALL on_sample(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jclass class,
                              jlong size)
{
    (void)env;
    heap_sample_handler *handler = atomic_load_explicit(&handle, memory_order_acquire);
    if (handler && !jvm_thread_is_ours()) {
        int32_t interval = rewinding;
        if (interval)
            rewind_countdown(jni, interval);
        handler(jni, thread, object, class, size);
    } else if (jni == atomic_load(&probing)) {
        probe_sampled = true;
    }
}

/* Allocates until the JVM takes a sample, after which it winds this thread's countdown by the interval. */
static bool provoke_sample(JNIEnv *jni, int32_t interval)
{
    enum { PIECE = 64 << 10, MOST_PIECES = 1024 };
    (*ti)->SetHeapSamplingInterval(ti, interval);
    probe_sampled = false;
    for (int i = 0; i < MOST_PIECES && !probe_sampled; i++) {
        jobject piece = JNI(NewByteArray, PIECE);
        if (jvm_threw(jni))
            return false;
        JNI(DeleteLocalRef, piece);
    }
    return probe_sampled;
}

/* Where a JavaThread has the bytes left until its next sample. No table names the field, but in every release
 * so far it follows one that is named, and this checks that it behaves as that field must. */
static int find_countdown(JNIEnv *jni)
{
    int neighbour = hotspot_offset("Thread::_allocated_bytes");
    int offset = neighbour + (int)sizeof(jlong);
    jthread self = NULL;
    JVMTI(GetCurrentThread, &self);
    uintptr_t own = java_thread_of(jni, self).address;
    if (neighbour == ABSENT || !own)
        return ABSENT;
    /* With an interval of 0, JDK 11 winds it to 1. */
    atomic_store(&probing, jni);
    bool found = provoke_sample(jni, 0) && guarded_word(own + offset) <= 1 &&
                 provoke_sample(jni, JVM_DEFAULT_INTERVAL) && guarded_word(own + offset) > 1 &&
                 provoke_sample(jni, 0) && guarded_word(own + offset) <= 1;
    atomic_store(&probing, NULL);
    return found ? offset : ABSENT;
}

static void end_countdowns(int offset)
{
    /* A thread cannot finish ending, and be freed, while we hold the lock. */
    threads_lock();
    FOR_EACH_LIVE_THREAD (thread) {
        if (thread->java.address && java_thread_os_id(&thread->java) == thread->os_id)
            __atomic_store_n((uintptr_t *)(thread->java.address + offset), 0, __ATOMIC_RELAXED);
    }
    threads_unlock();
}

/* A new interval holds for a thread only after its next sample, which may be megabytes away. And a thread
 * looks at its countdown only when its allocation buffer runs out, or a collection has taken it. */
static void sample_everything(struct error *warning)
{
    (*ti)->SetHeapSamplingInterval(ti, 0);
    if (countdown == ABSENT) {
        error_set(warning,
                  "Allocation recording on this JVM misses the first megabyte or so of each running thread.");
        return;
    }
    end_countdowns(countdown);
    (*ti)->ForceGarbageCollection(ti);
    /* Again, for a thread that was winding its own at that moment. */
    end_countdowns(countdown);
}

static bool acquire(struct error *error)
{
    if (jvm.release < FIRST_RELEASE)
        return fail(error,
                    "allocation recording needs the heap sampler of JDK 11 or later, and this is JDK %d; "
                    "bytes allocated by each thread are recorded all the same",
                    jvm.release);
    if (!ti && (*jvm.vm)->GetEnv(jvm.vm, (void **)&ti, JVMTI_VERSION_1_2) != JNI_OK)
        return fail(error, "the JVM refused another JVMTI environment");
    if ((*ti)->AddCapabilities(ti, &capability) != JVMTI_ERROR_NONE)
        return fail(error, "another agent has the JVM's heap sampler, which only one can use; stop its "
                           "allocation profiling first");
    static const jvmtiEventCallbacks callbacks = { .SampledObjectAlloc = on_sample };
    (*ti)->SetEventCallbacks(ti, &callbacks, sizeof callbacks);
    return true;
}

bool heap_sampler_start(JNIEnv *jni, int32_t interval, heap_sample_handler *handler, struct error *error)
{
    if (!acquire(error))
        return false;
    if ((*ti)->SetEventNotificationMode(ti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL)) {
        heap_sampler_stop();
        return fail(error, "the JVM refused to report allocations");
    }
    bool must_rewind = jvm.release < FIRST_MEMORYLESS_RELEASE;
    if (countdown == ABSENT && (must_rewind || !interval))
        countdown = find_countdown(jni);
    rewinding = must_rewind && countdown != ABSENT ? interval : 0;
    if (interval)
        (*ti)->SetHeapSamplingInterval(ti, interval);
    else
        sample_everything(error);
    atomic_store(&handle, handler);
    return true;
}

void heap_sampler_stop(void)
{
    atomic_store(&handle, NULL);
    (*ti)->SetEventNotificationMode(ti, JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
    (*ti)->SetHeapSamplingInterval(ti, JVM_DEFAULT_INTERVAL);
    (*ti)->RelinquishCapabilities(ti, &capability);
}

/* Before JDK 25, an object that bypasses its thread's buffer makes the next sample come early, which takes
 * samples from large objects and gives them to small ones. The error shrinks with the interval.
 * Not so in JDK 11, which then loses more of the small ones. */
int64_t heap_sampler_fine_interval(int64_t wanted)
{
    enum { FIRST_FAIR_RELEASE = 25, FINENESS = 8, FINE_ENOUGH = 16 << 10 };
    bool helps = jvm.release >= FIRST_MEMORYLESS_RELEASE && jvm.release < FIRST_FAIR_RELEASE;
    return !helps ? wanted : MAX(wanted / FINENESS, MIN(wanted, FINE_ENOUGH));
}

/* 1 - exp(-size / interval), without libm: a series for a 256th of the exponent, then squared eight times. */
double heap_sampler_chance(int64_t size, int64_t interval)
{
    enum { CERTAIN = 32, SQUARINGS = 8 };
    if (size >= CERTAIN * interval)
        return 1;
    double x = (double)size / (double)interval / (1 << SQUARINGS);
    double chance = x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4)));
    for (int i = 0; i < SQUARINGS; i++)
        chance *= 2 - chance;
    return chance;
}
