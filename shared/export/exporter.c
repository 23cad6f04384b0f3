#include "export/exporter.h"

#include <string.h>

enum { BATCH_BYTES = 64 << 10 };

static void walk_below(struct exporter *exporter, const struct stack_visitor *visitor, struct tree_node *node)
{
    size_t count, length = exporter->path.length;
    struct tree_node *children = tree_children(node, &count);
    for (struct tree_node *child = children; child < children + count && !exporter->failed; child++) {
        if (!visitor->enter || visitor->enter(exporter, child)) {
            if (visitor->stack && (child->self.weight || child->self.baseline))
                visitor->stack(exporter, child);
            walk_below(exporter, visitor, child);
        }
        exporter->path.length = length;
    }
    tree_prune(node);
}

void exporter_walk(struct exporter *exporter, const struct stack_visitor *visitor)
{
    struct tree_node *root = tree_of_calls(exporter->profile);
    if (root)
        walk_below(exporter, visitor, root);
    exporter->failed |= !root || tree_failed(root);
    tree_free(root);
}

uint32_t exporter_number(struct exporter *exporter, const struct label *label)
{
    while (exporter->numbers.count <= label->id && !exporter->failed)
        exporter->failed = !array_push(&exporter->numbers, 0);
    if (exporter->failed)
        return 0;
    uint32_t *number = &exporter->numbers.items[label->id];
    if (!*number) {
        exporter->failed = !array_push(&exporter->labels, label);
        *number = exporter->labels.count;
    }
    return *number - 1;
}

static void write_pending(struct exporter *exporter)
{
    fwrite(buffer_text(&exporter->pending), 1, exporter->pending.length, exporter->out);
    exporter->failed |= exporter->pending.failed || exporter->path.failed || ferror(exporter->out);
    buffer_clear(&exporter->pending);
}

void exporter_drain(struct exporter *exporter)
{
    if (exporter->pending.length >= BATCH_BYTES)
        write_pending(exporter);
}

bool exporter_finish(struct exporter *exporter, struct error *error)
{
    write_pending(exporter);
    buffer_release(&exporter->pending);
    buffer_release(&exporter->path);
    array_release(&exporter->labels);
    array_release(&exporter->numbers);
    return !exporter->failed || ferror(exporter->out) ||
           fail(error, "out of memory while exporting; choose a shorter range");
}

void exporter_json_string(struct exporter *exporter, const char *text)
{
    json_object *string = json_new_text(text);
    exporter->failed |= !string;
    for (const char *at = json_text(string); *at;) {
        size_t length = strcspn(at, "<");
        buffer_append(&exporter->pending, at, length);
        at += length;
        if (*at) {
            buffer_printf(&exporter->pending, "\\u%04x", *at);
            at++;
        }
    }
    json_object_put(string);
}

void exporter_json_title(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    const char *name = json_get_text(recording_document(profile->recording, "info"), "name");
    int64_t epoch = recording_epoch(profile->recording);
    char title[512];
    snprintf(title, sizeof title, "%.200s: %.200s, %s to %s", name, profile->title,
             format_iso_time(epoch + profile->range.from).text,
             format_iso_time(epoch + profile->range.to).text);
    exporter_json_string(exporter, title);
}

void append_decimal(struct buffer *out, uint64_t value)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    buffer_append(out, first, digits + sizeof digits - first);
}
