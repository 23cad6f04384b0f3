#pragma once

#include <string.h>

/* Cuts the white space off both ends, in place. */
static inline char *trim(char *text)
{
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    for (size_t length = strlen(text); length > 0 && strchr(spaces, text[length - 1]); length--)
        text[length - 1] = 0;
    return text;
}
