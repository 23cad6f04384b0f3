/* Times the analysis on an hour of history: a million samples on 2,000 threads. Each line is a title and
 * then, after tabs, the milliseconds of CPU time of each run. */
#include "analysis/findings.h"
#include "analysis/spikes.h"
#include "analysis/threads.h"
#include "recording/snapshot.h"
#include "report/report.h"
#include "support/synthetic.h"

#include <unistd.h>

enum { RUNS = 7, ROWS_ON_SCREEN = 50, COLUMNS_ON_SCREEN = 400 };

static struct recording *recording;
static struct analyzer *analyzer;
static struct query query;
static struct thread_table threads;
static struct error error;
static FILE *nowhere;
static char small_file[PATH_MAX];

static void require(bool done)
{
    if (!done) {
        fprintf(stderr, "bench_select: %s\n", *error.text ? error.text : "out of memory");
        exit(1);
    }
}

static struct profile *new_profile(void)
{
    struct profile *profile = profile_new(analyzer, &query, NULL, &error);
    require(profile);
    return profile;
}

/* Opens every node that a flame graph would give a cell. */
static void open_wide_nodes(struct tree_node *node, int64_t least)
{
    size_t count;
    struct tree_node *children = tree_children(node, &count);
    for (size_t i = 0; i < count && children[i].total.weight >= least; i++)
        open_wide_nodes(&children[i], least);
}

static void select_range(void)
{
    query.range.from += MILLISECOND;
    struct profile *profile = new_profile();
    for (size_t i = 0; i < ROWS_ON_SCREEN; i++)
        profile_detail(profile, profile->hotspots.items[i].label);
    struct tree_node *root = tree_of_calls(profile);
    require(root);
    open_wide_nodes(root, profile->all.weight / (COLUMNS_ON_SCREEN / 2));
    tree_free(root);
    profile_free(profile);
}

static void select_first_range(void)
{
    analyzer_free(analyzer);
    require((analyzer = analyzer_new(recording)));
    select_range();
}

static void show_callers(void)
{
    struct profile *profile = new_profile();
    struct tree_node *root = tree_of_callers(profile, profile->hotspots.items[0].label);
    require(root);
    open_wide_nodes(root, root->total.weight / 20);
    tree_free(root);
    profile_free(profile);
}

static void list_threads(void)
{
    require(threads_list(recording, &query, &threads));
    uint32_t shown[ROWS_ON_SCREEN];
    uint8_t cells[ROWS_ON_SCREEN * COLUMNS_ON_SCREEN];
    for (size_t i = 0; i < ROWS_ON_SCREEN; i++)
        shown[i] = threads.rows.items[i].thread;
    threads_timeline(recording, shown, ROWS_ON_SCREEN,
                     grid_ending_at(recording, HOUR, HOUR / COLUMNS_ON_SCREEN, COLUMNS_ON_SCREEN), cells);
}

static void resample_cpu(void)
{
    struct bucket buckets[COLUMNS_ON_SCREEN];
    struct series cpu = series_find(recording, "cpu.*");
    series_resample(recording, &cpu,
                    grid_ending_at(recording, HOUR, HOUR / COLUMNS_ON_SCREEN, COLUMNS_ON_SCREEN), buckets);
}

static void find_spikes(void)
{
    struct spikes spikes = { 0 };
    require(spikes_find(recording, &spikes));
    array_release(&spikes);
}

static void find_findings(void)
{
    struct findings findings = { 0 };
    require(findings_find(analyzer, RANGE_ALL, &findings));
    array_release(&findings);
}

static void open_small_file(void)
{
    struct recording *small = snapshot_open(small_file, &error);
    require(small && report_hotspots_brief(small, nowhere, 25, &error));
    recording_free(small);
}

static void measure(const char *title, void (*work)(void), size_t runs)
{
    printf("%-48s", title);
    for (size_t i = 0; i < runs; i++) {
        int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        work();
        printf("\t%.2f", (double)(clock_read(CLOCK_THREAD_CPUTIME_ID) - start) / MILLISECOND);
    }
    printf("\n");
}

int main(void)
{
    require((nowhere = fopen("/dev/null", "we")));
    recording = synthetic_large(65 * SECOND, 6500, 20);
    require(snapshot_save(recording, P_tmpdir, small_file, &error));
    recording_free(recording);
    measure("Open 6,500 samples, print hot spots (in process)", open_small_file, RUNS);
    unlink(small_file);

    recording = synthetic_large(HOUR, 1000000, 2000);
    size_t nodes = 0;
    for (size_t i = 0; i < recording->segments.count; i++)
        nodes += recording->segments.items[i]->nodes.count;
    printf("An hour: 1,000,000 samples, %s stack nodes, 2,000 threads\n", format_count((int64_t)nodes).text);
    query = QUERY_DEFAULT;
    query.frames = FRAMES_APPLICATION;
    query.range = (struct range){ 2 * SECOND, HOUR - 2 * SECOND };
    measure("First query with a new kind, level or filter", select_first_range, 3);
    measure("Select a range: 50 hot spots and a flame graph", select_range, RUNS);
    measure("Callers of the top hot spot", show_callers, RUNS);
    measure("List threads, with 50 timelines", list_threads, RUNS);
    measure("Resample the CPU series", resample_cpu, RUNS);
    measure("Find spikes", find_spikes, RUNS);
    measure("Find findings", find_findings, RUNS);
    threads_release(&threads);
    analyzer_free(analyzer);
    recording_free(recording);
    return 0;
}
