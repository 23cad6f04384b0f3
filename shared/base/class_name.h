#pragma once

#include "base/buffer.h"

/* Appends a class's name as the source has it: "[[Ljava/lang/String;" becomes "java.lang.String[][]", and
 * "[B" becomes "byte[]". Packages may be separated by slashes or by dots. */
void class_name_append(struct buffer *out, const char *internal);
