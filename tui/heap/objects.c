#include "heap/objects.h"

#include "heap/loading.h"

#include <string.h>

struct object object_at(const struct heap *heap, uint32_t object)
{
    const uint8_t *at = heap->bytes + heap->offsets.items[object];
    unsigned id_size = heap->id_size;
    struct object found = { at[0], big_endian(at + 1, id_size) };
    found.data = at += 1 + id_size + 4;
    if (found.shape == SHAPE_INSTANCE) {
        found.class_id = big_endian(at, id_size);
        found.data_size = found.length = big_endian(at + id_size, 4);
        found.data = at + id_size + 4;
    } else if (found.shape != SHAPE_CLASS) {
        bool of_objects = found.shape == SHAPE_OBJECT_ARRAY;
        found.length = big_endian(at, 4);
        found.class_id = of_objects ? big_endian(at + 4, id_size) : 0;
        found.element = of_objects ? VALUE_REFERENCE : at[4];
        found.data = at + 4 + (of_objects ? id_size : 1);
        found.data_size = (size_t)found.length * value_size(heap, found.element);
    }
    return found;
}

static const struct heap_type *type_with_id(const struct heap *heap, uint64_t id)
{
    return &heap->types.items[map_get(&heap->type_ids, id)];
}

static unsigned size_in(const struct heap *heap, enum value_kind kind, struct heap_layout layout)
{
    return kind == VALUE_REFERENCE ? layout.reference : value_size(heap, kind);
}

static uint64_t round_up(uint64_t size, uint64_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

int64_t object_size_in(const struct heap *heap, uint32_t object, struct heap_layout layout)
{
    struct object found = object_at(heap, object);
    const struct heap_type *type = heap_type_of(heap, object);
    uint64_t size = layout.header + type->primitive_bytes + type->references * layout.reference;
    size += layout.padded ? type->padding[layout.reference / 8] : 0;
    if (found.shape == SHAPE_CLASS) {
        type = type_with_id(heap, found.id);
        for (uint32_t i = type->first_static; i < type->first_field; i++)
            if (heap->fields.items[i].name[0] != '<')
                size += size_in(heap, heap->fields.items[i].kind, layout);
    } else if (found.shape != SHAPE_INSTANCE) {
        uint64_t element = size_in(heap, found.element, layout);
        size = round_up(layout.array_header, element) + found.length * element;
    }
    return (int64_t)round_up(size, layout.alignment);
}

int64_t object_shallow(const struct heap *heap, uint32_t object)
{
    return object_size_in(heap, object, heap->layout);
}

const struct heap_type *object_as_class(const struct heap *heap, uint32_t object)
{
    if (!object || heap->type[object] != heap->class_type)
        return NULL;
    struct object found = object_at(heap, object);
    return found.shape == SHAPE_CLASS ? type_with_id(heap, found.id) : NULL;
}

bool object_is(const struct heap *heap, uint32_t object, const char *class_name)
{
    for (uint32_t type = heap->type[object]; type; type = heap->types.items[type].super)
        if (strcmp(heap->types.items[type].name, class_name) == 0)
            return true;
    return false;
}

struct slots slots_of(const struct heap *heap, uint32_t object)
{
    struct slots slots = { heap, object_at(heap, object), heap_type_of(heap, object) };
    if (slots.object.shape == SHAPE_CLASS) {
        slots.type = type_with_id(heap, slots.object.id);
        slots.next = slots.type->first_static;
        slots.end = slots.type->first_field;
        return slots;
    }
    bool instance = slots.object.shape == SHAPE_INSTANCE;
    slots.next = instance ? slots.type->first_field : 0;
    slots.end = instance ? slots.type->end_field : slots.object.length;
    slots.class_object = slots.type->permanent ? 0 : slots.type->object;
    return slots;
}

bool slots_next(struct slots *slots)
{
    const struct heap *heap = slots->heap;
    struct slot *slot = &slots->slot;
    enum shape shape = slots->object.shape;
    while (slots->next == slots->end && shape == SHAPE_INSTANCE && slots->type->super) {
        slots->type = &heap->types.items[slots->type->super];
        slots->next = slots->type->first_field;
        slots->end = slots->type->end_field;
    }
    if (slots->next == slots->end) {
        *slot = (struct slot){ "<class>", .kind = VALUE_REFERENCE, .target = slots->class_object };
        slots->class_object = 0;
        return slot->target;
    }
    if (shape == SHAPE_CLASS || shape == SHAPE_INSTANCE) {
        const struct heap_field *field = &heap->fields.items[slots->next++];
        *slot = (struct slot){ field->name, .kind = field->kind, .weak = field->weak };
        if (shape == SHAPE_CLASS)
            slots->object.data = heap->bytes + field->at;
    } else {
        *slot = (struct slot){ .index = slots->next++, .kind = slots->object.element };
    }
    unsigned size = value_size(heap, slot->kind);
    slot->bits = big_endian(slots->object.data, size);
    slots->object.data += size;
    if (slot->kind == VALUE_REFERENCE)
        slot->target = addresses_find(&heap->addresses, slot->bits);
    return true;
}

struct slot object_field(const struct heap *heap, uint32_t object, const char *name)
{
    if (object)
        for (struct slots each = slots_of(heap, object); slots_next(&each) && each.slot.name;)
            if (strcmp(each.slot.name, name) == 0)
                return each.slot;
    return (struct slot){ 0 };
}

struct slot object_link(const struct heap *heap, uint32_t from, uint32_t to)
{
    struct slot found = { 0 };
    struct object array = object_at(heap, from);
    /* Among millions of elements, comparing ids is far quicker than looking each up. */
    uint64_t id = object_at(heap, to).id;
    for (size_t i = 0; array.shape == SHAPE_OBJECT_ARRAY && i < array.length; i++)
        if (big_endian(array.data + i * heap->id_size, heap->id_size) == id)
            return (struct slot){ .index = i, .kind = VALUE_REFERENCE, .bits = id, .target = to };
    for (struct slots each = slots_of(heap, from); (!found.target || found.weak) && slots_next(&each);)
        if (each.slot.target == to && (!found.target || !each.slot.weak))
            found = each.slot;
    return found;
}
