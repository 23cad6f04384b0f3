/* Names for the code that the JVM generates and that is no Java method: intrinsics, adapters, dispatch stubs.
 */
#pragma once

#include "jvm/jvm.h"

void stub_names_start(void);
void JNICALL stub_names_on_generated(jvmtiEnv *ti, const char *name, const void *address, jint length);
/* "" if nothing is at that address any more. */
void stub_name(uintptr_t pc, char *name, size_t size);
