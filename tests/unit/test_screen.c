/* The screen as text, on fixed recordings. */
#include "support/stage.h"
#include "support/synthetic.h"

#include "base/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include <cmocka.h>

static struct recording *shop, *healthy;
static struct stage stage;

static void check_text(const char *text, bool wanted)
{
    if ((strstr(stage_text(&stage), text) != NULL) != wanted)
        fail_msg("\"%s\" is %s the screen:\n%s", text, wanted ? "missing from" : "on", stage_text(&stage));
}

#define SHOWS(...)                                                                            \
    for (const char *const *text = (const char *const[]){ __VA_ARGS__, NULL }; *text; text++) \
    check_text(*text, true)
#define LACKS(text) check_text(text, false)

struct place {
    int x, y;
};

static struct place place_of(const char *text)
{
    struct place place;
    check_text(text, true);
    stage_find(&stage, text, &place.x, &place.y);
    return place;
}

static void type(const char *keys)
{
    stage_type(&stage, keys);
}

static void mouse(int code, int x, int y, char end)
{
    char report[32];
    snprintf(report, sizeof report, "\033[<%d;%d;%d%c", code, x + 1, y + 1, end);
    type(report);
}

static void click(const char *text)
{
    struct place place = place_of(text);
    mouse(0, place.x, place.y, 'M');
    mouse(0, place.x, place.y, 'm');
}

static void reopen(struct recording *recording, int width, int height)
{
    stage_close(&stage);
    stage_open(&stage, recording, width, height);
}

static void assert_top_hot_spot(const char *name)
{
    assert_non_null(stage.screen->subject);
    assert_string_equal(stage.screen->subject->name, name);
    SHOWS(stage.screen->subject->brief);
}

static int column_of(int64_t time)
{
    return stage.width - 1 - (int)stage.screen->timeline.grid.columns +
           (int)timeline_column(&stage.screen->timeline, time);
}

static void overview_has_three_charts_and_hot_spots(void **state)
{
    (void)state;
    SHOWS("shop.Main", "pid 4711", "CPU 24%", "app 22%", "Heap 180 MB", "of 1 GB", "Threads 17", "blocked 5",
          "14:01:00", "2,976 samples", "33% ±2", "8 Findings", "q quit");
    assert_top_hot_spot("shop.Catalog.render");
}

static void one_key_explains_the_latest_spike(void **state)
{
    (void)state;
    type(",");
    SHOWS("14:01:50.0 to 14:01:51.8", "Spike to 141%: Coupons.validate:88 in java.util.regex", "215 samples");
    assert_top_hot_spot("shop.Coupons.validate");
    type(",,");
    SHOWS("garbage collection");
    assert_top_hot_spot("[GC]");
    type("...");
    SHOWS("There is no later spike");
    type(ESC);
    SHOWS("2,976 samples");
}

static void a_drag_on_any_chart_selects_a_range(void **state)
{
    (void)state;
    const char *const titles[] = { "CPU 24%", "Heap 180", "Threads 17" };
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        int y = place_of(titles[i]).y + 1;
        mouse(0, column_of(75400 * MILLISECOND), y, 'M');
        mouse(32, column_of(75 * SECOND) - 1, y, 'M');
        mouse(0, column_of(75 * SECOND) - 1, y, 'm');
        assert_true(range_holds(stage.screen->timeline.selection, 75200 * MILLISECOND));
        assert_top_hot_spot("shop.Coupons.validate");
        type(ESC);
    }
}

static void keys_select_a_range_and_tabs_follow_it(void **state)
{
    (void)state;
    type("v" LEFT LEFT "\r");
    struct range range = stage.screen->timeline.selection;
    assert_int_equal(range_length(range), 3 * stage.screen->timeline.grid.step);
    assert_true(range.to >= 120 * SECOND);
    struct figure from = time_on_clock(shop, range.from, 1);
    for (const char *tab = "2346"; *tab; tab++) {
        type((char[]){ *tab, 0 });
        SHOWS(from.text);
    }
    type(ESC);
    type("1HH[H]");
    assert_int_equal(range_length(stage.screen->timeline.selection), stage.screen->timeline.grid.step);
}

static void the_cursor_reads_peaks_and_marks(void **state)
{
    (void)state;
    int y = place_of("CPU 24%").y + 2;
    mouse(0, column_of(50100 * MILLISECOND), y, 'M');
    mouse(0, column_of(50100 * MILLISECOND), y, 'm');
    SHOWS("peaks", "GC pause of 280 ms");
    assert_int_equal(range_length(stage.screen->timeline.selection), 0);
}

static void zoom_keeps_the_selection_in_sight(void **state)
{
    (void)state;
    const struct timeline *timeline = &stage.screen->timeline;
    int64_t fitted = timeline->grid.step;
    type(",,++++++");
    assert_int_equal(timeline->grid.step, 100 * MILLISECOND);
    assert_true(range_holds(grid_range(timeline->grid), 75200 * MILLISECOND));
    SHOWS("more →");
    type("----------");
    assert_int_equal(timeline->grid.step, fitted);
    type("++=");
    assert_int_equal(timeline->grid.step, fitted);
    mouse(64, 40, place_of("Heap").y + 1, 'M');
    assert_true(timeline->grid.step < fitted);
}

static void enter_opens_the_tree_at_the_hot_spot(void **state)
{
    (void)state;
    type("2,\r");
    SHOWS("Router.dispatch", "Checkout.submit", "Coupons.validate", "String.matches (folded)");
    LACKS("Pattern");
    type("u*");
    SHOWS("unfolded", "Pattern");
    type("ug" LEFT);
    LACKS("Checkout.submit");
    type("*");
    SHOWS("Checkout.submit");
}

static void callers_lead_outward(void **state)
{
    (void)state;
    type("2,\033[Z");
    SHOWS("what calls it");
    assert_true(place_of("Checkout.submit").y < place_of("Router.dispatch").y);
}

static void the_flame_graph_zooms_and_searches(void **state)
{
    (void)state;
    type("2\t\t");
    assert_int_equal(place_of("Catalog.render").y, place_of("Router.dispatch").y + 1);
    type("/validate\r");
    SHOWS("shop.Coupons.validate");
    type("\r");
    LACKS("Catalog.render");
    type(ESC);
    SHOWS("Catalog.render");
}

static void hot_spots_sort_search_and_regroup(void **state)
{
    (void)state;
    type("2/COUP");
    SHOWS("Coupons.validate:88");
    LACKS("Catalog.render:41");
    type("x");
    SHOWS("No method matches");
    type(ESC);
    type(">");
    SHOWS("▼Total", "Router.dispatch");
    type("<yyy");
    SHOWS("by package");
    assert_top_hot_spot("shop");
    type("yy");
    assert_top_hot_spot("http-exec-*");
    type("\r");
    SHOWS("pool http-exec-*");
    LACKS("[JIT]");
}

static void focus_and_ignore_change_the_totals(void **state)
{
    (void)state;
    type("2,i");
    SHOWS("ignore shop.Coupons.validate", "35 samples");
    type("xf");
    SHOWS("focus shop.Coupons.validate", "180 samples");
    type("tnobody\r");
    SHOWS("No sample passes the filters");
    type("x");
    SHOWS("215 samples");
}

static void two_ranges_show_their_difference(void **state)
{
    (void)state;
    type("2b");
    SHOWS("Select a range first");
    type("vHH\rb");
    SHOWS("now select a range to compare");
    type(ESC);
    type("v\rb,");
    SHOWS("Baseline 14:01:5", "Change", "+1.8 s");
    assert_top_hot_spot("shop.Coupons.validate");
    type("\t\t");
    struct place place = place_of("Checkout.submit");
    assert_int_equal(canvas_row(&stage.canvas, place.y)[place.x].style, STYLE_FLAME_MORE + FLAME_TONES - 1);
}

static void two_snapshots_show_their_difference(void **state)
{
    (void)state;
    screen_free(stage.screen);
    stage.screen = screen_new(shop, NULL, "after", &stage.display,
                              &(struct app_options){ NULL, healthy, "before.snapshot" });
    stage_settle(&stage);
    SHOWS("Baseline before.snapshot", "Change");
    assert_top_hot_spot("shop.Coupons.validate");
}

static void threads_are_pooled_flagged_and_opened(void **state)
{
    (void)state;
    reopen(shop, 120, 40);
    type("3");
    SHOWS("http-exec-* (6)", "× DEADLOCK", "× stuck", "ended", "1 ended");
    assert_int_equal(place_of("· FROZEN").y, place_of("report-1").y);
    LACKS("http-exec-4");
    type("\r");
    SHOWS("http-exec-4");
    click("back-office-1  ");
    type("/back-office-2\r" DOWN "\r");
    SHOWS("× blocked", "shop.Ledger.book:11");
    type("HHHHH");
    LACKS("shop.Ledger.book:11");
}

static void a_thread_leads_to_its_profile(void **state)
{
    (void)state;
    type("3/report\rf");
    SHOWS("thread report-1", "Reports.nightly");
    LACKS("Ledger");
    type("x3\033[Z\033[Z/Compiler\rf");
    assert_top_hot_spot("[JIT]");
}

static void equal_stacks_are_listed_once(void **state)
{
    (void)state;
    reopen(shop, 120, 70);
    type("3\t");
    SHOWS("3 threads blocked", "payment-1, payment-2, payment-3", "5 threads waiting");
}

static void odd_names_stay_text_and_keep_the_columns(void **state)
{
    (void)state;
    reopen(shop, 120, 40);
    type("3");
    assert_null(strchr(stage_text(&stage), '\033'));
    int state_column = place_of("State  ").x;
    const char *const names[] = { "注文処理", "cache 🔥 warmer", "[31m name" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct cell *row = canvas_row(&stage.canvas, place_of(names[i]).y);
        assert_int_equal(row[state_column].glyph, L'·');
        assert_int_equal(row[state_column + 2].glyph, 'w');
    }
}

static void memory_has_charts_threads_pools_and_pauses(void **state)
{
    (void)state;
    type("4");
    SHOWS("Heap 180 MB", "Allocation 40 MB/s", "GC paused", "http-exec-4", "10.4 MB/s");
    stage.height = 36;
    stage_settle(&stage);
    SHOWS("Non-heap 61 MB", "Classes 5,600");
    type("\033[Z\033[Z");
    SHOWS("G1 Eden Space", "Metaspace");
    type("\t>");
    SHOWS("longest 280 ms");
    assert_int_equal(place_of(" 280 ms  pause").y, place_of("Took").y + 1);
}

static void every_series_can_be_charted(void **state)
{
    (void)state;
    reopen(shop, 100, 60);
    for (size_t i = 0; i < shop->channels.count; i++) {
        const struct channel *channel = &shop->channels.items[i];
        if (channel->type != CHANNEL_SERIES)
            continue;
        type("c");
        size_t row = 0;
        while (row < stage.screen->dialog.items.count &&
               strcmp(stage.screen->dialog.items.items[row].note, channel->name) != 0)
            row++;
        assert_true(row < stage.screen->dialog.items.count);
        char title[128];
        snprintf(title, sizeof title, "├ %s ", stage.screen->dialog.items.items[row].label);
        while (row--)
            type(DOWN);
        type("\r");
        SHOWS(title);
        LACKS("nothing recorded");
    }
}

static void a_deadlock_is_on_every_tab_and_one_key_explains_it(void **state)
{
    (void)state;
    for (const char *tab = "12346785"; *tab; tab++) {
        type((char[]){ *tab, 0 });
        SHOWS("DEADLOCK  back-office-1 ⇄ back-office-2 since 14:01:30");
    }
    SHOWS("back-office-1 in shop.Warehouse.takeBack:10",
          "waits for back-office-2 to release the monitor Warehouse@", "back-office-2 in shop.Ledger.book:11",
          "Stack of back-office-1");
    type("G");
    SHOWS("3 more stuck behind them", "payment-3");
    type("\t");
    assert_top_hot_spot("shop.Ledger.book");
}

static void empty_views_say_why(void **state)
{
    (void)state;
    type("6");
    SHOWS("Exception profiling is off");
    reopen(healthy, 80, 24);
    LACKS("DEADLOCK");
    type("5");
    SHOWS("No thread was seen blocked");
    type("\033[Z");
    SHOWS("No deadlock");
    type("8");
    SHOWS("Nothing looks wrong", "The JVM");
}

static void probes_lead_to_their_events(void **state)
{
    (void)state;
    type("7");
    SHOWS("Threads", "ClassLoading", "always");
    click("Marks");
    type("\r");
    SHOWS("Marks: ", "Time");
    type("p ");
    SHOWS("That needs a running JVM");
}

static void exceptions_and_statements_show_their_callers(void **state)
{
    (void)state;
    static const struct channel thrown = { CHANNEL_SAMPLES, "exceptions", UNIT_COUNT, "", "Exception", "" },
                                sql = { CHANNEL_SAMPLES,   "probe:Databases",
                                        UNIT_MICROSECONDS, "",
                                        "Statement",       "" };
    struct synthetic build;
    synthetic_begin(&build, 0);
    uint32_t stack =
        synthetic_stack(&build, "shop.Main.main:1;shop.Cart.load:5;java.lang.Integer.parseInt:9");
    writer_sample(build.writer, &thrown,
                  &(struct sample){ SECOND, 42, stack, 0, 42, writer_string(build.writer, "shop.BadCart") });
    writer_sample(
        build.writer, &sql,
        &(struct sample){ SECOND, 3 * SECOND, stack, 0, 4, writer_string(build.writer, "select a") });
    struct recording *recording = synthetic_finish(&build, 5 * SECOND);
    reopen(recording, 80, 24);
    type("6");
    SHOWS("42 exceptions", "BadCart", "Cart.load:5");
    type("7\t");
    SHOWS("select a", "750 ms", "Cart.load:5");
    reopen(shop, 80, 24);
    recording_free(recording);
}

static void findings_link_to_their_evidence(void **state)
{
    (void)state;
    type("8");
    assert_true(place_of("are deadlocked").y < place_of("report-1 is frozen").y);
    type("\r");
    SHOWS("wait for each other");
    type("8" DOWN "\r");
    SHOWS("report-1", "Reports.nightly:73");
    type("8" DOWN "\r");
    assert_top_hot_spot("shop.Coupons.validate");
    type(ESC);
    type("8\t");
    SHOWS("5 spikes", "(start-up)");
    type("\t");
    SHOWS("OpenJDK 64-Bit Server VM");
}

static void help_names_every_key(void **state)
{
    (void)state;
    reopen(shop, 120, 50);
    type("?");
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].help)
            SHOWS(bindings[i].help);
    for (size_t i = 0; i < binding_count; i++)
        for (size_t k = 0; k < COUNT_OF(bindings[i].keys) && bindings[i].keys[k]; k++)
            assert_int_equal(command_of_key(bindings[i].keys[k]).action, bindings[i].action);
}

static void ascii_mode_needs_no_stand_in_for_our_own_glyphs(void **state)
{
    (void)state;
    reopen(shop, 120, 50);
    stage.display.glyphs = GLYPHS_ASCII;
    for (const char *keys = ",\r\t\t\0334\t\t5\t678\t\tc\033D\033p"; *keys; keys++) {
        type((char[]){ *keys, 0 });
        size_t marks = 0;
        for (const char *at = stage_text(&stage); *at; at++) {
            assert_in_range(*at, '\n', '~');
            marks += *at == '?';
        }
        assert_int_equal(marks, 1); /* that of the key for help */
    }
}

static void check_frame(void)
{
    int row = stage_broken_row(&stage);
    if (row >= 0)
        fail_msg("row %d is broken:\n%s", row, stage_text(&stage));
}

static void resize(int width, int height)
{
    stage.width = width;
    stage.height = height;
    stage_settle(&stage);
    check_frame();
}

/* Every pane and dialog meets every width, and every height. */
static void no_size_breaks_anything(void **state)
{
    (void)state;
    type(",");
    int turn = 0;
    for (const char *keys = "1\t\t\t2\t3\t\t4\t\t5\t67\t8\t\t?\033c\033p\033D"; *keys; keys++, turn++) {
        type((char[]){ *keys, 0 });
        for (int width = 1; width <= 300; width++)
            resize(width, 1 + (width * 7 + turn) % 30);
        for (int height = 1; height <= 100; height++)
            resize(height == 100 ? 300 : 40 + (height * 11 + turn) % 50, height);
    }
}

static void random_input_breaks_nothing(void **state)
{
    (void)state;
    static const char keys[] = "12345678\t\t\t\r\r\033\033hjkljjklHLgGv[],.+-=b /nN<>Iz*uywetfixcpDrS?";
    struct recording *empty = recording_new(), *recordings[] = { shop, healthy, empty };
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        reopen(recordings[i], 80, 24);
        for (int step = 0; step < 3000; step++) {
            static const int buttons[] = { 0, 0, 32, 3, 64, 65 };
            if (step % 50 == 0)
                resize(30 + random_below(&random, 120), 8 + random_below(&random, 40));
            else if (step % 5 == 0)
                mouse(buttons[random_below(&random, COUNT_OF(buttons))],
                      random_below(&random, stage.width + 5), random_below(&random, stage.height - 1), 'M');
            else
                type((char[]){ keys[random_below(&random, sizeof keys - 1)], 0 });
            check_frame();
        }
    }
    reopen(shop, 80, 24);
    recording_free(empty);
}

static int open_stage(void **state)
{
    (void)state;
    stage_open(&stage, shop, 80, 24);
    return 0;
}

static int close_stage(void **state)
{
    (void)state;
    stage_close(&stage);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_stage, close_stage)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(overview_has_three_charts_and_hot_spots),
        TEST(one_key_explains_the_latest_spike),
        TEST(a_drag_on_any_chart_selects_a_range),
        TEST(keys_select_a_range_and_tabs_follow_it),
        TEST(the_cursor_reads_peaks_and_marks),
        TEST(zoom_keeps_the_selection_in_sight),
        TEST(enter_opens_the_tree_at_the_hot_spot),
        TEST(callers_lead_outward),
        TEST(the_flame_graph_zooms_and_searches),
        TEST(hot_spots_sort_search_and_regroup),
        TEST(focus_and_ignore_change_the_totals),
        TEST(two_ranges_show_their_difference),
        TEST(two_snapshots_show_their_difference),
        TEST(threads_are_pooled_flagged_and_opened),
        TEST(a_thread_leads_to_its_profile),
        TEST(equal_stacks_are_listed_once),
        TEST(odd_names_stay_text_and_keep_the_columns),
        TEST(memory_has_charts_threads_pools_and_pauses),
        TEST(every_series_can_be_charted),
        TEST(a_deadlock_is_on_every_tab_and_one_key_explains_it),
        TEST(empty_views_say_why),
        TEST(probes_lead_to_their_events),
        TEST(exceptions_and_statements_show_their_callers),
        TEST(findings_link_to_their_evidence),
        TEST(help_names_every_key),
        TEST(ascii_mode_needs_no_stand_in_for_our_own_glyphs),
        TEST(no_size_breaks_anything),
        TEST(random_input_breaks_nothing),
    };
    shop = synthetic_shop();
    healthy = synthetic_healthy_shop();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    recording_free(shop);
    recording_free(healthy);
    return failures;
}
