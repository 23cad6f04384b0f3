/* Windows editors put this mark in front of UTF-8, and it is no part of the text. */
#pragma once

#include <string.h>

static inline size_t byte_order_mark_length(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
