/* The hot spots, as RFC 4180 has it. */
#include "export/exporter.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* A spreadsheet runs a cell that begins like a formula, quoted or not. An apostrophe makes it text. */
static void append_text(struct exporter *exporter, const char *text)
{
    struct buffer *out = &exporter->pending, *clean = &exporter->path;
    buffer_clear(clean);
    text_append(clean, text);
    const char *at = buffer_text(clean), *first = at + strspn(at, " ");
    buffer_printf(out, *first && strchr("=+-@", *first) ? "\"'" : "\"");
    for (; *at; at++)
        buffer_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    buffer_append(out, "\"", 1);
}

static void append_amount(struct exporter *exporter, struct amount amount)
{
    const struct profile *profile = exporter->profile;
    buffer_printf(&exporter->pending, ",%" PRId64 ",%" PRId64 ",%.6f", amount.weight, amount.samples,
                  profile_share(profile, amount));
    if (profile->compared)
        buffer_printf(&exporter->pending, ",%" PRId64 ",%" PRId64, weight_before(profile, amount),
                      profile_change(profile, amount));
}

bool export_csv(const struct profile *profile, FILE *out, struct error *error)
{
    static const char *const parts[] = { "self", "total" };
    struct exporter exporter = { profile, out };
    buffer_printf(&exporter.pending, "name,unit");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_printf(&exporter.pending, ",%s,%s_samples,%s_share", parts[i], parts[i], parts[i]);
        if (profile->compared)
            buffer_printf(&exporter.pending, ",%s_before,%s_change", parts[i], parts[i]);
    }
    buffer_append(&exporter.pending, "\r\n", 2);
    for (size_t i = 0; i < profile->hotspots.count && !exporter.failed; i++) {
        const struct hotspot *hotspot = &profile->hotspots.items[i];
        append_text(&exporter, hotspot->label->name);
        buffer_append(&exporter.pending, ",", 1);
        append_text(&exporter, profile->unit);
        append_amount(&exporter, hotspot->self);
        append_amount(&exporter, hotspot->total);
        buffer_append(&exporter.pending, "\r\n", 2);
        exporter_drain(&exporter);
    }
    return exporter_finish(&exporter, error);
}
