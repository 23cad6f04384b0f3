/* Probes and their modes. Each fills an event table while it is on, or on auto while CPU profiling runs. */
#pragma once

#include "collect/event_tables.h"

#define PROBE_VENDOR_PREFIX "com.yourkit.probes.builtin."

enum probe { PROBE_THREADS, PROBE_CLASS_LOADING, PROBES };
enum probe_mode { PROBE_OFF, PROBE_ON, PROBE_AUTO, PROBE_MODES };

extern const char *const probe_mode_names[PROBE_MODES];

const char *probe_name(enum probe probe);
enum table probe_table(enum probe probe);
enum probe_mode probe_mode(enum probe probe);
bool probe_recording(enum probe probe);

/* Any thread. Both take effect with the next probes_apply. */
void probe_set_mode(enum probe probe, enum probe_mode mode);
void probes_set_profiling(bool profiling);
/* On a Java thread. */
void probes_apply(void);

void probes_on_thread_start(struct tracked_thread *thread);
void probes_on_thread_end(void);
void probes_on_class_load(JNIEnv *jni, jthread thread, jclass class);
