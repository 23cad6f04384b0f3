#include "jvm/native_libraries.h"

#include "jvm/jvm.h"
#include "jvm/native_symbols.h"

#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIBRARIES = 1024 };

/* A handler may see an entry half changed. That costs it one native stack at worst, as its reads are guarded.
 */
static struct native_library libraries[MAX_LIBRARIES];
static atomic_size_t library_count;
static struct native_library *jvm_library = libraries;

struct refresh {
    bool started;
    bool changed;
};

static struct native_library describe(const struct dl_phdr_info *info)
{
    struct native_library library = { .base = info->dlpi_addr, .listed = true };
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t start = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_GNU_EH_FRAME)
            library.unwind_table = start;
        if (part->p_type == PT_LOAD && part->p_offset == 0)
            library.header = start;
        if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
            library.code_start = library.code_start ? library.code_start : start;
            library.code_end = start + part->p_memsz;
        }
    }
    uintptr_t jvm_code = (uintptr_t)(*jvm.vm)->GetEnv;
    library.is_jvm = jvm_code >= library.code_start && jvm_code < library.code_end;
    return library;
}

static int list_library(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    static unsigned long long changes_seen;
    struct refresh *refresh = argument;
    size_t count = atomic_load(&library_count);
    if (!refresh->started) {
        refresh->started = true;
        refresh->changed = info->dlpi_adds + info->dlpi_subs != changes_seen;
        if (!refresh->changed)
            return 1;
        changes_seen = info->dlpi_adds + info->dlpi_subs;
        for (size_t i = 0; i < count; i++)
            libraries[i].listed = false;
    }
    const char *path = info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe";
    struct native_library library = describe(info);
    size_t free_entry = count;
    for (size_t i = 0; i < count; i++) {
        if (!libraries[i].code_end) {
            free_entry = i;
        } else if (libraries[i].code_start == library.code_start && strcmp(libraries[i].path, path) == 0) {
            libraries[i].listed = true;
            return 0;
        }
    }
    if (free_entry == MAX_LIBRARIES || !library.code_end || !(library.path = strdup(path)))
        return 0;
    libraries[free_entry] = library;
    if (library.is_jvm)
        jvm_library = &libraries[free_entry];
    atomic_store(&library_count, count + (free_entry == count));
    return 0;
}

bool native_libraries_refresh(void)
{
    struct refresh refresh = { 0 };
    dl_iterate_phdr(list_library, &refresh);
    bool unloaded = false;
    for (size_t i = 0; refresh.changed && i < atomic_load(&library_count); i++) {
        struct native_library *library = &libraries[i];
        if (library->listed || !library->code_end)
            continue;
        library->code_end = 0;
        free(library->path);
        symbol_index_free(library->symbols);
        unloaded = true;
    }
    return unloaded;
}

static bool holds(const struct native_library *library, uintptr_t pc)
{
    return pc >= library->code_start && pc < library->code_end;
}

struct native_library *native_library_of(uintptr_t pc)
{
    if (holds(jvm_library, pc))
        return jvm_library;
    size_t count = atomic_load_explicit(&library_count, memory_order_acquire);
    for (size_t i = 0; i < count; i++)
        if (holds(&libraries[i], pc))
            return &libraries[i];
    return NULL;
}
