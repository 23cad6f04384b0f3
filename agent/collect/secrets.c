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

/* Appends up to `end`, without the credentials and the query of any URL. */
static void append_without_url_secrets(const char *text, const char *end, struct buffer *out)
{
    const char *scheme = memmem(text, (size_t)(end - text), "://", 3);
    const char *oracle = memmem(text, (size_t)(end - text), ":thin:", 6);
    if (scheme || oracle) {
        const char *authority = oracle ? oracle + 6 : scheme + 3;
        const char *at = memrchr(authority, '@', (size_t)(end - authority));
        buffer_append(out, text, (size_t)(authority - text));
        if (at && at > authority)
            buffer_printf(out, MASK);
        text = at ? at : authority;
        const char *query = memchr(text, '?', (size_t)(end - text));
        if (query) {
            buffer_printf(out, "%.*s?", (int)(query - text), text);
            buffer_printf(out, "%s", *end ? "" : MASK);
            return;
        }
    }
    buffer_append(out, text, (size_t)(end - text));
}

void secrets_mask(const char *argument, bool *secret_follows, struct buffer *out)
{
    bool is_flag = argument[0] == '-';
    if (*secret_follows && !(is_flag && argument[1] == '-')) {
        *secret_follows = false;
        buffer_printf(out, MASK);
        return;
    }
    const char *word = first_telling_word(argument);
    /* A name runs up to its separator. In a path, the word is only a folder's or a file's name. */
    const char *value = NULL;
    for (const char *next = word; next && !value; next = first_telling_word(next + 1)) {
        const char *separator = next + strcspn(next, "=: /");
        value = *separator && *separator != '/' ? separator + 1 : NULL;
    }
    *secret_follows =
        word && !value && is_flag && !strpbrk(argument, "=:") && strncmp(argument, "-D", 2) != 0;
    append_without_url_secrets(argument, value ? value : argument + strlen(argument), out);
    if (value && *value)
        buffer_printf(out, MASK);
}
