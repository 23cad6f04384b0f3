/* HotSpot describes its own structures in tables that it exports for debuggers. These look things up by name.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ABSENT (-1)

/* A name is "Type::_field", or several spellings of one thing with '|' between them: the first found wins. */
int hotspot_offset(const char *names);
/* The address of a static field, or 0. */
uintptr_t hotspot_static(const char *names);
int hotspot_size(const char *type_names);
int hotspot_constant(const char *name, int otherwise);

/* A boolean -XX flag. False if there is no such flag. */
bool hotspot_flag(const char *name);
void hotspot_flag_set(const char *name, bool on);
/* Switches a boolean flag on, unless the user chose its value. */
void hotspot_flag_enable(const char *name);
