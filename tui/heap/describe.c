#include "heap/describe.h"

#include "base/map.h"
#include "heap/loading.h"

#include <inttypes.h>
#include <string.h>
#include <utf8proc.h>

enum { PREVIEW_CHARACTERS = 120, PREVIEW_ELEMENTS = 12, OWNER_CLIMB = 16 };

void describe_object(const struct heap *heap, uint32_t object, struct buffer *out)
{
    const struct heap_type *class = object_as_class(heap, object);
    const char *name = heap_type_of(heap, object)->name, *bracket = strstr(name, "[]");
    if (class)
        buffer_printf(out, "class %s", class->name);
    else if (bracket)
        buffer_printf(out, "%.*s%" PRIu32 "%s", (int)(bracket + 1 - name), name,
                      object_at(heap, object).length, bracket + 1);
    else
        buffer_printf(out, "%s", name);
}

static void append_character(struct buffer *out, uint32_t code)
{
    utf8proc_uint8_t bytes[4];
    bool valid = utf8proc_codepoint_valid((int32_t)code);
    buffer_append(out, bytes, utf8proc_encode_char(valid ? (int32_t)code : 0xfffd, bytes));
}

enum encoding { LATIN_1, UTF_16_BIG, UTF_16_LITTLE };

static uint32_t unit_at(const uint8_t *data, size_t index, enum encoding encoding)
{
    if (encoding == LATIN_1)
        return data[index];
    return data[2 * index + (encoding == UTF_16_LITTLE)] << 8 | data[2 * index + (encoding == UTF_16_BIG)];
}

static void append_text(struct buffer *out, struct object array, enum encoding encoding)
{
    size_t units = array.data_size / (encoding == LATIN_1 ? 1 : 2), i = 0;
    /* A buffer's unused end is all zeros. */
    for (; i < MIN(units, PREVIEW_CHARACTERS) && unit_at(array.data, i, encoding); i++) {
        uint32_t code = unit_at(array.data, i, encoding);
        if (code >> 10 == 0x36 && i + 1 < units && unit_at(array.data, i + 1, encoding) >> 10 == 0x37)
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(array.data, ++i, encoding) & 0x3ff));
        append_character(out, code);
    }
    buffer_printf(out, "%s", i < units ? "..." : "");
}

/* Of a String or a char[]. Since JDK 9 a string's bytes are in the JVM's own order, which we take to be ours.
 */
static void append_string(const struct heap *heap, uint32_t string, struct buffer *out)
{
    uint32_t value = heap->type[string] == VALUE_CHAR ? string : object_field(heap, string, "value").target;
    if (heap->type[value] == VALUE_CHAR)
        append_text(out, object_at(heap, value), UTF_16_BIG);
    else if (heap->type[value] == VALUE_BYTE)
        append_text(out, object_at(heap, value),
                    object_field(heap, string, "coder").bits ? UTF_16_LITTLE : LATIN_1);
}

static bool is_text(const struct heap *heap, uint32_t object)
{
    return heap->type[object] == VALUE_CHAR || object_is(heap, object, "java.lang.String");
}

void describe_value(struct slot slot, struct buffer *out)
{
    union {
        uint32_t bits;
        float value;
    } single = { slot.bits };
    union {
        uint64_t bits;
        double value;
    } twice = { slot.bits };
    switch (slot.kind) {
    case VALUE_REFERENCE:
        buffer_printf(out, "%s", slot.target ? "" : slot.bits ? "(not in the dump)" : "null");
        break;
    case VALUE_BOOLEAN:
        buffer_printf(out, "%s", slot.bits ? "true" : "false");
        break;
    case VALUE_CHAR:
        buffer_printf(out, slot.bits >= ' ' && slot.bits <= '~' ? "'%c'" : "'\\u%04x'", (int)slot.bits);
        break;
    case VALUE_FLOAT:
        buffer_printf(out, "%.7g", single.value);
        break;
    case VALUE_DOUBLE:
        buffer_printf(out, "%.15g", twice.value);
        break;
    default:
        buffer_printf(out, "%" PRId64,
                      slot.kind == VALUE_BYTE    ? (int8_t)slot.bits
                      : slot.kind == VALUE_SHORT ? (int16_t)slot.bits
                      : slot.kind == VALUE_INT   ? (int32_t)slot.bits
                                                 : (int64_t)slot.bits);
    }
}

static void describe_elements(const struct heap *heap, uint32_t array, struct buffer *out)
{
    buffer_printf(out, "{");
    for (struct slots each = slots_of(heap, array); slots_next(&each);) {
        buffer_printf(out, "%s", each.slot.index ? ", " : "");
        if (each.slot.index == PREVIEW_ELEMENTS) {
            buffer_printf(out, "...");
            break;
        }
        describe_value(each.slot, out);
    }
    buffer_printf(out, "}");
}

static bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_primitive(struct slot slot)
{
    return slot.kind > VALUE_REFERENCE;
}

void describe_content(const struct heap *heap, uint32_t object, struct buffer *out)
{
    if (object_as_class(heap, object))
        return;
    const char *class_name = heap_type_of(heap, object)->name;
    uint32_t text = is_text(heap, object) ? object : object_field(heap, object, "name").target;
    struct slot slot;
    if (is_text(heap, text)) {
        buffer_printf(out, "\"");
        append_string(heap, text, out);
        buffer_printf(out, "\"");
    } else if (heap->type[object] < VALUE_KINDS) {
        describe_elements(heap, object, out);
    } else if (has_prefix(class_name, "java.") && is_primitive(slot = object_field(heap, object, "value"))) {
        describe_value(slot, out);
    } else if (has_prefix(class_name, "java.util.") &&
               is_primitive(slot = object_field(heap, object, "size"))) {
        buffer_printf(out, "size ");
        describe_value(slot, out);
    }
}

void describe_slot(struct slot slot, struct buffer *out)
{
    if (slot.name)
        buffer_printf(out, "%s%s", slot.name, slot.weak ? " (weak)" : "");
    else
        buffer_printf(out, "[%" PRIu32 "]", slot.index);
}

static struct reader record_of(const struct heap *heap, const struct map *map, uint64_t key)
{
    uint32_t place = map_get(map, key);
    return place ? heap->records.items[place - 1] : (struct reader){ .failed = true };
}

static void describe_frame(const struct heap *heap, uint32_t trace_serial, uint32_t depth, struct buffer *out)
{
    struct reader trace = record_of(heap, &heap->traces, trace_serial);
    reader_bytes(&trace, 8 + (size_t)depth * heap->id_size);
    struct reader frame = record_of(heap, &heap->frames, read_number(&trace, heap->id_size));
    uint32_t method = map_get(&heap->name_ids, read_number(&frame, heap->id_size));
    reader_bytes(&frame, 2 * heap->id_size);
    uint32_t class = map_get(&heap->serial_names, read_number(&frame, 4));
    int32_t line = (int32_t)read_number(&frame, 4);
    if (trace.failed || frame.failed)
        return;
    buffer_printf(out, " in %s.%s", strings_text(&heap->names, class), strings_text(&heap->names, method));
    if (line > 0)
        buffer_printf(out, ":%" PRId32, line);
}

void describe_root(const struct heap *heap, uint32_t object, struct buffer *out)
{
    static const char *const names[] = {
        [ROOT_CLASS] = "",
        [ROOT_JNI_GLOBAL] = "JNI global reference",
        [ROOT_THREAD] = "running thread",
        [ROOT_LOCAL_VARIABLE] = "local variable",
        [ROOT_JNI_LOCAL] = "JNI local reference",
        [ROOT_NATIVE_STACK] = "native stack",
        [ROOT_MONITOR] = "held monitor",
        [ROOT_UNKNOWN] = "the JVM",
    };
    const struct heap_root *root = NULL, *thread = NULL, *end = heap->roots.items + heap->roots.count;
    for (const struct heap_root *each = heap->roots.items; each < end; each++)
        if (each->object == object && (!root || each->kind < root->kind))
            root = each;
    if (!root)
        return;
    buffer_printf(out, "%s", names[root->kind]);
    for (const struct heap_root *each = heap->roots.items; each < end && !thread; each++)
        if (each->kind == ROOT_THREAD && each->thread == root->thread)
            thread = each;
    if (!thread || root->kind < ROOT_THREAD || root->kind > ROOT_NATIVE_STACK)
        return;
    if (root->kind == ROOT_LOCAL_VARIABLE || root->kind == ROOT_JNI_LOCAL)
        describe_frame(heap, thread->detail, root->detail, out);
    buffer_printf(out, "%s", root == thread ? " " : ", thread ");
    append_string(heap, object_field(heap, thread->object, "name").target, out);
}

/* Arrays and the JDK's objects hold things on somebody else's behalf. Classes and threads do not. */
static bool is_container(const struct heap *heap, uint32_t object)
{
    const char *name = heap_type_of(heap, object)->name;
    if (has_prefix(name, "java.") || has_prefix(name, "jdk.") || has_prefix(name, "sun."))
        return heap->type[object] != heap->class_type && strcmp(name, "java.lang.Thread") != 0;
    return strstr(name, "[]");
}

static bool is_owned(const struct heap *heap, uint32_t object)
{
    uint32_t holder = heap->holder[object];
    if (!holder || is_container(heap, holder))
        return !holder;
    const char *field = object_link(heap, holder, object).name;
    return field && *field != '<';
}

/* Climbs to the object that the owner refers to. */
static uint32_t owned_object(const struct heap *heap, uint32_t object, uint32_t most_steps)
{
    while (most_steps-- && !is_owned(heap, object))
        object = heap->holder[object];
    return object;
}

uint64_t owner_key(const struct heap *heap, uint32_t object)
{
    object = owned_object(heap, object, OWNER_CLIMB);
    uint32_t owner = heap->holder[object];
    if (!owner || is_container(heap, owner))
        return heap->type[owner];
    const struct heap_type *class = object_as_class(heap, owner);
    return hash_word((uintptr_t)(class ? class : heap_type_of(heap, owner))->name) ^
           (uintptr_t)object_link(heap, owner, object).name;
}

void describe_owner(const struct heap *heap, uint32_t object, struct buffer *out)
{
    if (!heap_reaches(heap, object))
        return;
    object = owned_object(heap, object, UINT32_MAX);
    uint32_t owner = heap->holder[object];
    if (!owner) {
        (object_as_class(heap, object) ? describe_object : describe_root)(heap, object, out);
        return;
    }
    const struct heap_type *class = object_as_class(heap, owner);
    buffer_printf(out, "%s%s.", class ? "static " : "", (class ? class : heap_type_of(heap, owner))->name);
    describe_slot(object_link(heap, owner, object), out);
}

void path_find(const struct heap *heap, uint32_t object, struct path *path)
{
    /* Upwards, into the end of the array. Once that is full, the half nearer the root goes round and round.
     */
    enum { HALF = PATH_STEPS / 2 };
    struct path_step found[PATH_STEPS];
    size_t count = 0;
    for (uint32_t at = heap_reaches(heap, object) ? object : 0; at; at = heap->holder[at], count++) {
        struct path_step step = { at };
        /* A run keeps its first and its last. */
        for (uint32_t above; (above = heap->holder[at]) && heap->type[above] == heap->type[at] &&
                             heap->type[heap->holder[above]] == heap->type[at];
             at = above)
            step.skipped++;
        struct path_step *place = &found[count < HALF ? count : HALF + count % HALF];
        if (count >= PATH_STEPS)
            found[HALF - 1].skipped += place->skipped + 1;
        *place = step;
    }
    path->count = MIN(count, PATH_STEPS);
    for (size_t i = 0; i < path->count; i++) {
        size_t from_end = path->count - 1 - i;
        struct path_step *step = &path->steps[i];
        *step = found[from_end < HALF ? from_end : HALF + (count - 1 - i) % HALF];
        uint32_t holder = heap->holder[step->object];
        if (holder)
            step->slot = object_link(heap, holder, step->object);
        step->is_static = object_as_class(heap, holder) && step->slot.name && *step->slot.name != '<';
    }
}

void describe_step(const struct heap *heap, const struct path_step *step, struct buffer *out)
{
    if (!step->slot.target) {
        describe_root(heap, step->object, out);
        return;
    }
    buffer_printf(out, "%s", step->is_static ? "static " : step->slot.name ? "." : "");
    describe_slot(step->slot, out);
}
