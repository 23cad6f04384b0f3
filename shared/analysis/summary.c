#include "analysis/summary.h"

#include "analysis/deadlocks.h"
#include "analysis/events.h"

#include <math.h>
#include <stdio.h>

static void add_text(struct facts *facts, const char *key, const char *title, const char *text)
{
    if (!*text || facts->count == COUNT_OF(facts->items))
        return;
    struct fact *fact = &facts->items[facts->count++];
    *fact = (struct fact){ .key = key, .title = title };
    snprintf(fact->text, sizeof fact->text, "%s", text);
}

static void add_value(struct facts *facts, const char *key, const char *title, int64_t value,
                      const char *unit)
{
    if (facts->count == COUNT_OF(facts->items))
        return;
    struct fact *fact = &facts->items[facts->count++];
    *fact = (struct fact){ .key = key, .title = title, .unit = unit, .value = value };
    snprintf(fact->text, sizeof fact->text, "%s", format_value(value, unit).text);
}

/* A fact read off a series. */
struct reading {
    const char *key;
    const char *title;
    const char *series;
    enum { MEAN, PEAK, LAST } statistic;
};

static void add_readings(struct facts *facts, const struct recording *recording, struct range range,
                         const struct reading *readings, size_t count)
{
    for (const struct reading *reading = readings; reading < readings + count; reading++) {
        struct series series = series_find(recording, reading->series);
        struct bucket bucket = series_over(recording, &series, range);
        int64_t values[] = { [MEAN] = llround(bucket.mean), [PEAK] = bucket.peak, [LAST] = bucket.last };
        if (bucket.covered)
            add_value(facts, reading->key, reading->title, values[reading->statistic], series.unit);
    }
}

static void add_list(struct facts *facts, const char *key, const char *title, json_object *array,
                     const char *separator)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < json_length(array); i++) {
        const char *item = json_object_get_string(json_object_array_get_idx(array, i));
        buffer_printf(&text, "%s%s", i ? separator : "", item ? item : "");
    }
    add_text(facts, key, title, buffer_text(&text));
    buffer_release(&text);
}

static void add_number(struct facts *facts, json_object *document, const char *key, const char *title,
                       const char *unit)
{
    if (json_get(document, key))
        add_value(facts, key, title, json_get_int(document, key), unit);
}

static void add_pauses(struct facts *facts, const struct recording *recording, struct range range)
{
    struct query query = QUERY_DEFAULT;
    query.range = range;
    struct event_table pauses = { 0 };
    if (events_list(recording, TABLE_GC, &query, &pauses) && pauses.channel) {
        add_value(facts, "gcPauses", "GC pauses", pauses.matched, UNIT_COUNT);
        add_value(facts, "gcPauseTotal", "  in all", pauses.total_duration, UNIT_MICROSECONDS);
        add_value(facts, "gcPauseLongest", "  longest", pauses.longest, UNIT_MICROSECONDS);
    }
    events_release(&pauses);
}

void summary_of_jvm(const struct recording *recording, struct range range, struct facts *facts)
{
    static const struct reading readings[] = {
        { "cpuMean", "CPU (100% is a core)", "cpu.*", MEAN },
        { "cpuApplication", "  application", "cpu.application", MEAN },
        { "cpuGc", "  GC", "cpu.gc", MEAN },
        { "cpuJit", "  JIT", "cpu.jit", MEAN },
        { "cpuPeak", "  peak", "cpu.*", PEAK },
        { "heapUsed", "Heap used", "heap.used", LAST },
        { "heapPeak", "  peak", "heap.used", PEAK },
        { "heapMax", "  limit", "heap.max", LAST },
        { "nonHeapUsed", "Non-heap used", "nonheap.used", LAST },
        { "rss", "Resident memory", "process.rss", LAST },
        { "allocationRate", "Allocation", "alloc.rate", MEAN },
        { "threads", "Threads", "threads.*", LAST },
        { "threadsPeak", "  peak", "threads.*", PEAK },
        { "classes", "Classes", "classes.loaded", LAST },
    };
    json_object *info = recording_document(recording, "info");
    facts->count = 0;
    add_text(facts, "name", "Application", json_get_text(info, "name"));
    add_number(facts, info, "pid", "Process", "");
    add_text(facts, "host", "Host", json_get_text(info, "host"));
    add_number(facts, info, "cpus", "Cores", UNIT_COUNT);
    add_text(facts, "javaVersion", "Java", json_get_text(info, "javaVersion"));
    add_text(facts, "vm", "VM", json_get_text(info, "vm"));
    add_list(facts, "collectors", "Collectors", json_get(info, "collectors"), ", ");
    add_list(facts, "arguments", "Arguments", json_get(info, "arguments"), " ");
    add_text(facts, "started", "Started", info ? format_iso_time(recording_epoch(recording)).text : "");
    add_value(facts, "uptime", recording->jvm_ended ? "Ended after" : "Up for", recording_end(recording),
              UNIT_MICROSECONDS);
    add_readings(facts, recording, range, readings, COUNT_OF(readings));
    add_pauses(facts, recording, range);
    if (recording_document(recording, "deadlocks"))
        add_value(facts, "deadlocks", "Deadlocks", (int64_t)deadlocks_count(recording), UNIT_COUNT);
}

static void add_cost(struct facts *facts, json_object *profile, const char *field, const char *key,
                     const char *title)
{
    char text[32];
    snprintf(text, sizeof text, "%.1f ns", (double)json_get_int(profile, field) / 1000);
    add_text(facts, key, title, json_get(profile, field) ? text : "");
}

static void add_rewriting(struct facts *facts, json_object *status)
{
    json_object *rewriting = json_get(status, "rewriting");
    json_object *profile = json_get(status, "callProfile");
    add_number(facts, rewriting, "methodsRewritten", "Methods rewritten", UNIT_COUNT);
    add_number(facts, rewriting, "methodsHooked", "  hooks in place now", UNIT_COUNT);
    add_number(facts, rewriting, "methodsSkipped", "  skipped", UNIT_COUNT);
    add_number(facts, rewriting, "rewriteTime", "Time in the rewriter", UNIT_MICROSECONDS);
    add_number(facts, rewriting, "classesRetransformed", "Classes retransformed", UNIT_COUNT);
    add_number(facts, rewriting, "retransformTime", "  time", UNIT_MICROSECONDS);
    add_number(facts, rewriting, "longestBatch", "  longest batch", UNIT_MICROSECONDS);
    add_cost(facts, profile, "untimedCallPicoseconds", "tracedCallCost", "A traced call costs");
    add_cost(facts, profile, "timedCallPicoseconds", "timedCallCost", "  when it is timed");
}

void summary_of_overhead(const struct recording *recording, struct range range, struct facts *facts)
{
    static const struct reading readings[] = {
        { "agentCpu", "Agent CPU (100% is a core)", "agent.cpu", MEAN },
        { "agentCpuPeak", "  peak", "agent.cpu", PEAK },
        { "processCpu", "Process CPU", "cpu.*", MEAN },
        { "agentMemory", "Agent memory", "agent.memory", LAST },
        { "agentMemoryPeak", "  peak", "agent.memory", PEAK },
    };
    json_object *status = recording_document(recording, "status");
    facts->count = 0;
    add_text(facts, "agentVersion", "Agent",
             json_get_text(recording_document(recording, "info"), "agentVersion"));
    add_readings(facts, recording, range, readings, COUNT_OF(readings));
    add_number(facts, status, "samples", "Samples taken", UNIT_COUNT);
    add_number(facts, status, "lostSamples", "  lost", UNIT_COUNT);
    add_text(facts, "walker", "Stack walker", json_get_text(status, "walker"));
    int64_t bytes = 0;
    for (size_t i = 0; i < recording->segments.count; i++)
        bytes += (int64_t)recording->segments.items[i]->encoded.length;
    add_value(facts, "history", "History kept", range_length(range_recorded(recording, RANGE_ALL)),
              UNIT_MICROSECONDS);
    add_value(facts, "historyBytes", "  encoded size", bytes, UNIT_BYTES);
    add_rewriting(facts, status);
    add_list(facts, "notes", "Notes", json_get(status, "notes"), " ");
}
