/* Steps out of a C or C++ function on x86-64, by its library's unwind table. Safe in a signal handler. */
#pragma once

#include "jvm/native_libraries.h"

struct registers {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
};

/* Turns a function's registers into its caller's. `interrupted` says that the pc is where a signal found it,
 * and not a return address. Returns false at the bottom of the stack, and where the caller cannot be found.
 */
bool native_unwind(const struct native_library *library, struct registers *frame, bool interrupted);
