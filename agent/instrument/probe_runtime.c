#include "instrument/probe_runtime.h"

#include "collect/open_resources.h"
#include "collect/privacy.h"
#include "instrument/runtime.h"
#include "instrument/user_probes.h"
#include "jvm/java_text.h"

#include <string.h>

#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"
#define SOCKET "Ljava/net/Socket;"

static const char *const action_names[] = {
    [ACT_OPEN] = "open",        [ACT_ACCEPT] = "accept",     [ACT_CLOSE] = "close",
    [ACT_READ] = "read",        [ACT_READ_BYTE] = "read",    [ACT_WRITE] = "write",
    [ACT_WRITE_BYTE] = "write", [ACT_WRITE_ARRAY] = "write", [ACT_WRITE_PART] = "write",
    [ACT_FORCE] = "force",      [ACT_WAIT] = "wait",
};

static struct {
    const char *class;
    const char *names[2]; /* as releases differ */
    const char *type;
    _Atomic(jfieldID) id;
    atomic_bool sought;
} fields[PROBE_FIELDS] = {
    [FIELD_INPUT_PATH] = { "java/io/FileInputStream", { "path" }, STRING },
    [FIELD_OUTPUT_PATH] = { "java/io/FileOutputStream", { "path" }, STRING },
    [FIELD_RANDOM_PATH] = { "java/io/RandomAccessFile", { "path" }, STRING },
    [FIELD_CHANNEL_PATH] = { "sun/nio/ch/FileChannelImpl", { "path" }, STRING },
    [FIELD_OLD_INPUT_SOCKET] = { "java/net/SocketInputStream", { "socket" }, SOCKET },
    [FIELD_OLD_OUTPUT_SOCKET] = { "java/net/SocketOutputStream", { "socket" }, SOCKET },
    [FIELD_INPUT_SOCKET] = { "java/net/Socket$SocketInputStream", { "parent", "this$0" }, SOCKET },
    [FIELD_OUTPUT_SOCKET] = { "java/net/Socket$SocketOutputStream", { "parent", "this$0" }, SOCKET },
};

static _Atomic(jclass) runtime;
static atomic_uint kept;

void probe_runtime_keep(unsigned bits)
{
    atomic_fetch_or(&kept, bits);
}

bool probe_runtime_keeps(enum probe_keep bit)
{
    return atomic_load_explicit(&kept, memory_order_relaxed) & bit;
}

void probe_runtime_text(JNIEnv *jni, jstring string, char text[METER_SUBJECT_BYTES])
{
    enum { MOST_BYTES_PER_CHAR = 3 };
    char modified[METER_SUBJECT_BYTES * MOST_BYTES_PER_CHAR];
    jsize length = string ? MIN(JNI(GetStringLength, string), METER_SUBJECT_BYTES - 1) : 0;
    /* The specification promises no terminator. */
    memset(modified, 0, (size_t)length * MOST_BYTES_PER_CHAR + 1);
    if (length)
        JNI(GetStringUTFRegion, string, 0, length, modified);
    java_text(text, METER_SUBJECT_BYTES, modified);
}

static jlong JNICALL record(JNIEnv *jni, jclass class, jint site, jstring subject_string,
                            jstring detail_string, jlong nanoseconds, jlong value, jboolean opened)
{
    (void)class;
    if (jvm_thread_is_ours())
        return 0;
    enum probe probe = site & 63;
    size_t action = (size_t)site >> 6 & 63;
    char subject[METER_SUBJECT_BYTES];
    char detail[METER_SUBJECT_BYTES];
    probe_runtime_text(jni, subject_string, subject);
    probe_runtime_text(jni, detail_string, detail);
    if (probe == PROBE_DATABASES && !probe_runtime_keeps(KEEP_LITERALS))
        privacy_scrub_sql(subject);
    else if (probe == PROBE_SERVLETS || probe == PROBE_HTTP_CLIENT)
        privacy_scrub_url(subject, probe_runtime_keeps(KEEP_QUERIES));

    struct occurrence occurrence = { subject, detail, MAX(nanoseconds, 0), value };
    if (probe >= BUILT_IN_PROBES && !subject_string)
        occurrence.subject = user_probe_method(probe, (size_t)site >> 12);
    if (!detail_string && action < COUNT_OF(action_names))
        occurrence.detail = action_names[action];
    int64_t time = meter_put(probe_meter(probe), &occurrence);
    return opened ? open_resources_add(probe, subject, time ? time : jvm_now()) : 0;
}

static void JNICALL ended(JNIEnv *jni, jclass class, jlong ticket, jboolean abandoned)
{
    (void)jni;
    (void)class;
    open_resources_end(ticket, abandoned);
}

/* JNI reads what reflection could only after loading a great deal, in the middle of the JDK's own I/O. */
static jobject JNICALL field(JNIEnv *jni, jclass class, jint site, jobject object)
{
    (void)class;
    __auto_type wanted = &fields[site >> 12];
    if (!atomic_load(&wanted->sought)) {
        for (size_t i = 0; i < COUNT_OF(wanted->names) && wanted->names[i] && !atomic_load(&wanted->id);
             i++) {
            jfieldID id = jvm_field(jni, jvm_class(jni, wanted->class), wanted->names[i], wanted->type);
            if (!jvm_threw(jni))
                atomic_store(&wanted->id, id);
        }
        atomic_store(&wanted->sought, true);
    }
    jfieldID id = atomic_load(&wanted->id);
    return id && object ? JNI(GetObjectField, object, id) : NULL;
}

/* Calls a getter of a class that the runtime cannot name. What it throws reaches the hook. */
static jvalue get(JNIEnv *jni, jobject object, jstring name_string, jstring descriptor_string)
{
    char name[METER_SUBJECT_BYTES];
    char descriptor[METER_SUBJECT_BYTES];
    probe_runtime_text(jni, name_string, name);
    probe_runtime_text(jni, descriptor_string, descriptor);
    return jvm_call(jni, object, name, descriptor_string ? descriptor : "()I");
}

static jobject JNICALL get_object(JNIEnv *jni, jclass class, jobject object, jstring name, jstring descriptor)
{
    (void)class;
    return get(jni, object, name, descriptor).l;
}

static jint JNICALL get_int(JNIEnv *jni, jclass class, jobject object, jstring name)
{
    (void)class;
    return get(jni, object, name, NULL).i;
}

bool probe_runtime_start(JNIEnv *jni, struct error *error)
{
    static const JNINativeMethod natives[] = {
        { "record", "(I" STRING STRING "JJZ)J", record },
        { "ended", "(JZ)V", ended },
        { "field", "(I" OBJECT ")" OBJECT, field },
        { "getObject", "(" OBJECT STRING STRING ")" OBJECT, get_object },
        { "getInt", "(" OBJECT STRING ")I", get_int },
    };
    static const char *const helpers[] = { RUNTIME_PREFIX "Known", RUNTIME_PREFIX "Io", RUNTIME_PREFIX "Jdbc",
                                           RUNTIME_PREFIX "Http" };
    jclass class = runtime_define(jni, PROBE_RUNTIME, natives, COUNT_OF(natives), error);
    for (size_t i = 0; class && i < COUNT_OF(helpers); i++)
        class = runtime_define(jni, helpers[i], NULL, 0, error) ? class : NULL;
    atomic_store(&runtime, class);
    return class != NULL;
}

void probe_runtime_activate(JNIEnv *jni, uint64_t probes)
{
    jvm_call_static(jni, atomic_load(&runtime), "activate", "(JI)V", (jlong)probes, (jint)atomic_load(&kept));
    jvm_threw(jni);
}
