#include "collect/watch_list.h"

#include "base/random.h"

enum { SMALLEST_OBJECT = 16 };

bool watch_list_admits(const struct watch_list *list, struct watched *object, uint64_t random)
{
    int64_t least = atomic_load_explicit(&list->least_weight, memory_order_relaxed);
    if (object->weight >= least)
        return true;
    if ((int64_t)(random % (uint64_t)least) >= object->weight)
        return false;
    object->count *= (float)least / (float)object->weight;
    object->weight = least;
    return true;
}

static bool keep(struct watch_list *list, JNIEnv *jni, struct watched *object)
{
    bool kept = watch_list_admits(list, object, random_below(&list->random, UINT64_MAX));
    if (!kept)
        JNI(DeleteWeakGlobalRef, object->reference);
    return kept;
}

void watch_list_thin(struct watch_list *list, JNIEnv *jni)
{
    for (size_t wanted = list->objects.count * 3 / 4; list->objects.count > wanted;) {
        list->least_weight = MAX(list->least_weight, SMALLEST_OBJECT) * 2;
        size_t kept = 0;
        for (size_t i = 0; i < list->objects.count; i++)
            if (keep(list, jni, &list->objects.items[i]))
                list->objects.items[kept++] = list->objects.items[i];
        list->objects.count = kept;
    }
}

void watch_list_add(struct watch_list *list, JNIEnv *jni, struct watched object)
{
    if (list->objects.count >= list->limit)
        watch_list_thin(list, jni);
    if (keep(list, jni, &object) && !array_push(&list->objects, object))
        JNI(DeleteWeakGlobalRef, object.reference);
}

void watch_list_relax(struct watch_list *list)
{
    if (list->objects.count <= list->limit / 4)
        list->least_weight = list->least_weight > SMALLEST_OBJECT * 4 ? list->least_weight / 4 : 0;
}

void watch_list_release(struct watch_list *list, JNIEnv *jni)
{
    for (size_t i = 0; i < list->objects.count; i++)
        JNI(DeleteWeakGlobalRef, list->objects.items[i].reference);
    array_release(&list->objects);
    list->least_weight = 0;
}
