#include "base/class_name.h"

#include <ctype.h>
#include <string.h>

void class_name_append(struct buffer *out, const char *internal)
{
    static const char codes[] = "ZCFDBSIJ";
    static const char *const primitives[] = { "boolean", "char",  "float", "double",
                                              "byte",    "short", "int",   "long" };
    size_t dimensions = strspn(internal, "[");
    const char *element = internal + dimensions,
               *code = dimensions && *element ? strchr(codes, *element) : NULL;
    element = code ? primitives[code - codes] : element + (dimensions && *element == 'L');
    /* A slash before a digit is part of a hidden class's name. */
    for (; *element && *element != ';'; element++)
        buffer_append(out, *element == '/' && !isdigit((unsigned char)element[1]) ? "." : element, 1);
    while (dimensions--)
        buffer_append(out, "[]", 2);
}
