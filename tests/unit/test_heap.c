#include "base/random.h"
#include "browser/browser.h"
#include "heap/describe.h"
#include "heap/ranking.h"
#include "report/heap.h"
#include "support/hprof.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_NODES = 120, MOST_EDGES = 6 };

enum node_kind { LINK, ARRAY_OF_OBJECTS, WEAK };

/* Node 0 refers to the roots. */
struct graph {
    uint32_t count;
    struct node {
        enum node_kind kind;
        uint32_t degree, edges[MOST_EDGES];
        int64_t size;
    } nodes[MOST_NODES + 1];
};

/* Near edges make deep trees, and far ones make shared objects. */
static void make_graph(struct graph *graph, struct hprof *hprof, uint64_t seed)
{
    graph->count = 1 + random_below(&seed, MOST_NODES);
    uint32_t reach = 2 + random_below(&seed, graph->count), sparseness = 2 + random_below(&seed, 8);
    for (uint32_t i = 0; i <= graph->count; i++) {
        struct node *node = &graph->nodes[i];
        uint64_t dice = random_below(&seed, 10);
        node->kind = !i || dice < 4 ? ARRAY_OF_OBJECTS : dice < 9 ? LINK : WEAK;
        node->degree = node->kind == LINK   ? 2
                       : node->kind == WEAK ? 1
                                            : 1 + random_below(&seed, i ? MOST_EDGES : 3);
        for (uint32_t k = 0; k < node->degree; k++)
            node->edges[k] =
                i && !random_below(&seed, sparseness)
                    ? 0
                    : 1 + (i + graph->count + random_below(&seed, reach) - reach / 3) % graph->count;
        int64_t header = hprof->id_size == 8 ? 12 : 8;
        node->size = (header + 4 * node->degree + (node->kind == WEAK ? 0 : 4) + 7) / 8 * 8;
    }
    hprof_begin(hprof);
    for (uint32_t k = 0; k < graph->nodes[0].degree; k++)
        hprof_root(hprof, graph->nodes[0].edges[k]);
    for (uint32_t i = graph->count; i > 0; i--) {
        const struct node *node = &graph->nodes[i];
        if (node->kind == LINK)
            hprof_link(hprof, i, node->edges[0], node->edges[1]);
        else if (node->kind == WEAK)
            hprof_weak(hprof, i, node->edges[0]);
        else
            hprof_array(hprof, i, node->edges, node->degree);
    }
}

/* Fills each node's distance from node 0, or 0, and returns the bytes that are reached. */
static int64_t flood(const struct graph *graph, const bool *removed, bool weak, uint32_t *distances)
{
    uint32_t queue[MOST_NODES + 1] = { 0 }, queued = 1;
    int64_t bytes = 0;
    memset(distances, 0, (MOST_NODES + 1) * sizeof *distances);
    for (uint32_t at = 0; at < queued; at++) {
        const struct node *node = &graph->nodes[queue[at]];
        for (uint32_t k = 0; k < node->degree && (weak || node->kind != WEAK); k++) {
            uint32_t to = node->edges[k];
            if (to && !distances[to] && !removed[to]) {
                distances[queue[queued++] = to] = distances[queue[at]] + 1;
                bytes += graph->nodes[to].size;
            }
        }
    }
    return bytes;
}

static void check_against_removal(struct graph *graph, const struct heap *heap)
{
    bool removed[MOST_NODES + 1] = { 0 }, under_link[MOST_NODES + 1] = { 0 };
    uint32_t strong[MOST_NODES + 1], reached[MOST_NODES + 1], without[MOST_NODES + 1];
    flood(graph, removed, false, strong);
    for (struct node *node = graph->nodes + 1; node <= graph->nodes + graph->count; node++)
        if (node->kind == WEAK && strong[node->edges[0]])
            node->edges[0] = 0;
    int64_t all = flood(graph, removed, true, reached), under_links = 0;
    for (uint32_t i = 1; i <= graph->count; i++) {
        uint32_t object = hprof_find(heap, i), length = 0;
        assert_int_equal(heap_reaches(heap, object), reached[i] != 0);
        if (!reached[i])
            continue;
        removed[i] = true;
        assert_int_equal(heap->retained[object], all - flood(graph, removed, true, without));
        removed[i] = false;
        for (uint32_t k = 1; graph->nodes[i].kind == LINK && k <= graph->count; k++)
            under_link[k] |= reached[k] && !without[k];

        struct path path;
        path_find(heap, object, &path);
        for (size_t step = 0; step < path.count; step++) {
            length += path.steps[step].skipped + 1;
            assert_int_equal(path.steps[step].slot.target, step ? path.steps[step].object : 0);
        }
        assert_int_equal(path.steps[path.count - 1].object, object);
        assert_true(!strong[i] || length == strong[i]);
    }
    for (uint32_t i = 1; i <= graph->count; i++)
        under_links += under_link[i] ? graph->nodes[i].size : 0;
    for (size_t i = 0; i < heap->types.count; i++)
        if (strcmp(heap->types.items[i].name, "demo.Link") == 0)
            assert_int_equal(heap->types.items[i].totals.retained, under_links);
}

static void retained_sizes_are_what_removing_the_object_frees(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        struct graph graph;
        struct hprof hprof = { seed % 4 ? 8 : 4 };
        make_graph(&graph, &hprof, hash_word(seed));
        struct heap *heap = hprof_load(&hprof);
        assert_non_null(heap);
        check_against_removal(&graph, heap);
        heap_free(heap);
        hprof_release(&hprof);
    }
}

/* An array holds the list's values too, which takes some dominator algorithms quadratic time. The last link
 * refers to the second, which makes the longest path that there is to compress. */
static void a_long_list_needs_no_stack(void **state)
{
    (void)state;
    enum { LINKS = 500000, VALUES = 2 * LINKS + 1 };
    static uint32_t values[LINKS];
    struct hprof hprof = { 8 };
    hprof_begin(&hprof);
    hprof_root(&hprof, 1);
    hprof_root(&hprof, VALUES);
    for (uint32_t i = 1; i <= LINKS; i++) {
        hprof_link(&hprof, i, i < LINKS ? i + 1 : 2, values[i - 1] = LINKS + i);
        hprof_link(&hprof, LINKS + i, 0, 0);
    }
    hprof_array(&hprof, VALUES, values, LINKS);
    struct heap *heap = hprof_load(&hprof);
    assert_int_equal(heap->retained[hprof_find(heap, 1)], (int64_t)LINKS * HPROF_LINK_BYTES);
    struct path path;
    path_find(heap, hprof_find(heap, LINKS), &path);
    assert_int_equal(path.count, 2);
    assert_int_equal(path.steps[1].skipped, LINKS - 2);
    assert_string_equal(path.steps[1].slot.name, "next");

    struct ranking ranking = ranking_of_instances(heap, "demo.Link", 3);
    assert_int_equal(ranking.all.count, 2 * LINKS);
    assert_int_equal(ranking.objects.count, 3);
    assert_int_equal(ranking.objects.items[2], hprof_find(heap, 3));
    array_release(&ranking.objects);
    heap_free(heap);

    struct error error;
    assert_null(
        heap_read(hprof.bytes.data, hprof.bytes.length, &(struct progress){ .cancelled = true }, &error));
    assert_string_equal(error.text, PROGRESS_CANCELLED);
    hprof_release(&hprof);
}

static void a_long_path_keeps_both_its_ends(void **state)
{
    (void)state;
    for (uint32_t length = PATH_STEPS - 1; length < 3 * PATH_STEPS; length++) {
        struct hprof hprof = { 8 };
        hprof_begin(&hprof);
        hprof_root(&hprof, 1);
        for (uint32_t i = 1; i < length; i += 2) {
            hprof_link(&hprof, i, i + 1, 0);
            hprof_array(&hprof, i + 1, &(uint32_t){ i + 2 }, 1);
        }
        if (length % 2)
            hprof_link(&hprof, length, 0, 0);
        struct heap *heap = hprof_load(&hprof);
        struct path path;
        path_find(heap, hprof_find(heap, length), &path);
        uint32_t at = 0;
        for (size_t i = 0; i < path.count; i++)
            assert_int_equal(path.steps[i].object, hprof_find(heap, at += path.steps[i].skipped + 1));
        assert_int_equal(at, length);
        assert_int_equal(path.steps[0].skipped, 0);
        heap_free(heap);
        hprof_release(&hprof);
    }
}

enum { SAMPLE_LINKS = 130 };

static void make_sample(struct hprof *hprof, uint32_t links)
{
    uint32_t elements[SAMPLE_LINKS + 2] = { 2, 4 };
    hprof_begin(hprof);
    hprof_root(hprof, 1);
    hprof_string(hprof, 2, "\033[2J\a\xe9");
    hprof_string(hprof, 4, "\033[2J\a\xe9");
    hprof_weak(hprof, 6, 2);
    for (uint32_t i = 0; i < links; i++)
        hprof_link(hprof, elements[i + 2] = 10 + i, 6, 0);
    hprof_array(hprof, 1, elements, links + 2);
    hprof_end(hprof);
}

/* Takes over the heap. */
static void open_browser(struct browser *browser, struct heap *heap)
{
    *browser = (struct browser){ .heap = heap, .task.succeeded = true };
    assert_true(survey_take(&browser->survey, heap, &(struct progress){ 0 }, &(struct error){ "" }));
    browser_poll(browser);
}

static void press(struct browser *browser, struct canvas *canvas, int key)
{
    browser_input(browser, canvas, (struct input){ key });
    while (!task_wait(&browser->task, 1000000))
        continue;
    browser_poll(browser);
    canvas_reset(canvas, canvas->width, canvas->height, GLYPHS_BRAILLE);
    browser_draw(browser, canvas);
}

static bool shows(const struct canvas *canvas, const wchar_t *text)
{
    size_t cells = (size_t)canvas->width * canvas->height;
    for (size_t start = 0; start < cells; start++) {
        size_t i = 0;
        while (text[i] && start + i < cells && canvas->cells.items[start + i].glyph == (uint32_t)text[i])
            i++;
        if (!text[i])
            return true;
    }
    return false;
}

static void the_browser_opens_rows_and_pages(void **state)
{
    (void)state;
    struct hprof hprof = { 8 };
    struct browser browser;
    struct canvas canvas = { .width = 80, .height = 24 };
    make_sample(&hprof, SAMPLE_LINKS);
    open_browser(&browser, heap_read(hprof.bytes.data, hprof.bytes.length, &(struct progress){ 0 },
                                     &(struct error){ "" }));
    static const struct {
        const char *keys;
        const wchar_t *shown;
    } script[] = {
        { "3l", L"[0] java.lang.String \"\ufffd[2J\ufffd\u00e9\"" },
        { "jjjjjjjjjjjjj", L"121 more" },
        { "\r/more\r", L"21 more" },
        { "\033hh", L"\u25b8 java.lang.Object[132]" },
        { "2/Link\r", L"130  demo.Link" },
        { "\rG", L"30 more" },
        { "\rG\r", L"number -139" },
        { "k\r", L"Elements" },
        { "\033\033\033\033", L"java.lang.String" },
        { "4", L"1  \u25b8 Duplicate strings" },
    };
    for (size_t i = 0; i < COUNT_OF(script); i++) {
        for (const char *key = script[i].keys; *key; key++)
            press(&browser, &canvas, *key);
        if (!shows(&canvas, script[i].shown))
            fail_msg("step %zu", i);
    }
    static const char keys[] = "1234\r\r\r\033hljjjkgG*<>I/n?\t";
    for (uint64_t turn = 0, seed = 1; turn < 3000; turn++) {
        canvas.width = 1 + (int)random_below(&seed, 160);
        canvas.height = 1 + (int)random_below(&seed, 50);
        press(&browser, &canvas, keys[random_below(&seed, strlen(keys))]);
        assert_false(browser.ended || shows(&canvas, L"\033"));
    }
    browser_release(&browser);
    canvas_release(&canvas);
    hprof_release(&hprof);
}

/* Reads an exact copy, so that the sanitizer sees the first byte too many, and uses all of what loads. */
static bool loads(const uint8_t *bytes, size_t length, struct error *error)
{
    uint8_t *copy = memcpy(malloc(MAX(length, 1)), bytes, length);
    struct heap *heap = heap_read(copy, length, &(struct progress){ 0 }, error);
    bool loaded = heap;
    if (loaded) {
        struct browser browser;
        open_browser(&browser, heap);
        assert_true(inspections_run(&browser.inspections, heap, &(struct progress){ 0 }, error));
        FILE *out = fopen("/dev/null", "w");
        assert_true(report_heap_print(&(struct heap_report){ heap, &browser.survey, &browser.inspections },
                                      false, out, error));
        fclose(out);
        for (uint32_t object = 1; object < heap->count; object++) {
            struct listing listing = { heap };
            listing_of_object(&listing, object);
            listing_release(&listing);
        }
        browser_release(&browser);
    }
    free(copy);
    return loaded;
}

static void every_cut_is_called_a_cut(void **state)
{
    (void)state;
    struct hprof hprof = { 8 };
    struct error error;
    make_sample(&hprof, 3);
    for (size_t length = 1; length < hprof.bytes.length; length++) {
        assert_false(loads(hprof.bytes.data, length, &error));
        assert_non_null(strstr(error.text, "cut short"));
    }
    assert_true(loads(hprof.bytes.data, hprof.bytes.length, &error));
    hprof_release(&hprof);
}

static void damage_is_refused_or_survived(void **state)
{
    (void)state;
    int outcomes[2] = { 0 };
    for (uint64_t turn = 0, seed = 1; turn < 8000; turn++) {
        struct hprof hprof = { turn % 2 ? 4 : 8 };
        struct error error = { "" };
        make_sample(&hprof, 3);
        for (uint64_t left = 1 + random_below(&seed, 3); left; left--)
            hprof.bytes.data[random_below(&seed, hprof.bytes.length)] =
                random_below(&seed, turn % 3 ? 12 : 256);
        bool loaded = loads(hprof.bytes.data, hprof.bytes.length, &error);
        assert_true(loaded || error.text[0]);
        outcomes[loaded]++;
        hprof_release(&hprof);
    }
    assert_true(outcomes[false] > 1000 && outcomes[true] > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(retained_sizes_are_what_removing_the_object_frees),
        cmocka_unit_test(a_long_list_needs_no_stack),
        cmocka_unit_test(a_long_path_keeps_both_its_ends),
        cmocka_unit_test(the_browser_opens_rows_and_pages),
        cmocka_unit_test(every_cut_is_called_a_cut),
        cmocka_unit_test(damage_is_refused_or_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
