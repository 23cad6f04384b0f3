/* The shared libraries in this process. One thread refreshes the table, and signal handlers read it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbol_index;

struct native_library {
    uintptr_t code_start;
    uintptr_t code_end; /* 0 once it is unloaded */
    uintptr_t base;     /* what its own addresses are relative to */
    uintptr_t header;   /* its ELF header in memory */
    uintptr_t unwind_table;
    bool is_jvm;
    bool listed;
    char *path;
    struct symbol_index *symbols; /* made when first needed */
};

/* Returns whether a library was unloaded since the last call. */
bool native_libraries_refresh(void);
struct native_library *native_library_of(uintptr_t pc);
