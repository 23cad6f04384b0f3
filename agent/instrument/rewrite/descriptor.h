/* Walks the types of a method descriptor, as "(I[JLjava/lang/String;)V". */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* In the order of the JVM's typed instructions: iload, lload, fload, dload, aload. */
enum value_kind { VALUE_INT, VALUE_LONG, VALUE_FLOAT, VALUE_DOUBLE, VALUE_REFERENCE, VALUE_NONE };

static inline enum value_kind type_kind(const char *type)
{
    static const char letters[] = "IZBCSJFDL[";
    static const enum value_kind kinds[] = { VALUE_INT,       VALUE_INT,       VALUE_INT,   VALUE_INT,
                                             VALUE_INT,       VALUE_LONG,      VALUE_FLOAT, VALUE_DOUBLE,
                                             VALUE_REFERENCE, VALUE_REFERENCE, VALUE_NONE };
    const char *letter = strchr(letters, *type);
    return letter ? kinds[letter - letters] : VALUE_NONE;
}

static inline size_t value_slots(enum value_kind kind)
{
    return kind == VALUE_NONE ? 0 : kind == VALUE_LONG || kind == VALUE_DOUBLE ? 2 : 1;
}

/* What follows the type. It never passes the text's end. */
static inline const char *type_end(const char *type)
{
    type += strspn(type, "[");
    if (*type == 'L')
        type += strcspn(type, ";");
    return type + (*type != 0);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define FOR_EACH_PARAMETER(type, descriptor)                                                    \
    for (const char *type = (descriptor) + (*(descriptor) != 0); type_kind(type) != VALUE_NONE; \
         (type) = type_end(type))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const char *descriptor_result(const char *descriptor)
{
    const char *end = descriptor + (*descriptor != 0);
    FOR_EACH_PARAMETER (type, descriptor)
        end = type_end(type);
    return end + (*end != 0);
}
