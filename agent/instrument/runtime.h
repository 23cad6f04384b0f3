/* The Java classes that hooks call. Their sources are java/java/lang/Jspike*.java beside this file; the build
 * compiles them for Java 8 and embeds them. They are defined in the boot loader, in java.lang, which every
 * module reads and every class loader must delegate. They are never rewritten. They can name only what is in
 * java.base, and should use no lambdas, whose first use runs a great deal of the JDK. The annotations in
 * java/jdk steer the JIT from JDK 9 on. */
#pragma once

#include "jvm/jvm.h"

#define RUNTIME_PREFIX "java/lang/Jspike"

/* On a Java thread. Defines the class, named as "java/lang/JspikeFiles", with its nested classes, binds its
 * native methods and initialises them all; a static initialiser cannot call those natives. Define first any
 * other runtime class that it uses. Later calls only return the class: a global reference that lasts. */
jclass runtime_define(JNIEnv *jni, const char *name, const JNINativeMethod *natives, size_t native_count,
                      struct error *error);
