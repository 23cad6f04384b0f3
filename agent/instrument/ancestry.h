/* The names of a class's ancestors and interfaces, for rules that choose by them. */
#pragma once

#include "instrument/rewrite/class_file.h"
#include "jvm/jvm.h"

/* Set `jni`, and either `loaded` or `file` and `loader`. The names are looked up when first asked about. */
struct ancestry {
    JNIEnv *jni;
    jclass loaded;
    struct class_file *file;
    jobject loader;
    bool known;
    struct strings names;
};

/* Whether one of them, or the class itself, matches. For a class that is being loaded, this loads its
 * supertypes a moment before the JVM would. */
bool ancestry_matches(struct ancestry *ancestry, const char *patterns);
void ancestry_release(struct ancestry *ancestry);

/* Loads a class, named as pkg/Class, without initialising it. NULL if the loader does not find it. */
jclass ancestry_load(JNIEnv *jni, jobject loader, const char *internal_name);
