/* Probes and their modes. Each fills an event table, a rate and the sample kind "probe:NAME" while it is on,
 * or on auto while CPU profiling runs. Its hooks go in when it first records, and stay: a flag switches them.
 */
#pragma once

#include "collect/meter.h"

#define PROBE_VENDOR_PREFIX "com.yourkit.probes.builtin."

/* The user's own follow the built-in ones. JspikeProbes.java knows these numbers. */
enum probe {
    PROBE_DATABASES,
    PROBE_SERVLETS,
    PROBE_HTTP_CLIENT,
    PROBE_FILES,
    PROBE_SOCKETS,
    PROBE_PROCESSES,
    PROBE_SYNC,
    PROBE_MESSAGES,
    PROBE_THREADS,
    PROBE_CLASS_LOADING,
    BUILT_IN_PROBES,
    MAX_PROBES = BUILT_IN_PROBES + 16,
};

/* Only an option can disable a probe, or enable it again. */
enum probe_mode { PROBE_OFF, PROBE_ON, PROBE_AUTO, PROBE_DISABLED, PROBE_MODES };

enum { PROBE_NAME_BYTES = 48 };

struct hook_set;

extern const char *const probe_mode_names[PROBE_MODES];

/* Any thread. Probes are never taken away, so their numbers and names last. */
enum probe probes_count(void);
const char *probe_name(enum probe probe);
struct meter *probe_meter(enum probe probe);
enum probe_mode probe_mode(enum probe probe);
bool probe_recording(enum probe probe);
size_t probe_hooked_methods(enum probe probe);
/* Adds "probes" to the status. */
void probes_describe(json_object *status);

/* Adds one that is off, and keeps `hooks` for good. There must be room, and one thread at a time may call
 * this. */
void probes_add(const char *name, const char *subject_heading, const struct hook_set *hooks);

/* Any thread. Both take effect with the next probes_apply. */
void probe_set_mode(enum probe probe, enum probe_mode mode);
void probes_set_profiling(bool profiling);
/* These four run on a Java thread. A probe whose hooks cannot go in is switched off; probes_apply says why
 * in a note. */
bool probes_try_to_apply(struct error *error);
void probes_apply(void);
/* While held, nothing is applied: a later option may take back what an earlier one asked for. */
void probes_hold(bool held);
/* For a detach: switches off the probes that are on and need hooks. */
void probes_shut_down(JNIEnv *jni);

/* Any thread. Discards the rows and samples of the probe that fills the table, or just the table's rows. */
void probes_clear_table(enum table table);
/* What auto probes recorded belongs to the results of CPU profiling. */
void probes_clear_auto(void);
/* Recorder only, about once a second and before a flush. */
void probes_tick(int64_t now);

/* Any thread. Adds a row to the Message table, if that probe is recording. */
void probes_message(const char *category, const char *text);
void probes_on_thread_start(struct tracked_thread *thread);
void probes_on_thread_end(void);
void probes_on_class_load(JNIEnv *jni, jclass class);
