/* The native side of JspikeProbes.java: what its hooks are told, and what they report. */
#pragma once

#include "collect/probes.h"
#include "instrument/hook.h"

#define PROBE_RUNTIME "java/lang/JspikeProbes"

/* What a hooked method does. JspikeProbes.java has the same list. */
enum probe_action {
    ACT_CALL, /* the probe has only one kind */
    ACT_OPEN,
    ACT_ACCEPT,
    ACT_CLOSE,
    ACT_READ, /* returns the number of bytes */
    ACT_READ_BYTE,
    ACT_WRITE, /* likewise, or of rows */
    ACT_WRITE_BYTE,
    ACT_WRITE_ARRAY,
    ACT_WRITE_PART, /* its third argument is the number of bytes */
    ACT_FORCE,
    ACT_PREPARE,
    ACT_ADD_BATCH,
    ACT_COMMIT,
    ACT_ROLLBACK,
    ACT_WAIT,
    ACT_SEND,
    ACT_SEND_ASYNC,
    ACT_OBJECT, /* these two: a user's probe whose subject is an argument, or a value that is bound */
    ACT_NUMBER,
    ACT_NULL,
};

/* Private fields of the JDK that hooks need. */
enum probe_field {
    FIELD_NONE,
    FIELD_INPUT_PATH,
    FIELD_OUTPUT_PATH,
    FIELD_RANDOM_PATH,
    FIELD_CHANNEL_PATH,
    FIELD_OLD_INPUT_SOCKET,
    FIELD_OLD_OUTPUT_SOCKET,
    FIELD_INPUT_SOCKET,
    FIELD_OUTPUT_SOCKET,
    PROBE_FIELDS
};

/* `more` is a probe_field, or for a user's probe the number of the method. */
#define PROBE_SITE(probe, action, more) ((int32_t)(probe) | (int32_t)(action) << 6 | (int32_t)(more) << 12)

/* A hook that hands over `self`, the method's arguments `index` (a reference) and `number`, and a result of
 * the Java type `result`. */
#define PROBE_HOOK(self, index, number, result)                                               \
    {                                                                                         \
        PROBE_RUNTIME,                                                                        \
            { "enter",                                                                        \
              "(ILjava/lang/Object;Ljava/lang/Object;J)Ljava/lang/Object;",                   \
              { HOOK_SITE, self, HOOK_ARGUMENT(index), HOOK_ARGUMENT(number) } },             \
            { "returned", "(" result "Ljava/lang/Object;)V", { HOOK_RESULT, HOOK_CARRIED } }, \
        {                                                                                     \
            "threw", "(Ljava/lang/Object;Ljava/lang/Object;)V",                               \
            {                                                                                 \
                HOOK_EXCEPTION, HOOK_CARRIED                                                  \
            }                                                                                 \
        }                                                                                     \
    }

/* What is recorded only if an option asks. JspikeProbes.java has the same bits. */
enum probe_keep { KEEP_LITERALS = 1, KEEP_QUERIES = 2, KEEP_ARGUMENTS = 4, KEEP_VALUES = 8 };

/* Any thread. Takes effect with the next probe_runtime_activate. */
void probe_runtime_keep(unsigned bits);
bool probe_runtime_keeps(enum probe_keep bit);

/* On a Java thread. Defines the classes, the first time. */
bool probe_runtime_start(JNIEnv *jni, struct error *error);
/* A bit for each probe that records. Does nothing before the start. */
void probe_runtime_activate(JNIEnv *jni, uint64_t probes);
/* Copies as much of a Java string as a subject can hold, and "" for null. */
void probe_runtime_text(JNIEnv *jni, jstring string, char text[METER_SUBJECT_BYTES]);
