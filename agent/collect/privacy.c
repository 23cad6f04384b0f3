#include "collect/privacy.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n\f\v"

/* What the tokens so far say about the next. */
struct sql_context {
    bool value_next;    /* after a comparison */
    bool in_values;     /* in a list after VALUES or IN */
    bool escape_next;   /* after ESCAPE */
    bool identified;    /* after IDENTIFIED */
    bool password_next; /* after IDENTIFIED BY */
};

static bool in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

static const char *after_word(const char *at)
{
    while (in_word(*at))
        at++;
    return at;
}

/* Past the next `closing`, or at the end. */
static const char *after(const char *at, const char *closing, size_t length)
{
    const char *found = memmem(at, strlen(at), closing, length);
    return found ? found + length : at + strlen(at);
}

/* A backslash before a quote hides it in some dialects and not in others. */
static const char *after_quoted(const char *at, bool backslash_is_plain)
{
    char quote = *at++;
    for (; *at; at++) {
        if (*at == '\\' && at[1] == quote && !backslash_is_plain)
            return at + strlen(at);
        if ((*at == quote || *at == '\\') && at[1] == *at)
            at++;
        else if (*at == quote)
            return at + 1;
    }
    return at;
}

static const char *after_number(const char *at)
{
    while (in_word(*at) || *at == '.' ||
           ((*at == '+' || *at == '-') && tolower((unsigned char)at[-1]) == 'e'))
        at++;
    return at;
}

/* The end of the literal that begins here, or NULL if none does. */
static const char *after_literal(const char *at, const struct sql_context *context)
{
    if (*at == '\'')
        return after_quoted(at, context->escape_next);
    if (isdigit((unsigned char)*at) || (*at == '.' && isdigit((unsigned char)at[1])))
        return after_number(at);
    /* Oracle's q'[text]' */
    const char *q = at + (tolower((unsigned char)*at) == 'n');
    if (tolower((unsigned char)*q) == 'q' && q[1] == '\'' && q[2]) {
        const char *pair = strchr("[{(<", q[2]) ? strchr("[]{}()<>", q[2]) + 1 : q + 2;
        return after(q + 3, (char[]){ *pair, '\'' }, 2);
    }
    /* $tag$text$tag$, but not the parameter $1 */
    const char *tag_end = *at == '$' && !isdigit((unsigned char)at[1]) ? strchr(at + 1, '$') : NULL;
    if (tag_end && tag_end < after_word(at))
        return after(tag_end + 1, at, (size_t)(tag_end + 1 - at));
    /* Double quotes hold a name in the standard, and text in MySQL and SQLite: its place decides. */
    if (*at == '"' && (context->value_next || context->in_values || context->password_next)) {
        const char *end = after_quoted(at, false);
        return *end == '.' ? NULL : end;
    }
    return context->password_next && in_word(*at) ? after_word(at) : NULL;
}

static const char *after_token(const char *at)
{
    if (*at == '"' || *at == '`')
        return after(at + 1, at, 1);
    /* ?1 and :1 are parameters. */
    return in_word(*at) || *at == '?' || *at == ':' ? after_word(at + 1) : at + 1;
}

static bool is_word(const char *token, const char *end, const char *word)
{
    return (size_t)(end - token) == strlen(word) && strncasecmp(token, word, strlen(word)) == 0;
}

static struct sql_context context_after(struct sql_context before, const char *token, const char *end)
{
    bool begins_list = is_word(token, end, "values") || is_word(token, end, "in");
    bool ends_list = is_word(token, end, "select") || is_word(token, end, "and") ||
                     is_word(token, end, "or") || is_word(token, end, "on") || is_word(token, end, "by") ||
                     is_word(token, end, "returning");
    return (struct sql_context){
        .value_next = strchr("=<>", *token) || is_word(token, end, "like") || is_word(token, end, "password"),
        .in_values = begins_list || (before.in_values && !ends_list),
        .escape_next = is_word(token, end, "escape"),
        .identified = is_word(token, end, "identified"),
        .password_next = before.identified && is_word(token, end, "by"),
    };
}

/* Past white space and comments, which may hold anything. */
static const char *after_gap(const char *at)
{
    for (;;) {
        at += strspn(at, SPACES);
        if ((at[0] == '-' && at[1] == '-') || (at[0] == '#' && at[1] == ' '))
            at = after(at, "\n", 1);
        else if (at[0] == '/' && at[1] == '*')
            at = after(at + 2, "*/", 2);
        else
            return at;
    }
}

void privacy_scrub_sql(char *sql)
{
    struct sql_context context = { 0 };
    char *out = sql;
    for (const char *at = after_gap(sql); *at;) {
        const char *literal_end = after_literal(at, &context);
        const char *end = literal_end ? literal_end : after_token(at);
        context = context_after(context, at, end);
        const char *next = after_gap(end);
        size_t length = literal_end ? 1 : (size_t)(end - at);
        memmove(out, literal_end ? "?" : at, length);
        out += length;
        if (next != end && *next)
            *out++ = ' ';
        at = next;
    }
    *out = 0;
}

void privacy_scrub_url(char *url, bool keep_query)
{
    char *scheme_end = url + strcspn(url, "/?#");
    if (scheme_end > url && scheme_end[-1] == ':' && scheme_end[0] == '/' && scheme_end[1] == '/') {
        char *host = scheme_end + 2;
        const char *user_end = memrchr(host, '@', strcspn(host, "/?#"));
        if (user_end)
            memmove(host, user_end + 1, strlen(user_end + 1) + 1);
    }
    if (!keep_query)
        url[strcspn(url, "?#;")] = 0;
}
