#include "collect/secrets.h"

#include "base/array.h"

#include <string.h>

#define MASK "***"

static const char *const telling_words[] = { "pass",       "pwd",  "secret", "token",   "key",
                                             "credential", "auth", "cert",   "private", "bearer",
                                             "cookie",     "dsn",  "sign",   "licen",   "webhook" };

static const char *first_telling_word(const char *text)
{
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(telling_words); i++) {
        const char *found = strcasestr(text, telling_words[i]);
        first = found && (!first || found < first) ? found : first;
    }
    return first;
}

/* Where a URL's credentials would begin, or NULL if there is no URL before `end`. */
static const char *find_authority(const char *text, const char *end)
{
    static const char *const openings[] = { ":thin:", ":oci:", ":oci8:", "://" };
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        const char *found = memmem(text, (size_t)(end - text), openings[i], strlen(openings[i]));
        if (found)
            return found + strlen(openings[i]);
    }
    return NULL;
}

/* Appends up to `end`, without the credentials and the query of any URL. Returns where it stopped. */
static const char *append_without_url_secrets(const char *text, const char *end, struct buffer *out)
{
    const char *authority = find_authority(text, end);
    if (authority) {
        buffer_append(out, text, (size_t)(authority - text));
        const char *at = strrchr(authority, '@');
        const char *query = memchr(authority, '?', (size_t)(end - authority));
        /* The '@' may end a password or be a part of one, so either side of it may be secret. */
        if (at && (at >= end || (query && query < at)))
            return authority;
        if (at && at > authority)
            buffer_printf(out, MASK);
        text = at ? at : authority;
        end = query ? query + 1 : end;
    }
    buffer_append(out, text, (size_t)(end - text));
    return end;
}

void secrets_mask(const char *argument, bool *secret_follows, struct buffer *out)
{
    bool is_flag = argument[0] == '-';
    bool is_secret = *secret_follows && !(is_flag && argument[1] == '-');
    const char *word = first_telling_word(argument);
    /* A name runs up to its separator. In a path, the word is only a folder's or a file's name. */
    const char *value = NULL;
    for (const char *next = word; next && !value; next = first_telling_word(next + 1)) {
        const char *separator = next + strcspn(next, "=: /");
        value = *separator && *separator != '/' ? separator + 1 : NULL;
    }
    /* Even if this one is taken for a secret: the flag before it may have had no value. */
    *secret_follows =
        word && !value && is_flag && !strpbrk(argument, "=:") && strncmp(argument, "-D", 2) != 0;
    if (is_secret || *append_without_url_secrets(argument, value ? value : argument + strlen(argument), out))
        buffer_printf(out, MASK);
}
