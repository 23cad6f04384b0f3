#include "jvm/management.h"

#include <stdio.h>

jobject management_bean(JNIEnv *jni, const char *factory, const char *type)
{
    /* The public class loads the native library. Its own methods would also look up every bean's provider,
     * which loads hundreds of classes, so the beans come from its helper. */
    jvm_class(jni, "java/lang/management/ManagementFactory");
    char signature[128];
    snprintf(signature, sizeof signature, "()L%s;", type);
    return jvm_call_static(jni, jvm_class(jni, "sun/management/ManagementFactoryHelper"), factory, signature)
        .l;
}
