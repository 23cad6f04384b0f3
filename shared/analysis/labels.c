#include "analysis/labels.h"

#include "analysis/libraries.h"

#include <string.h>

uint32_t labels_intern(struct labels *labels, const char *name, size_t brief, enum label_kind kind,
                       bool folded)
{
    uint32_t text = strings_intern_text(&labels->names, name);
    uint64_t key = map_pair(text, (uint32_t)kind << 1 | folded);
    uint32_t id = map_get(&labels->ids, key);
    if (id || labels->names.failed)
        return id;
    struct label *label = malloc(sizeof *label);
    if (!label || !array_push(&labels->all, label)) {
        free(label);
        return 0;
    }
    name = strings_text(&labels->names, text);
    *label = (struct label){ (uint32_t)labels->all.count, kind, folded, name, name + brief };
    return map_put(&labels->ids, key, label->id) ? label->id : 0;
}

void labels_release(struct labels *labels)
{
    for (size_t i = 0; i < labels->all.count; i++)
        free(labels->all.items[i]);
    array_release(&labels->all);
    strings_release(&labels->names);
    map_release(&labels->ids);
}

enum label_kind method_label_kind(const struct symbols *symbols, uint32_t method)
{
    const struct method *entry = &symbols->methods.items[method];
    if (entry->kind == METHOD_JAVA)
        return class_label_kind(strings_text(&symbols->strings, entry->owner));
    if (entry->kind == METHOD_NATIVE)
        return LABEL_NATIVE;
    const char *name = strings_text(&symbols->strings, entry->name);
    if (!strcmp(name, MARKER_GC))
        return LABEL_GC;
    if (!strcmp(name, MARKER_JIT))
        return LABEL_JIT;
    return !strcmp(name, MARKER_VM) || !strcmp(name, MARKER_AGENT) ? LABEL_VM : LABEL_MARKER;
}

size_t method_append_name(struct buffer *out, const struct symbols *symbols, uint32_t method, uint32_t line)
{
    const struct method *entry = &symbols->methods.items[method];
    const char *owner = strings_text(&symbols->strings, entry->owner);
    const char *name = strings_text(&symbols->strings, entry->name);
    size_t package = 0;
    if (entry->kind == METHOD_JAVA && *owner) {
        package = class_package_length(owner);
        buffer_append(out, owner, strlen(owner));
        buffer_append(out, ".", 1);
    } else if (!*name) {
        name = *owner ? owner : "[unknown]";
    }
    buffer_append(out, name, strlen(name));
    if (line)
        buffer_printf(out, ":%u", line);
    return package ? package + 1 : 0;
}

void label_append_pattern(struct buffer *out, const struct label *label)
{
    /* Patterns match methods, so a line stands for its method. */
    const char *end = label->kind <= LABEL_JDK ? strchrnul(label->name, ':') : strchr(label->name, '\0');
    for (const char *at = label->name; at < end; at++) {
        if (strchr("*?[\\,", *at))
            buffer_append(out, "\\", 1);
        buffer_append(out, at, 1);
    }
}
