#include "control/metrics.h"

#include "base/clock.h"
#include "base/text.h"
#include "collect/gc_pauses.h"
#include "collect/readings.h"
#include "collect/vm_threads.h"
#include "control/status.h"

#include <string.h>

/* A gauge whose series has stopped is unknown, and is left out. */
#define PATIENCE (30 * SECOND)

/* With a label, `series` is a prefix, and the rest of the name is that label's value. */
static const struct family {
    const char *series;
    const char *label;
    const char *name; /* NULL for a series that has a more exact source */
    const char *help;
} families[] = {
    { "cpu.", "part", "cpu_seconds_total",
      "CPU time of the application, GC, JIT and the JVM's other threads." },
    { "heap.used", NULL, "heap_used_bytes", "Heap in use." },
    { "heap.committed", NULL, "heap_committed_bytes", "Heap taken from the system." },
    { "heap.max", NULL, "heap_max_bytes", "The heap's limit." },
    { "heappool.", "pool", "heap_pool_used_bytes", "Memory in use in each pool of the heap." },
    { "nonheap.used", NULL, "nonheap_used_bytes", "Metaspace and code cache in use." },
    { "nonheap.committed", NULL, "nonheap_committed_bytes",
      "Metaspace and code cache taken from the system." },
    { "nonheappool.", "pool", "nonheap_pool_used_bytes", "Memory in use in each pool outside the heap." },
    { "process.rss", NULL, "resident_memory_bytes", "The process's resident memory." },
    { "alloc.rate", NULL, "allocated_bytes_total", "Bytes that threads have allocated on the heap." },
    { "gc.count", NULL, "gc_pauses_total", "Pauses for garbage collection." },
    { "gc.paused" },
    { "threads.", "state", "threads", "Java threads in each state." },
    { "classes.loaded", NULL, "classes_loaded", "Classes that are loaded now." },
    { "classes.unloaded", NULL, "classes_unloaded_total", "Classes that were unloaded." },
    { "agent.cpu" },
    { "agent.memory", NULL, "agent_memory_bytes", "Memory that the agent's history and buffers take." },
    { "", "series", "series_total",
      "The amount so far of each other series that is a rate; seconds, of one in permille." },
    { "", "series", "series", "The latest value of each other series." },
};

struct page {
    struct buffer text;
    const struct family *family;
    const char *described; /* the last name that was given its help */
};

static bool is_counter(const char *name)
{
    return strstr(name, "_total");
}

static void append_label(struct buffer *text, const char *before, const char *label, const char *value)
{
    struct buffer clean = { 0 };
    text_append(&clean, value);
    buffer_printf(text, "%s%s=\"", before, label);
    for (const char *at = buffer_text(&clean); *at; at++)
        buffer_printf(text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    buffer_append(text, "\"", 1);
    buffer_release(&clean);
}

static void begin_line(struct page *page, const char *name, const char *help)
{
    if (page->described != name)
        buffer_printf(&page->text, "# HELP jspike_%s %s\n# TYPE jspike_%s %s\n", name, help, name,
                      is_counter(name) ? "counter" : "gauge");
    page->described = name;
    buffer_printf(&page->text, "jspike_%s", name);
}

/* Not with %f, as the JVM has set the locale, and that may have a decimal comma. */
static void write_line(struct page *page, const struct family *family, const char *label_value, double value)
{
    begin_line(page, family->name, family->help);
    if (family->label)
        append_label(&page->text, "{", family->label, label_value);
    value = MAX(value, 0);
    long long whole = (long long)value, millionths = (long long)((value - (double)whole) * 1e6);
    buffer_printf(&page->text, millionths ? "%s %lld.%06lld\n" : "%s %lld\n", family->label ? "}" : "", whole,
                  millionths);
}

static bool is_rate(const struct reading *reading)
{
    return strstr(reading->unit, "/s") || !strcmp(reading->unit, UNIT_PERMILLE);
}

static const struct family *family_of(const struct reading *reading)
{
    const struct family *family = families;
    while (strncmp(reading->series, family->series, strlen(family->series) + !family->label))
        family++;
    return family + (!*family->series && !is_rate(reading));
}

static void write_reading(void *context, const struct reading *reading)
{
    struct page *page = context;
    const struct family *family = page->family;
    if (family_of(reading) != family ||
        (!is_counter(family->name) && jvm_now() - reading->latest.time > PATIENCE + 2 * reading->latest.span))
        return;
    double total = reading->total / (strcmp(reading->unit, UNIT_PERMILLE) ? 1 : 1000);
    write_line(page, family, reading->series + strlen(family->series),
               is_rate(reading) ? total : (double)reading->latest.value);
}

static void write_single(struct page *page, const char *name, const char *help, double value)
{
    write_line(page, &(struct family){ .name = name, .help = help }, NULL, value);
}

static void write_status(struct page *page, json_object *status)
{
    static const struct family modes = { "", "mode", "recording", "Whether each recording mode is on." };
    static const struct family events = { "", "table", "events_total", "Rows written to each event table." };
    begin_line(page, "info", "The application and the agent.");
    append_label(&page->text, "{", "app", json_get_text(status, "appName"));
    append_label(&page->text, ",", "version", JSPIKE_VERSION);
    buffer_printf(&page->text, "} 1\n");
    write_single(page, "deadlocked", "Whether threads are in a deadlock.",
                 json_get_bool(status, "deadlockDetected"));
    write_single(page, "samples_total", "CPU samples taken.", (double)json_get_int(status, "samples"));
    write_single(page, "lost_samples_total", "CPU samples that there was no room for.",
                 (double)json_get_int(status, "lostSamples"));
    static const char *const flags[] = {
        "stackTelemetry",  "sampling",     "asyncSamplingCpu",    "asyncSamplingPeriodic",
        "tracing",         "callCounting", "allocationRecording", "exceptionProfiling",
        "monitorProfiling"
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        write_line(page, &modes, flags[i], json_get_bool(status, flags[i]));
    json_object *totals = json_get(status, "eventTotals");
    if (!totals)
        return;
    json_object_object_foreach (totals, table, total) {
        write_line(page, &events, table, (double)json_object_get_int64(total));
    }
}

enum http_status get_metrics(struct call *call)
{
    struct page page = { 0 };
    get_status(call);
    write_status(&page, call->reply);
    write_single(&page, "uptime_seconds", "Time since the JVM started.", (double)jvm_now() / SECOND);
    write_single(&page, "gc_pause_seconds_total", "Time in pauses for garbage collection.",
                 (double)gc_pauses_time() / SECOND);
    write_single(&page, "agent_cpu_seconds_total", "CPU time of the agent's threads.",
                 (double)vm_threads_agent_cpu() / SECOND);
    for (page.family = families; page.family < families + COUNT_OF(families); page.family++)
        if (page.family->name)
            readings_each(write_reading, &page);
    json_object_put(call->reply);
    call->reply = page.text.failed ? NULL : json_object_new_string(buffer_text(&page.text));
    buffer_release(&page.text);
    return call->reply ? HTTP_OK : call_fail(call, HTTP_FAILED, "out of memory");
}
