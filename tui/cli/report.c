#include "report/report.h"
#include "base/clock.h"
#include "cli/heap_reports.h"
#include "cli/inquiry.h"
#include "cli/mappings.h"
#include "cli/subcommands.h"

#include <string.h>

enum { TEXT_ROWS = 25 };

#define TEXT_LEAST_SHARE 0.01

struct layout_flags {
    const char *top;
    const char *min;
    const char *sort;
    const char *max_pause;
    bool json;
};

static bool apply_layout(const struct layout_flags *flags, struct report *report, struct error *error)
{
    char *end;
    report->top = flags->json ? SIZE_MAX : TEXT_ROWS;
    if (flags->top) {
        long long top = strtoll(flags->top, &end, 10);
        if (end == flags->top || *end || top < 0)
            return fail(error, "--top takes a number of rows, or 0 for all, not '%s'", flags->top);
        report->top = top ? (size_t)top : SIZE_MAX;
    }
    report->least_share = flags->json ? JSON_LEAST_SHARE : TEXT_LEAST_SHARE;
    if (flags->min) {
        report->least_share = strtod(flags->min, &end) / 100;
        if (end == flags->min || (*end && strcmp(end, "%")) ||
            !(report->least_share >= 0 && report->least_share <= 1))
            return fail(error, "--min takes a percentage from 0 to 100, not '%s'", flags->min);
    }
    report->by_total = flags->sort && !strcasecmp(flags->sort, "total");
    if (flags->sort && !report->by_total && strcasecmp(flags->sort, "self"))
        return fail(error, "--sort takes self or total, not '%s'", flags->sort);
    return true;
}

static int run_report(int argc, char **argv)
{
    struct layout_flags layout = { 0 };
    struct report report = { 0 };
    bool inspect = false, garbage = false;
    const struct cli_option options[] = {
        { "json", 0, NULL, "print one JSON object", .flag = &layout.json },
        { "top", 'n', "N", "rows at most, or 0 for all (25 in text, all in JSON)", .text = &layout.top },
        { "sort", 0, "ORDER", "hotspots: self (the default) or total", .text = &layout.sort },
        { "min", 0, "PERCENT", "tree, callers: leave out lighter branches (1 in text, 0.1 in JSON)",
          .text = &layout.min },
        { "method", 0, "PATTERN", "callers: of what (the focus, or else the top hot spot)",
          .text = &report.method },
        { "stacks", 0, NULL, "threads, locks: add their stacks", .flag = &report.stacks },
        { "series", 0, "PATTERN", "telemetry: only these, with every point", .text = &report.series },
        { "table", 0, "PATTERN", "events: only these tables", .text = &report.table },
        { "garbage", 0, NULL, "histogram: count garbage too, rather than collect it first",
          .flag = &garbage },
        { "max-pause", 0, "TIME",
          "leaks: the longest that a running JVM may be paused to find what holds them (1s; 0 for no pause)",
          .text = &layout.max_pause },
        { "inspect", 0, NULL, "heap: also look for waste and common leaks", .flag = &inspect },
        { .group = inquiry_options },
        { 0 },
    };
    char **operands = cli_parse(&report_subcommand, options, argc, argv);
    struct error error;
    const struct report_view *view = report_view_find(operands[0], &error);
    if (!view || !apply_layout(&layout, &report, &error))
        return cli_usage(&report_subcommand, "%s", error.text);
    int64_t max_pause = SECOND;
    if (layout.max_pause && !parse_duration(layout.max_pause, &max_pause, &error))
        return cli_usage(&report_subcommand, "--max-pause: %s", error.text);
    if (inquiry_baseline() && !view->compares)
        return cli_usage(&report_subcommand,
                         "--baseline works with hotspots, tree, callers and heap, not with %s", view->name);
    if (!mappings_open(&error))
        return cli_fail(&error);
    if (!view->write)
        return heap_report_run(&(struct heap_request){ operands[1], inquiry_baseline(),
                                                       layout.top ? report.top : 0, inspect, layout.json });
    if (strcmp(view->name, "histogram") == 0 && !histogram_request(operands[1], garbage, &error))
        return cli_fail(&error);
    if (strcmp(view->name, "leaks") == 0 && !leaks_request(operands[1], max_pause, &error))
        return cli_fail(&error);

    struct inquiry inquiry = { .query = QUERY_DEFAULT };
    int status = inquiry_open(&inquiry, &report_subcommand, operands[1]);
    if (status == STATUS_DONE) {
        report.recording = inquiry.recording;
        report.analyzer = inquiry.analyzer;
        report.query = inquiry.query;
        report.baseline = inquiry.baseline;
        if (!report_print(view, &report, layout.json, stdout, &error))
            status = cli_fail(&error);
    }
    inquiry_close(&inquiry);
    return status;
}

const struct subcommand report_subcommand = {
    .name = "report",
    .usage = "VIEW TARGET [QUERY]",
    .summary = "print a view as text or JSON",
    .details =
        "VIEW is summary, spikes, hotspots, tree, callers, threads, deadlocks, telemetry, events, findings,\n"
        "probes, exceptions, overhead, regions, objects, locks, leaks and histogram (both may pause a\n"
        "running JVM), or heap (of an HPROF file or a memory snapshot).\n" INQUIRY_HELP,
    .min_operands = 2,
    .max_operands = 2,
    .run = run_report,
};
