/* Exception profiling. A hook in Throwable's constructors counts them, as JVMTI's exception events cannot be
 * had after an attach, and slow every throw for as long as the JVM lives. */
#pragma once

#include "collect/meter.h"
#include "control/commands.h"

extern struct meter exception_meter;
extern const struct parameter start_exception_parameters[];

bool exceptions_profiling(void);
void exceptions_stop(JNIEnv *jni);
/* For the option exceptions=disable, and for one that takes it back. */
void exceptions_allow(bool allowed);

enum http_status start_exception_profiling(struct call *call);
enum http_status stop_exception_profiling(struct call *call);
enum http_status clear_exceptions(struct call *call);
