/* The JVM that the agent lives in, and the JNI and JVMTI chores that all collectors share. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#include <jvmti.h>
#include <stdint.h>

struct jvm {
    JavaVM *vm;
    jvmtiEnv *ti;
    void *library;  /* libjvm, for dlsym */
    int release;    /* 8, 11, 17 and so on */
    bool attached;  /* loaded into a running JVM */
    int64_t origin; /* the monotonic clock when the JVM started */
};

extern struct jvm jvm;

#define JVMTI(function, ...) ((*jvm.ti)->function(jvm.ti, __VA_ARGS__))
#define JNI(function, ...) ((*jni)->function(jni, __VA_ARGS__))

enum { NAME_BYTES = 512 };

bool jvm_connect(JavaVM *vm, bool attached, struct error *error);

/* Recording time. Safe in a signal handler. */
static inline int64_t jvm_now(void)
{
    return clock_monotonic() - jvm.origin;
}

void jvm_set_event(jvmtiEvent event, bool enabled);
void jvm_deallocate(void *memory);
/* "" if the property is absent. */
void jvm_property(const char *name, char *value, size_t size);

/* Makes the calling thread a daemon of the JVM's system group, under its native name. NULL if that fails. */
JNIEnv *jvm_enter(void);
void jvm_leave(void);
/* HotSpot's exit waits 300 ms for any of its threads that is in native code, so ours must leave first. After
 * jvm_begin_exit none may enter, and those inside should look at jvm_exiting and leave. */
void jvm_begin_exit(void);
bool jvm_exiting(void);
void jvm_await_leaving(int64_t patience);
/* Whether the calling thread came in by jvm_enter. */
bool jvm_thread_is_ours(void);
/* Once, in the live phase: in the main group, our threads would show in Thread.activeCount(). */
void jvm_find_system_group(JNIEnv *jni);

/* Clears a pending exception, and returns whether there was one. */
bool jvm_threw(JNIEnv *jni);
/* The same, with the exception's text after `what` in the error. */
bool jvm_threw_error(JNIEnv *jni, const char *what, struct error *error);
/* These yield NULL or 0 for a NULL receiver, an absent member or an exception. The exception stays pending,
 * and makes later calls yield the same, so a sequence needs one jvm_threw at its end. */
jclass jvm_class(JNIEnv *jni, const char *name);
/* For methods that return nothing, an int, a long or a reference; static ones, nothing or a reference. */
jvalue jvm_call(JNIEnv *jni, jobject object, const char *name, const char *signature, ...);
jvalue jvm_call_static(JNIEnv *jni, jclass class, const char *name, const char *signature, ...);
jfieldID jvm_field(JNIEnv *jni, jclass class, const char *name, const char *signature);
/* "" for NULL. */
void jvm_string(JNIEnv *jni, jstring string, char *text, size_t size);
/* As pkg.Class$Inner, or int[][]. */
void jvm_class_name(jclass class, char *name, size_t size);
