#include "recording/mapping_private.h"

#include "recording/decoder.h"

enum { MOST_ALTERNATIVES = 8 };

static const struct mapped_method *method_at(const struct mapping *mapping, uint32_t number)
{
    return number ? &mapping->methods.items[number - 1] : NULL;
}

static uint32_t copy_string(const struct mapping *mapping, struct symbols *symbols, uint32_t string)
{
    return strings_intern_text(&symbols->strings, strings_text(&mapping->strings, string));
}

static uint32_t keep_text(struct strings *strings, struct buffer *text)
{
    strings->failed |= text->failed;
    uint32_t string = strings_intern_text(strings, buffer_text(text));
    buffer_release(text);
    return string;
}

uint32_t mapping_subject(const struct mapping *mapping, struct strings *strings, uint32_t subject)
{
    const char *text = strings_text(strings, subject), *generated = strstr(text, "$$");
    size_t length = strcspn(text, "[@: ");
    uint32_t original = map_get(&mapping->classes, hash_bytes(text, length));
    /* Lambdas and proxies are named after their class at run time. */
    if (!original && generated)
        original = map_get(&mapping->classes, hash_bytes(text, length = generated - text));
    if (!original)
        return subject;
    struct buffer renamed = { 0 };
    buffer_printf(&renamed, "%s%s", strings_text(&mapping->strings, original), text + length);
    return keep_text(strings, &renamed);
}

const char *mapping_field(const struct mapping *mapping, const char *class, const char *field)
{
    uint32_t original =
        map_get(&mapping->fields, mapping_member_key(hash_bytes(class, strlen(class)), field));
    return original ? strings_text(&mapping->strings, original) : field;
}

static uint32_t original_frame(const struct mapping *mapping, struct symbols *symbols,
                               const struct mapped_method *entry, uint32_t line)
{
    struct method method = { copy_string(mapping, symbols, entry->owner),
                             copy_string(mapping, symbols, entry->name) };
    if (entry->has_lines)
        line = entry->original_line + (entry->lines_advance ? line - entry->first_line : 0);
    return symbols_frame(symbols, symbols_method(symbols, method), line);
}

enum fit { FIT_NAME, FIT_ANY_LINE, FIT_LINE };

static enum fit fit_of(const struct mapped_method *entry, uint32_t line)
{
    if (!line)
        return FIT_NAME;
    return !entry->has_lines                                       ? FIT_ANY_LINE
           : line >= entry->first_line && line <= entry->last_line ? FIT_LINE
                                                                   : FIT_NAME;
}

/* The methods that a frame may be in, without those that were inlined into them. */
struct candidates {
    const struct mapped_method *methods[MOST_ALTERNATIVES];
    size_t count;
    bool more;
    enum fit fit;
    const struct mapped_method *innermost; /* what was inlined into the first */
};

static struct candidates find_candidates(const struct mapping *mapping, const struct mapped_method *entry,
                                         uint32_t line)
{
    struct candidates found = { 0 };
    for (; entry; entry = method_at(mapping, entry->next)) {
        const struct mapped_method *innermost = entry;
        while (entry->is_inlined)
            entry++;
        enum fit fit = fit_of(entry, line);
        if (!found.count || fit > found.fit)
            found = (struct candidates){ .fit = fit, .innermost = innermost };
        bool known = fit < found.fit;
        for (size_t i = 0; i < found.count; i++)
            known |= found.methods[i]->name == entry->name;
        if (!known && !(found.more = found.count == MOST_ALTERNATIVES))
            found.methods[found.count++] = entry;
    }
    return found;
}

size_t mapping_frames(const struct mapping *mapping, struct symbols *symbols, uint32_t method, uint32_t line,
                      uint32_t frames[MAPPING_MOST_INLINED])
{
    struct method renamed = symbols->methods.items[method];
    struct candidates found = { 0 };
    if (renamed.kind == METHOD_JAVA) {
        const char *owner = strings_text(&symbols->strings, renamed.owner);
        uint64_t key = mapping_member_key(hash_bytes(owner, strlen(owner)),
                                          strings_text(&symbols->strings, renamed.name));
        found = find_candidates(mapping, method_at(mapping, map_get(&mapping->first_methods, key)), line);
        renamed.owner = mapping_subject(mapping, &symbols->strings, renamed.owner);
    }
    if (found.count == 1) {
        size_t depth =
            found.fit == FIT_LINE ? MIN(found.methods[0] - found.innermost + 1, MAPPING_MOST_INLINED) : 1;
        for (size_t i = 0; i < depth; i++)
            frames[i] =
                original_frame(mapping, symbols, found.methods[0] - i, found.fit == FIT_NAME ? 0 : line);
        return depth;
    }
    if (found.count) {
        struct buffer names = { 0 };
        for (size_t i = 0; i < found.count; i++)
            buffer_printf(&names, "%s%s", i ? "|" : "",
                          strings_text(&mapping->strings, found.methods[i]->name));
        buffer_printf(&names, "%s", found.more ? "|etc" : "");
        renamed.name = keep_text(&symbols->strings, &names);
        line = 0;
    }
    frames[0] = symbols_frame(symbols, symbols_method(symbols, renamed), line);
    return 1;
}

/* Appends what "pkg.Class.method:12" stands for, innermost first. */
static void append_frames(const struct mapping *mapping, struct symbols *symbols, const char *text,
                          json_object *stack)
{
    const char *colon = strchrnul(text, ':'), *dot = memrchr(text, '.', colon - text);
    if (!dot) {
        json_append(stack, json_object_new_string(text));
        return;
    }
    struct method method = { strings_intern(&symbols->strings, text, dot - text),
                             strings_intern(&symbols->strings, dot + 1, colon - dot - 1) };
    uint32_t frames[MAPPING_MOST_INLINED], line = *colon ? strtoul(colon + 1, NULL, 10) : 0;
    for (size_t i = mapping_frames(mapping, symbols, symbols_method(symbols, method), line, frames);
         i-- > 0;) {
        struct frame frame = symbols->frames.items[frames[i]];
        struct buffer name = { 0 };
        method = symbols->methods.items[frame.method];
        buffer_printf(&name, frame.line ? "%s.%s:%u" : "%s.%s", strings_text(&symbols->strings, method.owner),
                      strings_text(&symbols->strings, method.name), frame.line);
        json_append(stack, json_object_new_string(buffer_text(&name)));
        buffer_release(&name);
    }
}

static void rename_class(const struct mapping *mapping, struct symbols *symbols, json_object *text)
{
    if (!json_object_is_type(text, json_type_string))
        return;
    uint32_t string = strings_intern_text(&symbols->strings, json_object_get_string(text));
    json_object_set_string(
        text, strings_text(&symbols->strings, mapping_subject(mapping, &symbols->strings, string)));
}

/* Documents name code under these keys, at whatever depth. */
static void rename_within(const struct mapping *mapping, struct symbols *symbols, json_object *document)
{
    for (size_t i = 0; i < json_length(document); i++)
        rename_within(mapping, symbols, json_object_array_get_idx(document, i));
    if (!json_object_is_type(document, json_type_object))
        return;
    json_object_object_foreach (document, key, value) {
        if (!strcmp(key, "lock") || !strcmp(key, "class"))
            rename_class(mapping, symbols, value);
        for (size_t i = 0; !strcmp(key, "classes") && i < json_length(value); i++)
            rename_class(mapping, symbols, json_get(json_object_array_get_idx(value, i), "name"));
        rename_within(mapping, symbols, value);
    }
    if (json_object_get_string_len(json_get(document, "site"))) {
        json_object *frames = json_object_new_array();
        append_frames(mapping, symbols, json_get_text(document, "site"), frames);
        if (json_length(frames))
            json_put(document, "site", json_object_get(json_object_array_get_idx(frames, 0)));
        json_object_put(frames);
    }
    json_object *stack = json_get(document, "stack");
    if (!json_length(stack))
        return;
    json_object *renamed = json_object_new_array();
    for (size_t i = 0; i < json_length(stack); i++) {
        const char *frame = json_object_get_string(json_object_array_get_idx(stack, i));
        append_frames(mapping, symbols, frame ? frame : "", renamed);
    }
    json_put(document, "stack", renamed);
}

void mapping_document(const struct mapping *mapping, struct symbols *symbols, json_object *document)
{
    /* A snapshot that was saved under a mapping has its documents renamed already. */
    if (!json_get(document, "mapped"))
        rename_within(mapping, symbols, document);
    json_put_bool(document, "mapped", true);
}

void mapping_apply(const struct mapping *mapping, struct recording *recording)
{
    recording->mapping = mapping;
    for (size_t i = 0; i < recording->documents.count; i++)
        mapping_document(mapping, &recording->symbols, recording->documents.items[i].json);
    for (size_t i = 0; i < recording->segments.count; i++) {
        struct decoder decoder = { .recording = recording, .header_seen = true };
        const struct buffer *records = &recording->segments.items[i]->encoded;
        /* A segment that was cut fails again, at the same place. */
        decoder_feed(&decoder, records->data, records->length, &(struct error){ 0 });
        decoder_release(&decoder);
    }
}
