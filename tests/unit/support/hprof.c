#include "support/hprof.h"

#include <string.h>

/* The names' ids, which those of classes share. */
enum { OBJECT = 1, LINK, ARRAY_OF_OBJECTS, REFERENCE, STRING, NEXT, VALUE, NUMBER, REFERENT, NAMES };

static const char *const names[NAMES] = { NULL,
                                          "java/lang/Object",
                                          "demo/Link",
                                          "[Ljava/lang/Object;",
                                          "java/lang/ref/Reference",
                                          "java/lang/String",
                                          "next",
                                          "value",
                                          "number",
                                          "referent" };

/* Far enough apart to say nothing of the layout. */
uint64_t hprof_id(uint32_t object)
{
    return object ? 4096 + (uint64_t)object * 512 : 0;
}

static void put(struct buffer *out, uint64_t value, unsigned size)
{
    uint8_t bytes[sizeof value];
    for (unsigned i = size; i > 0; value >>= 8)
        bytes[--i] = (uint8_t)value;
    buffer_append(out, bytes, size);
}

static void put_id(struct hprof *hprof, uint64_t id)
{
    put(&hprof->segment, id, hprof->id_size);
}

static void flush(struct hprof *hprof, int tag)
{
    put(&hprof->bytes, tag, 1);
    put(&hprof->bytes, 0, 4);
    put(&hprof->bytes, hprof->segment.length, 4);
    buffer_append(&hprof->bytes, buffer_text(&hprof->segment), hprof->segment.length);
    buffer_clear(&hprof->segment);
}

static void begin_object(struct hprof *hprof, enum shape shape, uint64_t id)
{
    put(&hprof->segment, shape, 1);
    put_id(hprof, id);
    put(&hprof->segment, 0, 4);
}

static void put_class(struct hprof *hprof, int class, const int *fields, size_t count)
{
    begin_object(hprof, SHAPE_CLASS, class);
    for (int i = 0; i < 6; i++)
        put_id(hprof, i == 0 && class != OBJECT ? OBJECT : 0);
    put(&hprof->segment, 0, 8);
    put(&hprof->segment, count, 2);
    for (size_t i = 0; i < count; i++) {
        put_id(hprof, fields[i]);
        put(&hprof->segment, fields[i] == NUMBER ? VALUE_INT : VALUE_REFERENCE, 1);
    }
}

void hprof_begin(struct hprof *hprof)
{
    buffer_append(&hprof->bytes, "JAVA PROFILE 1.0.2", sizeof "JAVA PROFILE 1.0.2");
    put(&hprof->bytes, hprof->id_size, 4);
    put(&hprof->bytes, 0, 8);
    for (int name = OBJECT; name < NAMES; name++) {
        put_id(hprof, name);
        buffer_printf(&hprof->segment, "%s", names[name]);
        flush(hprof, 0x01);
    }
    for (int class = OBJECT; class <= STRING; class ++) {
        for (int twice = 0; twice < 2; twice++) {
            put(&hprof->segment, class, 4);
            put_id(hprof, class);
        }
        flush(hprof, 0x02);
    }
    put_class(hprof, OBJECT, NULL, 0);
    put_class(hprof, LINK, (int[]){ NEXT, VALUE, NUMBER }, 3);
    put_class(hprof, ARRAY_OF_OBJECTS, NULL, 0);
    put_class(hprof, REFERENCE, (int[]){ REFERENT }, 1);
    put_class(hprof, STRING, (int[]){ VALUE }, 1);
    flush(hprof, 0x1c);
}

static void begin_instance(struct hprof *hprof, uint32_t object, int class, uint32_t first,
                           unsigned more_bytes)
{
    begin_object(hprof, SHAPE_INSTANCE, hprof_id(object));
    put_id(hprof, class);
    put(&hprof->segment, hprof->id_size + more_bytes, 4);
    put_id(hprof, hprof_id(first));
}

void hprof_link(struct hprof *hprof, uint32_t object, uint32_t next, uint32_t value)
{
    begin_instance(hprof, object, LINK, next, hprof->id_size + 4);
    put_id(hprof, hprof_id(value));
    put(&hprof->segment, -object, 4);
}

void hprof_weak(struct hprof *hprof, uint32_t object, uint32_t referent)
{
    begin_instance(hprof, object, REFERENCE, referent, 0);
}

void hprof_array(struct hprof *hprof, uint32_t object, const uint32_t *elements, size_t count)
{
    begin_object(hprof, SHAPE_OBJECT_ARRAY, hprof_id(object));
    put(&hprof->segment, count, 4);
    put_id(hprof, ARRAY_OF_OBJECTS);
    for (size_t i = 0; i < count; i++)
        put_id(hprof, hprof_id(elements[i]));
}

void hprof_string(struct hprof *hprof, uint32_t object, const char *text)
{
    begin_instance(hprof, object, STRING, object + 1, 0);
    begin_object(hprof, SHAPE_PRIMITIVE_ARRAY, hprof_id(object + 1));
    put(&hprof->segment, strlen(text), 4);
    put(&hprof->segment, VALUE_BYTE, 1);
    buffer_printf(&hprof->segment, "%s", text);
}

void hprof_root(struct hprof *hprof, uint32_t object)
{
    put(&hprof->segment, 0xff, 1);
    put_id(hprof, hprof_id(object));
}

void hprof_end(struct hprof *hprof)
{
    flush(hprof, 0x1c);
    flush(hprof, 0x2c);
}

void hprof_release(struct hprof *hprof)
{
    buffer_release(&hprof->bytes);
    buffer_release(&hprof->segment);
}

struct heap *hprof_load(struct hprof *hprof)
{
    hprof_end(hprof);
    return heap_read(hprof->bytes.data, hprof->bytes.length, &(struct progress){ 0 }, &(struct error){ "" });
}

uint32_t hprof_find(const struct heap *heap, uint32_t object)
{
    return addresses_find(&heap->addresses, hprof_id(object));
}
