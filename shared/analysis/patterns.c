#include "analysis/patterns.h"

#include <fnmatch.h>
#include <stddef.h>
#include <string.h>

enum { PATTERN_SIZE = 2048, SUFFIX_ROOM = 8 };

/* Copies the first pattern without the spaces around it. Returns the rest, or NULL after the last. */
static const char *take_pattern(const char *patterns, char pattern[PATTERN_SIZE])
{
    size_t length = 0;
    const char *at = patterns + strspn(patterns, " \t");
    for (bool escaped = false; *at && (escaped || *at != ','); at++) {
        escaped = !escaped && *at == '\\';
        if (length < PATTERN_SIZE - SUFFIX_ROOM)
            pattern[length++] = *at;
    }
    while (length && strchr(" \t\r\n", pattern[length - 1]))
        length--;
    pattern[length] = '\0';
    return *at ? at + 1 : NULL;
}

/* Names such as "[GC]" and "worker[3]" hold what a glob reads as a set, so they also match as typed. */
static bool matches(const char *pattern, const char *name)
{
    return !strcmp(pattern, name) ||
           ((*pattern != '[' || strchr(pattern, '*')) && !fnmatch(pattern, name, 0));
}

bool patterns_list(const char *patterns, const char *text)
{
    char pattern[PATTERN_SIZE];
    do
        patterns = take_pattern(patterns, pattern);
    while (patterns && strcmp(pattern, text));
    return !strcmp(pattern, text);
}

bool patterns_match_name(const char *patterns, const char *name)
{
    if (!strcmp(patterns, name))
        return true;
    for (char pattern[PATTERN_SIZE]; patterns;) {
        patterns = take_pattern(patterns, pattern);
        if (matches(pattern, name))
            return true;
    }
    return false;
}

bool patterns_match_frame(const char *patterns, const char *name, const char *brief)
{
    for (char pattern[PATTERN_SIZE]; patterns;) {
        patterns = take_pattern(patterns, pattern);
        if (matches(pattern, name) || matches(pattern, brief))
            return true;
        if (*pattern == '[' || !*pattern)
            continue;
        memcpy(pattern + strlen(pattern), "[.$]*", sizeof "[.$]*");
        if (matches(pattern, name) || matches(pattern, brief))
            return true;
    }
    return false;
}
