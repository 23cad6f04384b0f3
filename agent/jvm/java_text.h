/* The JVM's spellings of text, turned into ours. */
#pragma once

#include <stddef.h>

/* Copies modified UTF-8, or NULL, as standard UTF-8, cut at a character if it is too long. */
void java_text(char *text, size_t size, const char *modified);
/* In place: pkg/Class becomes pkg.Class, and a hidden class loses the address that differs in every run. */
void java_class_name(char *name);
/* In place: the same for a signature, where [[I becomes int[][]. */
void java_type_name(char *signature, size_t size);
