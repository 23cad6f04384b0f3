/* speedscope's own format: one sampled profile, and a second one for the baseline. */
#include "export/exporter.h"

#include <inttypes.h>
#include <string.h>

struct speedscope {
    struct exporter exporter; /* first, so that the visitor can find the rest */
    bool of_baseline;
    struct buffer weights;
    int64_t sum;
};

static bool append_frame(struct exporter *exporter, const struct tree_node *node)
{
    buffer_append(&exporter->path, node->depth > 1 ? "," : "[", 1);
    append_decimal(&exporter->path, exporter_number(exporter, node->label));
    return true;
}

static void write_sample(struct exporter *exporter, const struct tree_node *leaf)
{
    struct speedscope *file = (struct speedscope *)exporter;
    int64_t weight = file->of_baseline ? weight_before(exporter->profile, leaf->self) : leaf->self.weight;
    if (!weight)
        return;
    if (file->sum) {
        buffer_append(&exporter->pending, ",", 1);
        buffer_append(&file->weights, ",", 1);
    }
    buffer_append(&exporter->pending, buffer_text(&exporter->path), exporter->path.length);
    buffer_append(&exporter->pending, "]", 1);
    append_decimal(&file->weights, weight);
    file->sum += weight;
    exporter_drain(exporter);
}

static void write_profile(struct speedscope *file)
{
    struct exporter *exporter = &file->exporter;
    const char *unit = exporter->profile->unit;
    unit = !strcmp(unit, UNIT_MICROSECONDS) ? "microseconds" : !strcmp(unit, UNIT_BYTES) ? "bytes" : "none";
    buffer_printf(&exporter->pending,
                  "%s{\"type\":\"sampled\",\"unit\":\"%s\",\"name\":", file->of_baseline ? "," : "", unit);
    exporter_json_string(exporter, file->of_baseline ? "Baseline" : exporter->profile->title);
    buffer_printf(&exporter->pending, ",\"samples\":[");
    file->sum = 0;
    exporter_walk(exporter, &(struct stack_visitor){ append_frame, write_sample });
    buffer_printf(&exporter->pending, "],\"weights\":[%s],\"startValue\":0,\"endValue\":%" PRId64 "}",
                  buffer_text(&file->weights), file->sum);
    exporter->failed |= file->weights.failed;
    buffer_release(&file->weights);
}

bool export_speedscope(const struct profile *profile, FILE *out, struct error *error)
{
    struct speedscope file = { { profile, out } };
    struct exporter *exporter = &file.exporter;
    buffer_printf(&exporter->pending, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                                      "\"exporter\":\"jspike@" JSPIKE_VERSION "\",\"name\":");
    exporter_json_title(exporter);
    buffer_printf(&exporter->pending, ",\"activeProfileIndex\":0,\"profiles\":[");
    write_profile(&file);
    if (profile->compared) {
        file.of_baseline = true;
        write_profile(&file);
    }
    buffer_printf(&exporter->pending, "],\"shared\":{\"frames\":[");
    for (size_t i = 0; i < exporter->labels.count; i++) {
        buffer_printf(&exporter->pending, "%s{\"name\":", i ? "," : "");
        exporter_json_string(exporter, exporter->labels.items[i]->name);
        buffer_append(&exporter->pending, "}", 1);
        exporter_drain(exporter);
    }
    buffer_printf(&exporter->pending, "]}}\n");
    return exporter_finish(exporter, error);
}
