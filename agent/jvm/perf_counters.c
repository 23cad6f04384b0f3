#include "jvm/perf_counters.h"

#include "jvm/hotspot_tables.h"

#include <string.h>

/* The format is shared with every JDK's tools, and so does not change. */
struct prologue {
    uint8_t unused[24];
    int32_t first_entry;
    int32_t entries;
};

struct entry {
    int32_t length;
    int32_t name;
    int32_t vector_length;
    uint8_t type;
    uint8_t unused[3];
    int32_t data;
};

const volatile int64_t *perf_counter(const char *name)
{
    uintptr_t field = hotspot_static("PerfMemory::_prologue");
    const struct prologue *prologue = field ? *(const struct prologue *const *)field : NULL;
    if (!prologue)
        return NULL;
    const char *at = (const char *)prologue + prologue->first_entry;
    for (int32_t i = 0; i < prologue->entries; i++) {
        const struct entry *entry = (const struct entry *)at;
        if (entry->type == 'J' && strcmp(at + entry->name, name) == 0)
            return (const int64_t *)(at + entry->data);
        at += entry->length;
    }
    return NULL;
}
