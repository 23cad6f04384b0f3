/* A class file's outline, and constants to add to it. The bytes are not trusted: every read is checked. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "base/strings.h"
#include "instrument/rewrite/big_endian.h"

enum { OLDEST_CLASS_VERSION = 45, FIRST_VERSION_WITH_FRAMES = 50, NEWEST_CLASS_VERSION = 69 };
enum { ACCESS_STATIC = 0x8, ACCESS_BRIDGE = 0x40 };

struct attribute {
    uint16_t name;
    struct reader body;
};

struct class_method {
    uint16_t access;
    const char *name;
    const char *descriptor;
    struct attribute code; /* its name is 0 if there is none */
};

struct class_file {
    const uint8_t *bytes;
    size_t length;
    uint16_t version;
    uint16_t this_class;
    uint16_t super_class;
    struct reader interfaces;
    ARRAY(struct class_method) methods;

    ARRAY(uint32_t) constants; /* where each begins; 0 for an index that has none */
    size_t pool_end;
    struct strings texts;
    /* Constants are only ever appended: the JVM merges a reordered pool slowly, and keeps both. */
    struct buffer added;
    size_t constant_count; /* with the added ones; past 65,535 the class cannot be written */
    struct map added_indexes;
};

/* The bytes must outlive it. Release it even if this fails. */
bool class_file_parse(struct class_file *class, const uint8_t *bytes, size_t length, struct error *error);
void class_file_release(struct class_file *class);
struct attribute read_attribute(struct reader *in);

/* These yield "" for a constant of another kind. The texts last as long as the class. */
const char *class_text(struct class_file *class, uint16_t index);
const char *class_name_at(struct class_file *class, uint16_t index);
const char *class_called_name(struct class_file *class, uint16_t method_reference);
const char *class_called_owner(struct class_file *class, uint16_t method_reference);

uint16_t class_add_text(struct class_file *class, const char *text);
uint16_t class_add_class(struct class_file *class, const char *name, size_t length);
uint16_t class_add_integer(struct class_file *class, int32_t value);
uint16_t class_add_method(struct class_file *class, const char *owner, const char *name,
                          const char *descriptor);
