#include "instrument/ancestry.h"

#include "analysis/patterns.h"
#include "jvm/java_text.h"

#include <stdio.h>

/* Classes that extend each other would be loaded in turn without end. */
enum { DEEPEST_LOADING = 32, LOCAL_REFERENCES = 16 };

static _Thread_local int loading_depth;

static void add_class(struct ancestry *ancestry, jclass class);

static void add_interfaces(struct ancestry *ancestry, jclass class)
{
    JNIEnv *jni = ancestry->jni;
    jint count = 0;
    jclass *interfaces = NULL;
    if (JVMTI(GetImplementedInterfaces, class, &count, &interfaces) == JVMTI_ERROR_NONE) {
        JNI(EnsureLocalCapacity, count + LOCAL_REFERENCES);
        for (jint i = 0; i < count; i++)
            add_class(ancestry, interfaces[i]);
        jvm_deallocate(interfaces);
        return;
    }
    /* JVMTI tells only of classes that are linked. */
    jobjectArray array = jvm_call(jni, class, "getInterfaces", "()[Ljava/lang/Class;").l;
    for (jint i = 0; array && i < JNI(GetArrayLength, array); i++) {
        jclass interface = JNI(GetObjectArrayElement, array, i);
        add_class(ancestry, interface);
        JNI(DeleteLocalRef, interface);
    }
    jvm_threw(jni);
}

static void add_class(struct ancestry *ancestry, jclass class)
{
    JNIEnv *jni = ancestry->jni;
    char name[NAME_BYTES];
    if (!class)
        return;
    jvm_class_name(class, name, sizeof name);
    size_t before = ancestry->names.texts.count;
    if (strings_intern_text(&ancestry->names, name) <= before ||
        JNI(PushLocalFrame, LOCAL_REFERENCES) != JNI_OK)
        return;
    add_class(ancestry, JNI(GetSuperclass, class));
    add_interfaces(ancestry, class);
    JNI(PopLocalFrame, NULL);
}

jclass ancestry_load(JNIEnv *jni, jobject loader, const char *internal_name)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s", internal_name);
    java_class_name(name);
    jclass class = NULL;
    if (loading_depth < DEEPEST_LOADING && JNI(PushLocalFrame, LOCAL_REFERENCES) == JNI_OK) {
        loading_depth++;
        jstring text = JNI(NewStringUTF, name);
        class = jvm_call_static(jni, jvm_class(jni, "java/lang/Class"), "forName",
                                "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;", text,
                                JNI_FALSE, loader)
                    .l;
        loading_depth--;
        class = JNI(PopLocalFrame, class);
    }
    jvm_threw(jni);
    return class;
}

static void add_by_constant(struct ancestry *ancestry, uint16_t index)
{
    JNIEnv *jni = ancestry->jni;
    jclass class = ancestry_load(jni, ancestry->loader, class_name_at(ancestry->file, index));
    add_class(ancestry, class);
    JNI(DeleteLocalRef, class);
}

static void look_up(struct ancestry *ancestry)
{
    if (ancestry->loaded) {
        add_class(ancestry, ancestry->loaded);
    } else {
        char name[NAME_BYTES];
        java_text(name, sizeof name, class_name_at(ancestry->file, ancestry->file->this_class));
        java_class_name(name);
        strings_intern_text(&ancestry->names, name);
        add_by_constant(ancestry, ancestry->file->super_class);
        for (struct reader interfaces = ancestry->file->interfaces; reader_left(&interfaces);)
            add_by_constant(ancestry, read_u2(&interfaces));
    }
    jvm_threw(ancestry->jni);
    ancestry->known = true;
}

bool ancestry_matches(struct ancestry *ancestry, const char *patterns)
{
    if (!ancestry->known)
        look_up(ancestry);
    for (size_t i = 0; i < ancestry->names.texts.count; i++)
        if (patterns_match_name(patterns, ancestry->names.texts.items[i]))
            return true;
    return false;
}

void ancestry_release(struct ancestry *ancestry)
{
    strings_release(&ancestry->names);
}
