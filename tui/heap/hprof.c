/* The one pass that distrusts the file. Later stages read only what this one has seen to be whole. */
#include "base/class_name.h"
#include "base/clock.h"
#include "base/units.h"
#include "heap/loading.h"

#include <string.h>

#define MAGIC "JAVA PROFILE 1.0."

enum tag {
    TAG_STRING = 0x01,
    TAG_LOAD_CLASS = 0x02,
    TAG_FRAME = 0x04,
    TAG_TRACE = 0x05,
    TAG_HEAP = 0x0c,
    TAG_HEAP_SEGMENT = 0x1c,
    TAG_HEAP_END = 0x2c,
};

static const struct root_format {
    uint8_t tag;
    enum root_kind kind;
    unsigned numbers; /* of 4 bytes, after the id */
} root_formats[] = {
    { 0x01, ROOT_JNI_GLOBAL, 0 },   { 0x02, ROOT_JNI_LOCAL, 2 }, { 0x03, ROOT_LOCAL_VARIABLE, 2 },
    { 0x04, ROOT_NATIVE_STACK, 1 }, { 0x05, ROOT_CLASS, 0 },     { 0x06, ROOT_NATIVE_STACK, 1 },
    { 0x07, ROOT_MONITOR, 0 },      { 0x08, ROOT_THREAD, 2 },    { 0xff, ROOT_UNKNOWN, 0 },
};

struct scan {
    struct loading *loading;
    struct heap *heap;
    struct map class_names; /* from a class's id */
    ARRAY(uint64_t) ids;
    bool out_of_memory;
};

static uint64_t read_id(const struct scan *scan, struct reader *in)
{
    return read_number(in, scan->heap->id_size);
}

static const char *name_of(const struct heap *heap, const struct map *names, uint64_t key)
{
    uint32_t name = map_get(names, key);
    return name ? strings_text(&heap->names, name) : "?";
}

static void remember(struct scan *scan, struct map *map, uint64_t key, uint32_t value)
{
    scan->out_of_memory |= value && !map_put(map, key, value);
}

static uint32_t intern_class_name(struct scan *scan, const char *internal)
{
    struct buffer name = { 0 };
    class_name_append(&name, internal);
    uint32_t interned = strings_intern_text(&scan->heap->names, buffer_text(&name));
    buffer_release(&name);
    return interned;
}

static void scan_class_name(struct scan *scan, struct reader *in)
{
    struct heap *heap = scan->heap;
    uint64_t serial = read_number(in, 4), id = read_id(scan, in);
    read_number(in, 4);
    uint32_t name = intern_class_name(scan, name_of(heap, &heap->name_ids, read_id(scan, in)));
    remember(scan, &heap->serial_names, serial, name);
    remember(scan, &scan->class_names, id, name);
}

static void scan_string(struct scan *scan, struct reader *in)
{
    enum { LONGEST_NAME = 65535 };
    uint64_t id = read_id(scan, in);
    const char *text = (const char *)in->at;
    size_t length = strnlen(text, MIN(reader_left(in), LONGEST_NAME));
    remember(scan, &scan->heap->name_ids, id, strings_intern(&scan->heap->names, text, length));
}

static void keep_record(struct scan *scan, struct map *map, struct reader *in, unsigned key_size)
{
    uint64_t key = read_number(in, key_size);
    scan->out_of_memory |= !array_push(&scan->heap->records, *in);
    remember(scan, map, key, scan->heap->records.count);
}

static enum value_kind read_kind(const struct scan *scan, struct reader *in)
{
    uint64_t kind = read_number(in, 1);
    in->failed |= !value_size(scan->heap, kind);
    return in->failed ? VALUE_BYTE : (enum value_kind)kind;
}

static uint64_t scan_static(struct scan *scan, struct reader *in, const char *name, enum value_kind kind)
{
    struct heap_field field = { name, kind, .at = in->at - scan->heap->bytes };
    scan->out_of_memory |= !array_push(&scan->heap->fields, field);
    return read_number(in, value_size(scan->heap, kind));
}

static void scan_class(struct scan *scan, struct reader *in, uint64_t id)
{
    struct heap *heap = scan->heap;
    struct heap_type type = { name_of(heap, &scan->class_names, id), id, .first_static = heap->fields.count };
    type.super_id = scan_static(scan, in, "<superclass>", VALUE_REFERENCE);
    type.loader_id = scan_static(scan, in, "<class loader>", VALUE_REFERENCE);
    scan_static(scan, in, "<signers>", VALUE_REFERENCE);
    scan_static(scan, in, "<protection domain>", VALUE_REFERENCE);
    reader_bytes(in, 2 * heap->id_size + 4);
    for (uint64_t left = read_number(in, 2); left && !in->failed; left--) {
        read_number(in, 2);
        scan_static(scan, in, "<constant>", read_kind(scan, in));
    }
    for (uint64_t left = read_number(in, 2); left && !in->failed; left--) {
        const char *name = name_of(heap, &heap->name_ids, read_id(scan, in));
        scan_static(scan, in, name, read_kind(scan, in));
    }
    type.first_field = heap->fields.count;
    bool is_reference = strcmp(type.name, "java.lang.ref.Reference") == 0;
    for (uint64_t left = read_number(in, 2); left && !in->failed; left--) {
        struct heap_field field = { name_of(heap, &heap->name_ids, read_id(scan, in)) };
        field.kind = read_kind(scan, in);
        field.weak = is_reference && (!strcmp(field.name, "referent") || !strcmp(field.name, "discovered"));
        scan->out_of_memory |= !array_push(&heap->fields, field);
    }
    type.end_field = heap->fields.count;
    if (map_get(&heap->type_ids, id))
        return;
    remember(scan, &heap->type_ids, id, heap->types.count);
    scan->out_of_memory |= !array_push(&heap->types, type);
}

static void scan_object(struct scan *scan, struct reader *in, enum shape shape)
{
    struct heap *heap = scan->heap;
    uint64_t offset = in->at - 1 - heap->bytes, id = read_id(scan, in);
    reader_bytes(in, 4);
    if (shape == SHAPE_CLASS) {
        scan_class(scan, in, id);
    } else if (shape == SHAPE_INSTANCE) {
        read_id(scan, in);
        reader_bytes(in, read_number(in, 4));
    } else if (shape == SHAPE_OBJECT_ARRAY) {
        reader_bytes(in, (read_number(in, 4) + 1) * heap->id_size);
    } else {
        uint64_t length = read_number(in, 4);
        enum value_kind kind = read_kind(scan, in);
        in->failed |= kind == VALUE_REFERENCE;
        reader_bytes(in, length * value_size(heap, kind));
    }
    scan->out_of_memory |= !array_push(&heap->offsets, offset) || !array_push(&scan->ids, id);
}

static void scan_root(struct scan *scan, struct reader *in, uint64_t tag)
{
    const struct root_format *format = root_formats;
    while (format < root_formats + COUNT_OF(root_formats) && format->tag != tag)
        format++;
    if (format == root_formats + COUNT_OF(root_formats)) {
        in->failed = true;
        return;
    }
    struct heap_root root = { read_id(scan, in), format->kind };
    if (format->kind == ROOT_JNI_GLOBAL)
        read_id(scan, in);
    root.thread = format->numbers > 0 ? read_number(in, 4) : 0;
    root.detail = format->numbers > 1 ? read_number(in, 4) : 0;
    scan->out_of_memory |= !array_push(&scan->heap->roots, root);
}

static bool damaged(const struct scan *scan, const uint8_t *at)
{
    return fail(scan->loading->error, "the dump is damaged at byte %s; copy or take it again",
                format_count(at - scan->heap->bytes).text);
}

static bool cut_short(const struct scan *scan)
{
    return fail(scan->loading->error,
                "the dump is cut short after %s, so its sizes would be wrong; copy it again, or check that "
                "the JVM's disk was not full",
                format_bytes((int64_t)scan->heap->size).text);
}

static bool scan_heap(struct scan *scan, struct reader in)
{
    struct heap *heap = scan->heap;
    while (reader_left(&in) && !scan->out_of_memory) {
        const uint8_t *start = in.at;
        uint64_t tag = read_number(&in, 1);
        if (tag >= SHAPE_CLASS && tag <= SHAPE_PRIMITIVE_ARRAY)
            scan_object(scan, &in, tag);
        else
            scan_root(scan, &in, tag);
        if (in.failed)
            return damaged(scan, start);
        if (heap->offsets.count >= HEAP_UNREACHED - 1 || heap->fields.count >= INT32_MAX)
            return fail(scan->loading->error, "the dump is over the limit of 4 billion objects");
        if (heap->offsets.count % PROGRESS_TURNS == 0 && !loading_reach(scan->loading, in.at - heap->bytes))
            return false;
    }
    return true;
}

static bool scan_header(struct scan *scan, struct reader *in)
{
    struct error *error = scan->loading->error;
    if (!reader_left(in))
        return fail(error, "the file is empty; take the dump again");
    if (memcmp(in->at, MAGIC, MIN(reader_left(in), strlen(MAGIC))) != 0)
        return fail(error,
                    "not an HPROF heap dump or a memory snapshot; `jcmd PID GC.heap_dump FILE` makes one");
    const uint8_t *version = reader_bytes(in, strlen(MAGIC) + 2);
    uint64_t id_size = read_number(in, 4), milliseconds = read_number(in, 8);
    if (in->failed)
        return cut_short(scan);
    version += strlen(MAGIC);
    if (*version == '3')
        return fail(error, "this is Android's kind of HPROF; convert it with hprof-conv first");
    if ((*version != '1' && *version != '2') || version[1])
        return fail(error, "this is not the binary HPROF 1.0.1 or 1.0.2 that HotSpot writes");
    scan->heap->id_size = id_size;
    scan->heap->taken = (int64_t)MIN(milliseconds, (uint64_t)1 << 47) * MILLISECOND;
    return id_size == 4 || id_size == 8 || damaged(scan, version + 2);
}

static bool scan_records(struct scan *scan, struct reader in)
{
    struct heap *heap = scan->heap;
    uint64_t tag = 0;
    while (tag != TAG_HEAP && tag != TAG_HEAP_END && !scan->out_of_memory) {
        const uint8_t *start = in.at;
        tag = read_number(&in, 1);
        reader_bytes(&in, 4);
        size_t length = read_number(&in, 4);
        const uint8_t *payload = reader_bytes(&in, length);
        if (in.failed)
            return cut_short(scan);
        struct reader record = reader_of(payload, length);
        if (tag == TAG_STRING)
            scan_string(scan, &record);
        else if (tag == TAG_LOAD_CLASS)
            scan_class_name(scan, &record);
        else if (tag == TAG_FRAME)
            keep_record(scan, &heap->frames, &record, heap->id_size);
        else if (tag == TAG_TRACE)
            keep_record(scan, &heap->traces, &record, 4);
        else if ((tag == TAG_HEAP || tag == TAG_HEAP_SEGMENT) && !scan_heap(scan, record))
            return false;
        if (record.failed || !tag)
            return damaged(scan, start);
    }
    return true;
}

static void add_primitive_types(struct scan *scan)
{
    static const char *const names[VALUE_KINDS] = { "",          "",        "",        "",
                                                    "boolean[]", "char[]",  "float[]", "double[]",
                                                    "byte[]",    "short[]", "int[]",   "long[]" };
    for (int kind = 0; kind < VALUE_KINDS; kind++) {
        struct heap_type type = { names[kind] };
        scan->out_of_memory |= !array_push(&scan->heap->types, type);
    }
}

bool hprof_scan(struct loading *loading)
{
    struct heap *heap = loading->heap;
    struct scan scan = { loading, heap };
    struct reader in = reader_of(heap->bytes, heap->size);
    progress_begin(loading->progress, "Reading the dump", heap->size);
    add_primitive_types(&scan);
    scan.out_of_memory |= !array_push(&heap->offsets, 0) || !array_push(&scan.ids, 0);
    bool scanned = scan_header(&scan, &in) && scan_records(&scan, in) && loading_reach(loading, heap->size);
    heap->count = heap->offsets.count;
    if (scanned && (scan.out_of_memory || heap->names.failed ||
                    !addresses_build(&heap->addresses, scan.ids.items, heap->count)))
        scanned = fail(loading->error, HEAP_NO_MEMORY);
    array_release(&scan.ids);
    map_release(&scan.class_names);
    return scanned && (heap->count > 1 || fail(loading->error, "the dump holds no objects; take it again"));
}
