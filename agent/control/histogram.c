/* HotSpot's own GC.class_histogram does the counting: it walks in parallel where it can, which JVMTI cannot.
 */
#include "control/histogram.h"

#include "base/class_name.h"
#include "base/strings.h"
#include "collect/event_tables.h"
#include "collect/recorder.h"
#include "jvm/hotspot_tables.h"
#include "jvm/java_text.h"
#include "jvm/management.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { LISTED_CLASSES = 1000 };

const struct parameter histogram_parameters[] = {
    { "garbage", json_type_boolean, "true counts garbage too, and spares the collection; false by default" },
    { 0 }
};
const struct parameter histogram_reply[] = {
    { "time", json_type_int, "when it was taken, in microseconds since the JVM started" },
    { "duration", json_type_int, "the microseconds that the JVM took, its pause among them" },
    { "live", json_type_boolean, "false if garbage is included" },
    { "count", json_type_int, "all objects" },
    { "bytes", json_type_int, "their shallow size" },
    { "previousTime", json_type_int,
      "of the last histogram of this kind; absent for the first, as are all changes" },
    { "countChange", json_type_int, "since then" },
    { "bytesChange", json_type_int, "since then" },
    { "classes", json_type_array,
      "name, count, bytes and their changes, of the largest 1,000 and of the rest" },
    { 0 }
};

struct tally {
    uint32_t name;
    int64_t count, bytes;
    int64_t count_change, bytes_change;
};

/* Classes of one name are one entry, whose place is that name's id less one. */
struct census {
    int64_t time; /* 0 if none was taken */
    struct strings names;
    ARRAY(struct tally) tallies;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* By whether they are of live objects: a difference between the two kinds would only show the garbage. */
static struct census previous[2];

static void census_release(struct census *census)
{
    strings_release(&census->names);
    array_release(&census->tallies);
}

/* NULL when memory runs out. */
static struct tally *tally_of(struct census *census, const char *name)
{
    uint32_t id = strings_intern_text(&census->names, name);
    if (id > census->tallies.count && !array_push(&census->tallies, (struct tally){ id }))
        return NULL;
    return id ? &census->tallies.items[id - 1] : NULL;
}

/* A row is "   7:   1234   56789  [Ljava.lang.String; (java.base@17)". */
static bool parse(struct census *census, const char *text)
{
    struct buffer name = { 0 };
    bool whole = true;
    for (const char *end; whole && (end = strchr(text, '\n')); text = end + 1) {
        char line[2 * NAME_BYTES], raw[2 * NAME_BYTES], plain[2 * NAME_BYTES];
        int64_t count, bytes;
        snprintf(line, sizeof line, "%.*s", (int)(end - text), text);
        if (sscanf(line, "%*d: %" SCNd64 " %" SCNd64 " %s", &count, &bytes, raw) != 3)
            continue;
        java_text(plain, sizeof plain, raw);
        buffer_clear(&name);
        class_name_append(&name, plain);
        struct tally *tally = tally_of(census, buffer_text(&name));
        if ((whole = tally)) {
            tally->count += count;
            tally->bytes += bytes;
        }
    }
    buffer_release(&name);
    return whole;
}

static jobject command_bean(JNIEnv *jni)
{
    static const char type[] = "com/sun/management/DiagnosticCommandMBean";
    if (jvm.release == 8)
        return management_bean(jni, "getDiagnosticCommandMBean", type);
    /* These two load the native libraries. */
    jvm_class(jni, "java/lang/management/ManagementFactory");
    jvm_class(jni, "com/sun/management/internal/PlatformMBeanProviderImpl");
    return jvm_call_static(jni, jvm_class(jni, "com/sun/management/internal/DiagnosticCommandImpl"),
                           "getDiagnosticCommandMBean", "()Lcom/sun/management/DiagnosticCommandMBean;")
        .l;
}

static bool count(JNIEnv *jni, bool collect, struct census *census, int64_t *duration, struct error *error)
{
    jobject bean = command_bean(jni);
    if (jvm_threw_error(jni, "a histogram needs the jdk.management module", error))
        return false;
    jstring command = JNI(NewStringUTF, collect ? "GC.class_histogram" : "GC.class_histogram -all");
    int64_t start = jvm_now();
    jstring output =
        jvm_call(jni, bean, "executeDiagnosticCommand", "(Ljava/lang/String;)Ljava/lang/String;", command).l;
    census->time = jvm_now();
    *duration = census->time - start;
    const char *text = output ? JNI(GetStringUTFChars, output, NULL) : NULL;
    if (jvm_threw_error(jni, "the histogram failed", error))
        return false;
    bool parsed = text && parse(census, text) && census->tallies.count;
    if (text)
        JNI(ReleaseStringUTFChars, output, text);
    return parsed || fail(error, "the JVM gave no histogram; take a memory snapshot instead");
}

static void subtract(struct census *census, const struct census *before)
{
    for (size_t i = 0; i < census->tallies.count; i++) {
        struct tally *tally = &census->tallies.items[i];
        tally->count_change = tally->count;
        tally->bytes_change = tally->bytes;
    }
    for (const struct tally *old = before->tallies.items; old < before->tallies.items + before->tallies.count;
         old++) {
        struct tally *tally = old->count ? tally_of(census, strings_text(&before->names, old->name)) : NULL;
        if (tally) {
            tally->count_change -= old->count;
            tally->bytes_change -= old->bytes;
        }
    }
}

/* A class that has gone matters as much as it was large. */
static int by_weight(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    int64_t first = MAX(a->bytes, -a->bytes_change), second = MAX(b->bytes, -b->bytes_change);
    return first != second ? (first < second ? 1 : -1) : (a->name > b->name) - (a->name < b->name);
}

static void add_tally(struct tally *sum, const struct tally *tally)
{
    sum->count += tally->count;
    sum->bytes += tally->bytes;
    sum->count_change += tally->count_change;
    sum->bytes_change += tally->bytes_change;
}

static void put_tally(json_object *json, const struct tally *tally, bool compared)
{
    json_put_int(json, "count", tally->count);
    json_put_int(json, "bytes", tally->bytes);
    if (compared) {
        json_put_int(json, "countChange", tally->count_change);
        json_put_int(json, "bytesChange", tally->bytes_change);
    }
}

static void put_class(json_object *classes, const char *name, const struct tally *tally, bool compared)
{
    json_object *row = json_append(classes, json_object_new_object());
    json_put_text(row, "name", name);
    put_tally(row, tally, compared);
}

static void put_census(json_object *json, struct census *census, bool compared)
{
    struct tally all = { 0 }, rest = { 0 }, *tallies = census->tallies.items;
    qsort(tallies, census->tallies.count, sizeof *tallies, by_weight);
    for (size_t i = 0; i < census->tallies.count; i++)
        add_tally(&all, &tallies[i]);
    put_tally(json, &all, compared);
    json_object *classes = json_put(json, "classes", json_object_new_array());
    for (size_t i = 0; i < census->tallies.count; i++) {
        if (i < LISTED_CLASSES)
            put_class(classes, strings_text(&census->names, tallies[i].name), &tallies[i], compared);
        else
            add_tally(&rest, &tallies[i]);
    }
    if (census->tallies.count > LISTED_CLASSES)
        put_class(classes, "[other classes]", &rest, compared);
}

/* ZGC and Shenandoah walk the heap from its roots, and Epsilon never collects. */
static bool counts_live_objects(bool collect)
{
    return hotspot_flag("UseZGC") || hotspot_flag("UseShenandoahGC") ||
           (collect && !hotspot_flag("UseEpsilonGC"));
}

enum http_status capture_class_histogram(struct call *call)
{
    bool collect = !json_get_bool(call->parameters, "garbage"), live = counts_live_objects(collect);
    struct census census = { 0 }, *before = &previous[live];
    int64_t duration = 0;
    pthread_mutex_lock(&lock);
    event_mark("snapshot", "class histogram");
    bool counted = count(call->jni, collect, &census, &duration, &call->error);
    if (counted) {
        json_put_int(call->reply, "time", census.time);
        json_put_int(call->reply, "duration", duration);
        json_put_bool(call->reply, "live", live);
        if (before->time) {
            json_put_int(call->reply, "previousTime", before->time);
            subtract(&census, before);
        }
        put_census(call->reply, &census, before->time);
        json_object *copy = NULL;
        if (json_object_deep_copy(call->reply, &copy, NULL) == 0)
            history_set_document(recorder_history(), "histogram", copy);
        census_release(before);
        *before = census;
    } else {
        census_release(&census);
    }
    pthread_mutex_unlock(&lock);
    return counted ? HTTP_OK : HTTP_FAILED;
}
