#include "jvm/java_text.h"

#include "base/class_name.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The UTF-16 surrogate that starts here, or 0. */
static uint32_t surrogate(const uint8_t *at)
{
    if (at[0] != 0xed || (at[1] & 0xe0) != 0xa0 || (at[2] & 0xc0) != 0x80)
        return 0;
    return 0xd000 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
}

static size_t sequence_length(const uint8_t *at)
{
    size_t length = at[0] < 0x80   ? 1
                    : at[0] < 0xc2 ? 0
                    : at[0] < 0xe0 ? 2
                    : at[0] < 0xf0 ? 3
                    : at[0] < 0xf5 ? 4
                                   : 0;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void java_text(char *text, size_t size, const char *modified)
{
    static const uint8_t replacement[] = { 0xef, 0xbf, 0xbd };
    size_t used = 0;
    for (const uint8_t *at = (const uint8_t *)modified; at && *at;) {
        uint8_t joined[4];
        const uint8_t *bytes = at;
        size_t length = sequence_length(at);
        size_t consumed = length;
        uint32_t high = surrogate(at);
        if (high && high < 0xdc00 && surrogate(at + 3) >= 0xdc00) {
            uint32_t code = 0x10000 + ((high & 0x3ff) << 10 | (surrogate(at + 3) & 0x3ff));
            for (size_t i = 0; i < 4; i++)
                joined[i] = (uint8_t)((i ? 0x80 : 0xf0) | (code >> (18 - 6 * i) & 0x3f));
            bytes = joined;
            length = 4;
            consumed = 6;
        } else if (high || !length) {
            bytes = replacement;
            length = sizeof replacement;
            consumed = high ? 3 : at[0] == 0xc0 && at[1] == 0x80 ? 2 : 1;
        }
        if (used + length >= size)
            break;
        memcpy(text + used, bytes, length);
        used += length;
        at += consumed;
    }
    text[used] = 0;
}

void java_class_name(char *name)
{
    for (char *at = name; *at; at++) {
        /* The address follows '+' inside the JVM, and '.' or '/' in JVMTI; before JDK 15 it is decimal. */
        if (at > name && strchr("+./", *at) && at[1] >= '0' && at[1] <= '9' &&
            !at[1 + strspn(at + 1, "0123456789abcdefx")]) {
            *at = 0;
            return;
        }
        if (*at == '/')
            *at = '.';
    }
}

void java_type_name(char *signature, size_t size)
{
    if (signature[0] == 'L') {
        signature[strcspn(signature, ";")] = 0;
        memmove(signature, signature + 1, strlen(signature));
        java_class_name(signature);
        return;
    }
    struct buffer name = { 0 };
    class_name_append(&name, signature);
    snprintf(signature, size, "%s", buffer_text(&name));
    buffer_release(&name);
}
