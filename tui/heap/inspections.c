#include "heap/inspections.h"

#include "heap/describe.h"

#include <string.h>

enum { LEAST_SPARSE_CAPACITY = 32, SPARSE_BELOW = 4 /* one slot in so many is used */ };

/* Counting the slots in use suits them all, and needs no knowledge of how each counts its elements. */
static const struct {
    const char *name;
    const char *array;
} collections[] = {
    { "java.util.ArrayList", "elementData" },
    { "java.util.Vector", "elementData" },
    { "java.util.ArrayDeque", "elements" },
    { "java.util.PriorityQueue", "queue" },
    { "java.util.HashMap", "table" },
    { "java.util.Hashtable", "table" },
    { "java.util.WeakHashMap", "table" },
    { "java.util.IdentityHashMap", "table" },
    { "java.util.TreeMap", "root" },
    { "java.util.LinkedList", "first" },
    { "java.util.concurrent.ConcurrentHashMap", "table" },
};

/* What to look for in the instances of a type. */
struct role {
    bool known, string, loader, thread_local;
    const char *contents; /* a collection's field */
    const char *outer;    /* an inner class's field */
};

struct inspector {
    const struct heap *heap;
    struct inspections *found;
    struct role *roles;
    struct map groups[INSPECTIONS]; /* from a key to a suspect's place, from 1 */
    struct map originals;           /* from a content's hash to the first object that had it */
    struct map redefiners;          /* from a loader to a type that another loader of its class defines too */
    bool out_of_memory;
};

static void suspect(struct inspector *inspector, enum inspection_id id, uint64_t key, uint32_t object,
                    int64_t bytes)
{
    struct inspection *inspection = &inspector->found->all[id];
    uint32_t place = map_get(&inspector->groups[id], key);
    if (!place && array_push(&inspection->suspects, (struct suspect){ object }) &&
        map_put(&inspector->groups[id], key, inspection->suspects.count))
        place = inspection->suspects.count;
    if (!place) {
        inspector->out_of_memory = true;
        return;
    }
    struct suspect *group = &inspection->suspects.items[place - 1];
    /* The first and the last are often untypical, as the literal is among a string's copies. */
    if ((group->count & (group->count + 1)) == 0)
        group->example = object;
    group->count++;
    group->bytes += bytes;
    inspection->count++;
    inspection->bytes += bytes;
}

static uint32_t array_of(const struct heap *heap, uint32_t object)
{
    return heap->type[object] < VALUE_KINDS ? object : object_field(heap, object, "value").target;
}

static void check_duplicate(struct inspector *inspector, enum inspection_id id, uint32_t object)
{
    const struct heap *heap = inspector->heap;
    uint32_t array = array_of(heap, object);
    if (!array || heap->type[array] >= VALUE_KINDS)
        return;
    struct object content = object_at(heap, array);
    uint64_t variant = object_field(heap, object, "coder").bits << 8 | content.element << 4 | id;
    uint64_t hash = hash_bytes(content.data, content.data_size) ^ hash_word(variant);
    uint32_t original = map_get(&inspector->originals, hash);
    if (!original) {
        inspector->out_of_memory |= !map_put(&inspector->originals, hash, object);
        return;
    }
    struct object other = object_at(heap, array_of(heap, original));
    if (other.data_size == content.data_size && memcmp(other.data, content.data, content.data_size) == 0)
        suspect(inspector, id, hash, object, heap->retained[object]);
}

static void check_collection(struct inspector *inspector, uint32_t object, const char *field)
{
    const struct heap *heap = inspector->heap;
    uint32_t contents = object_field(heap, object, field).target, used = 0, capacity = 0;
    if (contents && object_at(heap, contents).shape != SHAPE_OBJECT_ARRAY)
        return;
    if (contents) {
        struct slots each = slots_of(heap, contents);
        capacity = each.object.length;
        while (used <= capacity / SPARSE_BELOW && slots_next(&each))
            used += !each.slot.name && each.slot.bits;
    }
    if (used && (capacity < LEAST_SPARSE_CAPACITY || used >= capacity / SPARSE_BELOW))
        return;
    uint64_t key = hash_word(owner_key(heap, object)) ^ heap->type[object];
    if (used) {
        suspect(inspector, INSPECT_SPARSE_COLLECTIONS, key, object,
                (int64_t)(capacity - used) * heap->layout.reference);
        return;
    }
    int64_t array = contents && heap->dominator[contents] == object ? object_shallow(heap, contents) : 0;
    suspect(inspector, INSPECT_EMPTY_COLLECTIONS, key, object, object_shallow(heap, object) + array);
}

static bool is_closed(const struct heap *heap, uint32_t loader)
{
    return object_field(heap, object_field(heap, loader, "ucp").target, "closed").bits;
}

/* A loader and its classes stay or go together. Counts the object unless another of them retains it. */
static int64_t loader_share(const struct heap *heap, uint32_t loader, uint32_t object)
{
    enum { CLIMB = 32 };
    uint32_t above = heap->dominator[object];
    for (int step = 0; above && step < CLIMB; step++, above = heap->dominator[above]) {
        const struct heap_type *class = object_as_class(heap, above);
        if (above == loader || (class && class->loader == loader))
            return 0;
    }
    return heap->retained[object];
}

static void add_classes_to_loaders(struct inspector *inspector)
{
    const struct heap *heap = inspector->heap;
    struct inspection *inspection = &inspector->found->all[INSPECT_CLASS_LOADERS];
    for (const struct heap_type *type = heap->types.items; type < heap->types.items + heap->types.count;
         type++) {
        uint32_t place = map_get(&inspector->groups[INSPECT_CLASS_LOADERS], type->loader);
        if (place && type->object && heap_reaches(heap, type->object)) {
            int64_t share = loader_share(heap, type->loader, type->object);
            inspection->suspects.items[place - 1].bytes += share;
            inspection->bytes += share;
        }
    }
}

static bool is_weakly_held(const struct heap *heap, uint32_t object)
{
    for (uint32_t holder; (holder = heap->holder[object]); object = holder)
        if (object_is(heap, holder, "java.lang.ref.Reference") && object_link(heap, holder, object).weak)
            return true;
    return false;
}

static bool is_stale(const struct heap *heap, uint32_t thread_local_entry)
{
    return !object_field(heap, thread_local_entry, "referent").bits;
}

static struct role role_of(const struct heap *heap, uint32_t object)
{
    struct role role = { .known = true };
    role.string = object_is(heap, object, "java.lang.String");
    role.loader = object_is(heap, object, "java.lang.ClassLoader");
    role.thread_local = object_is(heap, object, "java.lang.ThreadLocal$ThreadLocalMap$Entry");
    /* Properties keeps its entries elsewhere since JDK 9. */
    for (size_t i = 0; i < COUNT_OF(collections) && !object_is(heap, object, "java.util.Properties"); i++)
        if (object_is(heap, object, collections[i].name))
            role.contents = collections[i].array;
    if (heap->type[object] != heap->class_type)
        for (struct slots each = slots_of(heap, object); !role.outer && slots_next(&each) && each.slot.name;)
            if (strncmp(each.slot.name, "this$", strlen("this$")) == 0)
                role.outer = each.slot.name;
    return role;
}

static const struct role *find_role(struct inspector *inspector, uint32_t object)
{
    struct role *role = &inspector->roles[inspector->heap->type[object]];
    if (object && !role->known)
        *role = role_of(inspector->heap, object);
    return role;
}

static void inspect(struct inspector *inspector, uint32_t object)
{
    const struct heap *heap = inspector->heap;
    const struct role *role = find_role(inspector, object);
    if (role->string)
        check_duplicate(inspector, INSPECT_DUPLICATE_STRINGS, object);
    else if (heap->type[object] < VALUE_KINDS && !find_role(inspector, heap->holder[object])->string)
        check_duplicate(inspector, INSPECT_DUPLICATE_ARRAYS, object);
    if (role->contents)
        check_collection(inspector, object, role->contents);
    if (role->loader && (is_closed(heap, object) || map_get(&inspector->redefiners, object)) &&
        !is_weakly_held(heap, object))
        suspect(inspector, INSPECT_CLASS_LOADERS, object, object, loader_share(heap, object, object));

    uint32_t held = role->outer ? object_field(heap, object, role->outer).target : 0;
    /* A collection's view, such as its key set, is meant to hold it. */
    if (held && heap->dominator[held] == object && !find_role(inspector, held)->contents)
        suspect(inspector, INSPECT_INNER_CLASSES, heap->type[object], object, heap->retained[held]);
    held = role->thread_local ? object_field(heap, object, "value").target : 0;
    if (held && heap->dominator[held] == object)
        suspect(inspector, INSPECT_THREAD_LOCALS, map_pair(heap->type[held], is_stale(heap, object)), object,
                heap->retained[held]);
}

/* Names are interned, so their addresses tell them apart. */
static void find_redefiners(struct inspector *inspector)
{
    const struct heap *heap = inspector->heap;
    struct map first = { 0 };
    for (uint32_t i = 1; i < heap->types.count; i++) {
        const struct heap_type *type = &heap->types.items[i];
        if (type->permanent || !heap_reaches(heap, type->loader))
            continue;
        uint64_t key = hash_word((uintptr_t)type->name) ^ heap->type[type->loader];
        uint32_t other = map_get(&first, key);
        if (!other)
            inspector->out_of_memory |= !map_put(&first, key, i);
        else if (heap->types.items[other].loader != type->loader)
            inspector->out_of_memory |= !map_put(&inspector->redefiners, type->loader, i) ||
                                        !map_put(&inspector->redefiners, heap->types.items[other].loader, i);
    }
    map_release(&first);
}

static void describe_suspect(const struct inspector *inspector, enum inspection_id id, uint32_t object,
                             struct buffer *out)
{
    const struct heap *heap = inspector->heap;
    const char *class_name = heap_type_of(heap, object)->name;
    if (id == INSPECT_DUPLICATE_ARRAYS) {
        describe_object(heap, object, out);
        buffer_printf(out, " ");
    }
    if (id == INSPECT_DUPLICATE_STRINGS || id == INSPECT_DUPLICATE_ARRAYS) {
        describe_content(heap, object, out);
    } else if (id == INSPECT_EMPTY_COLLECTIONS || id == INSPECT_SPARSE_COLLECTIONS) {
        const char *dot = strrchr(class_name, '.');
        buffer_printf(out, "%s in ", dot ? dot + 1 : class_name);
        describe_owner(heap, object, out);
    } else if (id == INSPECT_CLASS_LOADERS) {
        if (is_closed(heap, object))
            buffer_printf(out, "%s, closed", class_name);
        else
            buffer_printf(out, "%s, one of several that define %s", class_name,
                          heap->types.items[map_get(&inspector->redefiners, object)].name);
        buffer_printf(out, "; held by ");
        describe_owner(heap, object, out);
    } else if (id == INSPECT_INNER_CLASSES) {
        uint32_t outer = object_field(heap, object, inspector->roles[heap->type[object]].outer).target;
        buffer_printf(out, "%s alone holds its %s", class_name, heap_type_of(heap, outer)->name);
    } else {
        buffer_printf(out, "%s%s", heap_type_of(heap, object_field(heap, object, "value").target)->name,
                      is_stale(heap, object) ? ", whose ThreadLocal is gone" : "");
    }
}

static int by_bytes(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1)
                                : (a->example > b->example) - (a->example < b->example);
}

static void conclude(struct inspector *inspector, enum inspection_id id)
{
    struct strings *texts = &inspector->found->texts;
    struct inspection *inspection = &inspector->found->all[id];
    if (inspection->suspects.count)
        qsort(inspection->suspects.items, inspection->suspects.count, sizeof(struct suspect), by_bytes);
    inspection->suspects.count = MIN(inspection->suspects.count, INSPECTION_ROWS);
    for (size_t i = 0; i < inspection->suspects.count; i++) {
        struct buffer text = { 0 };
        describe_suspect(inspector, id, inspection->suspects.items[i].example, &text);
        inspection->suspects.items[i].text =
            strings_text(texts, strings_intern_text(texts, buffer_text(&text)));
        buffer_release(&text);
    }
}

static const struct inspection blanks[INSPECTIONS] = {
    { "duplicateStrings", "Duplicate strings",
      "Copies beyond the first. Share or intern them, or try -XX:+UseStringDeduplication." },
    { "duplicateArrays", "Duplicate arrays", "Copies beyond the first. Share those that never change." },
    { "emptyCollections", "Empty collections", "Make them when the first element comes." },
    { "sparseCollections", "Sparse collections",
      "Less than a quarter of their room is used. Trim them, or start them smaller." },
    { "classLoaders", "Leaked class loaders",
      "Closed or superseded, as after a redeployment, yet held. Cut the path that leads to each." },
    { "innerClasses", "Held by inner classes",
      "Only the hidden reference to the outer object keeps it. Make the inner class static." },
    { "threadLocals", "Held by thread locals",
      "They last as long as their threads. Call remove() before a thread returns to its pool." },
};

bool inspections_run(struct inspections *inspections, const struct heap *heap, struct progress *progress,
                     struct error *error)
{
    struct inspector inspector = { heap, inspections, calloc(heap->types.count, sizeof(struct role)) };
    memcpy(inspections->all, blanks, sizeof blanks);
    if (!inspector.roles)
        return fail(error, HEAP_NO_MEMORY);
    progress_begin(progress, "Inspecting", heap->count);
    find_redefiners(&inspector);
    bool whole = true;
    for (uint32_t object = 1; whole && object < heap->count; object++) {
        if (heap_reaches(heap, object))
            inspect(&inspector, object);
        whole =
            inspector.out_of_memory ? fail(error, HEAP_NO_MEMORY) : progress_tick(progress, object, error);
    }
    add_classes_to_loaders(&inspector);
    for (int id = 0; id < INSPECTIONS; id++) {
        if (whole)
            conclude(&inspector, id);
        map_release(&inspector.groups[id]);
    }
    map_release(&inspector.originals);
    map_release(&inspector.redefiners);
    free(inspector.roles);
    return whole;
}

void inspections_release(struct inspections *inspections)
{
    for (int id = 0; id < INSPECTIONS; id++)
        array_release(&inspections->all[id].suspects);
    strings_release(&inspections->texts);
    *inspections = (struct inspections){ 0 };
}
