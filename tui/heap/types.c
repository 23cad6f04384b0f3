#include "base/units.h"
#include "heap/loading.h"
#include "heap/objects.h"

#include <string.h>

enum { DEEPEST_HIERARCHY = 1000, LAYOUT_SAMPLES = 4000 };

static bool is_builtin_loader(const char *name)
{
    static const char *const prefixes[] = { "jdk.internal.loader.ClassLoaders$", "sun.misc.Launcher$" };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Leaves each type with the size of its own fields. */
static void join_types(struct heap *heap)
{
    for (uint32_t i = VALUE_KINDS; i < heap->types.count; i++) {
        struct heap_type *type = &heap->types.items[i];
        type->super = type->super_id ? map_get(&heap->type_ids, type->super_id) : 0;
        type->object = addresses_find(&heap->addresses, type->id);
        type->loader = addresses_find(&heap->addresses, type->loader_id);
        for (uint32_t field = type->first_field; field < type->end_field; field++) {
            enum value_kind kind = heap->fields.items[field].kind;
            type->references += kind == VALUE_REFERENCE;
            type->primitive_bytes += kind == VALUE_REFERENCE ? 0 : value_size(heap, kind);
        }
        type->padding[0] = -type->primitive_bytes % 4;
        type->padding[1] = -type->primitive_bytes % 8;
        if (!heap->class_type && strcmp(type->name, "java.lang.Class") == 0)
            heap->class_type = i;
    }
}

/* `depths` is 0 for a type whose inherited fields are not counted yet. Fails for a circle of superclasses. */
static bool inherit(struct heap *heap, uint32_t index, uint32_t *depths)
{
    uint32_t chain[DEEPEST_HIERARCHY], length = 0;
    for (; index && !depths[index]; index = heap->types.items[index].super) {
        if (length == DEEPEST_HIERARCHY)
            return false;
        chain[length++] = index;
    }
    while (length--) {
        struct heap_type *type = &heap->types.items[chain[length]];
        const struct heap_type *super = &heap->types.items[type->super];
        type->references += super->references;
        type->primitive_bytes += super->primitive_bytes;
        for (size_t i = 0; i < COUNT_OF(type->padding); i++)
            type->padding[i] += super->padding[i];
        if ((depths[chain[length]] = depths[type->super] + 1) > DEEPEST_HIERARCHY)
            return false;
    }
    return true;
}

static bool inherit_all(struct loading *loading)
{
    struct heap *heap = loading->heap;
    uint32_t *depths = calloc(heap->types.count, sizeof *depths);
    bool sound = depths || fail(loading->error, HEAP_NO_MEMORY);
    for (uint32_t i = 0; sound && i < heap->types.count; i++)
        sound =
            inherit(heap, i, depths) ||
            fail(loading->error, "the dump is damaged: the superclasses of %.200s have no end; take it again",
                 heap->types.items[i].name);
    free(depths);
    return sound;
}

static bool type_objects(struct loading *loading)
{
    struct heap *heap = loading->heap;
    progress_begin(loading->progress, "Sorting objects into classes", heap->count);
    for (uint32_t i = 1; i < heap->count; i++) {
        struct object object = object_at(heap, i);
        heap->type[i] = object.shape == SHAPE_CLASS             ? heap->class_type
                        : object.shape == SHAPE_PRIMITIVE_ARRAY ? object.element
                                                                : map_get(&heap->type_ids, object.class_id);
        const struct heap_type *type = heap_type_of(heap, i);
        /* Some JDKs dump objects of the class-data archive whose class was never loaded. */
        if (!heap->type[i])
            heap->type[i] = heap->unknown_type;
        else if (object.shape == SHAPE_INSTANCE &&
                 object.length < type->primitive_bytes + type->references * heap->id_size)
            return fail(loading->error,
                        "the dump is damaged at byte %s, where a %.200s lacks fields; copy or take it again",
                        format_count((int64_t)heap->offsets.items[i]).text, type->name);
        if (!loading_tick(loading, i))
            return false;
    }
    return true;
}

static bool add_type(struct heap *heap, const char *name, uint32_t *index)
{
    *index = heap->types.count;
    return array_push(&heap->types, (struct heap_type){ name });
}

bool types_resolve(struct loading *loading)
{
    struct heap *heap = loading->heap;
    join_types(heap);
    if ((!heap->class_type && !add_type(heap, "java.lang.Class", &heap->class_type)) ||
        !add_type(heap, "[unknown class]", &heap->unknown_type))
        return fail(loading->error, HEAP_NO_MEMORY);
    if (!inherit_all(loading) || !(heap->type = loading_column(loading, sizeof *heap->type)) ||
        !type_objects(loading))
        return false;
    for (size_t i = 0; i < heap->types.count; i++) {
        struct heap_type *type = &heap->types.items[i];
        type->permanent = !type->loader || is_builtin_loader(heap_type_of(heap, type->loader)->name);
    }
    return true;
}

/* Objects mostly lie side by side, so under the right layout most end where the next begins. */
void layout_infer(struct heap *heap)
{
    /* With and without compressed references: compressed class pointers, compact headers, and full class
     * pointers before and since JDK 22. Then those of JDK 8 to 14. */
    static const struct heap_layout layouts[] = {
        { 4, 12, 16 },       { 8, 12, 16 },       { 4, 8, 12 },        { 8, 8, 12 },
        { 8, 16, 24 },       { 8, 16, 20 },       { 4, 16, 24 },       { 4, 16, 20 },
        { 4, 12, 16, true }, { 8, 16, 24, true }, { 4, 16, 24, true },
    };
    heap->layout = heap->id_size == 4 ? layouts[2] : layouts[0];
    heap->layout.alignment = 8;
    uint32_t stride = heap->count / LAYOUT_SAMPLES + 1, samples[LAYOUT_SAMPLES], gaps[LAYOUT_SAMPLES];
    size_t count = 0, most = 0;
    for (uint64_t object = 1; heap->id_size == 8 && object < heap->count; object += stride) {
        samples[count] = object;
        gaps[count] = addresses_gap(&heap->addresses, object_at(heap, object).id);
        count += gaps[count] != 0;
    }
    for (unsigned alignment = 8; alignment <= 64; alignment *= 2) {
        for (size_t i = 0; i < COUNT_OF(layouts); i++) {
            struct heap_layout layout = layouts[i];
            layout.alignment = alignment;
            size_t fits = 0;
            for (size_t k = 0; k < count; k++)
                fits += object_size_in(heap, samples[k], layout) == gaps[k];
            if (fits > most) {
                most = fits;
                heap->layout = layout;
            }
        }
    }
}
