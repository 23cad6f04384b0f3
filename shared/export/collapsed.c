#include "export/export.h"

#include "base/text.h"

#include <inttypes.h>

/* The format has no escapes, so a semicolon inside a name becomes a colon. */
static void append_frame(struct buffer *line, const char *name)
{
    if (line->length)
        buffer_append(line, ";", 1);
    size_t start = line->length;
    text_append(line, name);
    for (size_t i = start; i < line->length; i++)
        if (line->data[i] == ';')
            line->data[i] = ':';
}

static void write_node(const struct profile *profile, struct tree_node *node, struct buffer *line, FILE *out)
{
    if (node->self.weight || node->self.baseline) {
        fwrite(buffer_text(line), 1, line->length, out);
        if (profile->compared)
            fprintf(out, " %" PRId64, node->self.weight - profile_change(profile, node->self));
        fprintf(out, " %" PRId64 "\n", node->self.weight);
    }
    size_t count, length = line->length;
    struct tree_node *children = tree_children(node, &count);
    for (size_t i = 0; i < count && !ferror(out); i++) {
        append_frame(line, children[i].label->name);
        write_node(profile, &children[i], line, out);
        line->length = length;
    }
    tree_prune(node);
}

bool export_collapsed(const struct profile *profile, FILE *out, struct error *error)
{
    struct buffer line = { 0 };
    struct tree_node *root = tree_of_calls(profile);
    if (root)
        write_node(profile, root, &line, out);
    bool complete = root && !tree_failed(root) && !line.failed;
    tree_free(root);
    buffer_release(&line);
    return complete || fail(error, "out of memory while exporting; choose a shorter range");
}
