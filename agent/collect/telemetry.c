#include "collect/telemetry.h"

#include "collect/gc_pauses.h"
#include "collect/notes.h"
#include "collect/readings.h"
#include "collect/recorder.h"
#include "collect/vm_threads.h"
#include "collect/worker.h"
#include "jvm/asgct_walker.h"
#include "jvm/management.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Loading the management classes takes some milliseconds, which a program that is over by then should not
 * pay. */
#define BEANS_DELAY (400 * MILLISECOND)

enum { SERIES_NAME_BYTES = 96 };

struct pool {
    jobject bean;
    bool in_heap;
    char series[SERIES_NAME_BYTES];
};

static struct bell bell;
static _Atomic int64_t period = SECOND;

static pthread_mutex_t sampling = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct pool) pools;
static jobject class_bean;
static struct point round_time;
static int64_t paused_before;
static int64_t agent_cpu_before;

static void put(const char *name, const char *unit, const char *label, int64_t value)
{
    round_time.value = value;
    recorder_point(&(struct channel){ CHANNEL_SERIES, name, unit, label }, round_time);
}

static void put_latest(void *values, const struct reading *reading)
{
    json_put_int(values, reading->series, reading->latest.value);
}

json_object *telemetry_latest(void)
{
    json_object *values = json_object_new_object();
    readings_each(put_latest, values);
    return values;
}

struct heap_size telemetry_heap(JNIEnv *jni)
{
    jclass class = jvm_class(jni, "java/lang/Runtime");
    jobject runtime = jvm_call_static(jni, class, "getRuntime", "()Ljava/lang/Runtime;").l;
    struct heap_size heap = { .max = jvm_call(jni, runtime, "maxMemory", "()J").j };
    /* Either call may wait for a collection that resizes the heap. */
    for (int attempt = 0;
         attempt < 3 && (!attempt || heap.committed != jvm_call(jni, runtime, "totalMemory", "()J").j);
         attempt++) {
        heap.committed = jvm_call(jni, runtime, "totalMemory", "()J").j;
        heap.used = MAX(heap.committed - jvm_call(jni, runtime, "freeMemory", "()J").j, 0);
    }
    heap.max = heap.max == INT64_MAX ? 0 : heap.max;
    return jvm_threw(jni) ? (struct heap_size){ 0 } : heap;
}

static void add_pool(JNIEnv *jni, jobject bean)
{
    char name[SERIES_NAME_BYTES / 2];
    char type[16];
    jvm_string(jni, jvm_call(jni, bean, "getName", "()Ljava/lang/String;").l, name, sizeof name);
    jobject kind = jvm_call(jni, bean, "getType", "()Ljava/lang/management/MemoryType;").l;
    jvm_string(jni, jvm_call(jni, kind, "name", "()Ljava/lang/String;").l, type, sizeof type);
    if (!type[0])
        return;
    struct pool pool = { JNI(NewGlobalRef, bean), strcmp(type, "HEAP") == 0 };
    snprintf(pool.series, sizeof pool.series, "%s.%s", pool.in_heap ? "heappool" : "nonheappool", name);
    (void)array_push(&pools, pool);
}

static void find_beans(JNIEnv *jni)
{
    struct error error;
    if (JNI(PushLocalFrame, 128) != JNI_OK) {
        jvm_threw(jni);
        return;
    }
    jobject list = management_bean(jni, "getMemoryPoolMXBeans", "java/util/List");
    jobject classes =
        management_bean(jni, "getClassLoadingMXBean", "java/lang/management/ClassLoadingMXBean");
    jint count = jvm_call(jni, list, "size", "()I").i;
    pthread_mutex_lock(&sampling);
    for (jint i = 0; i < count; i++)
        add_pool(jni, jvm_call(jni, list, "get", "(I)Ljava/lang/Object;", i).l);
    if (jvm_threw_error(jni, "Memory pools and class counts are off, as the java.management module failed",
                        &error))
        notes_add(error.text);
    else
        class_bean = JNI(NewGlobalRef, classes);
    pthread_mutex_unlock(&sampling);
    JNI(PopLocalFrame, NULL);
}

static void sample_pools(JNIEnv *jni)
{
    int64_t used_outside = 0;
    int64_t committed_outside = 0;
    for (const struct pool *pool = pools.items; pool < pools.items + pools.count; pool++) {
        jobject usage = jvm_call(jni, pool->bean, "getUsage", "()Ljava/lang/management/MemoryUsage;").l;
        int64_t used = jvm_call(jni, usage, "getUsed", "()J").j;
        /* The class space is a part of Metaspace, whose pool counts it already. */
        bool counts = !pool->in_heap && !strstr(pool->series, "Compressed Class Space");
        committed_outside += counts ? jvm_call(jni, usage, "getCommitted", "()J").j : 0;
        used_outside += counts ? used : 0;
        if (jvm_threw(jni) || !usage)
            return;
        JNI(DeleteLocalRef, usage);
        put(pool->series, UNIT_BYTES, strchr(pool->series, '.') + 1, used);
    }
    put("nonheap.used", UNIT_BYTES, "Non-heap used", used_outside);
    put("nonheap.committed", UNIT_BYTES, "Non-heap committed", committed_outside);
}

static void sample_classes(JNIEnv *jni)
{
    int64_t loaded = jvm_call(jni, class_bean, "getLoadedClassCount", "()I").i;
    int64_t unloaded = jvm_call(jni, class_bean, "getUnloadedClassCount", "()J").j;
    if (jvm_threw(jni))
        return;
    put("classes.loaded", UNIT_COUNT, "Classes loaded", loaded);
    put("classes.unloaded", UNIT_COUNT, "Classes unloaded", unloaded);
}

static void sample_process(void)
{
    char statm[128];
    long resident_pages = 0;
    read_task_file(gettid(), "statm", statm, sizeof statm);
    if (sscanf(statm, "%*d %ld", &resident_pages) == 1)
        put("process.rss", UNIT_BYTES, "Resident memory", resident_pages * sysconf(_SC_PAGESIZE));
    int64_t paused = gc_pauses_time();
    int64_t agent_cpu = vm_threads_agent_cpu();
    int64_t span = MAX(round_time.span, 1);
    put("gc.count", UNIT_COUNT, "GC pauses", gc_pauses_begun());
    put("gc.paused", UNIT_PERMILLE, "Time paused",
        MIN(((paused - paused_before) * 1000 + span / 2) / span, 1000));
    put("agent.cpu", UNIT_PERMILLE, "Agent CPU", ((agent_cpu - agent_cpu_before) * 1000 + span / 2) / span);
    put("agent.memory", UNIT_BYTES, "Agent memory", (int64_t)recorder_bytes());
    paused_before = paused;
    agent_cpu_before = agent_cpu;
}

void telemetry_sample(JNIEnv *jni)
{
    if (pthread_mutex_trylock(&sampling) != 0)
        return;
    if (JNI(PushLocalFrame, 16) == JNI_OK) {
        struct heap_size heap = telemetry_heap(jni);
        int64_t now = jvm_now();
        round_time = (struct point){ now, now - round_time.time };
        sample_process();
        if (heap.committed) {
            put("heap.used", UNIT_BYTES, "Heap used", heap.used);
            put("heap.committed", UNIT_BYTES, "Heap committed", heap.committed);
        }
        if (heap.max)
            put("heap.max", UNIT_BYTES, "Heap limit", heap.max);
        /* Each pool's answer is a new object, and ours must not be the allocation that runs out of memory. */
        if (class_bean && (!heap.max || heap.used < heap.max - heap.max / 20))
            sample_pools(jni);
        if (class_bean)
            sample_classes(jni);
        JNI(PopLocalFrame, NULL);
    }
    jvm_threw(jni);
    pthread_mutex_unlock(&sampling);
}

static void sleep_until(int64_t start, int64_t longest)
{
    for (;;) {
        unsigned rung = atomic_load(&bell.rung);
        int64_t left = start + MIN(longest, atomic_load(&period)) - jvm_now();
        if (left <= 0 || jvm_exiting())
            return;
        bell_wait(&bell, rung, left);
    }
}

static void run(void *argument)
{
    (void)argument;
    JNIEnv *jni = NULL;
    while (!(jni = jvm_enter())) {
        if (jvm_exiting())
            return;
        sleep_until(jvm_now(), SECOND);
    }
    if (walker == &asgct_walker)
        asgct_prepare_loaded_classes(jni);
    for (int64_t beans_due = jvm_now() + BEANS_DELAY;
         (jvm_now() < beans_due || !recorder_charting()) && !jvm_exiting();) {
        telemetry_sample(jni);
        sleep_until(jvm_now(), jvm_now() < beans_due ? beans_due - jvm_now() : BEANS_DELAY);
    }
    if (!jvm_exiting())
        find_beans(jni);
    while (!jvm_exiting()) {
        int64_t start = jvm_now();
        telemetry_sample(jni);
        sleep_until(start, INT64_MAX);
        worker_rest();
    }
    jvm_leave();
}

void telemetry_wake(void)
{
    bell_ring(&bell);
}

bool telemetry_start(struct error *error)
{
    round_time.time = jvm_now();
    return worker_start("jspike-meters", run, NULL, error);
}

void telemetry_set_period(int64_t new_period)
{
    atomic_store(&period, new_period);
    bell_ring(&bell);
}
