#include "recording/mapping_private.h"

#include "base/lines.h"
#include "base/trim.h"

#include <ctype.h>

struct parser {
    struct mapping *mapping;
    uint32_t class; /* the original name of the one whose members are being read */
    uint64_t class_key;
    struct map last_methods;
};

static bool is_name(const char *text)
{
    return *text && !strpbrk(text, " \t():,");
}

/* Reads a number with the spaces around it, if there is one. */
static bool take_number(char **text, uint32_t *number)
{
    char *start = *text + strspn(*text, " \t");
    if (!isdigit((unsigned char)*start))
        return false;
    unsigned long value = strtoul(start, text, 10);
    *number = MIN(value, INT32_MAX);
    *text += strspn(*text, " \t");
    return true;
}

static bool take_colon(char **text)
{
    *text += strspn(*text, " \t");
    return **text == ':' && ++*text;
}

/* Reads "[FIRST[:LAST]:]TYPE [CLASS.]NAME(TYPES)[:LINE[:LAST]]". */
static bool parse_method(struct parser *parser, char *text, struct mapped_method *method, bool *has_original)
{
    if ((method->has_lines = take_number(&text, &method->first_line))) {
        method->last_line = method->first_line;
        if (!take_colon(&text) || (take_number(&text, &method->last_line) && !take_colon(&text)))
            return false;
    }
    char *type = trim(strsep(&text, "(")), *name = type + strcspn(type, " \t");
    if (!strsep(&text, ")") || !text || !is_name(name = trim(name)))
        return false;
    uint32_t last = method->last_line;
    method->original_line = method->first_line;
    if ((*has_original = take_colon(&text))) {
        if (!take_number(&text, &method->original_line))
            return false;
        last = method->original_line;
        if (take_colon(&text) && !take_number(&text, &last))
            return false;
    }
    method->lines_advance = last - method->original_line == method->last_line - method->first_line;
    struct strings *strings = &parser->mapping->strings;
    const char *dot = strrchr(name, '.');
    method->owner = dot ? strings_intern(strings, name, dot - name) : parser->class;
    method->name = strings_intern_text(strings, dot ? dot + 1 : name);
    return !*text;
}

static bool add_method(struct parser *parser, const char *obfuscated, struct mapped_method method,
                       bool has_original)
{
    struct mapping *mapping = parser->mapping;
    uint64_t key = mapping_member_key(parser->class_key, obfuscated);
    uint32_t earlier = map_get(&parser->last_methods, key);
    if (!array_push(&mapping->methods, method) ||
        !map_put(&parser->last_methods, key, mapping->methods.count))
        return false;
    if (!earlier)
        return map_put(&mapping->first_methods, key, mapping->methods.count);
    /* Inlining is written as neighbours with the same lines, the innermost first. */
    struct mapped_method *before = &mapping->methods.items[earlier - 1];
    before->next = mapping->methods.count;
    before->is_inlined = earlier + 1 == before->next && has_original && method.has_lines &&
                         before->has_lines && before->first_line == method.first_line &&
                         before->last_line == method.last_line;
    return true;
}

static bool malformed(struct error *error)
{
    return fail(error, "expected \"pkg.Class -> a.b:\" or a member such as \"1:4:void run():20:23 -> a\"; "
                       "give the file that ProGuard or R8 wrote for -printmapping");
}

static bool parse_line(void *target, char *line, bool indented, struct error *error)
{
    (void)indented;
    struct parser *parser = target;
    char *arrow = strstr(line, "->");
    if (!arrow)
        return malformed(error);
    *arrow = '\0';
    char *original = trim(line), *rest = arrow + 2, *obfuscated = trim(strsep(&rest, ":"));
    if (!is_name(obfuscated) || (rest ? *rest || !is_name(original) : !parser->class))
        return malformed(error);
    bool stored = true;
    if (rest) {
        parser->class = strings_intern_text(&parser->mapping->strings, original);
        parser->class_key = hash_bytes(obfuscated, strlen(obfuscated));
        stored = parser->class && map_put(&parser->mapping->classes, parser->class_key, parser->class);
        map_release(&parser->last_methods);
    } else if (strchr(original, '(')) {
        struct mapped_method method = { 0 };
        bool has_original;
        if (!parse_method(parser, original, &method, &has_original))
            return malformed(error);
        stored = add_method(parser, obfuscated, method, has_original);
    } else {
        char *name = trim(original + strcspn(original, " \t"));
        if (!is_name(name))
            return malformed(error);
        uint32_t field = strings_intern_text(&parser->mapping->strings, name);
        stored = field &&
                 map_put(&parser->mapping->fields, mapping_member_key(parser->class_key, obfuscated), field);
    }
    return (stored && !parser->mapping->strings.failed) || fail(error, "out of memory");
}

struct mapping *mapping_parse(const char *text, struct error *error)
{
    struct parser parser = { calloc(1, sizeof *parser.mapping) };
    bool parsed = parser.mapping ? text_each_line(text, "the mapping", parse_line, &parser, error)
                                 : fail(error, "out of memory");
    map_release(&parser.last_methods);
    if (parsed && parser.class)
        return parser.mapping;
    if (parsed)
        error_set(error, "it names no class; give the file that ProGuard or R8 wrote for -printmapping");
    mapping_free(parser.mapping);
    return NULL;
}

struct mapping *mapping_open(const char *path, struct error *error)
{
    struct buffer text = { 0 };
    struct mapping *mapping = NULL;
    if (lines_read_file("the mapping file", path, MAPPING_MAX_BYTES, &text, error) &&
        !(mapping = mapping_parse(buffer_text(&text), error)))
        error_set(error, "%s: %s", path, error->text);
    buffer_release(&text);
    return mapping;
}

void mapping_free(struct mapping *mapping)
{
    if (!mapping)
        return;
    strings_release(&mapping->strings);
    map_release(&mapping->classes);
    map_release(&mapping->fields);
    map_release(&mapping->first_methods);
    array_release(&mapping->methods);
    free(mapping);
}
