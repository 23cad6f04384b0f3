#include "jvm/unloading.h"

#include "jvm/perf_counters.h"

#include <stdatomic.h>

/* The JVM counts a class before it frees it. Without its counters, every collection counts. */
static const volatile int64_t *unloaded_classes;
static _Atomic uint32_t collections;

void unloading_init(void)
{
    unloaded_classes = perf_counter("java.cls.unloadedClasses");
}

void unloading_may_follow(void)
{
    atomic_fetch_add(&collections, 1);
}

uint32_t unloading_epoch(void)
{
    return unloaded_classes ? (uint32_t)*unloaded_classes : atomic_load(&collections);
}
