/* Times each export, and each kind of query as the agent answers it, on a recording of the given minutes.
 * Each line is a title, a unit and each run's figure, with tabs between. */
#include "analysis/excerpt.h"
#include "export/export.h"
#include "recording/history.h"
#include "recording/mapping.h"
#include "report/views.h"
#include "support/synthetic.h"

#include <malloc.h>
#include <string.h>

enum { RUNS = 3, SAMPLES_PER_HOUR = 1000000, THREADS_PER_HOUR = 2000, MAPPED_CLASSES_PER_HOUR = 20000 };

static struct error error;

static void require(bool done)
{
    if (!done) {
        fprintf(stderr, "bench_exports: %s\n", error.text);
        exit(1);
    }
}

static void print_time_since(int64_t start)
{
    printf("\t%.2f", (double)(clock_read(CLOCK_THREAD_CPUTIME_ID) - start) / MILLISECOND);
}

static void time_export(const struct recording *recording, const struct export_format *format)
{
    printf("Export as %s\tms", format->name);
    for (int run = 0; run < RUNS; run++) {
        int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        struct analyzer *analyzer = analyzer_new(recording);
        struct query query = { KIND_CPU, RANGE_ALL, .level = format->level };
        struct profile *profile = analyzer ? profile_new(analyzer, &query, NULL, &error) : NULL;
        require(profile && export_and_close(format, profile, fopen("/dev/null", "we"), "/dev/null", &error));
        profile_free(profile);
        analyzer_free(analyzer);
        print_time_since(start);
    }
    printf("\n");
}

static long status_kilobytes(const char *key)
{
    FILE *file = fopen("/proc/self/status", "re");
    require(file);
    char line[256];
    long value = 0;
    while (fgets(line, sizeof line, file))
        if (!strncmp(line, key, strlen(key)))
            value = strtol(line + strlen(key), NULL, 10);
    fclose(file);
    return value;
}

static long reset_peak_memory(void)
{
    malloc_trim(0);
    FILE *file = fopen("/proc/self/clear_refs", "we");
    require(file && fputs("5", file) >= 0 && !fclose(file));
    return status_kilobytes("VmRSS:");
}

static void time_query(struct history *history, const char *title, view_writer *write, struct query query)
{
    long before = reset_peak_memory();
    printf("Query %s\tms", title);
    for (int run = 0; run < RUNS; run++) {
        int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        struct excerpt excerpt;
        require(
            excerpt_open(&excerpt, history, &error) &&
            (write == report_threads ? excerpt_read_threads : excerpt_read_stacks)(&excerpt, &query, &error));
        struct report report = { excerpt.recording,
                                 excerpt.analyzer,
                                 query,
                                 .thread_sums = &excerpt.thread_sums,
                                 .top = 10000,
                                 .least_share = JSON_LEAST_SHARE };
        json_object *answer =
            report_json(&(struct report_view){ title, false, write }, &report, 8 << 20, &error);
        excerpt_close(&excerpt);
        require(answer && *json_text(answer) == '{');
        json_object_put(answer);
        print_time_since(start);
    }
    printf("\n  its peak memory\tMB\t%.1f\n", (double)(status_kilobytes("VmHWM:") - before) / 1024);
}

static void time_mapping(int classes)
{
    struct buffer text = { 0 };
    for (int class = 0; class < classes; class ++) {
        buffer_printf(&text, "com.example.part%d.Class%d -> a.c%d:\n", class % 100, class, class);
        for (int line = 1; line < 100; line += 4)
            buffer_printf(&text, "    %d:%d:void method%d(int):%d:%d -> m%d\n", line, line + 3, line,
                          2 * line, 2 * line + 3, line % 7);
    }
    printf("Read a mapping of %s\tms", format_bytes((int64_t)text.length).text);
    for (int run = 0; run < RUNS; run++) {
        int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        struct mapping *mapping = mapping_parse(buffer_text(&text), &error);
        require(mapping);
        mapping_free(mapping);
        print_time_since(start);
    }
    printf("\n");
    buffer_release(&text);
}

int main(int argc, char **argv)
{
    int minutes = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 0;
    require(minutes > 0 || fail(&error, "usage: bench_exports MINUTES exports|queries"));
    struct recording *recording = synthetic_large(minutes * MINUTE, (size_t)SAMPLES_PER_HOUR * minutes / 60,
                                                  THREADS_PER_HOUR * minutes / 60);
    if (!strcmp(argv[2], "exports")) {
        for (size_t i = 0; i < export_format_count; i++)
            time_export(recording, &export_formats[i]);
        time_mapping(MAPPED_CLASSES_PER_HOUR * minutes / 60);
        recording_free(recording);
        return 0;
    }
    struct history *history = synthetic_history(recording);
    recording_free(recording);
    require(history);
    struct query all = QUERY_DEFAULT, recent = all, categories = all;
    recent.range.from = minutes * MINUTE - 30 * SECOND;
    categories.level = LEVEL_CATEGORY;
    time_query(history, "hot spots", report_hotspots, all);
    time_query(history, "hot spots of the last 30 s", report_hotspots, recent);
    time_query(history, "a tree", report_tree, all);
    time_query(history, "a back trace", report_callers, all);
    time_query(history, "categories", report_hotspots, categories);
    time_query(history, "threads", report_threads, all);
    history_free(history);
    return 0;
}
