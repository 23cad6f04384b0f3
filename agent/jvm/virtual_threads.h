/* Tells which virtual thread a carrier is running, without JVMTI's costly mount events. */
#pragma once

#include "jvm/java_thread.h"

/* The name is as the String holds it: Latin-1 or UTF-16. */
struct virtual_thread {
    int64_t java_id; /* 0 if none is mounted */
    uint8_t name_bytes;
    bool name_is_utf16;
    uint8_t name[62];
};

/* Once, on a Java thread, with the guard installed. Does nothing before JDK 21. */
void virtual_threads_init(JNIEnv *jni);
/* Safe in a signal handler on the carrier itself. */
bool virtual_thread_mounted(const struct java_thread *carrier, struct virtual_thread *mounted);
/* Its name, or for a nameless one, "virtual-" and its id. */
void virtual_thread_name(const struct virtual_thread *thread, char *name, size_t size);
/* The address that an uncompressed reference stands for. */
uintptr_t heap_address(uintptr_t pointer);
