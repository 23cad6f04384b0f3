#include "cli/inquiry.h"

#include "base/lines.h"
#include "cli/mappings.h"
#include "cli/target.h"

#include <string.h>
#include <unistd.h>

enum { MOST_CATEGORY_BYTES = 1 << 20 };

static struct query_flags flags;
static const char *baseline_flag;

const struct cli_option inquiry_options[] = {
    { "kind", 0, "KIND", "cpu (the default), wall, or another that was recorded", .text = &flags.kind },
    { "from", 0, "TIME", "where the range starts", .text = &flags.from },
    { "to", 0, "TIME", "where it ends", .text = &flags.to },
    { "profiled", 0, NULL, "the range of the last explicit CPU profiling", .flag = &flags.profiled },
    { "thread", 0, "PATTERN", "only these threads", .text = &flags.threads },
    { "pool", 0, "NAME", "only this pool, as `report threads` names it", .text = &flags.pool },
    { "state", 0, "STATE", "running, blocked, waiting, io or all", .text = &flags.state },
    { "by", 0, "LEVEL",
      "method (the default), line, class, package, thread, pool, state, subject or category",
      .text = &flags.by },
    { "frames", 0, "MODE", "all, java (no native frames) or app (no library frames either)",
      .text = &flags.frames },
    { "focus", 0, "PATTERN", "keep only stacks through these frames", .text = &flags.focus },
    { "ignore", 0, "PATTERN", "drop stacks through these frames", .text = &flags.ignore },
    { "fold", 0, "PATTERN", "charge these frames to their callers", .text = &flags.fold },
    { "subject", 0, "PATTERN", "only these classes, locks, statements or paths", .text = &flags.subjects },
    CATEGORIES_OPTION(&flags.categories),
    { "category", 0, "NAME", "keep only the stacks of this category", .text = &flags.category },
    { "baseline", 0, "BASE", "show the difference from a FILE, or from the range TIME..TIME",
      .text = &baseline_flag },
    { "count", 0, NULL, "weigh by the number of samples, events or calls", .flag = &flags.count },
    { .group = mapping_options },
    CLI_CONNECTION_OPTIONS,
    { 0 },
};

bool inquiry_read_categories(const char **rules, struct error *error)
{
    static struct buffer text;
    if (!*rules || (strchr(*rules, '=') && access(*rules, F_OK) != 0))
        return true;
    bool read = lines_read_file("the file of categories", *rules, MOST_CATEGORY_BYTES, &text, error);
    if (read && !text.length)
        return fail(error, "the file of categories %s is empty; write lines of NAME = PATTERN", *rules);
    *rules = buffer_text(&text);
    return read;
}

const char *inquiry_baseline(void)
{
    return baseline_flag;
}

static bool open_baseline_range(struct inquiry *inquiry, const char *dots, struct error *error)
{
    char *from = strndup(baseline_flag, dots - baseline_flag);
    inquiry->baseline->analyzer = inquiry->analyzer;
    bool parsed = from ? range_parse(inquiry->recording, from, dots + 2, &inquiry->baseline->range, error)
                       : fail(error, "out of memory");
    free(from);
    return parsed;
}

/* Times on the clock belong to one run, so --from and --to leave the other recording whole. */
static bool open_baseline_file(struct inquiry *inquiry, struct error *error)
{
    struct query query = QUERY_DEFAULT;
    struct query_flags shared = { .kind = inquiry->query.kind, .profiled = flags.profiled };
    if (!(inquiry->baseline_recording = target_load(baseline_flag, error)))
        return false;
    mappings_apply(inquiry->baseline_recording, MAPPING_OF_BASELINE);
    struct error cause;
    if (!query_parse(&shared, inquiry->baseline_recording, &query, &cause))
        return fail(error, "%s: %s", baseline_flag, cause.text);
    *inquiry->baseline =
        (struct baseline){ analyzer_new_beside(inquiry->analyzer, inquiry->baseline_recording), query.range };
    return inquiry->baseline->analyzer || fail(error, "out of memory");
}

static bool open_baseline(struct inquiry *inquiry, struct error *error)
{
    inquiry->baseline = &inquiry->own_baseline;
    const char *dots = strstr(baseline_flag, "..");
    bool is_range = dots && !strchr(baseline_flag, '/') && access(baseline_flag, F_OK) != 0;
    return is_range ? open_baseline_range(inquiry, dots, error) : open_baseline_file(inquiry, error);
}

int inquiry_open(struct inquiry *inquiry, const struct subcommand *subcommand, const char *target)
{
    struct error error;
    if (!inquiry_read_categories(&flags.categories, &error))
        return cli_fail(&error);
    if (!query_check(&flags, &error))
        return cli_usage(subcommand, "%s", error.text);
    if (!mappings_open(&error) || !(inquiry->recording = target_load(target, &error)) ||
        !query_parse(&flags, inquiry->recording, &inquiry->query, &error))
        return cli_fail(&error);
    mappings_apply(inquiry->recording, MAPPING_OF_TARGET);
    inquiry->analyzer = analyzer_new(inquiry->recording);
    bool ready =
        inquiry->analyzer ? !baseline_flag || open_baseline(inquiry, &error) : fail(&error, "out of memory");
    return ready ? STATUS_DONE : cli_fail(&error);
}

void inquiry_close(struct inquiry *inquiry)
{
    if (inquiry->baseline_recording) {
        analyzer_free(inquiry->own_baseline.analyzer);
        recording_free(inquiry->baseline_recording);
    }
    analyzer_free(inquiry->analyzer);
    recording_free(inquiry->recording);
}
