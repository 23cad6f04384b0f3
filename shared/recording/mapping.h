/* A ProGuard or R8 mapping file. A recording that has one decodes to the original names; the stacks that it
 * saves stay as the JVM ran them. */
#pragma once

#include "recording/recording.h"

enum { MAPPING_MAX_BYTES = 512 << 20, MAPPING_MOST_INLINED = 64 };

struct mapping;

/* Both return NULL on failure. */
struct mapping *mapping_open(const char *path, struct error *error);
struct mapping *mapping_parse(const char *text, struct error *error);
void mapping_free(struct mapping *mapping);

/* Decodes what the recording holds again, and all that comes later too. The mapping must outlive that. Call
 * it before anything refers to the recording's frames. */
void mapping_apply(const struct mapping *mapping, struct recording *recording);

/* For the decoder. Fills `frames`, outermost first, with what one frame of the JVM's stands for, and returns
 * how many: more than one where the optimiser inlined. */
size_t mapping_frames(const struct mapping *mapping, struct symbols *symbols, uint32_t method, uint32_t line,
                      uint32_t frames[MAPPING_MOST_INLINED]);
/* Renames the class that a string begins with, as in "a.b[]" or "a.b@1f". */
uint32_t mapping_subject(const struct mapping *mapping, struct strings *strings, uint32_t subject);
/* Takes the obfuscated names. The result lasts as long as the mapping, or is `field`. */
const char *mapping_field(const struct mapping *mapping, const char *class, const char *field);
void mapping_document(const struct mapping *mapping, struct symbols *symbols, json_object *document);
