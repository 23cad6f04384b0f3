/* Reads of memory that may be unmapped: a stack in flux, or metadata that the JVM has just freed. A read that
 * faults yields 0. Safe in a signal handler. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Works always: without the guard it is a system call. */
bool guarded_copy(void *to, uintptr_t from, size_t length);

static inline uintptr_t guarded_word(uintptr_t address)
{
    uintptr_t word = 0;
    return guarded_copy(&word, address, sizeof word) ? word : 0;
}

/* Puts a handler in front of the JVM's own for SIGSEGV and SIGBUS. The peeks need it. */
bool guard_install(struct error *error);

#ifdef __x86_64__

/* Lists the instruction in a table. If it faults, the handler steps over it, and that is all: no jump out of
 * the handler, so no signal mask or stack to repair. It costs nothing when it does not fault. */
#define GUARDED(instruction)                  \
    "1: " instruction "\n2:\n"                \
    ".pushsection jspike_guards, \"a\"\n"     \
    ".balign 4\n.long 1b - .\n.long 2b - .\n" \
    ".popsection"

#define DEFINE_PEEK(name, type, instruction)                                 \
    static inline type name(uintptr_t address)                               \
    {                                                                        \
        uint64_t value = 0;                                                  \
        __asm__ volatile(GUARDED(instruction) : "+r"(value) : "r"(address)); \
        return (type)value;                                                  \
    }

#else

#define DEFINE_PEEK(name, type, instruction)                            \
    static inline type name(uintptr_t address)                          \
    {                                                                   \
        type value = 0;                                                 \
        return guarded_copy(&value, address, sizeof value) ? value : 0; \
    }

#endif

DEFINE_PEEK(peek, uintptr_t, "movq (%1), %0")
DEFINE_PEEK(peek_int, int32_t, "movl (%1), %k0")
DEFINE_PEEK(peek_short, uint16_t, "movzwl (%1), %k0")
DEFINE_PEEK(peek_byte, uint8_t, "movzbl (%1), %k0")
