/* The walk remembers routes, not objects. A route is a chain of fields, such as Cache.map, HashMap.table, [],
 * Node.value, and millions of objects share one. An object carries its route as a tag only from when it is
 * met until its own references are followed. */
#include "jvm/root_paths.h"

#include "analysis/libraries.h"
#include "base/array.h"
#include "base/map.h"
#include "jvm/field_index.h"

#include <stdio.h>
#include <string.h>

/* A tag with neither bit is a route's number. */
#define CLASS_TAG ((jlong)1 << 40)
#define TARGET_TAG ((jlong)1 << 41)

enum { MOST_ROUTES = 1 << 17, LONGEST_ROUTE = 48, CLOCK_EVERY = 4096, NO_FIELD = -1 };

struct route {
    uint32_t parent;
    uint32_t class; /* of the referrer; 0 for a root outside the heap */
    int32_t field;
    uint8_t kind;
    uint8_t length;
    bool repeats; /* as a linked list's `next` does */
    bool cut;     /* steps are missing before this one */
};

struct known_class {
    jclass class;
    int32_t weak_field; /* Reference.referent, if it has that field */
    int32_t gc_field;   /* Reference.discovered */
    bool is_leaf;       /* an array of primitives */
};

struct target {
    size_t question;
    uint32_t route;
};

struct walk {
    jvmtiEnv *ti;
    ARRAY(struct known_class) classes;
    ARRAY(struct route) routes;
    struct map route_ids;
    ARRAY(struct target) targets;
    size_t missing;
    bool statics_only;
    uint32_t current; /* the route of the object whose references are being reported */
    int64_t deadline;
    uint64_t references;
};

static uint32_t class_number(jlong tag)
{
    return tag & CLASS_TAG ? (uint32_t)tag : 0;
}

static bool same_step(const struct route *a, const struct route *b)
{
    return a->class == b->class && a->field == b->field && a->kind == b->kind;
}

static uint32_t extend(struct walk *walk, struct route step)
{
    uint64_t key = hash_word(map_pair(step.parent, step.class)) + map_pair(step.kind, (uint32_t)step.field);
    uint32_t id = map_get(&walk->route_ids, key);
    if (id)
        return id;
    struct route *routes = walk->routes.items;
    /* Lists and trees fold into one step. Arrays do not, or nested collections would. */
    for (uint32_t at = step.parent; at && !id && step.field != NO_FIELD && routes[at].field != NO_FIELD;
         at = routes[at].parent)
        id = same_step(&routes[at], &step) ? at : 0;
    if (id) {
        routes[id].repeats = true;
    } else if (step.parent &&
               (routes[step.parent].length >= LONGEST_ROUTE || walk->routes.count >= MOST_ROUTES)) {
        /* The last steps say most, so it begins again from here. */
        return extend(walk, (struct route){ 0, step.class, step.field, step.kind, .cut = true });
    } else {
        step.length = routes[step.parent].length + 1;
        id = array_push(&walk->routes, step) ? (uint32_t)walk->routes.count - 1 : 0;
    }
    if (id && (!step.parent || walk->route_ids.count < (size_t)2 * MOST_ROUTES))
        map_put(&walk->route_ids, key, id);
    return id;
}

/* The JVM reports all the references of one object together. */
static void enter_referrer(struct walk *walk, jlong *tag)
{
    if (!tag || *tag & CLASS_TAG) {
        walk->current = 0;
    } else if (*tag & TARGET_TAG) {
        walk->current = walk->targets.items[(uint32_t)*tag].route;
    } else if (*tag) {
        walk->current = (uint32_t)*tag;
        *tag = 0;
    }
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *context)
{
    (void)size;
    (void)length;
    struct walk *walk = context;
    if (++walk->references % CLOCK_EVERY == 0 && jvm_now() > walk->deadline)
        return JVMTI_VISIT_ABORT;
    enter_referrer(walk, referrer_tag);
    struct route step = { walk->current, class_number(referrer_class_tag), NO_FIELD, (uint8_t)kind };
    if (kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD || kind == JVMTI_HEAP_REFERENCE_FIELD)
        step.field = info->field.index;
    if (referrer_tag && *referrer_tag & CLASS_TAG)
        step.class = class_number(*referrer_tag);
    const struct known_class *referrer = &walk->classes.items[step.class];
    if (kind == JVMTI_HEAP_REFERENCE_FIELD &&
        (step.field == referrer->weak_field || step.field == referrer->gc_field))
        return 0;
    if (*tag & CLASS_TAG)
        return !walk->statics_only || !walk->current ? JVMTI_VISIT_OBJECTS : 0;
    if (walk->statics_only && !walk->current && kind != JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        return 0;
    bool is_leaf = walk->classes.items[class_number(class_tag)].is_leaf;
    if (*tag & TARGET_TAG) {
        struct target *target = &walk->targets.items[(uint32_t)*tag];
        if (!target->route && (target->route = extend(walk, step)) && !--walk->missing)
            return JVMTI_VISIT_ABORT;
    } else if (!is_leaf && (!*tag || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)) {
        *tag = extend(walk, step);
    }
    return is_leaf || !*tag ? 0 : JVMTI_VISIT_OBJECTS;
}

static bool is_primitive_array(jclass class)
{
    char *signature = NULL;
    JVMTI(GetClassSignature, class, &signature, NULL);
    bool result = signature && strlen(signature) == strlen("[I");
    jvm_deallocate(signature);
    return result;
}

/* Returns the classes in a Java array, or NULL. The JVM walks from an array's end, so the application's are
 * last: of several ways to an object, one from their static fields says most. */
static jobjectArray tag_classes(struct walk *walk, JNIEnv *jni, const jclass *classes, jint count)
{
    jclass reference = jvm_class(jni, "java/lang/ref/Reference");
    jobjectArray array =
        reference ? JNI(NewObjectArray, count, jvm_class(jni, "java/lang/Class"), NULL) : NULL;
    jvm_threw(jni);
    for (jint i = 0, front = 0, back = count - 1; i < count; i++) {
        char name[NAME_BYTES];
        jvm_class_name(classes[i], name, sizeof name);
        struct known_class known = { classes[i], NO_FIELD, NO_FIELD, is_primitive_array(classes[i]) };
        if (reference && JNI(IsAssignableFrom, classes[i], reference)) {
            known.weak_field = field_index_of(jni, classes[i], "referent");
            known.gc_field = field_index_of(jni, classes[i], "discovered");
        }
        (*walk->ti)->SetTag(walk->ti, classes[i], CLASS_TAG | (jlong)walk->classes.count);
        walk->classes.items[walk->classes.count++] = known;
        if (array)
            JNI(SetObjectArrayElement, array, class_label_kind(name) == LABEL_APPLICATION ? back-- : front++,
                classes[i]);
    }
    return array;
}

static void tag_targets(struct walk *walk, JNIEnv *jni, const struct root_question *questions, size_t count)
{
    for (size_t question = 0; question < count; question++) {
        for (size_t i = 0; i < questions[question].count; i++) {
            jobject object = JNI(NewLocalRef, questions[question].objects[i]);
            jlong tag = 0;
            if (!object)
                continue;
            (*walk->ti)->GetTag(walk->ti, object, &tag);
            if (!tag && array_push(&walk->targets, (struct target){ question }))
                (*walk->ti)->SetTag(walk->ti, object, TARGET_TAG | (jlong)(walk->targets.count - 1));
            JNI(DeleteLocalRef, object);
        }
    }
    walk->missing = walk->targets.count;
}

static const char *root_text(uint8_t kind)
{
    switch (kind) {
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
        return "a local variable of a running method";
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
    case JVMTI_HEAP_REFERENCE_JNI_GLOBAL:
        return "a JNI reference";
    case JVMTI_HEAP_REFERENCE_THREAD:
        return "a live thread";
    case JVMTI_HEAP_REFERENCE_MONITOR:
        return "a lock that is held";
    default:
        return "the JVM";
    }
}

/* Returns whether the step is a field of the application's. */
static bool name_step(const struct walk *walk, JNIEnv *jni, const struct route *step, struct buffer *text)
{
    char class[NAME_BYTES] = "", field[NAME_BYTES];
    jclass referrer = walk->classes.items[step->class].class;
    buffer_clear(text);
    if (referrer && step->field != NO_FIELD && field_index_name(jni, referrer, step->field, class, field)) {
        buffer_printf(text, "%s%s.%s", step->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ? "static " : "",
                      class, field);
        return class_label_kind(class) == LABEL_APPLICATION;
    }
    if (referrer)
        jvm_class_name(referrer, class, sizeof class);
    if (step->kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
        buffer_printf(text, "an element of %s", class);
    else
        buffer_printf(text, "%s%s%s", root_text(step->kind), *class ? ", for " : "", class);
    return false;
}

/* The holder is the application's last field on the way to the last collection, where the objects pile up. */
static json_object *describe_route(const struct walk *walk, JNIEnv *jni, uint32_t last)
{
    const struct route *steps[LONGEST_ROUTE + 1];
    size_t count = 0;
    for (uint32_t at = last; at; at = walk->routes.items[at].parent)
        steps[count++] = &walk->routes.items[at];
    json_object *path = json_object_new_object();
    json_object *list = json_put(path, "steps", json_object_new_array());
    struct buffer text = { 0 };
    size_t own = 0, holder = 0;
    for (size_t i = 0; i < count; i++) {
        const struct route *step = steps[count - 1 - i];
        if (step->cut)
            json_append(list, json_object_new_string("(a long way from the root)"));
        bool is_own = name_step(walk, jni, step, &text);
        if (step->repeats)
            buffer_printf(&text, " (repeated)");
        json_append(list, json_object_new_string(buffer_text(&text)));
        if (i == 0)
            own = holder = json_length(list) - 1;
        else if (step->repeats || step->kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
            holder = own;
        else if (is_own)
            own = json_length(list) - 1;
    }
    json_put(path, "holder", json_object_get(json_object_array_get_idx(list, holder)));
    json_put_int(path, "time", jvm_now());
    buffer_release(&text);
    return path;
}

static uint32_t commonest_route(const struct walk *walk, size_t question)
{
    const struct target *targets = walk->targets.items, *end = targets + walk->targets.count;
    uint32_t best = 0;
    size_t most = 0;
    for (const struct target *target = targets; target < end; target++) {
        size_t alike = 0;
        for (const struct target *other = targets; other < end; other++)
            alike += other->question == question && other->route == target->route;
        if (target->route && alike > most) {
            most = alike;
            best = target->route;
        }
    }
    return best;
}

static void search(struct walk *walk, JNIEnv *jni, struct root_question *questions, size_t count)
{
    static const jvmtiHeapCallbacks callbacks = { .heap_reference_callback = on_reference };
    jint class_count = 0;
    jclass *classes = NULL;
    JVMTI(GetLoadedClasses, &class_count, &classes);
    (void)JNI(EnsureLocalCapacity, class_count + 256);
    jvm_threw(jni);
    if (array_reserve(&walk->classes, (size_t)class_count + 1) &&
        array_push(&walk->routes, (struct route){ 0 })) {
        walk->classes.items[walk->classes.count++] = (struct known_class){ NULL, NO_FIELD, NO_FIELD };
        jobjectArray all_classes = tag_classes(walk, jni, classes, class_count);
        tag_targets(walk, jni, questions, count);
        walk->statics_only = true;
        if (all_classes && walk->missing)
            (*walk->ti)->FollowReferences(walk->ti, 0, NULL, all_classes, &callbacks, walk);
        walk->statics_only = false;
        if (walk->missing && jvm_now() < walk->deadline)
            (*walk->ti)->FollowReferences(walk->ti, 0, NULL, NULL, &callbacks, walk);
        for (size_t i = 0; i < count; i++) {
            uint32_t route = commonest_route(walk, i);
            questions[i].path = route ? describe_route(walk, jni, route) : NULL;
        }
    }
    jvm_deallocate(classes);
}

void root_paths_find(JNIEnv *jni, struct root_question *questions, size_t count, int64_t deadline)
{
    /* An environment of its own, as disposing of it is the quick way to be rid of the tags. */
    struct walk walk = { .deadline = deadline };
    if ((*jvm.vm)->GetEnv(jvm.vm, (void **)&walk.ti, JVMTI_VERSION_1_2) != JNI_OK)
        return;
    if ((*walk.ti)->AddCapabilities(walk.ti, &(jvmtiCapabilities){ .can_tag_objects = 1 }) ==
            JVMTI_ERROR_NONE &&
        JNI(PushLocalFrame, 256) == JNI_OK) {
        search(&walk, jni, questions, count);
        JNI(PopLocalFrame, NULL);
    }
    jvm_threw(jni);
    (*walk.ti)->DisposeEnvironment(walk.ti);
    array_release(&walk.classes);
    array_release(&walk.routes);
    map_release(&walk.route_ids);
    array_release(&walk.targets);
}
