#include "jvm/native_symbols.h"

#include "base/array.h"
#include "jvm/code_cache.h"

#include <fcntl.h>
#include <libiberty/demangle.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUCKET_SHIFT = 11, LONGEST_FUNCTION = 1 << 20, SYMBOLS_PER_READ = 512 };

struct function {
    uint32_t start; /* from the start of the library's code */
    uint32_t size;
    uint32_t name;
};

/* Functions are grouped by the 2 KB in which they start. That takes two passes, where sorting libjvm's 50,000
 * would be felt by a short program. */
struct symbol_index {
    struct function *functions;
    uint32_t *buckets; /* where each group begins, and one more for the end of the last */
    uintptr_t image;   /* the file, mapped; read with guards, as someone may cut it short */
    size_t mapped;
    uintptr_t names;
};

void symbol_index_free(struct symbol_index *index)
{
    if (!index)
        return;
    if (index->mapped)
        munmap((void *)index->image, index->mapped);
    free(index->functions);
    free(index->buckets);
    free(index);
}

/* An upgrade may have replaced the file since it was loaded. The first bytes hold its layout and build id. */
static bool same_image(uintptr_t file, uintptr_t memory)
{
    char from_file[1024];
    char from_memory[sizeof from_file];
    return guarded_copy(from_file, file, sizeof from_file) &&
           guarded_copy(from_memory, memory, sizeof from_memory) &&
           memcmp(from_file, from_memory, sizeof from_file) == 0;
}

static bool map_image(struct symbol_index *index, const struct native_library *library)
{
    if (library->header == getauxval(AT_SYSINFO_EHDR)) {
        index->image = library->header;
        return true;
    }
    int fd = open(library->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat status;
    void *image = fstat(fd, &status) == 0 ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                                          : MAP_FAILED;
    close(fd);
    if (image == MAP_FAILED)
        return false;
    index->image = (uintptr_t)image;
    index->mapped = (size_t)status.st_size;
    return same_image(index->image, library->header);
}

static bool read_section(const struct symbol_index *index, const ElfW(Ehdr) * header, size_t number,
                         ElfW(Shdr) * section)
{
    return number < header->e_shnum &&
           guarded_copy(section, index->image + header->e_shoff + number * sizeof *section, sizeof *section);
}

/* The full table where there is one, and else that of the exported functions. */
static bool find_table(struct symbol_index *index, ElfW(Shdr) * table)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    if (!guarded_copy(&header, index->image, sizeof header))
        return false;
    for (size_t i = 0; read_section(index, &header, i, &section); i++)
        if (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && table->sh_type != SHT_SYMTAB))
            *table = section;
    if (!table->sh_size || !read_section(index, &header, table->sh_link, &section))
        return false;
    index->names = index->image + section.sh_offset;
    return true;
}

/* Without room for the functions it counts each group's, and with room it fills each group from its end. */
static void group_functions(struct symbol_index *index, const struct native_library *library,
                            const ElfW(Shdr) * table)
{
    ElfW(Sym) symbols[SYMBOLS_PER_READ];
    for (size_t done = 0; done < table->sh_size; done += sizeof symbols) {
        size_t length = MIN(sizeof symbols, table->sh_size - done);
        if (!guarded_copy(symbols, index->image + table->sh_offset + done, length))
            return;
        for (const ElfW(Sym) *symbol = symbols; symbol < symbols + length / sizeof *symbol; symbol++) {
            uintptr_t start = library->base + symbol->st_value - library->code_start;
            if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_size ||
                start >= library->code_end - library->code_start)
                continue;
            uint32_t *bucket = &index->buckets[start >> BUCKET_SHIFT];
            if (!index->functions)
                ++*bucket;
            else if (*bucket)
                index->functions[--*bucket] =
                    (struct function){ (uint32_t)start, (uint32_t)symbol->st_size, symbol->st_name };
        }
    }
}

static struct symbol_index *index_library(const struct native_library *library)
{
    struct symbol_index *index = calloc(1, sizeof *index);
    ElfW(Shdr) table = { 0 };
    size_t bucket_count = ((library->code_end - library->code_start) >> BUCKET_SHIFT) + 2;
    if (!index || !map_image(index, library) || !find_table(index, &table) ||
        !(index->buckets = calloc(bucket_count, sizeof *index->buckets)))
        return index;
    group_functions(index, library, &table);
    for (size_t i = 1; i < bucket_count; i++)
        index->buckets[i] += index->buckets[i - 1];
    index->functions = calloc(index->buckets[bucket_count - 1] + 1, sizeof *index->functions);
    if (index->functions)
        group_functions(index, library, &table);
    /* The table's pages would count as the process's resident memory. */
    if (index->mapped)
        madvise((void *)index->image, index->mapped, MADV_DONTNEED);
    return index;
}

uintptr_t native_symbol_find(struct native_library *library, uintptr_t pc, uint32_t *symbol)
{
    if (!library->symbols)
        library->symbols = index_library(library);
    const struct symbol_index *index = library->symbols;
    if (!index || !index->functions)
        return 0;
    uintptr_t offset = pc - library->code_start;
    bool passed = false; /* functions do not overlap, so none that starts before a miss can cover it */
    for (intptr_t bucket = (intptr_t)(offset >> BUCKET_SHIFT);
         bucket >= 0 && !passed && offset - ((uintptr_t)bucket << BUCKET_SHIFT) < LONGEST_FUNCTION;
         bucket--) {
        for (uint32_t i = index->buckets[bucket]; i < index->buckets[bucket + 1]; i++) {
            const struct function *function = &index->functions[i];
            passed |= function->start <= offset;
            if (offset - function->start < function->size) {
                *symbol = function->name;
                return library->code_start + function->start;
            }
        }
    }
    return 0;
}

struct demangled {
    char *text;
    size_t size;
    size_t length;
};

static void add_demangled(const char *part, size_t length, void *argument)
{
    struct demangled *name = argument;
    length = MIN(length, name->size - 1 - name->length);
    memcpy(name->text + name->length, part, length);
    name->length += length;
    name->text[name->length] = 0;
}

void native_symbol_name(const struct native_library *library, uint32_t symbol, char *name, size_t size)
{
    char mangled[1024];
    peek_text(library->symbols->names + symbol, mangled, sizeof mangled);
    mangled[strcspn(mangled, ".@")] = 0;
    struct demangled demangled = { name, size, 0 };
    if (!cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, add_demangled, &demangled)) {
        demangled.length = 0;
        add_demangled(mangled, strlen(mangled), &demangled);
    }
}
