#include "control/triggers/message.h"

#include "base/array.h"
#include "base/units.h"
#include "collect/telemetry.h"
#include "collect/threads.h"
#include "control/triggers/method_pattern.h"
#include "jvm/java_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { VALUE_BYTES = 1024 };

struct expansion {
    JNIEnv *jni;
    const struct watched_call *call;
    char method[NAME_BYTES];
    char descriptor[4 * NAME_BYTES];
    const char *argument; /* what follows the macro's name, or "" */
    struct buffer *out;
};

static void put_string(struct expansion *expansion, jstring string)
{
    char text[VALUE_BYTES];
    jvm_string(expansion->jni, string, text, sizeof text);
    buffer_printf(expansion->out, "%s", jvm_threw(expansion->jni) ? "?" : text);
}

static void put_object(struct expansion *expansion, jobject object, bool to_string)
{
    JNIEnv *jni = expansion->jni;
    if (!object) {
        buffer_printf(expansion->out, "null");
        return;
    }
    char class[NAME_BYTES];
    jvm_class_name(JNI(GetObjectClass, object), class, sizeof class);
    if (to_string || strcmp(class, "java.lang.String") == 0) {
        put_string(expansion, jvm_call(jni, object, "toString", "()Ljava/lang/String;").l);
        return;
    }
    jint hash = 0;
    JVMTI(GetObjectHashCode, object, &hash);
    buffer_printf(expansion->out, "%s@%x", class, (unsigned)hash);
}

static bool wants_to_string(const struct expansion *expansion)
{
    return strcasecmp(expansion->argument, "TO_STRING") == 0;
}

/* Hooks carry no floating-point numbers. */
static void put_value(struct expansion *expansion, char type, jobject reference, int64_t number)
{
    if (type == 'L' || type == '[')
        put_object(expansion, reference, wants_to_string(expansion));
    else if (type == 'Z')
        buffer_printf(expansion->out, "%s", number ? "true" : "false");
    else if (type == 'C')
        put_string(expansion, (*expansion->jni)->NewString(expansion->jni, &(jchar){ number }, 1));
    else if (type == 'F' || type == 'D')
        buffer_printf(expansion->out, "?");
    else if (type != 'V')
        buffer_printf(expansion->out, "%" PRId64, number);
}

static void put_parameters(struct expansion *expansion, bool values)
{
    size_t index = 0;
    for (const char *at = expansion->descriptor + 1; *at && *at != ')'; index++) {
        char type[NAME_BYTES];
        char code = *at;
        at = descriptor_next_type(at, type);
        buffer_printf(expansion->out, "%s", index ? ", " : "");
        if (values && index < WATCHED_ARGUMENTS)
            put_value(expansion, code, expansion->call->references[index], expansion->call->numbers[index]);
        else
            buffer_printf(expansion->out, "%s", values ? "?" : type);
    }
}

static void put_parameter_types(struct expansion *expansion)
{
    put_parameters(expansion, false);
}

static void put_arguments(struct expansion *expansion)
{
    put_parameters(expansion, true);
}

static void put_class(struct expansion *expansion)
{
    jclass class = NULL;
    char name[NAME_BYTES];
    JVMTI(GetMethodDeclaringClass, expansion->call->method, &class);
    jvm_class_name(class, name, sizeof name);
    buffer_printf(expansion->out, "%s", name);
}

static void put_method(struct expansion *expansion)
{
    buffer_printf(expansion->out, "%s", expansion->method);
}

static void put_this(struct expansion *expansion)
{
    put_object(expansion, expansion->call->self, wants_to_string(expansion));
}

static void put_result(struct expansion *expansion)
{
    const char *end = strchr(expansion->descriptor, ')');
    if (end && expansion->call->returned)
        put_value(expansion, end[1], expansion->call->result, expansion->call->result_number);
}

static void put_exception(struct expansion *expansion)
{
    if (expansion->call->exception)
        put_object(expansion, expansion->call->exception, true);
}

static void put_thread(struct expansion *expansion)
{
    JNIEnv *jni = expansion->jni;
    jobject thread =
        jvm_call_static(jni, jvm_class(jni, "java/lang/Thread"), "currentThread", "()Ljava/lang/Thread;").l;
    put_string(expansion, jvm_call(jni, thread, "getName", "()Ljava/lang/String;").l);
}

static void put_uptime(struct expansion *expansion)
{
    char one[32];
    int64_t unit = 0;
    snprintf(one, sizeof one, "1%s", expansion->argument);
    if (expansion->argument[0] && parse_duration(one, &unit, &(struct error){ 0 }) && unit)
        buffer_printf(expansion->out, "%" PRId64, jvm_now() / unit);
    else
        buffer_printf(expansion->out, "%s", format_duration(jvm_now()).text);
}

static void put_date(struct expansion *expansion)
{
    JNIEnv *jni = expansion->jni;
    int64_t now = clock_read(CLOCK_REALTIME);
    if (!expansion->argument[0]) {
        buffer_printf(expansion->out, "%s", format_iso_time(now).text);
        return;
    }
    jclass formatters = jvm_class(jni, "java/time/format/DateTimeFormatter");
    jobject formatter = jvm_call_static(jni, formatters, "ofPattern",
                                        "(Ljava/lang/String;)Ljava/time/format/DateTimeFormatter;",
                                        formatters ? JNI(NewStringUTF, expansion->argument) : NULL)
                            .l;
    jobject moment =
        jvm_call_static(jni, jvm_class(jni, "java/time/ZonedDateTime"), "now", "()Ljava/time/ZonedDateTime;")
            .l;
    put_string(expansion, jvm_call(jni, formatter, "format",
                                   "(Ljava/time/temporal/TemporalAccessor;)Ljava/lang/String;", moment)
                              .l);
}

static void put_used_heap(struct expansion *expansion)
{
    buffer_printf(expansion->out, "%s", format_bytes(telemetry_heap(expansion->jni).used).text);
}

static const struct macro {
    const char *name;
    void (*put)(struct expansion *expansion);
    bool of_call;
} macros[] = {
    { "CLASS", put_class, true },
    { "METHOD", put_method, true },
    { "THIS", put_this, true },
    { "PARAM_TYPES", put_parameter_types, true },
    { "PARAMS", put_arguments, true },
    { "RETURN_VALUE", put_result, true },
    { "EXCEPTION", put_exception, true },
    { "THREAD_NAME", put_thread },
    { "UPTIME", put_uptime },
    { "DATE_TIME", put_date },
    { "USED_HEAP", put_used_heap },
};

static bool put_macro(struct expansion *expansion, const char *inside, size_t length)
{
    JNIEnv *jni = expansion->jni;
    char copy[NAME_BYTES];
    snprintf(copy, sizeof copy, "%.*s", (int)length, inside);
    char *argument = copy;
    const char *name = strsep(&argument, " ");
    expansion->argument = argument ? argument : "";
    for (const struct macro *macro = macros; macro < macros + COUNT_OF(macros); macro++) {
        if (strcmp(macro->name, name) != 0 || (macro->of_call && !expansion->call))
            continue;
        if (JNI(PushLocalFrame, 32) != JNI_OK)
            return !jvm_threw(jni);
        macro->put(expansion);
        JNI(PopLocalFrame, NULL);
        return true;
    }
    return false;
}

void message_expand(JNIEnv *jni, const char *message, const struct watched_call *call, struct buffer *out)
{
    struct expansion expansion = { .jni = jni, .call = call, .out = out };
    char *name = NULL;
    char *descriptor = NULL;
    if (call && JVMTI(GetMethodName, call->method, &name, &descriptor, NULL) == JVMTI_ERROR_NONE) {
        java_text(expansion.method, sizeof expansion.method, name);
        if (strlen(descriptor) < sizeof expansion.descriptor)
            java_text(expansion.descriptor, sizeof expansion.descriptor, descriptor);
    }
    jvm_deallocate(name);
    jvm_deallocate(descriptor);
    for (const char *at = message; *at;) {
        const char *end = at[0] == '$' && at[1] == '{' ? strchr(at, '}') : NULL;
        if (end && put_macro(&expansion, at + 2, (size_t)(end - at - 2)))
            at = end + 1;
        else
            buffer_append(out, at++, 1);
    }
}
