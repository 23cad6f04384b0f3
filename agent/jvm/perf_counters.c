#include "jvm/perf_counters.h"

#include "base/perf_data.h"
#include "jvm/hotspot_tables.h"

const volatile int64_t *perf_counter(const char *name)
{
    uintptr_t field = hotspot_static("PerfMemory::_prologue");
    const void *memory = field ? *(const void *const *)field : NULL;
    return memory ? perf_data_number(memory, name) : NULL;
}
