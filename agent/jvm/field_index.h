/* The numbers by which a heap walk names fields: those of all of a class's interfaces come first, then those
 * of each class from Object down. */
#pragma once

#include "jvm/jvm.h"

/* Of the first field with that name, or -1. */
int32_t field_index_of(JNIEnv *jni, jclass class, const char *name);
/* `owner` is the class that declares it. */
bool field_index_name(JNIEnv *jni, jclass class, int32_t index, char owner[NAME_BYTES],
                      char name[NAME_BYTES]);
