/* A signal can stop generated code anywhere, even while it builds or drops its frame. These say where the
 * caller of such code may be, likeliest first. The walker takes the first guess from which it reaches the
 * stack's bottom. */
#pragma once

#include "jvm/native_unwind.h"
#include "jvm/walker.h"

/* The registers in which HotSpot passes things while no frame holds them. 0 for a frame that has made a call.
 */
struct scratch_registers {
    uintptr_t rax; /* a return address */
    uintptr_t rbx; /* the method being entered, or the caller's sp while returning */
    uintptr_t r13; /* the bytecode pointer, the caller's sp while entering, or a return address */
};

struct guesses {
    struct raw_frame own; /* the interrupted frame itself; no address if it has none to show */
    struct registers callers[12];
    size_t count;
};

enum { SENDER_SP_SLOT = -1, METHOD_SLOT = -3, WORD = sizeof(uintptr_t) };

void top_frame_init(void);
void guess_from_interpreter(struct registers top, const struct scratch_registers *scratch,
                            struct guesses *guesses);
void guess_from_method(uintptr_t blob, struct registers top, struct guesses *guesses);
void guess_from_stub(uintptr_t blob, struct registers top, const struct scratch_registers *scratch,
                     struct guesses *guesses);
/* Whether generated code could return to this address. */
bool follows_call(uintptr_t pc);
