/* "root;...;leaf WEIGHT" lines. With a baseline, "root;...;leaf BEFORE AFTER", as flamegraph.pl reads them.
 */
#include "export/exporter.h"

#include "base/text.h"

/* The format has no escapes, so a semicolon inside a name becomes a colon. */
static bool append_frame(struct exporter *exporter, const struct tree_node *node)
{
    struct buffer *line = &exporter->path;
    if (node->depth > 1)
        buffer_append(line, ";", 1);
    size_t start = line->length;
    text_append(line, node->label->name);
    for (size_t i = start; i < line->length; i++)
        if (line->data[i] == ';')
            line->data[i] = ':';
    return true;
}

static void write_line(struct exporter *exporter, const struct tree_node *leaf)
{
    struct buffer *out = &exporter->pending;
    buffer_append(out, buffer_text(&exporter->path), exporter->path.length);
    if (exporter->profile->compared) {
        buffer_append(out, " ", 1);
        append_decimal(out, weight_before(exporter->profile, leaf->self));
    }
    buffer_append(out, " ", 1);
    append_decimal(out, leaf->self.weight);
    buffer_append(out, "\n", 1);
    exporter_drain(exporter);
}

bool export_collapsed(const struct profile *profile, FILE *out, struct error *error)
{
    struct exporter exporter = { profile, out };
    exporter_walk(&exporter, &(struct stack_visitor){ append_frame, write_line });
    return exporter_finish(&exporter, error);
}
