#include "analysis/probe_findings.h"

#include "analysis/events.h"
#include "analysis/series.h"
#include "analysis/subjects.h"
#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

#define SAY(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

enum {
    MOST_OF_A_KIND = 3,
    TITLE_SUBJECT_CELLS = 60,
    STORM_RATE = 200, /* a second */
    STORM_COUNT = 1000,
    SERIOUS_STORM_RATE = 1000,
    MANY_OPEN = 20, /* a pool holds fewer */
};

static const struct slowness {
    const char *probe;
    const char *what;
    int64_t mean;    /* slow as a rule */
    int64_t longest; /* slow even if once */
} slownesses[] = {
    { "Databases", "statement", 100 * MILLISECOND, 500 * MILLISECOND },
    { "Servlets", "request", 500 * MILLISECOND, SECOND },
    { "HttpClient", "HTTP call", 500 * MILLISECOND, SECOND },
};

struct finder {
    const struct recording *recording;
    struct query query;
    struct findings *findings;
    struct subject_table subjects;
    struct buffer subject;
    struct buffer caller;
    bool failed;
};

static void list_subjects(struct finder *finder, const char *kind)
{
    struct query query = finder->query;
    query.kind = kind;
    finder->failed |= !subjects_list(finder->recording, &query, &finder->subjects);
}

static const char *caller_text(struct finder *finder, uint32_t frame)
{
    buffer_clear(&finder->caller);
    subjects_append_caller(&finder->caller, finder->recording, frame);
    return buffer_text(&finder->caller);
}

static const char *main_caller(struct finder *finder, const struct subject_row *row)
{
    return caller_text(finder, finder->subjects.callers.items[row->first_caller].frame);
}

static const char *brief(struct finder *finder, const char *subject)
{
    buffer_clear(&finder->subject);
    text_append_cut(&finder->subject, subject, TITLE_SUBJECT_CELLS);
    return buffer_text(&finder->subject);
}

static void add(struct finder *finder, struct finding *finding, const char *probe)
{
    SAY(finding->probe, "%s", probe);
    finder->failed |= !array_push(finder->findings, *finding);
}

static void find_slow(struct finder *finder, const struct slowness *slowness)
{
    char kind[64];
    SAY(kind, KIND_PROBE_PREFIX "%s", slowness->probe);
    list_subjects(finder, kind);
    size_t found = 0;
    for (size_t i = 0; i < finder->subjects.rows.count && found < MOST_OF_A_KIND; i++) {
        const struct subject_row *row = &finder->subjects.rows.items[i];
        bool as_a_rule = subject_mean(row) >= slowness->mean;
        if (!as_a_rule && row->longest < slowness->longest)
            continue;
        found++;
        struct finding finding = { FINDING_SLOW,
                                   as_a_rule && row->count > 2 ? SEVERITY_WARNING : SEVERITY_NOTICE,
                                   .weight = (double)row->total,
                                   .range = range_recorded(finder->recording, finder->query.range) };
        SAY(finding.title, "A slow %s %s %s: %s", slowness->what,
            as_a_rule && row->count > 1 ? "takes" : "took",
            format_duration(as_a_rule ? subject_mean(row) : row->longest).text,
            brief(finder, recording_text(finder->recording, row->subject)));
        SAY(finding.detail, "It ran %s time%s for %s in all, from %s. The longest took %s, and ended at %s.",
            format_count(row->count).text, row->count == 1 ? "" : "s", format_duration(row->total).text,
            main_caller(finder, row), format_duration(row->longest).text,
            time_on_clock(finder->recording, row->longest_end, 0).text);
        add(finder, &finding, slowness->probe);
    }
}

static void find_storms(struct finder *finder)
{
    struct range range = range_recorded(finder->recording, finder->query.range);
    struct bucket rate = series_named_over(finder->recording, SERIES_EXCEPTIONS, range);
    if (!rate.covered || rate.peak < STORM_RATE)
        return;
    list_subjects(finder, KIND_EXCEPTIONS);
    for (size_t i = 0; i < MIN(finder->subjects.rows.count, MOST_OF_A_KIND); i++) {
        const struct subject_row *row = &finder->subjects.rows.items[i];
        if (row->count < MAX(STORM_COUNT, finder->subjects.count / 10))
            break;
        const char *class = recording_text(finder->recording, row->subject), *dot = strrchr(class, '.');
        struct finding finding = { FINDING_EXCEPTIONS,
                                   rate.peak >= SERIOUS_STORM_RATE ? SEVERITY_WARNING : SEVERITY_NOTICE,
                                   .weight = (double)row->count, .range = range };
        SAY(finding.title, "A storm of %s comes from %s", brief(finder, dot ? dot + 1 : class),
            main_caller(finder, row));
        SAY(finding.detail, "There were %s of them, %s of all exceptions, which peaked at %s a second.",
            format_count(row->count).text,
            format_percent((double)row->count / (double)finder->subjects.count).text,
            format_count(rate.peak).text);
        add(finder, &finding, "");
    }
}

/* The resources of one probe that one place opened. */
struct opener {
    const char *probe;
    const char *example;
    uint32_t frame;
    int64_t open;
    int64_t abandoned;
    int64_t since;
};

/* The place comes from the row of the opening, if the table still has it. */
static uint32_t opening_frame(const struct recording *recording, const char *probe, int64_t time)
{
    json_object *description = json_get(json_get(recording_document(recording, "status"), "probes"), probe);
    uint32_t channel = recording_channel(recording, CHANNEL_EVENTS, json_get_text(description, "table"));
    for (size_t s = 0; s < recording->segments.count; s++) {
        const struct segment *segment = recording->segments.items[s];
        const struct track *track = segment_track(segment, channel);
        if (segment->end < time || segment->start > time + MINUTE)
            continue;
        for (size_t i = 0; i < track->events.count; i++)
            if (track->events.items[i].time == time)
                return stack_telling_frame(
                    recording, (struct stack){ segment->nodes.items, track->events.items[i].stack });
    }
    return 0;
}

static void describe_opener(struct finder *finder, const struct opener *opener, bool maybe_more)
{
    const struct symbols *symbols = &finder->recording->symbols;
    bool own = opener->frame &&
               method_label_kind(symbols, symbols->frames.items[opener->frame].method) == LABEL_APPLICATION;
    /* A server's keep-alive connections and a class loader's jars stay open for good reason. */
    if (!opener->abandoned && (opener->open < MANY_OPEN || !own))
        return;
    const char *noun = strcmp(opener->probe, "Files") == 0     ? "file"
                       : strcmp(opener->probe, "Sockets") == 0 ? "socket"
                                                               : "connection";
    struct finding finding = {
        FINDING_LEFT_OPEN, opener->abandoned ? SEVERITY_WARNING : SEVERITY_NOTICE,
        .weight = (double)opener->open,
        .range = range_recorded(finder->recording, (struct range){ opener->since, finder->query.range.to })
    };
    SAY(finding.title, "%s left %s%s %s%s open", caller_text(finder, opener->frame),
        maybe_more ? "at least " : "", format_count(opener->open).text, noun, opener->open == 1 ? "" : "s");
    char fate[96] = "All may still be in use";
    if (opener->abandoned)
        SAY(fate, "%s became garbage without being closed", format_count(opener->abandoned).text);
    SAY(finding.detail, "%s. The first, %s, was opened at %s.", fate, brief(finder, opener->example),
        time_on_clock(finder->recording, opener->since, 0).text);
    add(finder, &finding, opener->probe);
}

static void find_left_open(struct finder *finder)
{
    json_object *document = recording_document(finder->recording, "resources");
    json_object *list = json_get(document, "open");
    ARRAY(struct opener) openers = { 0 };
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        struct opener one = { json_get_text(item, "probe"), json_get_text(item, "subject"),
                              .since = json_get_int(item, "since") };
        if (!range_holds(finder->query.range, one.since))
            continue;
        one.frame = opening_frame(finder->recording, one.probe, one.since);
        size_t at = 0;
        while (at < openers.count &&
               (openers.items[at].frame != one.frame || strcmp(openers.items[at].probe, one.probe) != 0))
            at++;
        if (at == openers.count && !array_push(&openers, one)) {
            finder->failed = true;
            break;
        }
        struct opener *opener = &openers.items[at];
        opener->open++;
        opener->abandoned += json_get_bool(item, "abandoned");
        opener->example = one.since < opener->since ? one.example : opener->example;
        opener->since = MIN(opener->since, one.since);
    }
    for (size_t i = 0; i < openers.count; i++)
        describe_opener(finder, &openers.items[i],
                        json_get_int(document, "count") > (int64_t)json_length(list));
    array_release(&openers);
}

bool probe_findings_add(const struct recording *recording, struct range range, struct findings *findings)
{
    struct finder finder = { recording, QUERY_DEFAULT, findings };
    finder.query.range = range;
    for (size_t i = 0; i < COUNT_OF(slownesses); i++)
        find_slow(&finder, &slownesses[i]);
    find_storms(&finder);
    find_left_open(&finder);
    subjects_release(&finder.subjects);
    buffer_release(&finder.subject);
    buffer_release(&finder.caller);
    return !finder.failed;
}
