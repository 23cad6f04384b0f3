#include "export/export.h"
#include "recording/decoder.h"
#include "support/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* One sample for each stack, a second apart, weighing 1, 2, 4 and so on. */
static struct recording *record(const char *const *stacks)
{
    struct synthetic build;
    synthetic_begin(&build, 0);
    uint64_t thread = synthetic_thread(&build, "main", ROLE_JAVA, 0);
    int count = 0;
    for (; stacks[count]; count++)
        synthetic_cpu(&build, count * SECOND, thread, 1 << count, stacks[count]);
    return synthetic_finish(&build, count * SECOND);
}

#define RECORD(...) record((const char *const[]){ __VA_ARGS__, NULL })

static void expect_collapsed(const struct profile *profile, const char *expected)
{
    char *text;
    size_t length;
    struct error error;
    FILE *out = open_memstream(&text, &length);
    assert_true(export_collapsed(profile, out, &error));
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
}

/* Hot spots read "NAME SELF/TOTAL", and then the library if there is one. Frees the recording. */
static void expect(struct recording *recording, struct query query, const char *hotspots,
                   const char *collapsed)
{
    struct error error;
    struct analyzer *analyzer = analyzer_new(recording);
    query.kind = query.kind ? query.kind : KIND_CPU;
    query.range = query.range.to ? query.range : RANGE_ALL;
    struct profile *profile = profile_new(analyzer, &query, NULL, &error);
    struct buffer text = { 0 };
    for (size_t i = 0; i < profile->hotspots.count; i++) {
        struct hotspot hotspot = profile->hotspots.items[i];
        const char *library = profile_detail(profile, hotspot.label).library;
        buffer_printf(&text, "%s%s %d/%d%s%s", i ? ", " : "", hotspot.label->brief, (int)hotspot.self.weight,
                      (int)hotspot.total.weight, *library ? " " : "", library);
    }
    assert_string_equal(buffer_text(&text), hotspots);
    expect_collapsed(profile, collapsed);
    buffer_release(&text);
    profile_free(profile);
    analyzer_free(analyzer);
    recording_free(recording);
}

static void native_frames_are_charged_to_java_unless_asked_for(void **state)
{
    (void)state;
    const char *const stacks[] = { "a.A.f:1;libz.so`inflate", "[GC];libjvm.so`mark",
                                   "libc.so`start;libx.so`spin", NULL };
    expect(record(stacks), (struct query){ .frames = FRAMES_JAVA },
           "spin 4/4, [GC] 2/2, A.f 1/1 libz.so, start 0/4", "start;spin 4\n[GC] 2\na.A.f 1\n");
    expect(record(stacks), (struct query){ .frames = FRAMES_ALL },
           "spin 4/4, mark 2/2, inflate 1/1, start 0/4, [GC] 0/2, A.f 0/1",
           "start;spin 4\n[GC];mark 2\na.A.f;inflate 1\n");
}

static void the_application_comes_first(void **state)
{
    (void)state;
    struct query query = { .frames = FRAMES_APPLICATION };
    expect(
        RECORD("java.lang.Thread.run;org.apache.coyote.P.service;a.A.f;java.lang.String.matches;java.util."
               "regex.P.compile;java.util.Arrays.copyOf",
               "java.lang.Thread.run;org.apache.coyote.P.service;org.apache.coyote.P.parse;java.util.HashMap."
               "get",
               "java.lang.Thread.run;java.util.Timer.loop"),
        query,
        "Timer.loop 4/4, P.parse 2/2 java.util, A.f 1/1 java.util.regex, Thread.run 0/4, P.service 0/2",
        "java.lang.Thread.run;java.util.Timer.loop 4\n"
        "java.lang.Thread.run;org.apache.coyote.P.service;org.apache.coyote.P.parse;java.util.HashMap.get 2\n"
        "java.lang.Thread.run;a.A.f;java.lang.String.matches 1\n");
    expect(RECORD("[truncated];com.sun.tools.javac.Attr.visit;java.util.List.add"), query,
           "Attr.visit 1/1 java.util, [truncated] 0/1",
           "[truncated];com.sun.tools.javac.Attr.visit;java.util.List.add 1\n");
}

static void markers_and_plumbing_take_only_what_is_theirs(void **state)
{
    (void)state;
    struct query query = { .frames = FRAMES_APPLICATION };
    expect(RECORD("a.A.f;[unknown native code]", "[unwalkable];libjvm.so`barrier",
                  "[native thread];libx.so`spin"),
           query, "spin 4/4, [unwalkable] 2/2 libjvm.so, A.f 1/1, [native thread] 0/4",
           "[native thread];spin 4\n[unwalkable] 2\na.A.f 1\n");
    expect(RECORD("java.util.concurrent.DelayQueue.take;java.util.concurrent.locks.LockSupport.park;jdk."
                  "internal.misc.Unsafe.park"),
           query, "DelayQueue.take 1/1 java.util.concurrent.locks",
           "java.util.concurrent.DelayQueue.take;java.util.concurrent.locks.LockSupport.park 1\n");
}

static void recursion_counts_once_and_folds(void **state)
{
    (void)state;
    const char *const stacks[] = { "A.f;A.f;A.f;A.g", "A.f;A.g;A.f;A.g;A.f;A.g;A.h", NULL };
    const char *hotspots = "A.h 2/2, A.g 1/3, A.f 0/3";
    expect(record(stacks), (struct query){ 0 }, hotspots,
           "A.f;A.g;A.f;A.g;A.f;A.g;A.h 2\nA.f;A.f;A.f;A.g 1\n");
    expect(record(stacks), (struct query){ .frames = FRAMES_APPLICATION }, hotspots,
           "A.f;A.g 1\nA.f;A.g;A.h 2\n");
}

static void levels_merge_frames(void **state)
{
    (void)state;
    const char *const stacks[] = { "a.A.f:1;a.A.g:5;b.B.h:9", "a.A.f:2;Top.run:3", NULL };
    expect(record(stacks), (struct query){ .level = LEVEL_LINE, .focus = "Top" }, "Top.run:3 2/2, A.f:2 0/2",
           "a.A.f:2;Top.run:3 2\n");
    expect(record(stacks), (struct query){ .level = LEVEL_CLASS }, "Top 2/2, B 1/1, A 0/3",
           "a.A;Top 2\na.A;b.B 1\n");
    expect(record(stacks), (struct query){ .level = LEVEL_PACKAGE }, "(default package) 2/2, b 1/1, a 0/3",
           "a;(default package) 2\na;b 1\n");
    expect(record(stacks), (struct query){ .level = LEVEL_THREAD, .count = true }, "main 2/2", "main 2\n");
    expect(record(stacks), (struct query){ .fold = "*" }, "[no stack] 3/3", "[no stack] 3\n");
}

static void a_new_kind_needs_no_code_and_its_subjects_stay_text(void **state)
{
    (void)state;
    static const struct channel sql = { CHANNEL_SAMPLES, "probe:Databases", UNIT_MICROSECONDS,
                                        "SQL time",      "Statement",       "" };
    struct synthetic build;
    synthetic_begin(&build, 0);
    writer_sample(build.writer, &sql,
                  &(struct sample){ .weight = 70,
                                    .stack = synthetic_stack(&build, "A.f"),
                                    .count = 3,
                                    .subject = writer_string(build.writer, "select 1;\n\033select 2") });
    expect(synthetic_finish(&build, SECOND), (struct query){ .kind = sql.name, .count = true }, "A.f 3/3",
           "A.f;[select 1: \ufffdselect 2] 3\n");
}

static void wall_time_is_clipped_to_the_range(void **state)
{
    (void)state;
    struct synthetic build;
    synthetic_begin(&build, 0);
    uint64_t thread = synthetic_thread(&build, "main", ROLE_JAVA, 0);
    for (int64_t time = 0; time < 10 * SECOND; time += SECOND) {
        writer_poll(build.writer, time);
        synthetic_state(&build, thread, time < 3 * SECOND ? STATE_RUNNING : STATE_IO,
                        time < 3 * SECOND ? "A.work" : "A.read");
        if (time == 5 * SECOND)
            synthetic_next_segment(&build, time + SECOND / 2);
    }
    expect(synthetic_finish(&build, 10 * SECOND),
           (struct query){ .kind = KIND_WALL, .range = { 2500 * MILLISECOND, 7 * SECOND } },
           "A.read 4000000/4000000, A.work 500000/500000", "A.read 4000000\nA.work 500000\n");
}

static void differences_scale_ranges_but_not_recordings(void **state)
{
    (void)state;
    struct error error;
    struct recording *now = RECORD("A.f", "A.f", "A.g"), *before = RECORD("B.gone", "A.g");
    struct analyzer *analyzer = analyzer_new(now), *other = analyzer_new_beside(analyzer, before);
    struct query query = QUERY_DEFAULT;
    struct profile *profile = profile_new(analyzer, &query, &(struct baseline){ other, RANGE_ALL }, &error);
    expect_collapsed(profile, "A.g 2 4\nA.f 0 3\nB.gone 1 0\n");
    assert_string_equal(profile->hotspots.items[0].label->name, "A.f");
    assert_int_equal(profile_change(profile, profile->hotspots.items[2].self), -1);
    profile_free(profile);

    query.range.from = SECOND;
    profile = profile_new(analyzer, &query, &(struct baseline){ analyzer, { 0, SECOND } }, &error);
    expect_collapsed(profile, "A.g 0 4\nA.f 2 2\n");
    profile_free(profile);
    analyzer_free(other);
    analyzer_free(analyzer);
    recording_free(now);
    recording_free(before);
}

static void a_spike_names_its_line_library_and_thread(void **state)
{
    (void)state;
    struct error error;
    struct recording *shop = synthetic_shop();
    struct analyzer *analyzer = analyzer_new(shop);
    struct query query = { KIND_CPU, { 110 * SECOND, 112 * SECOND }, .frames = FRAMES_APPLICATION };
    struct profile *profile = profile_new(analyzer, &query, NULL, &error);
    struct hotspot top = profile->hotspots.items[0];
    struct hotspot_detail detail = profile_detail(profile, top.label);
    assert_string_equal(top.label->name, "shop.Coupons.validate");
    assert_int_equal(top.self.samples, 180);
    assert_int_equal(detail.line, 88);
    assert_string_equal(detail.library, "java.util.regex");
    assert_string_equal(detail.thread, "http-exec-4");
    assert_int_equal(detail.threads, 1);
    assert_in_range((int)(profile_error(profile, top.self) * 1000), 45, 55);
    profile_free(profile);
    analyzer_free(analyzer);
    recording_free(shop);
}

static void deliver(struct writer *writer, struct writer_cursor *cursor, struct decoder *decoder,
                    int64_t time)
{
    struct buffer bytes = { 0 };
    struct error error;
    if (!cursor->begun)
        format_header(&bytes);
    writer_flush(writer, time);
    writer_read(writer, cursor, &bytes);
    assert_true(decoder_feed(decoder, bytes.data, bytes.length, &error));
    buffer_release(&bytes);
}

static void a_live_recording_changes_new_profiles_and_leaves_old_ones(void **state)
{
    (void)state;
    struct error error;
    struct synthetic build = { .writer = writer_new(1, 0) };
    struct writer_cursor cursor = { 0 };
    struct decoder decoder = { .recording = recording_new() };
    struct analyzer *analyzer = analyzer_new(decoder.recording);
    struct query query = { KIND_CPU, RANGE_ALL, .threads = "worker" };
    uint64_t thread = synthetic_thread(&build, "worker", ROLE_JAVA, 0);
    struct profile *profiles[3];
    for (int step = 0; step < 3; step++) {
        synthetic_cpu(&build, step * SECOND, thread, 10, step ? "A.new" : "A.old");
        if (step == 2)
            writer_thread(build.writer, &(struct thread){ thread, "renamed" });
        deliver(build.writer, &cursor, &decoder, (step + 1) * SECOND);
        profiles[step] = profile_new(analyzer, &query, NULL, &error);
    }
    const char *const expected[] = { "A.old 10\n", "A.new 10\nA.old 10\n", "" };
    for (int step = 0; step < 3; step++) {
        expect_collapsed(profiles[step], expected[step]);
        profile_free(profiles[step]);
    }
    analyzer_free(analyzer);
    recording_free(decoder.recording);
    decoder_release(&decoder);
    writer_free(build.writer);
    array_release(&build.threads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_frames_are_charged_to_java_unless_asked_for),
        cmocka_unit_test(the_application_comes_first),
        cmocka_unit_test(markers_and_plumbing_take_only_what_is_theirs),
        cmocka_unit_test(recursion_counts_once_and_folds),
        cmocka_unit_test(levels_merge_frames),
        cmocka_unit_test(a_new_kind_needs_no_code_and_its_subjects_stay_text),
        cmocka_unit_test(wall_time_is_clipped_to_the_range),
        cmocka_unit_test(differences_scale_ranges_but_not_recordings),
        cmocka_unit_test(a_spike_names_its_line_library_and_thread),
        cmocka_unit_test(a_live_recording_changes_new_profiles_and_leaves_old_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
