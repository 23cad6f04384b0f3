#include "instrument/harvester.h"

#include "base/array.h"
#include "collect/recorder.h"
#include "collect/worker.h"

#include <pthread.h>

enum { SAMPLES_PER_SECOND = 20000, LOCAL_REFERENCES = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(harvester_crop *) crops;
static atomic_bool running;
static struct bell asked;
static struct bell gathered;
static atomic_uint answered; /* the count of `asked` when the last round began */

static size_t gather_one(JNIEnv *jni, harvester_crop *crop)
{
    size_t samples = 0;
    if (JNI(PushLocalFrame, LOCAL_REFERENCES) == JNI_OK) {
        samples = crop(jni);
        JNI(PopLocalFrame, NULL);
    }
    jvm_threw(jni);
    return samples;
}

static size_t gather_all(JNIEnv *jni)
{
    size_t samples = 0;
    for (size_t i = 0; jni && i < crops.count; i++)
        samples += gather_one(jni, crops.items[i]);
    return samples;
}

static void run(void *argument)
{
    (void)argument;
    JNIEnv *jni = jvm_enter();
    size_t samples = 0;
    for (bool more = true; more;) {
        bell_wait(&asked, atomic_load(&answered),
                  MAX(SECOND, (int64_t)samples * SECOND / SAMPLES_PER_SECOND));
        unsigned round = atomic_load(&asked.rung);
        jni = jni ? jni : jvm_enter();
        pthread_mutex_lock(&lock);
        /* Read first, so that the last round comes after all that the application did. */
        more = crops.count && !jvm_exiting();
        samples = gather_all(jni);
        atomic_store(&running, more);
        pthread_mutex_unlock(&lock);
        atomic_store(&answered, round);
        bell_ring(&gathered);
    }
    if (jni)
        jvm_leave();
}

static void flush(int64_t patience)
{
    unsigned wanted = atomic_load(&asked.rung) + 1;
    bell_ring(&asked);
    for (int64_t deadline = clock_monotonic() + patience; clock_monotonic() < deadline;) {
        unsigned rung = atomic_load(&gathered.rung);
        if (!atomic_load(&running) || (int)(atomic_load(&answered) - wanted) >= 0)
            return;
        bell_wait(&gathered, rung, deadline - clock_monotonic());
    }
}

bool harvester_add(harvester_crop *crop, struct error *error)
{
    static struct recorder_source source;
    pthread_mutex_lock(&lock);
    if (!source.flush) {
        source.flush = flush;
        recorder_add_source(&source);
    }
    atomic_store(&running, atomic_load(&running) || worker_start("jspike-harvest", run, NULL, error));
    bool added = atomic_load(&running) && (array_push(&crops, crop) || fail(error, "out of memory"));
    pthread_mutex_unlock(&lock);
    /* Once the JVM is exiting the thread could not join it, and a short program's results would be lost. */
    flush(SECOND);
    return added;
}

void harvester_remove(JNIEnv *jni, harvester_crop *crop)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < crops.count; i++) {
        if (crops.items[i] == crop) {
            gather_one(jni, crop);
            crops.items[i] = crops.items[--crops.count];
        }
    }
    pthread_mutex_unlock(&lock);
    bell_ring(&asked);
}
