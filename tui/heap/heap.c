/* From a file to its HPROF data, and through the stages of loading. */
#include "heap/loading.h"
#include "recording/format.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define GZIP_MAGIC "\x1f\x8b"
#define HPROF_MAGIC "JAVA PROFILE"

enum { UNPACK_BYTES = 256 * 1024 };

bool loading_reach(struct loading *loading, uint64_t done)
{
    if (loading->heap->mapping)
        madvise(loading->heap->mapping, loading->heap->mapping_size, MADV_DONTNEED);
    return progress_reach(loading->progress, done, loading->error);
}

void *loading_column(struct loading *loading, size_t item_size)
{
    void *column = calloc((size_t)loading->heap->count + 1, item_size);
    if (!column)
        error_set(loading->error, HEAP_NO_MEMORY);
    return column;
}

static bool begins_with(int fd, const char *magic)
{
    char start[16];
    size_t length = strlen(magic);
    return pread(fd, start, length, 0) == (ssize_t)length && memcmp(start, magic, length) == 0;
}

bool heap_is_dump(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool named = fnmatch("*.hprof?(.gz)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    bool dump = begins_with(fd, HPROF_MAGIC) || begins_with(fd, GZIP_MAGIC) ||
                (named && !begins_with(fd, FORMAT_MAGIC));
    close(fd);
    return dump;
}

static bool cannot_unpack(const char *folder, struct error *error)
{
    return fail(error, "cannot unpack it in %s: %s; name a folder with room in TMPDIR", folder,
                strerror(errno));
}

static bool copy_unpacked(struct loading *loading, gzFile in, FILE *out, const char *folder)
{
    uint8_t bytes[UNPACK_BYTES];
    int length, status;
    gzbuffer(in, UNPACK_BYTES);
    while ((length = gzread(in, bytes, sizeof bytes)) > 0) {
        /* The first piece tells a foreign archive, however large it is. */
        bool foreign = gztell(in) == length && *bytes != *HPROF_MAGIC && *bytes != (uint8_t)*FORMAT_MAGIC;
        if (fwrite(bytes, length, 1, out) != 1 || fflush(out) != 0)
            return cannot_unpack(folder, loading->error);
        if (foreign)
            return true;
        if (!progress_reach(loading->progress, gzoffset(in), loading->error))
            return false;
    }
    gzerror(in, &status);
    return status == Z_OK || fail(loading->error, "the gzip file is %s; copy it again",
                                  status == Z_BUF_ERROR ? "cut short" : "damaged");
}

/* The analysis jumps about in the data, so all of it goes into a file that has no name. Returns that, or -1.
 */
static int unpack(struct loading *loading, int fd)
{
    /* /tmp is often in memory. */
    const char *chosen = getenv("TMPDIR"), *folder = chosen && *chosen ? chosen : "/var/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/jspike-heap-XXXXXX", folder);
    int plain = mkostemp(path, O_CLOEXEC);
    if (plain < 0) {
        cannot_unpack(folder, loading->error);
        return -1;
    }
    unlink(path);
    gzFile in = gzdopen(dup(fd), "rb");
    FILE *out = fdopen(dup(plain), "wb");
    bool unpacked =
        in && out ? copy_unpacked(loading, in, out, folder) : cannot_unpack(folder, loading->error);
    gzclose(in);
    if (out)
        fclose(out);
    if (!unpacked)
        close(plain);
    return unpacked ? plain : -1;
}

static bool map_plain(struct loading *loading, int fd)
{
    struct heap *heap = loading->heap;
    off_t size = lseek(fd, 0, SEEK_END);
    if (size == 0)
        return true;
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping == MAP_FAILED)
        return fail(loading->error, "%s", strerror(errno));
    heap->bytes = heap->mapping = mapping;
    heap->size = heap->mapping_size = size;
    return true;
}

static bool map_file(struct loading *loading, int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(loading->error, "not a regular file; give an HPROF file or a memory snapshot");
    if (!begins_with(fd, GZIP_MAGIC))
        return map_plain(loading, fd);
    progress_begin(loading->progress, "Unpacking", status.st_size);
    int plain = unpack(loading, fd);
    if (plain < 0)
        return false;
    bool mapped = map_plain(loading, plain);
    close(plain);
    return mapped;
}

/* A memory snapshot's HPROF data follows its last record. */
static bool skip_recording(struct heap *heap, struct error *error)
{
    if (heap->size < FORMAT_MAGIC_BYTES || memcmp(heap->bytes, FORMAT_MAGIC, FORMAT_MAGIC_BYTES) != 0)
        return true;
    struct reader in = reader_of(heap->bytes + FORMAT_MAGIC_BYTES, heap->size - FORMAT_MAGIC_BYTES);
    reader_varint(&in);
    while (reader_left(&in) && !in.failed) {
        uint64_t type = reader_varint(&in);
        if (reader_bytes(&in, reader_varint(&in)) && type == RECORD_HEAP) {
            heap->bytes = in.at;
            heap->size = reader_left(&in);
            return true;
        }
    }
    return fail(error, in.failed ? "the snapshot is cut short before any heap; copy it again"
                                 : "this snapshot holds no heap; take one that does with S on the screen, or "
                                   "`jspike ctl PID captureMemorySnapshot`");
}

static struct heap *analyse(struct loading *loading, bool ready)
{
    ready = ready && skip_recording(loading->heap, loading->error) && hprof_scan(loading) &&
            types_resolve(loading);
    if (ready)
        layout_infer(loading->heap);
    if (ready && graph_build(loading) && dominators_find(loading))
        return loading->heap;
    heap_free(loading->heap);
    return NULL;
}

struct heap *heap_read(const void *bytes, size_t size, struct progress *progress, struct error *error)
{
    struct loading loading = { malloc(sizeof(struct heap)), progress, error };
    if (loading.heap)
        *loading.heap = (struct heap){ bytes, size };
    return analyse(&loading, loading.heap || fail(error, HEAP_NO_MEMORY));
}

struct heap *heap_open(const char *path, struct progress *progress, struct error *error)
{
    struct loading loading = { calloc(1, sizeof(struct heap)), progress, error };
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool mapped = fd >= 0 && loading.heap ? map_file(&loading, fd) : fail(error, "%s", strerror(errno));
    if (fd >= 0)
        close(fd);
    struct heap *heap = analyse(&loading, mapped);
    if (!heap)
        error_set(error, "cannot open %s: %s", path, error->text);
    return heap;
}

void heap_free(struct heap *heap)
{
    if (!heap)
        return;
    if (heap->mapping)
        munmap(heap->mapping, heap->mapping_size);
    struct map *maps[] = { &heap->name_ids, &heap->serial_names, &heap->frames, &heap->traces,
                           &heap->type_ids };
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_release(maps[i]);
    void *blocks[] = { heap->records.items, heap->types.items, heap->fields.items, heap->roots.items,
                       heap->offsets.items, heap->edges.items, heap->type,         heap->first_edge,
                       heap->holder,        heap->dominator,   heap->first_child,  heap->next_sibling,
                       heap->retained };
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    strings_release(&heap->names);
    addresses_release(&heap->addresses);
    free(heap);
}
