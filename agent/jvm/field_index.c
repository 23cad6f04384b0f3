#include "jvm/field_index.h"

#include "base/array.h"
#include "jvm/java_text.h"

#include <string.h>

enum { LOCAL_REFERENCES = 256 };

typedef ARRAY(jclass) class_list;

/* A field is sought by its index, or if that is negative, by its name. */
struct sought {
    int32_t index;
    char name[NAME_BYTES];
    char owner[NAME_BYTES];
};

static void add_interfaces(JNIEnv *jni, jclass class, class_list *all)
{
    jint count = 0;
    jclass *interfaces = NULL;
    JVMTI(GetImplementedInterfaces, class, &count, &interfaces);
    for (jint i = 0; i < count; i++) {
        size_t at = 0;
        while (at < all->count && !JNI(IsSameObject, all->items[at], interfaces[i]))
            at++;
        if (at == all->count && array_push(all, interfaces[i]))
            add_interfaces(jni, interfaces[i], all);
    }
    jvm_deallocate(interfaces);
}

/* Moves *index past the class's own fields, or with a match stops there. */
static bool search_class(jclass class, int32_t *index, struct sought *sought)
{
    jint count = 0;
    jfieldID *fields = NULL;
    bool found = false;
    JVMTI(GetClassFields, class, &count, &fields);
    for (jint i = 0; sought && i < count && !found; i++) {
        char *name = NULL;
        if (sought->index < 0 || sought->index == *index + i)
            JVMTI(GetFieldName, class, fields[i], &name, NULL, NULL);
        found = name && (sought->index >= 0 || strcmp(name, sought->name) == 0);
        if (found) {
            sought->index = *index + i;
            java_text(sought->name, sizeof sought->name, name);
            jvm_class_name(class, sought->owner, sizeof sought->owner);
        }
        jvm_deallocate(name);
    }
    *index += count;
    jvm_deallocate(fields);
    return found;
}

static bool search(JNIEnv *jni, jclass class, struct sought *sought)
{
    if (JNI(PushLocalFrame, LOCAL_REFERENCES) != JNI_OK) {
        jvm_threw(jni);
        return false;
    }
    class_list lineage = { 0 }, interfaces = { 0 };
    for (jclass at = class; at && array_push(&lineage, at); at = JNI(GetSuperclass, at))
        add_interfaces(jni, at, &interfaces);
    int32_t index = 0;
    for (size_t i = 0; i < interfaces.count; i++)
        search_class(interfaces.items[i], &index, NULL);
    bool found = false;
    for (size_t i = lineage.count; i-- > 0 && !found;)
        found = search_class(lineage.items[i], &index, sought);
    array_release(&lineage);
    array_release(&interfaces);
    JNI(PopLocalFrame, NULL);
    return found;
}

int32_t field_index_of(JNIEnv *jni, jclass class, const char *name)
{
    struct sought sought = { -1 };
    java_text(sought.name, sizeof sought.name, name);
    return search(jni, class, &sought) ? sought.index : -1;
}

bool field_index_name(JNIEnv *jni, jclass class, int32_t index, char owner[NAME_BYTES], char name[NAME_BYTES])
{
    struct sought sought = { index };
    bool found = search(jni, class, &sought);
    memcpy(owner, sought.owner, NAME_BYTES);
    memcpy(name, sought.name, NAME_BYTES);
    return found;
}
