/* The summary, the overhead, spikes and findings. */
#include "report/views.h"

#include "analysis/findings.h"
#include "analysis/spikes.h"
#include "analysis/summary.h"
#include "base/clock.h"

static void write_facts(const struct report *report,
                        void (*gather)(const struct recording *, struct range, struct facts *),
                        struct sheet *sheet)
{
    struct facts facts;
    gather(report->recording, report->query.range, &facts);
    sheet_line(
        sheet, "%-28s%s", "Range",
        sheet_range_text(report->recording, range_recorded(report->recording, report->query.range)).text);
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++) {
        sheet_line(sheet, "%-28s%s", fact->title, fact->text);
        if (fact->unit)
            sheet_value(sheet, fact->key, NULL, fact->value, fact->unit);
        else
            sheet_text(sheet, fact->key, NULL, fact->text);
    }
}

bool report_overhead(const struct report *report, struct sheet *sheet, struct error *error)
{
    (void)error;
    write_facts(report, summary_of_overhead, sheet);
    json_object *rewriting = json_get(recording_document(report->recording, "status"), "rewriting");
    json_object *skipped = json_get(rewriting, "skipped");
    if (!json_length(skipped))
        return true;
    sheet_blank_line(sheet);
    sheet_line(sheet, "Left as they were:");
    sheet_open_list(sheet, "skipped");
    size_t shown = MIN(json_length(skipped), report->top);
    for (size_t i = 0; i < shown; i++)
        if (json_object_is_type(json_object_array_get_idx(skipped, i), json_type_string))
            sheet_item(sheet, 2, json_object_get_string(json_object_array_get_idx(skipped, i)));
    sheet_close(sheet);
    report_rest(sheet, shown, (size_t)json_get_int(rewriting, "methodsSkipped"));
    return true;
}

bool report_summary(const struct report *report, struct sheet *sheet, struct error *error)
{
    write_facts(report, summary_of_jvm, sheet);
    sheet_blank_line(sheet);
    return report_findings(report, sheet, error);
}

/* The flags that select the range, to the tenth of a second and never short of it. */
static void append_range_flags(struct buffer *out, struct range range)
{
    const int64_t tenth = SECOND / 10;
    int64_t from = MAX(range.from, 0) / tenth, to = (range.to + tenth - 1) / tenth;
    buffer_printf(out, "--from %.1fs --to %.1fs", (double)from / 10, (double)to / 10);
}

static void write_spike(const struct report *report, const struct spike *spike, struct sheet *sheet)
{
    struct spike_cause cause = spike_cause(report->analyzer, spike);
    sheet_open_row(sheet);
    sheet_range(sheet, spike->range);
    sheet_text(sheet, NULL, "BEGAN", time_on_clock(report->recording, spike->range.from, 1).text);
    sheet_value(sheet, "duration", "LASTED", range_length(spike->range), UNIT_MICROSECONDS);
    sheet_value(sheet, "peak", "PEAK", spike->peak, UNIT_PERMILLE);
    sheet_value(sheet, "usual", "USUAL", spike->usual, UNIT_PERMILLE);
    sheet_value(sheet, "excess", "EXTRA CPU", spike->excess, UNIT_MICROSECONDS);
    sheet_text(sheet, "source", NULL, spike_source_names[spike->source]);
    sheet_flag(sheet, "startUp", spike->start_up);
    sheet_text(sheet, "cause", NULL, cause.text);
    sheet_text(sheet, "method", NULL, cause.label ? cause.label->name : "");
    struct buffer text = { 0 };
    buffer_printf(&text, "%s%s", spike->start_up ? "start-up: " : "", cause.text);
    sheet_text(sheet, NULL, "LIKELY CAUSE", buffer_text(&text));
    sheet_text(sheet, "thread", "THREAD", cause.thread);
    buffer_clear(&text);
    append_range_flags(&text, spike->range);
    sheet_text(sheet, NULL, "TO SELECT IT", buffer_text(&text));
    buffer_release(&text);
    sheet_close(sheet);
}

bool report_spikes(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct spikes spikes = { 0 };
    bool found = spikes_find(report->recording, &spikes);
    size_t count = 0;
    for (size_t i = 0; i < spikes.count; i++)
        if (range_length(range_overlap(spikes.items[i].range, report->query.range)))
            spikes.items[count++] = spikes.items[i];
    sheet_open_list(sheet, "spikes");
    for (size_t i = count - MIN(count, report->top); i < count; i++)
        write_spike(report, &spikes.items[i], sheet);
    sheet_close(sheet);
    if (count > report->top)
        sheet_line(sheet, "... and %zu before these", count - report->top);
    if (!count)
        sheet_line(
            sheet, "No CPU spike from %s.",
            sheet_range_text(report->recording, range_recorded(report->recording, report->query.range)).text);
    array_release(&spikes);
    return found || fail(error, OUT_OF_MEMORY);
}

/* The arguments of `jspike report` that show what a finding rests on. */
static void append_evidence(struct buffer *out, const struct finding *finding)
{
    static const char *const views[FINDING_KINDS] = { [FINDING_DEADLOCK] = "deadlocks",
                                                      [FINDING_FROZEN] = "threads --stacks",
                                                      [FINDING_GC] = "telemetry",
                                                      [FINDING_SPIKE] = "hotspots --frames app",
                                                      [FINDING_THREAD_GROWTH] = "threads",
                                                      [FINDING_SLOW] = "probes",
                                                      [FINDING_EXCEPTIONS] = "exceptions",
                                                      [FINDING_LEFT_OPEN] = "events",
                                                      [FINDING_LEAK] = "leaks",
                                                      [FINDING_CONTENTION] = "locks" };
    buffer_printf(out, "%s", views[finding->kind]);
    if (finding->kind != FINDING_DEADLOCK && finding->kind != FINDING_LEAK) {
        buffer_printf(out, " ");
        append_range_flags(out, finding->range);
    }
}

bool report_findings(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct findings findings = { 0 };
    bool searched = findings_find(report->analyzer, report->query.range, &findings);
    sheet_open_list(sheet, "findings");
    for (size_t i = 0; i < MIN(findings.count, report->top); i++) {
        const struct finding *finding = &findings.items[i];
        struct buffer evidence = { 0 };
        append_evidence(&evidence, finding);
        sheet_open_row(sheet);
        sheet_text(sheet, "kind", NULL, finding_kind_names[finding->kind]);
        sheet_text(sheet, "severity", NULL, severity_names[finding->severity]);
        sheet_text(sheet, "title", NULL, finding->title);
        sheet_text(sheet, "detail", NULL, finding->detail);
        sheet_text(sheet, "evidence", NULL, buffer_text(&evidence));
        sheet_range(sheet, finding->range);
        sheet_close(sheet);
        if (i)
            sheet_blank_line(sheet);
        sheet_line(sheet, "%-10s%s", severity_names[finding->severity], finding->title);
        sheet_line(sheet, "%10s%s", "", finding->detail);
        sheet_line(sheet, "%10sSee: jspike report %s TARGET", "", buffer_text(&evidence));
        buffer_release(&evidence);
    }
    sheet_close(sheet);
    report_rest(sheet, report->top, findings.count);
    if (searched && !findings.count)
        sheet_line(sheet,
                   "Nothing found: no deadlock, frozen thread, GC pressure, CPU spike or thread growth.");
    array_release(&findings);
    return searched || fail(error, OUT_OF_MEMORY);
}
