#include "analysis/analyzer.h"
#include "analysis/liveness.h"

#include <math.h>
#include <string.h>

#define Z_95 1.96

enum { SPOTS_PER_STEP = 100000 };

double profile_share(const struct profile *profile, struct amount amount)
{
    return profile->all.weight ? (double)amount.weight / (double)profile->all.weight : 0;
}

/* Agresti and Coull's interval, which unlike the textbook one is not 0 wide for three samples out of three.
 */
double profile_error(const struct profile *profile, struct amount amount)
{
    if (profile->exact)
        return 0;
    double samples = (double)profile->all.samples, padded = samples + Z_95 * Z_95;
    double share = (profile_share(profile, amount) * samples + Z_95 * Z_95 / 2) / padded;
    return Z_95 * sqrt(share * (1 - share) / padded);
}

int64_t profile_change(const struct profile *profile, struct amount amount)
{
    return amount.weight - (int64_t)MIN((double)amount.baseline * profile->baseline_scale + 0.5, 0x1p62);
}

static int compare_hotspots(const void *left, const void *right, void *profile)
{
    const struct hotspot *a = left, *b = right;
    int order = DESCENDING(llabs(profile_change(profile, a->self)), llabs(profile_change(profile, b->self)));
    order = order ? order : DESCENDING(a->total.weight, b->total.weight);
    return order ? order : strcmp(a->label->name, b->label->name);
}

/* Until all parts are summed, `hotspots` is indexed by label. */
static bool make_room(struct profile *profile)
{
    profile->hotspots.capacity = profile->parts->analyzer->labels->all.count + 1;
    profile->hotspots.items = calloc(profile->hotspots.capacity, sizeof(struct hotspot));
    return profile->hotspots.items;
}

static size_t sum_part(struct profile *profile, struct part part)
{
    const struct slice *slice = part.slice;
    amount_add(&profile->all, part.baseline, slice->weight_before[slice->count],
               slice->samples_before[slice->count]);
    for (size_t i = 0; i < slice->spots.count; i++) {
        const struct slice_spot *spot = &slice->spots.items[i];
        struct hotspot *hotspot = &profile->hotspots.items[spot->label];
        hotspot->label = labels_get(profile->parts->analyzer->labels, spot->label);
        amount_add(&hotspot->self, part.baseline, spot->self, spot->self_samples);
        amount_add(&hotspot->total, part.baseline, spot->total, spot->total_samples);
    }
    return slice->spots.count;
}

static void rank_hotspots(struct profile *profile)
{
    struct hotspot *by_label = profile->hotspots.items;
    for (size_t i = 1; i < profile->hotspots.capacity; i++)
        if (by_label[i].label && !by_label[i].label->folded && by_label[i].label->kind != LABEL_SUBJECT)
            by_label[profile->hotspots.count++] = by_label[i];
    qsort_r(by_label, profile->hotspots.count, sizeof *by_label, compare_hotspots, profile);
}

bool profile_step(struct profile *profile)
{
    struct profile_parts *parts = profile->parts;
    if (parts->ranked)
        return false;
    if (parts->summed == parts->all.count) {
        rank_hotspots(profile);
        parts->ranked = true;
    }
    for (size_t spots = 0; spots < SPOTS_PER_STEP && parts->summed < parts->all.count;)
        spots += sum_part(profile, parts->all.items[parts->summed++]);
    return true;
}

static bool add_baseline(struct profile *profile, const struct query *query, const struct baseline *baseline)
{
    profile->compared = true;
    profile->baseline_range = range_recorded(baseline->analyzer->recording, baseline->range);
    int64_t length = range_length(profile->baseline_range);
    if (baseline->analyzer == profile->parts->analyzer && length && !kind_is_census(query->kind))
        profile->baseline_scale = (double)range_length(profile->range) / (double)length;
    return analyzer_collect(baseline->analyzer, query, baseline->range, true, profile->parts);
}

struct profile *profile_begin(struct analyzer *analyzer, const struct query *query,
                              const struct baseline *baseline, struct error *error)
{
    const struct recording *recording = analyzer->recording;
    struct profile *profile = malloc(sizeof *profile);
    struct profile_parts *parts = calloc(1, sizeof *parts);
    if (profile && parts) {
        parts->analyzer = analyzer;
        *profile = (struct profile){ .recording = recording,
                                     .kind = query->kind,
                                     .level = query->level,
                                     .unit = query_unit(query, recording),
                                     .title = query_title(query, recording),
                                     .range = range_recorded(recording, query->range),
                                     .baseline_scale = 1,
                                     .parts = parts };
        if (analyzer_collect(analyzer, query, query->range, false, parts) &&
            (!baseline || add_baseline(profile, query, baseline)) && make_room(profile)) {
            profile->thinned = parts->thinned;
            profile->counts_calls = kind_counts_calls(query->kind);
            profile->exact =
                !parts->thinned &&
                (profile->counts_calls || allocation_precision(recording, query->kind) == PRECISION_EXACT);
            return profile;
        }
        profile_free(profile);
    } else {
        free(profile);
        free(parts);
    }
    error_set(error, "out of memory while adding up stacks; choose a shorter range");
    return NULL;
}

struct profile *profile_new(struct analyzer *analyzer, const struct query *query,
                            const struct baseline *baseline, struct error *error)
{
    struct profile *profile = profile_begin(analyzer, query, baseline, error);
    while (profile && profile_step(profile))
        continue;
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    struct profile_parts *parts = profile->parts;
    for (size_t i = 0; i < parts->all.count; i++)
        slice_unref(parts->all.items[i].slice);
    array_release(&parts->all);
    array_release(&parts->details);
    map_release(&parts->detail_numbers);
    free(parts);
    array_release(&profile->hotspots);
    free(profile);
}

/* Finds the value with the most weight. */
struct vote {
    struct map numbers; /* by value: an index into `sums`, plus one */
    ARRAY(int64_t) sums;
    uint32_t leader, leader_number;
    int64_t lead;
};

static void vote_for(struct vote *vote, uint32_t value, int64_t weight)
{
    uint32_t number =
        vote->leader_number && value == vote->leader ? vote->leader_number : map_get(&vote->numbers, value);
    int64_t sum = weight;
    if (number && number <= vote->sums.count)
        sum = vote->sums.items[number - 1] += weight;
    else if (!array_push(&vote->sums, weight) || !map_put(&vote->numbers, value, vote->sums.count))
        return;
    if (sum > vote->lead || vote->sums.count == 1) {
        vote->lead = sum;
        vote->leader = value;
        vote->leader_number = number ? number : vote->sums.count;
    }
}

static struct hotspot_detail count_votes(const struct profile_parts *parts, uint32_t label)
{
    enum { LINE, LIBRARY, SUBJECT, THREAD, VOTES };
    struct vote votes[VOTES] = { 0 };
    for (size_t p = 0; p < parts->all.count; p++) {
        struct part part = parts->all.items[p];
        const struct slice_spot *spot = part.baseline ? NULL : slice_spot(part.slice, label);
        for (size_t i = 0; spot && i < spot->use_count; i++) {
            const struct slice_use *use = &part.slice->uses[spot->first_use + i];
            vote_for(&votes[LINE], use->line, use->weight);
            vote_for(&votes[LIBRARY], use->library, use->weight);
            if (use->subject)
                vote_for(&votes[SUBJECT], use->subject, use->weight);
            if (use->thread)
                vote_for(&votes[THREAD], use->thread, use->weight);
        }
    }
    const struct recording *recording = parts->analyzer->recording;
    struct hotspot_detail detail = {
        .line = votes[LINE].leader,
        .library = strings_text(&parts->analyzer->labels->names, votes[LIBRARY].leader),
        .subject = recording_text(recording, votes[SUBJECT].leader),
        .thread = votes[THREAD].leader ? recording->threads.items[votes[THREAD].leader].name : "",
        .threads = votes[THREAD].sums.count,
    };
    for (size_t i = 0; i < VOTES; i++) {
        map_release(&votes[i].numbers);
        array_release(&votes[i].sums);
    }
    return detail;
}

struct hotspot_detail profile_detail(const struct profile *profile, const struct label *label)
{
    struct profile_parts *parts = profile->parts;
    uint32_t number = map_get(&parts->detail_numbers, label->id);
    if (number)
        return parts->details.items[number - 1];
    struct hotspot_detail detail = count_votes(parts, label->id);
    if (array_push(&parts->details, detail))
        map_put(&parts->detail_numbers, label->id, parts->details.count);
    return detail;
}

static int64_t label_weight(const struct profile_parts *parts, uint32_t label)
{
    int64_t weight = 0;
    for (size_t p = 0; p < parts->all.count; p++) {
        const struct slice_spot *spot = slice_spot(parts->all.items[p].slice, label);
        weight += spot ? spot->total : 0;
    }
    return weight;
}

const struct label *profile_subject(const struct profile *profile, const char *text)
{
    const struct labels *labels = profile->parts->analyzer->labels;
    const struct label *heaviest = NULL;
    int64_t most = 0;
    size_t length = strlen(text);
    for (size_t i = 0; i < labels->all.count; i++) {
        const struct label *label = labels->all.items[i];
        int64_t weight = label->kind == LABEL_SUBJECT ? label_weight(profile->parts, label->id) : 0;
        if (weight && !strncmp(label->name + 1, text, length) && !strcmp(label->name + 1 + length, "]"))
            return label;
        if (weight > most) {
            most = weight;
            heaviest = label;
        }
    }
    return heaviest;
}
