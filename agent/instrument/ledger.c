#include "instrument/ledger.h"

#include "base/buffer.h"
#include "base/strings.h"
#include "jvm/java_text.h"

#include <pthread.h>

enum { REASONS_KEPT = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    int64_t classes;
    int64_t methods;
    int64_t rewrite_time;
    int64_t batches;
    int64_t retransformed;
    int64_t retransform_time;
    int64_t longest_batch;
    struct map skipped;
    struct strings reasons;
} ledger;

void ledger_rewrote(size_t methods, int64_t duration)
{
    pthread_mutex_lock(&lock);
    ledger.classes += methods != 0;
    ledger.methods += (int64_t)methods;
    ledger.rewrite_time += duration;
    pthread_mutex_unlock(&lock);
}

void ledger_skipped(const char *class, const char *method, const char *reason)
{
    char name[256];
    struct buffer line = { 0 };
    java_text(name, sizeof name, method);
    buffer_printf(&line, "%s%s%s: %s", class, method ? "." : "", name, reason);
    pthread_mutex_lock(&lock);
    map_put(&ledger.skipped, hash_bytes(buffer_text(&line), line.length), 1);
    if (ledger.reasons.texts.count < REASONS_KEPT)
        strings_intern_text(&ledger.reasons, buffer_text(&line));
    pthread_mutex_unlock(&lock);
    buffer_release(&line);
}

void ledger_retransformed(size_t classes, int64_t duration)
{
    pthread_mutex_lock(&lock);
    ledger.batches++;
    ledger.retransformed += (int64_t)classes;
    ledger.retransform_time += duration;
    ledger.longest_batch = MAX(ledger.longest_batch, duration);
    pthread_mutex_unlock(&lock);
}

void ledger_describe(json_object *status, size_t methods_hooked)
{
    pthread_mutex_lock(&lock);
    if (ledger.classes || ledger.batches || ledger.skipped.count) {
        json_object *rewriting = json_put(status, "rewriting", json_object_new_object());
        json_put_int(rewriting, "methodsHooked", (int64_t)methods_hooked);
        json_put_int(rewriting, "classesRewritten", ledger.classes);
        json_put_int(rewriting, "methodsRewritten", ledger.methods);
        json_put_int(rewriting, "methodsSkipped", (int64_t)ledger.skipped.count);
        json_put_int(rewriting, "rewriteTime", ledger.rewrite_time);
        json_put_int(rewriting, "batches", ledger.batches);
        json_put_int(rewriting, "classesRetransformed", ledger.retransformed);
        json_put_int(rewriting, "retransformTime", ledger.retransform_time);
        json_put_int(rewriting, "longestBatch", ledger.longest_batch);
        json_object *reasons = json_put(rewriting, "skipped", json_object_new_array());
        for (size_t i = 0; i < ledger.reasons.texts.count; i++)
            json_append(reasons, json_object_new_string(ledger.reasons.texts.items[i]));
    }
    pthread_mutex_unlock(&lock);
}
