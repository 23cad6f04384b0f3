/* Function names from a library's ELF symbols. Only the thread that refreshes the libraries may call these.
 */
#pragma once

#include "jvm/native_libraries.h"

/* Where the function around `pc` begins, or 0 if no symbol covers it. *symbol is for native_symbol_name. */
uintptr_t native_symbol_find(struct native_library *library, uintptr_t pc, uint32_t *symbol);
/* Demangled, without parameters or the suffixes that the optimiser gives to its copies. */
void native_symbol_name(const struct native_library *library, uint32_t symbol, char *name, size_t size);
void symbol_index_free(struct symbol_index *index);
