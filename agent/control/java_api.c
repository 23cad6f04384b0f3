/* The native side of jspike-api.jar. The JVM looks for a native method in its agents' libraries too, so this
 * works in any class loader and costs nothing until a program uses it. */
#include "base/buffer.h"
#include "collect/event_tables.h"
#include "control/commands.h"
#include "control/lifecycle.h"

#include <string.h>
#include <unistd.h>

JNIEXPORT void JNICALL Java_jspike_api_Agent_bind(JNIEnv *jni, jclass class);

static jlong JNICALL now(JNIEnv *jni, jclass class)
{
    (void)jni;
    (void)class;
    return lifecycle_recording() ? jvm_now() : -1;
}

static void JNICALL span(JNIEnv *jni, jclass class, jstring name, jlong start, jlong end)
{
    (void)class;
    char text[NAME_BYTES];
    jvm_string(jni, name, text, sizeof text);
    if (lifecycle_recording())
        event_put(TABLE_SPANS,
                  (struct entry){ .time = start, .weight = end - start, .thread = threads_find(gettid()) },
                  &(struct entry_parts){ .subject = text });
}

/* Text crosses as bytes, because JNI's strings are not quite UTF-8. */
static jbyteArray bytes_of(JNIEnv *jni, const char *text)
{
    jbyteArray bytes = JNI(NewByteArray, (jsize)strlen(text));
    if (bytes)
        JNI(SetByteArrayRegion, bytes, 0, (jsize)strlen(text), (const jbyte *)text);
    return bytes;
}

static bool read_parameters(JNIEnv *jni, jbyteArray bytes, json_object **parameters, struct error *error)
{
    jsize length = JNI(GetArrayLength, bytes);
    jbyte *text = JNI(GetByteArrayElements, bytes, NULL);
    if (!text)
        return fail(error, "out of memory");
    *parameters = json_parse((const char *)text, (size_t)length, error);
    JNI(ReleaseByteArrayElements, bytes, text, JNI_ABORT);
    return *parameters;
}

/* Returns one field of the answer, or all of it, or the error; `status` tells which. */
static jbyteArray JNICALL run(JNIEnv *jni, jclass class, jstring name, jbyteArray parameter_bytes,
                              jstring field, jintArray status)
{
    (void)class;
    char text[NAME_BYTES];
    struct error error = { "the agent is not recording; attach it with `jspike attach`" };
    json_object *parameters = NULL;
    json_object *reply = NULL;
    const struct command *command = NULL;
    jint code = HTTP_UNAVAILABLE;
    jvm_string(jni, name, text, sizeof text);
    if (lifecycle_recording())
        code = (command = command_find(text, &error)) &&
                       read_parameters(jni, parameter_bytes, &parameters, &error)
                   ? (jint)command_run(command, DIALECT_OWN, parameters, &reply)
                   : HTTP_BAD_REQUEST;
    jvm_threw(jni);
    JNI(SetIntArrayRegion, status, 0, 1, &code);
    jvm_string(jni, field, text, sizeof text);
    jbyteArray answer = bytes_of(jni, !reply            ? error.text
                                      : code != HTTP_OK ? json_get_text(reply, "error")
                                      : field           ? json_get_text(reply, text)
                                                        : json_text(reply));
    json_object_put(reply);
    json_object_put(parameters);
    return answer;
}

JNIEXPORT void JNICALL Java_jspike_api_Agent_bind(JNIEnv *jni, jclass class)
{
    static const JNINativeMethod natives[] = {
        { "now", "()J", (void *)now },
        { "span", "(Ljava/lang/String;JJ)V", (void *)span },
        { "run", "(Ljava/lang/String;[BLjava/lang/String;[I)[B", (void *)run },
    };
    JNI(RegisterNatives, class, natives, COUNT_OF(natives));
}
