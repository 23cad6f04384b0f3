#include "collect/jvm_info.h"

#include "collect/recorder.h"
#include "collect/secrets.h"
#include "jvm/hotspot_tables.h"
#include "jvm/java_text.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 512, LONGEST_ARGUMENT = 2048 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char application_name[NAME_BYTES];

static const struct {
    const char *flag;
    const char *name;
} collectors[] = {
    { "UseSerialGC", "Serial" },   { "UseParallelGC", "Parallel" },     { "UseG1GC", "G1" },
    { "UseZGC", "ZGC" },           { "UseShenandoahGC", "Shenandoah" }, { "UseConcMarkSweepGC", "CMS" },
    { "UseEpsilonGC", "Epsilon" },
};

/* The launcher's record of the main class, module/class or jar comes before the program's arguments. */
static void find_name(char name[NAME_BYTES])
{
    char command[NAME_BYTES];
    jvm_property("sun.java.command", command, sizeof command);
    /* A jar's path may hold spaces, but the ".jar" may also be in an argument, after others that are secret.
     */
    char *jar = command[0] == '/' ? strstr(command, ".jar") : NULL;
    if (jar)
        jar[strlen(".jar")] = 0;
    if (!jar || access(command, F_OK) != 0)
        command[strcspn(command, " ")] = 0;
    java_text(name, NAME_BYTES, command[0] ? basename(command) : program_invocation_short_name);
}

static json_object *arguments(void)
{
    json_object *list = json_object_new_array();
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *argument = NULL;
    bool secret_follows = false;
    struct buffer masked = { 0 };
    for (size_t capacity = 0, count = 0;
         file && count < MOST_ARGUMENTS && getdelim(&argument, &capacity, 0, file) > 0; count++) {
        char text[LONGEST_ARGUMENT];
        buffer_clear(&masked);
        secrets_mask(argument, &secret_follows, &masked);
        java_text(text, sizeof text, buffer_text(&masked));
        if (count > 0)
            json_append(list, json_object_new_string(text));
    }
    buffer_release(&masked);
    free(argument);
    if (file)
        fclose(file);
    return list;
}

static void put_property(json_object *info, const char *key, const char *property)
{
    char value[NAME_BYTES];
    jvm_property(property, value, sizeof value);
    json_put_text(info, key, value);
}

/* The JVM's own table has only its own version, and the class library's is in System. */
static void put_java_version(JNIEnv *jni, json_object *info)
{
    char version[64];
    jclass system = jvm_class(jni, "java/lang/System");
    jstring key = system ? JNI(NewStringUTF, "java.version") : NULL;
    jvm_string(jni,
               jvm_call_static(jni, system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", key).l,
               version, sizeof version);
    if (jvm_threw(jni))
        snprintf(version, sizeof version, "%d", jvm.release);
    json_put_text(info, "javaVersion", version);
}

void jvm_info_publish(JNIEnv *jni, const char *session_name)
{
    char name[NAME_BYTES];
    char host[256] = "";
    if (session_name[0])
        java_text(name, sizeof name, session_name);
    else
        find_name(name);
    pthread_mutex_lock(&lock);
    memcpy(application_name, name, sizeof name);
    pthread_mutex_unlock(&lock);
    gethostname(host, sizeof host - 1);
    /* Read once: clients tell one JVM from the next by it. */
    static int64_t epoch;
    epoch = epoch ? epoch : clock_read(CLOCK_REALTIME) - jvm_now();

    json_object *info = json_object_new_object();
    json_put_int(info, "pid", getpid());
    json_put_text(info, "name", name);
    json_put_int(info, "epoch", epoch);
    put_java_version(jni, info);
    put_property(info, "vm", "java.vm.name");
    json_put_text(info, "host", host);
    jobject runtime =
        jvm_call_static(jni, jvm_class(jni, "java/lang/Runtime"), "getRuntime", "()Ljava/lang/Runtime;").l;
    json_put_int(info, "cpus", jvm_call(jni, runtime, "availableProcessors", "()I").i);
    jvm_threw(jni);
    json_put(info, "arguments", arguments());
    json_object *list = json_put(info, "collectors", json_object_new_array());
    for (size_t i = 0; i < COUNT_OF(collectors); i++)
        if (hotspot_flag(collectors[i].flag))
            json_append(list, json_object_new_string(collectors[i].name));
    json_put_text(info, "agentVersion", JSPIKE_VERSION);
    json_put_bool(info, "attached", jvm.attached);
    history_set_document(recorder_history(), "info", info);
}

void jvm_info_name(char name[NAME_BYTES])
{
    pthread_mutex_lock(&lock);
    memcpy(name, application_name, NAME_BYTES);
    pthread_mutex_unlock(&lock);
}
