#include "jvm/stub_names.h"

#include "base/array.h"
#include "jvm/code_cache.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Most stubs have a blob, and so a name, to themselves. The intrinsics share a few large blobs, and only
 * JVMTI tells them apart. They are never freed. */
struct routine {
    uintptr_t start;
    uint32_t length;
    char name[44];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct routine) routines;

static bool is_shared(const char *blob_title)
{
    return strncmp(blob_title, "StubRoutines", strlen("StubRoutines")) == 0;
}

void JNICALL stub_names_on_generated(jvmtiEnv *ti, const char *name, const void *address, jint length)
{
    (void)ti;
    struct routine routine = { (uintptr_t)address, (uint32_t)length };
    uintptr_t blob = blob_of(routine.start);
    if (!blob || is_shared(name))
        return;
    blob_name(blob, routine.name, sizeof routine.name);
    if (!is_shared(routine.name))
        return;
    snprintf(routine.name, sizeof routine.name, "%s", name);
    pthread_mutex_lock(&lock);
    (void)array_push(&routines, routine);
    pthread_mutex_unlock(&lock);
}

void stub_names_start(void)
{
    jvm_set_event(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, true);
    JVMTI(GenerateEvents, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

void stub_name(uintptr_t pc, char *name, size_t size)
{
    uintptr_t blob = blob_of(pc);
    name[0] = 0;
    if (!blob || blob_is_method(blob))
        return;
    blob_name(blob, name, size);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; is_shared(name) && i < routines.count; i++)
        if (pc - routines.items[i].start < routines.items[i].length)
            snprintf(name, size, "%s", routines.items[i].name);
    pthread_mutex_unlock(&lock);
}
