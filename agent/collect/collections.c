#include "collect/collections.h"

#include "base/array.h"
#include "collect/gc_pauses.h"
#include "jvm/hotspot_tables.h"
#include "jvm/perf_counters.h"

#include <string.h>

/* Full collections, and the pauses of G1's concurrent marking. It stands still without performance data. */
static int64_t count_full_collections(void)
{
    const volatile int64_t *full = perf_counter("sun.gc.collector.1.invocations");
    const volatile int64_t *marking = perf_counter("sun.gc.collector.2.invocations");
    return (full ? *full : 0) + (marking ? *marking : 0);
}

static void remove_decoys(struct collections *collections, JNIEnv *jni, size_t first, size_t count)
{
    struct decoy *decoys = collections->decoys + first;
    for (size_t i = 0; i < count; i++)
        JNI(DeleteWeakGlobalRef, decoys[i].reference);
    collections->decoy_count -= count;
    memmove(decoys, decoys + count, (collections->decoy_count - first) * sizeof *decoys);
}

static void add_decoy(struct collections *collections, JNIEnv *jni, uint32_t pauses)
{
    /* A long concurrent cycle clears only decoys that are older than itself, so their ages are kept apart. */
    if (collections->decoy_count == DECOYS)
        remove_decoys(collections, jni, 1 + pauses % (DECOYS - 1), 1);
    jobject object = JNI(NewByteArray, 0);
    if (jvm_threw(jni))
        return;
    jweak reference = JNI(NewWeakGlobalRef, object);
    JNI(DeleteLocalRef, object);
    if (reference)
        collections->decoys[collections->decoy_count++] = (struct decoy){ reference, pauses };
}

void collections_init(struct collections *collections, JNIEnv *jni)
{
    *collections =
        (struct collections){ .concurrent = hotspot_flag("UseZGC") || hotspot_flag("UseShenandoahGC"),
                              .full_count = count_full_collections() };
    add_decoy(collections, jni, gc_pauses_begun());
}

void collections_release(struct collections *collections, JNIEnv *jni)
{
    remove_decoys(collections, jni, 0, collections->decoy_count);
}

bool collections_notice(struct collections *collections, JNIEnv *jni)
{
    /* Read first: the calls into the JVM that follow then wait for the end of any pause that it counts. */
    uint32_t pauses = gc_pauses_begun();
    size_t gone = collections->decoy_count;
    bool paused = !gone || collections->decoys[gone - 1].pauses != pauses;
    int64_t full_count = paused ? count_full_collections() : collections->full_count;
    while (gone > 0 && !JNI(IsSameObject, collections->decoys[gone - 1].reference, NULL))
        gone--;
    bool full = collections->concurrent ? gone : full_count != collections->full_count;
    full |= collections->full_assumed;
    if (gone && collections->concurrent) {
        collections->examined = collections->decoys[gone - 1].pauses + 1;
        collections->count++;
    } else if (gone && paused) {
        collections->examined = collections->count = pauses;
    } else {
        gone = 0; /* a pause began after the count was read: the next call sees to it */
    }
    remove_decoys(collections, jni, 0, gone);
    if (paused || !collections->decoy_count)
        add_decoy(collections, jni, pauses);
    collections->full_count = full_count;
    collections->full_assumed = false;
    collections->time = gone || full ? jvm_now() : collections->time;
    collections->full_time = full ? collections->time : collections->full_time;
    return gone || full;
}
