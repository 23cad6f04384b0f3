#include "instrument/method_patterns.h"

#include "analysis/patterns.h"
#include "base/trim.h"
#include "jvm/java_text.h"
#include "jvm/jvm.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

static bool check_one(const char *pattern, struct error *error)
{
    for (const char *at = pattern; *at; at++)
        if (!isalnum((unsigned char)*at) && isascii(*at) && !strchr("._$*?<>-", *at))
            return fail(error, "the pattern \"%.80s\" has \"%c\" in it; write it as com.acme.* or Cart.total",
                        pattern, iscntrl(*at) ? ' ' : *at);
    return (*pattern && *pattern != '.' && pattern[strlen(pattern) - 1] != '.' && !strstr(pattern, "..")) ||
           fail(error, "the pattern \"%.80s\" lacks a name; write it as com.acme.* or Cart.total", pattern);
}

bool method_patterns_check(const char *patterns, struct error *error)
{
    char copy[METHOD_PATTERNS_BYTES];
    if (snprintf(copy, sizeof copy, "%s", patterns) >= (int)sizeof copy)
        return fail(error, "the patterns \"%.40s...\" are longer than %zu bytes", patterns, sizeof copy - 1);
    for (char *rest = copy; rest;)
        if (!check_one(trim(strsep(&rest, ",")), error))
            return false;
    return true;
}

/* How much of the class's name is its package. */
static size_t package_length(const char *class)
{
    const char *dot = strrchr(class, '.');
    return dot ? (size_t)(dot + 1 - class) : 0;
}

bool method_patterns_match(const char *patterns, const char *class, const char *method)
{
    char name[2 * NAME_BYTES];
    int length = snprintf(name, NAME_BYTES + 1, "%.*s.", NAME_BYTES - 1, class);
    java_text(name + length, NAME_BYTES, method);
    return patterns_match_frame(patterns, name, name + package_length(class));
}

/* Whether some start of the pattern, with its wildcard if it ends in one, fits "Class." or a start of that.
 */
static bool may_begin(char *pattern, const char *class)
{
    char name[NAME_BYTES + 1];
    snprintf(name, sizeof name, "%s.", class);
    size_t literal = strcspn(pattern, "*?");
    if (strncmp(pattern, name, literal < strlen(name) ? literal : strlen(name)) != 0)
        return false;
    /* Cart.*, or a pattern without wildcards, is settled. One such as *.Cart.total needs the class to match.
     */
    char *last_dot = strrchr(pattern, '.');
    if (literal >= strlen(name) || !last_dot || last_dot < pattern + literal || strchr(last_dot, '*'))
        return true;
    if (patterns_match_frame(pattern, name, name))
        return true;
    *last_dot = 0;
    bool matches = fnmatch(pattern, class, 0) == 0;
    *last_dot = '.';
    return matches;
}

bool method_patterns_may_match(const char *patterns, const char *class)
{
    char copy[METHOD_PATTERNS_BYTES];
    snprintf(copy, sizeof copy, "%s", patterns);
    for (char *rest = copy; rest;) {
        char *pattern = trim(strsep(&rest, ","));
        if (may_begin(pattern, class) || may_begin(pattern, class + package_length(class)))
            return true;
    }
    return false;
}
