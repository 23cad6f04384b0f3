/* flame.html, with the profile in the place that it leaves for it. */
#include "export/exporter.h"

#include <inttypes.h>
#include <string.h>

#define PLACE "PROFILE_GOES_HERE"

/* Lighter branches would make a long recording's page too large to open. */
#define LEAST_SHARE 5e-5

static const char page[] = {
#include "flame_html.inc"
};

static bool is_heavy(int64_t weight, int64_t all)
{
    return weight && (double)weight >= LEAST_SHARE * (double)all;
}

/* Each parent comes before its children, as: depth, name, total, self, samples, and the total before. */
static bool write_node(struct exporter *exporter, const struct tree_node *node)
{
    const struct profile *profile = exporter->profile;
    if (!is_heavy(node->total.weight, profile->all.weight) &&
        !is_heavy(node->total.baseline, profile->all.baseline))
        return false;
    int64_t fields[] = { node->depth,         exporter_number(exporter, node->label),
                         node->total.weight,  node->self.weight,
                         node->total.samples, weight_before(profile, node->total) };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        buffer_append(&exporter->pending, ",", 1);
        append_decimal(&exporter->pending, fields[i]);
    }
    exporter_drain(exporter);
    return true;
}

static const char *colour_name(enum label_kind kind)
{
    static const char *const names[] = {
        [LABEL_APPLICATION] = "application",
        [LABEL_LIBRARY] = "library",
        [LABEL_JDK] = "jdk",
        [LABEL_NATIVE] = "native",
        [LABEL_GC] = "jvm",
        [LABEL_JIT] = "jvm",
        [LABEL_VM] = "jvm",
        [LABEL_SUBJECT] = "subject",
    };
    return kind < COUNT_OF(names) && names[kind] ? names[kind] : "other";
}

bool export_html(const struct profile *profile, FILE *out, struct error *error)
{
    struct exporter exporter = { profile, out };
    struct buffer *text = &exporter.pending;
    const char *place = strstr(page, PLACE);
    buffer_append(text, page, place - page);
    buffer_printf(text, "{\"title\":");
    exporter_json_title(&exporter);
    buffer_printf(text, ",\"unit\":");
    exporter_json_string(&exporter, profile->unit);
    buffer_printf(text, ",\"compared\":%d,\"thinned\":%d,\"nodes\":[0,0,%" PRId64 ",0,%" PRId64 ",%" PRId64,
                  profile->compared, profile->thinned, profile->all.weight, profile->all.samples,
                  weight_before(profile, profile->all));
    exporter_walk(&exporter, &(struct stack_visitor){ .enter = write_node });
    buffer_printf(text, "],\"names\":[");
    for (size_t i = 0; i < exporter.labels.count; i++) {
        const struct label *label = exporter.labels.items[i];
        buffer_printf(text, "%s[\"%s\",", i ? "," : "", colour_name(label->kind));
        exporter_json_string(&exporter, label->name);
        buffer_append(text, ",", 1);
        exporter_json_string(&exporter, label->brief == label->name ? "" : label->brief);
        buffer_append(text, "]", 1);
        exporter_drain(&exporter);
    }
    buffer_printf(text, "]}%s", place + strlen(PLACE));
    return exporter_finish(&exporter, error);
}
