#include "analysis/spikes.h"

#include "analysis/analyzer.h"
#include "analysis/series.h"
#include "base/clock.h"

#include <stdio.h>

#define BLOCK (10 * SECOND)        /* the usual level is worked out once for each */
#define SURROUNDINGS (30 * SECOND) /* on either side of the block */
#define LONGEST_SPIKE (2 * MINUTE) /* anything longer is a new level */
#define SMALLEST_EXCESS (120 * MILLISECOND)
#define SMALLEST_BURST (60 * MILLISECOND)
#define START_UP SECOND /* whatever begins in this time is the JVM starting */
#define WARM_UP MINUTE  /* and so is compilation that begins in this */
#define CAUSE_BASELINE (3 * SECOND)
#define SAMPLES_SETTLED (2 * SECOND) /* after this, no more samples arrive for a moment */

enum { SMALLEST_RISE = 350 /* permille of a core */, NOISE_FACTOR = 4, BINS = 256 };
enum { REMEMBERED_CAUSES = 4096, PREPARED_CAUSES = 256 };

const char *const spike_source_names[SPIKE_SOURCES] = { "application", "gc", "jit", "other" };

struct reading {
    struct range range;
    int32_t total;
    int32_t parts[SPIKE_SOURCES];
};

struct readings {
    ARRAY(struct reading) all;
    enum spike_source source; /* the one being read */
    size_t cursor;
    bool failed;
};

struct usual {
    int64_t total;
    int64_t parts[SPIKE_SOURCES];
    int64_t rise; /* above `total`: what counts as a spike here */
};

/* The first series that is present sets the times, and the others fill in. */
static void add_reading(void *context, struct point point)
{
    struct readings *readings = context;
    while (readings->cursor < readings->all.count &&
           readings->all.items[readings->cursor].range.to < point.time)
        readings->cursor++;
    if (readings->cursor == readings->all.count &&
        !array_push(&readings->all, (struct reading){ .range = { point.time - point.span, point.time } })) {
        readings->failed = true;
        return;
    }
    struct reading *reading = &readings->all.items[readings->cursor];
    int32_t value = MAX(MIN(point.value, 1 << 24), 0);
    reading->total += value - reading->parts[readings->source];
    reading->parts[readings->source] = value;
}

/* Only the quieter readings count, for level and noise alike, so that spikes do not raise the bar for spikes.
 */
static struct usual usual_around(const struct readings *readings, size_t index)
{
    const struct reading *all = readings->all.items;
    int64_t block = all[index].range.to / BLOCK * BLOCK, highest = 1000;
    size_t first = index, end = index + 1;
    while (first && all[first - 1].range.to >= block - SURROUNDINGS)
        first--;
    while (end < readings->all.count && all[end].range.to < block + BLOCK + SURROUNDINGS)
        end++;
    for (size_t i = first; i < end; i++)
        highest = MAX(highest, all[i].total);
    int32_t bin_width = highest / BINS + 1;
    size_t bins[BINS] = { 0 }, count = end - first, seen = 0;
    for (size_t i = first; i < end; i++)
        bins[all[i].total / bin_width]++;
    int32_t low_bin = 0, quiet_bin = 0;
    for (; (seen += bins[quiet_bin]) * 100 < count * 55; quiet_bin++)
        if (seen * 100 < count * 12)
            low_bin = quiet_bin + 1;

    struct usual usual = { .rise = MAX(SMALLEST_RISE,
                                       (int64_t)NOISE_FACTOR * (quiet_bin - low_bin) * bin_width) };
    for (size_t i = first; i < end; i++)
        for (size_t part = 0; part < SPIKE_SOURCES && all[i].total < (quiet_bin + 1) * bin_width; part++)
            usual.parts[part] += all[i].parts[part];
    for (size_t part = 0; part < SPIKE_SOURCES; part++)
        usual.total += usual.parts[part] /= (int64_t)MAX(seen, 1);
    return usual;
}

static struct spike describe(const struct reading *first, const struct reading *last,
                             const struct usual *usual)
{
    struct spike spike = { .range = { first->range.from, last->range.to }, .usual = usual->total };
    int64_t excess[SPIKE_SOURCES] = { 0 }, burst = 0;
    for (const struct reading *reading = first; reading <= last; reading++) {
        int64_t length = MIN(range_length(reading->range), LONGEST_SPIKE);
        if (reading->total > spike.peak) {
            spike.peak = reading->total;
            spike.peak_time = reading->range.to - length / 2;
        }
        int64_t rise[SPIKE_SOURCES];
        for (size_t part = 0; part < SPIKE_SOURCES; part++)
            excess[part] += rise[part] = (reading->parts[part] - usual->parts[part]) * length / 1000;
        if (rise[SPIKE_APPLICATION] * 3 > rise[SPIKE_JIT] && spike.range.from >= START_UP)
            burst += rise[SPIKE_APPLICATION];
    }
    for (size_t part = 0; part < SPIKE_SOURCES; part++) {
        spike.excess += excess[part];
        if (excess[part] > excess[spike.source])
            spike.source = part;
    }
    /* Code that suddenly runs hot is compiled at once, and is the cause of both. On a starved machine the
     * compilers go on for much longer, so the burst is what it used while it kept pace with them. */
    if (spike.source == SPIKE_JIT &&
        (burst >= SMALLEST_BURST ||
         excess[SPIKE_APPLICATION] > MIN(excess[SPIKE_JIT] / 2, 2 * SMALLEST_EXCESS)))
        spike.source = SPIKE_APPLICATION;
    spike.start_up = spike.range.from < (spike.source == SPIKE_JIT ? WARM_UP : START_UP);
    return spike;
}

static bool follows(const struct reading *earlier, const struct reading *later)
{
    return later->range.from - earlier->range.to < SECOND;
}

static bool find_in(const struct readings *readings, struct spikes *spikes)
{
    const struct reading *all = readings->all.items;
    size_t count = readings->all.count, unclaimed = 0;
    struct usual usual = { 0 };
    int64_t usual_block = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        if (all[i].total < SMALLEST_RISE)
            continue;
        if (usual_block != all[i].range.to / BLOCK) {
            usual_block = all[i].range.to / BLOCK;
            usual = usual_around(readings, i);
        }
        if (all[i].total < usual.total + usual.rise)
            continue;
        /* It takes in its flanks, and carries on over a dip of one reading. */
        int64_t flank = usual.total + usual.rise / 2;
        size_t first = i, last = i;
        while (first > unclaimed && all[first - 1].total >= flank && follows(&all[first - 1], &all[first]))
            first--;
        for (size_t next = i + 1; next < count && next <= last + 2 && follows(&all[next - 1], &all[next]);
             next++)
            if (all[next].total >= (next == last + 1 ? flank : usual.total + usual.rise))
                last = next;
        struct spike spike = describe(&all[first], &all[last], &usual);
        if (spike.excess >= SMALLEST_EXCESS && range_length(spike.range) <= LONGEST_SPIKE &&
            !array_push(spikes, spike))
            return false;
        i = last;
        unclaimed = last + 1;
    }
    return true;
}

bool spikes_find(const struct recording *recording, struct spikes *spikes)
{
    struct readings readings = { 0 };
    for (; readings.source < SPIKE_SOURCES; readings.source++) {
        char name[32];
        snprintf(name, sizeof name, "cpu.%s", spike_source_names[readings.source]);
        struct series series = series_find(recording, name);
        readings.cursor = 0;
        series_each(recording, &series, RANGE_ALL, add_reading, &readings);
    }
    spikes->count = 0;
    bool ok = !readings.failed && find_in(&readings, spikes);
    array_release(&readings.all);
    return ok;
}

static bool is_the_jvm(const struct label *label)
{
    return label->kind == LABEL_GC || label->kind == LABEL_JIT || label->kind == LABEL_VM;
}

/* The cause is what grew the most against the moments before, so that steady heavy work is not blamed. */
static void find_hot_code(struct analyzer *analyzer, const struct spike *spike, struct spike_cause *cause)
{
    struct query query = QUERY_DEFAULT;
    query.range = spike->range;
    query.frames = FRAMES_APPLICATION;
    struct baseline before = { analyzer, { spike->range.from - CAUSE_BASELINE, spike->range.from } };
    struct error error;
    struct profile *profile = profile_new(analyzer, &query, &before, &error);
    for (size_t i = 0; profile && i < profile->hotspots.count; i++) {
        const struct hotspot *hotspot = &profile->hotspots.items[i];
        if (is_the_jvm(hotspot->label) || profile_change(profile, hotspot->self) <= 0)
            continue;
        struct hotspot_detail detail = profile_detail(profile, hotspot->label);
        char line[16] = "";
        if (detail.line)
            snprintf(line, sizeof line, ":%u", detail.line);
        snprintf(cause->text, sizeof cause->text, "%s%s%s%s", hotspot->label->brief, line,
                 *detail.library ? " in " : "", detail.library);
        cause->label = hotspot->label;
        cause->share = profile_share(profile, hotspot->self);
        cause->thread = detail.thread;
        break;
    }
    profile_free(profile);
}

static const struct spike_cause *known_cause(const struct analyzer *analyzer, const struct spike *spike)
{
    for (size_t i = analyzer->causes.count; i-- > 0;) {
        const struct remembered_cause *known = &analyzer->causes.items[i];
        if (known->range.from == spike->range.from && known->range.to == spike->range.to)
            return &known->cause;
    }
    return NULL;
}

static bool is_settled(const struct recording *recording, const struct spike *spike)
{
    return recording->complete && spike->range.to + SAMPLES_SETTLED < recording_end(recording);
}

bool spikes_prepare(struct analyzer *analyzer, const struct spikes *spikes)
{
    for (size_t back = 1; back <= MIN(spikes->count, PREPARED_CAUSES); back++) {
        const struct spike *spike = &spikes->items[spikes->count - back];
        if (spike->source == SPIKE_APPLICATION && is_settled(analyzer->recording, spike) &&
            !known_cause(analyzer, spike)) {
            spike_cause(analyzer, spike);
            return known_cause(analyzer, spike);
        }
    }
    return false;
}

struct spike_cause spike_cause(struct analyzer *analyzer, const struct spike *spike)
{
    static const char *const texts[SPIKE_SOURCES] = { "application code (no stacks)", "garbage collection",
                                                      "JIT compilation", "other JVM work" };
    struct spike_cause cause = { .thread = "" };
    snprintf(cause.text, sizeof cause.text, "%s", texts[spike->source]);
    if (spike->source != SPIKE_APPLICATION)
        return cause;
    const struct spike_cause *known = known_cause(analyzer, spike);
    if (known)
        return *known;
    find_hot_code(analyzer, spike, &cause);
    if (analyzer->causes.count == REMEMBERED_CAUSES)
        analyzer->causes.count = 0;
    if (is_settled(analyzer->recording, spike))
        (void)array_push(&analyzer->causes, (struct remembered_cause){ spike->range, cause });
    return cause;
}
