#include "collect/liveness.h"

#include "analysis/liveness.h"
#include "collect/liveness_private.h"
#include "collect/recorder.h"

#define SHORTEST_CENSUS_PERIOD (2 * SECOND)
/* A large census comes less often, so that the history gains no more than 200 samples a second. */
#define CENSUS_TIME_PER_SAMPLE (5 * MILLISECOND)

/* Of the budget, for each object that a list may hold: the object, the JVM's handle, and the other tables. */
enum { BUDGET_PER_OBJECT = 256, SITES_FRACTION = 2 };

const struct channel live_kind = { CHANNEL_SAMPLES, KIND_LIVE, UNIT_BYTES, "live objects", "Class" };
const struct channel collected_kind = { CHANNEL_SAMPLES, KIND_COLLECTED, UNIT_BYTES, "collected objects",
                                        "Class" };
static const struct channel live_series = { CHANNEL_SERIES, "objects.live", UNIT_BYTES,
                                            "Live recorded objects" };

static struct liveness state;
static bool must_sweep, census_stale, document_stale;
static int64_t last_census, last_document, published_generation;
static size_t census_samples;
static struct point last_point;
static atomic_size_t bytes_in_use;

void liveness_reset(JNIEnv *jni, size_t budget, bool watches)
{
    if (state.on)
        history_set_document(recorder_history(), DOCUMENT_LIVENESS, json_object_new_object());
    sites_release(&state.sites);
    collections_release(&state.collections, jni);
    json_object_put(state.paths);
    state.paths = budget ? json_object_new_object() : NULL;
    for (struct watch_list *list = state.lists; list < state.lists + WATCH_LISTS; list++) {
        watch_list_release(list, jni);
        list->limit = budget / BUDGET_PER_OBJECT;
    }
    state.on = budget && sites_init(&state.sites, budget / SITES_FRACTION);
    state.watches = watches;
    state.from = jvm_now();
    state.to = 0;
    state.thinned = false;
    state.collections = (struct collections){ 0 };
    if (state.on && watches)
        collections_init(&state.collections, jni);
    must_sweep = false;
    census_stale = document_stale = true;
    last_census = last_document = 0;
    last_point = (struct point){ state.from };
    atomic_store(&bytes_in_use, 0);
}

void liveness_stop(void)
{
    state.to = jvm_now();
    document_stale = true;
}

bool liveness_admits(struct watched *object, uint64_t random)
{
    return watch_list_admits(&state.lists[NEWBORNS], object, random);
}

uint32_t liveness_count(const char *class, int64_t bytes, int64_t objects)
{
    if (!state.on)
        return 0;
    uint32_t id = sites_class(&state.sites, class);
    state.sites.classes.items[id].allocated.bytes += bytes;
    state.sites.classes.items[id].allocated.objects += (double)objects;
    document_stale = true;
    return id;
}

uint32_t liveness_site(const struct writer *open, uint32_t stack, uint32_t class)
{
    return state.on ? sites_intern(&state.sites, open, stack, class) : 0;
}

static struct origin *origin_of(const struct watched *object)
{
    return &state.sites.origins.items[state.sites.all.items[object->site].origin];
}

void liveness_watch(JNIEnv *jni, struct watched object)
{
    if (object.site && object.reference) {
        origin_of(&object)->first_birth = MIN(origin_of(&object)->first_birth, object.born);
        watch_list_add(&state.lists[NEWBORNS], jni, object);
    } else if (object.reference) {
        JNI(DeleteWeakGlobalRef, object.reference);
    }
}

void liveness_forget(JNIEnv *jni, bool (*matches)(const char *class))
{
    for (struct watch_list *list = state.lists; list < state.lists + WATCH_LISTS; list++) {
        size_t kept = 0;
        for (size_t i = 0; i < list->objects.count; i++) {
            struct watched object = list->objects.items[i];
            if (matches(site_class_name(&state.sites, object.site)))
                JNI(DeleteWeakGlobalRef, object.reference);
            else
                list->objects.items[kept++] = object;
        }
        list->objects.count = kept;
    }
    for (uint32_t id = 1; id < state.sites.classes.count; id++)
        if (matches(strings_text(&state.sites.class_names, id)))
            state.sites.classes.items[id] = (struct class_totals){ 0 };
    census_stale = document_stale = true;
}

void liveness_notice_collections(JNIEnv *jni)
{
    must_sweep |= state.on && state.watches && collections_notice(&state.collections, jni);
}

void liveness_assume_full_collection(void)
{
    state.collections.full_assumed = true;
}

static void note_death(const struct watched *object, bool had_survived)
{
    struct origin *origin = origin_of(object);
    origin->longest_life = MAX(origin->longest_life, state.collections.time - object->born);
    origin->late_deaths += had_survived ? object->weight : 0;
    volume_add(&state.sites.classes.items[state.sites.all.items[object->site].class].collected, object);
}

static void sweep(JNIEnv *jni)
{
    ARRAY(struct watched) dead = { 0 };
    /* Survivors come first, as newborns join them. */
    for (int which = SURVIVORS; which >= NEWBORNS; which--) {
        struct watch_list *list = &state.lists[which];
        size_t kept = 0;
        for (size_t i = 0; i < list->objects.count; i++) {
            struct watched object = list->objects.items[i];
            if (JNI(IsSameObject, object.reference, NULL)) {
                JNI(DeleteWeakGlobalRef, object.reference);
                note_death(&object, which == SURVIVORS);
                (void)array_push(&dead, object);
            } else if (which == NEWBORNS && object.collections < state.collections.examined) {
                if (state.collections.concurrent)
                    object.collections = state.collections.count - 1;
                watch_list_add(&state.lists[SURVIVORS], jni, object);
            } else {
                list->objects.items[kept++] = object;
            }
        }
        list->objects.count = kept;
        watch_list_relax(list);
    }
    if (dead.count)
        census_write(&state.sites, &collected_kind, dead.items, dead.count);
    array_release(&dead);
    census_stale = document_stale = true;
}

static void fit_budget(JNIEnv *jni)
{
    enum { MOST_ROUNDS = 8 };
    if (sites_fullness(&state.sites) < 1)
        return;
    sites_compact(&state.sites, state.lists, WATCH_LISTS);
    for (int round = 0; round < MOST_ROUNDS && sites_fullness(&state.sites) > 0.6; round++) {
        int longer = state.lists[SURVIVORS].objects.count > state.lists[NEWBORNS].objects.count;
        watch_list_thin(&state.lists[longer], jni);
        sites_compact(&state.sites, state.lists, WATCH_LISTS);
    }
}

static void publish_document(void)
{
    json_object *document = json_object_new_object();
    json_put_int(document, "from", state.from);
    if (state.to)
        json_put_int(document, "to", state.to);
    json_put_bool(document, "watched", state.watches);
    json_put_bool(document, "thinned", state.thinned);
    json_put_int(document, "collected", state.collections.time);
    json_put_int(document, "fullyCollected", state.collections.full_time);
    census_describe(&state, document);
    generations_describe(&state, document);
    leaks_describe(&state, document);
    history_set_document(recorder_history(), DOCUMENT_LIVENESS, document);
    document_stale = false;
    last_document = jvm_now();
}

static void write_point(int64_t now)
{
    const struct watch_list *survivors = &state.lists[SURVIVORS];
    last_point = (struct point){ now, now - last_point.time };
    for (size_t i = 0; i < survivors->objects.count; i++)
        last_point.value += survivors->objects.items[i].weight;
    recorder_point(&live_series, last_point);
}

void liveness_update(JNIEnv *jni, bool publish)
{
    if (!state.on)
        return;
    const struct watch_list *survivors = &state.lists[SURVIVORS];
    state.thinned |= state.lists[NEWBORNS].least_weight || survivors->least_weight;
    if (must_sweep)
        sweep(jni);
    must_sweep = false;
    fit_budget(jni);
    int64_t now = jvm_now();
    int64_t period = MAX(SHORTEST_CENSUS_PERIOD, (int64_t)census_samples * CENSUS_TIME_PER_SAMPLE);
    /* One that nothing has changed is written again, as the history drops what is old. */
    bool census_due =
        census_stale ? publish || now - last_census >= period : now - last_census >= MAX(period, MINUTE);
    if (state.watches && census_due) {
        census_samples =
            census_write(&state.sites, &live_kind, survivors->objects.items, survivors->objects.count);
        census_stale = false;
        last_census = now;
    }
    if (state.watches && now - last_point.time >= SECOND)
        write_point(now);
    document_stale |= published_generation != liveness_generation();
    published_generation = liveness_generation();
    if (document_stale && (publish || now - last_document >= SHORTEST_CENSUS_PERIOD))
        publish_document();
    size_t bytes = sites_bytes(&state.sites);
    for (const struct watch_list *list = state.lists; list < state.lists + WATCH_LISTS; list++)
        bytes += array_bytes(&list->objects) + list->objects.count * sizeof(jweak);
    atomic_store(&bytes_in_use, bytes);
}

void liveness_trace_leaks(JNIEnv *jni, int64_t deadline)
{
    if (state.on)
        leaks_trace(&state, jni, deadline);
    document_stale = true;
    liveness_update(jni, true);
}

size_t liveness_bytes(void)
{
    return atomic_load(&bytes_in_use);
}
