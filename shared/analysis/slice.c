/* Every step is a linear pass: a segment's parents come before their children, and so do the merged tree's.
 * Only a node's second and later children are hashed, which is about once per sample, not once per frame. */
#include "analysis/slice.h"

#include "analysis/digest.h"

#include <string.h>

enum { LONGEST_FOLDED_CYCLE = 4, NODES_PER_STEP = 16384, USES_PER_STEP = 4096, BYTES_PER_STEP = 256 << 10 };

enum phase { RANKING, PLACING, SIZING, CLEARING, LAYING_OUT, TALLYING, DESCRIBING, FINISHED };

struct merged {
    uint32_t label;
    uint32_t parent;
    uint32_t first_child;
    uint32_t size;     /* of its subtree, without branches on which no sample ends */
    uint32_t position; /* in preorder */
    bool passive;      /* a folded run or a subject: hot spots charge it to its parent */
    bool has_samples;
};

/* Where a weighted stack went. */
struct placement {
    uint32_t leaf;    /* merged node; 0 if the filters dropped it */
    uint32_t charged; /* label */
    uint32_t rank;
};

struct label_tally {
    struct slice_spot spot;
    uint32_t covered_until; /* nodes before this are inside an occurrence that was counted */
};

struct slicer {
    struct lens *lens;
    const struct stack_node *nodes;
    size_t node_count; /* as far as any weighted stack reaches */
    bool failed;

    struct slice *slice; /* the one in the making, or NULL */
    enum phase phase;
    unsigned ranks; /* those yet to be placed */
    size_t done;    /* nodes of the lowest of these, or later, bytes or uses */

    struct weights weights;
    ARRAY(struct placement) placements; /* by weighted stack */
    ARRAY(uint16_t) path_marks;         /* by segment node: the marks of all frames down to it */
    ARRAY(uint8_t) needed_for;          /* by segment node: the ranks of the stacks through it */
    ARRAY(uint8_t) path_categories;     /* by segment node, if the lens has categories */
    ARRAY(uint32_t) merged_into;        /* by segment node */
    ARRAY(struct merged) merged;
    struct map later_children;
    ARRAY(struct label_tally) tallies; /* by label */
};

struct slicer *slicer_new(void)
{
    return calloc(1, sizeof(struct slicer));
}

void slicer_free(struct slicer *slicer)
{
    if (!slicer)
        return;
    if (slicer->slice)
        slice_unref(slicer->slice);
    array_release(&slicer->weights);
    array_release(&slicer->placements);
    array_release(&slicer->path_marks);
    array_release(&slicer->needed_for);
    array_release(&slicer->path_categories);
    array_release(&slicer->merged_into);
    array_release(&slicer->merged);
    map_release(&slicer->later_children);
    array_release(&slicer->tallies);
    free(slicer);
}

static inline uint32_t child_of(struct slicer *slicer, uint32_t parent, uint32_t label, bool passive)
{
    uint32_t first = slicer->merged.items[parent].first_child;
    if (first) {
        uint32_t known = slicer->merged.items[first].label == label
                             ? first
                             : map_get(&slicer->later_children, map_pair(parent, label));
        if (known)
            return known;
    }
    uint32_t child = slicer->merged.count;
    if (!array_push(&slicer->merged,
                    (struct merged){ .label = label, .parent = parent, .passive = passive }) ||
        (first && !map_put(&slicer->later_children, map_pair(parent, label), child))) {
        slicer->failed = true;
        return parent;
    }
    if (!first)
        slicer->merged.items[parent].first_child = child;
    return child;
}

/* If adding the label would end the path with the same cycle twice, as in A B A + B, returns the end of the
 * first round. No label leaves the path, so totals stay exact. */
static inline uint32_t repeated_cycle(const struct merged *merged, uint32_t parent, uint32_t label,
                                      int longest)
{
    uint32_t candidate = parent;
    for (int length = 1; length <= longest && candidate; length++, candidate = merged[candidate].parent) {
        if (merged[candidate].label != label)
            continue;
        uint32_t later = parent, earlier = merged[candidate].parent;
        while (later != candidate && merged[later].label == merged[earlier].label) {
            later = merged[later].parent;
            earlier = merged[earlier].parent;
        }
        if (later == candidate)
            return candidate;
    }
    return 0;
}

static inline bool is_own_frame(unsigned marks, unsigned rank)
{
    return (marks & RANKS) >= rank || (marks & MARK_MISSING && rank != RANK_JVM);
}

static void categorize_stacks(struct slicer *slicer)
{
    uint8_t *path = slicer->path_categories.items;
    path[0] = 0;
    for (size_t i = 1; i < slicer->node_count; i++) {
        unsigned own = lens_frame_category(slicer->lens, slicer->nodes[i].frame);
        path[i] = own ? own : path[slicer->nodes[i].parent];
    }
}

static const char *category_of(const struct slicer *slicer, uint32_t stack)
{
    const struct categories *categories = &slicer->lens->categories;
    return categories_name(categories, categories->rules.count ? slicer->path_categories.items[stack] : 0);
}

/* Applies the filters on frames, gives each stack its rank, and returns the ranks that occur. */
static unsigned rank_stacks(struct slicer *slicer)
{
    const struct stack_node *nodes = slicer->nodes;
    const uint16_t *marks = slicer->lens->marks.items;
    uint16_t *path = slicer->path_marks.items;
    uint8_t *needed = slicer->needed_for.items;
    size_t count = slicer->node_count;
    path[0] = lens_root_marks(slicer->lens);
    for (size_t i = 1; i < count; i++)
        path[i] = path[nodes[i].parent] | marks[nodes[i].frame];

    if (slicer->lens->categories.rules.count)
        categorize_stacks(slicer);
    const char *category = slicer->lens->query.category;

    memset(needed, 0, count);
    for (size_t i = 0; i < slicer->weights.count; i++) {
        uint32_t stack = slicer->weights.items[i].stack;
        bool kept =
            marks_pass(path[stack]) && (!*category || !strcasecmp(category, category_of(slicer, stack)));
        unsigned rank = kept ? highest_rank(path[stack] | RANK_NATIVE) : 0;
        slicer->placements.items[i] = (struct placement){ .rank = rank };
        needed[stack] |= rank;
    }
    for (size_t i = count - 1; i > 0; i--)
        needed[nodes[i].parent] |= needed[i];
    return needed[0];
}

static void merge_stacks(struct slicer *slicer, unsigned rank, size_t from, size_t to)
{
    struct lens *lens = slicer->lens;
    bool application = lens->query.frames == FRAMES_APPLICATION;
    bool shows_runs = application && rank != RANK_JVM;
    int longest_cycle = application ? LONGEST_FOLDED_CYCLE : lens->query.level >= LEVEL_CLASS;
    uint32_t *into = slicer->merged_into.items;
    into[0] = 0;
    for (size_t i = MAX(from, 1); i < to; i++) {
        if (!(slicer->needed_for.items[i] & rank))
            continue;
        struct stack_node node = slicer->nodes[i];
        uint32_t parent = into[node.parent];
        unsigned marks = lens->marks.items[node.frame];
        bool folded = !is_own_frame(marks, rank);
        if (folded &&
            (!shows_runs || (marks & RANKS) <= RANK_NATIVE || slicer->merged.items[parent].passive)) {
            into[i] = parent;
            continue;
        }
        uint32_t label = lens_frame_label(lens, node.frame, folded);
        uint32_t earlier = repeated_cycle(slicer->merged.items, parent, label, longest_cycle);
        into[i] = earlier ? earlier : child_of(slicer, parent, label, folded);
    }
}

static uint32_t group_of(struct slicer *slicer, const struct weighted *item)
{
    struct lens *lens = slicer->lens;
    if (lens->query.level == LEVEL_CATEGORY)
        return lens_named_group_label(lens, category_of(slicer, item->stack));
    if (lens->query.level == LEVEL_SUBJECT)
        return lens_named_group_label(lens, item->subject ? recording_text(lens->recording, item->subject)
                                                          : "[no subject]");
    return lens_group_label(lens, item->thread, item->state);
}

static void place_stacks(struct slicer *slicer, unsigned rank)
{
    struct lens *lens = slicer->lens;
    bool grouped = lens->query.level >= LEVEL_THREAD;
    for (size_t i = 0; i < slicer->weights.count; i++) {
        const struct weighted *item = &slicer->weights.items[i];
        struct placement *placement = &slicer->placements.items[i];
        if (placement->rank != rank)
            continue;
        uint32_t leaf = grouped ? child_of(slicer, 0, group_of(slicer, item), false)
                                : slicer->merged_into.items[item->stack];
        if (!leaf)
            leaf = child_of(slicer, 0, lens_no_stack_label(lens), false);
        const struct merged *node = &slicer->merged.items[leaf];
        placement->charged = node->passive ? slicer->merged.items[node->parent].label : node->label;
        if (item->subject && lens->query.level != LEVEL_SUBJECT)
            leaf = child_of(slicer, leaf, lens_subject_label(lens, item->subject), true);
        placement->leaf = leaf;
        slicer->merged.items[leaf].has_samples = true;
    }
}

static void place_some(struct slicer *slicer)
{
    unsigned rank = slicer->ranks & -slicer->ranks;
    if (slicer->lens->query.level < LEVEL_THREAD && slicer->done < slicer->node_count) {
        size_t from = slicer->done;
        slicer->done = MIN(from + NODES_PER_STEP, slicer->node_count);
        merge_stacks(slicer, rank, from, slicer->done);
        return;
    }
    place_stacks(slicer, rank);
    slicer->ranks -= rank;
    slicer->done = 0;
}

static bool size_tree(struct slicer *slicer, struct slice *slice)
{
    struct merged *merged = slicer->merged.items;
    for (size_t i = slicer->merged.count - 1; i > 0; i--)
        if (merged[i].size || merged[i].has_samples)
            merged[merged[i].parent].size += ++merged[i].size;
    size_t count = slice->count = merged[0].size + 1;
    slice->bytes = (count + 1) * (2 * sizeof(int64_t) + 3 * sizeof(uint32_t));
    if (!(slice->weight_before = malloc(slice->bytes)))
        return false;
    slice->samples_before = slice->weight_before + count + 1;
    slice->labels = (uint32_t *)(slice->samples_before + count + 1);
    slice->parents = slice->labels + count;
    slice->ends = slice->parents + count;
    return true;
}

/* The first touch of fresh memory can cost more than all the rest, above all in a virtual machine. */
static bool clear_some(struct slicer *slicer, struct slice *slice)
{
    size_t bytes = MIN(slice->bytes - slicer->done, BYTES_PER_STEP);
    memset((char *)slice->weight_before + slicer->done, 0, bytes);
    slicer->done = (slicer->done + bytes) % slice->bytes;
    return slicer->done;
}

static void lay_out_tree(struct slicer *slicer, struct slice *slice)
{
    struct merged *merged = slicer->merged.items;
    /* Until its last child is placed, a node's end is where its next child goes. */
    slice->ends[0] = 1;
    for (size_t i = 1; i < slicer->merged.count; i++) {
        if (!merged[i].size)
            continue;
        uint32_t parent = merged[merged[i].parent].position, at = merged[i].position = slice->ends[parent];
        slice->ends[parent] += merged[i].size;
        slice->labels[at] = merged[i].label;
        slice->parents[at] = parent;
        slice->ends[at] = at + 1;
    }
    for (size_t i = 0; i < slicer->weights.count; i++) {
        if (!slicer->placements.items[i].leaf)
            continue;
        uint32_t after = merged[slicer->placements.items[i].leaf].position + 1;
        slice->weight_before[after] += slicer->weights.items[i].weight;
        slice->samples_before[after] += slicer->weights.items[i].samples;
    }
    for (size_t i = 0; i < slice->count; i++) {
        slice->weight_before[i + 1] += slice->weight_before[i];
        slice->samples_before[i + 1] += slice->samples_before[i];
    }
}

/* Walks out to the frame that the stack is charged to. On the way it picks the library that says most: the
 * innermost that is not basic, or else the basic one that was called, or else the native one. */
static struct slice_use describe_use(struct slicer *slicer, const struct weighted *item, unsigned rank)
{
    struct lens *lens = slicer->lens;
    struct slice_use use = { .weight = item->weight, .thread = item->thread, .subject = item->subject };
    if (rank == RANK_JVM || lens->query.level >= LEVEL_THREAD)
        return use;
    enum { NOTHING, NATIVE, BASIC, TELLING } best = NOTHING;
    for (uint32_t node = item->stack; node; node = slicer->nodes[node].parent) {
        uint32_t frame = slicer->nodes[node].frame;
        unsigned marks = lens->marks.items[frame];
        if (is_own_frame(marks, rank)) {
            use.line =
                lens->query.level == LEVEL_METHOD ? lens->recording->symbols.frames.items[frame].line : 0;
            break;
        }
        if (best == TELLING || !(marks & RANKS))
            continue;
        const struct lens_frame *entry = lens_frame_library(lens, frame);
        unsigned worth = !entry->library       ? NOTHING
                         : marks & RANK_NATIVE ? NATIVE
                         : entry->basic        ? BASIC
                                               : TELLING;
        if (worth > best || (worth == BASIC && best == BASIC)) {
            best = worth;
            use.library = entry->library;
        }
    }
    return use;
}

static void tally_totals(struct label_tally *tallies, const struct slice *slice)
{
    for (uint32_t i = 1; i < slice->count; i++) {
        struct label_tally *tally = &tallies[slice->labels[i]];
        if (i < tally->covered_until)
            continue;
        uint32_t end = tally->covered_until = slice->ends[i];
        tally->spot.total += slice->weight_before[end] - slice->weight_before[i];
        tally->spot.total_samples += slice->samples_before[end] - slice->samples_before[i];
    }
}

static bool tally_spots(struct slicer *slicer, struct slice *slice)
{
    size_t label_limit = slicer->lens->labels->all.count + 1, uses = 0;
    if (!array_reserve(&slicer->tallies, label_limit))
        return false;
    struct label_tally *tallies = memset(slicer->tallies.items, 0, label_limit * sizeof *tallies);
    tally_totals(tallies, slice);
    for (size_t i = 0; i < slicer->weights.count; i++) {
        struct slice_spot *spot = &tallies[slicer->placements.items[i].charged].spot;
        spot->self += slicer->weights.items[i].weight;
        spot->self_samples += slicer->weights.items[i].samples;
        spot->use_count++;
    }
    for (uint32_t label = 1; label < label_limit; label++) {
        struct slice_spot *spot = &tallies[label].spot;
        spot->label = label;
        spot->first_use = uses;
        uses += spot->use_count;
        if (tallies[label].covered_until && !array_push(&slice->spots, *spot))
            return false;
    }
    if (!(slice->uses = malloc((uses + 1) * sizeof *slice->uses)))
        return false;
    slice->bytes += uses * sizeof *slice->uses + array_bytes(&slice->spots);
    return true;
}

static void describe_some_uses(struct slicer *slicer, struct slice *slice)
{
    for (size_t end = MIN(slicer->done + USES_PER_STEP, slicer->weights.count); slicer->done < end;
         slicer->done++) {
        struct placement placement = slicer->placements.items[slicer->done];
        if (placement.charged)
            slice->uses[slicer->tallies.items[placement.charged].spot.first_use++] =
                describe_use(slicer, &slicer->weights.items[slicer->done], placement.rank);
    }
}

/* From the slicer's weights. */
static bool begin(struct slicer *slicer, struct lens *lens, const struct stack_node *nodes,
                  struct slice blank)
{
    if (slicer->slice)
        slice_unref(slicer->slice);
    if (!(slicer->slice = malloc(sizeof *slicer->slice)))
        return false;
    *slicer->slice = blank;
    slicer->slice->references = 1;
    slicer->phase = RANKING;
    slicer->done = 0;
    slicer->lens = lens;
    slicer->nodes = nodes;
    slicer->failed = false;
    size_t count = 1;
    for (size_t i = 0; i < slicer->weights.count; i++)
        count = MAX(count, (size_t)slicer->weights.items[i].stack + 1);
    slicer->node_count = count;
    slicer->merged.count = 0;
    map_release(&slicer->later_children);
    return array_reserve(&slicer->placements, slicer->weights.count) &&
           array_reserve(&slicer->path_marks, count) && array_reserve(&slicer->needed_for, count) &&
           array_reserve(&slicer->path_categories, count) && array_reserve(&slicer->merged_into, count) &&
           array_push(&slicer->merged, (struct merged){ 0 });
}

bool slicer_begin(struct slicer *slicer, struct lens *lens, const struct segment *segment, struct range range)
{
    return !lens->failed && weights_read(lens, segment, range, &slicer->weights) &&
           begin(slicer, lens, segment->nodes.items,
                 (struct slice){ .version = segment->version, .range = range });
}

bool slicer_step(struct slicer *slicer, struct slice **finished)
{
    struct slice *slice = slicer->slice;
    switch (slicer->phase) {
    case RANKING:
        slicer->ranks = rank_stacks(slicer);
        slicer->phase = slicer->ranks ? PLACING : SIZING;
        break;
    case PLACING:
        place_some(slicer);
        slicer->phase = slicer->ranks ? PLACING : SIZING;
        break;
    case SIZING:
        slicer->failed = !size_tree(slicer, slice);
        slicer->phase = CLEARING;
        break;
    case CLEARING:
        slicer->phase = clear_some(slicer, slice) ? CLEARING : LAYING_OUT;
        break;
    case LAYING_OUT:
        lay_out_tree(slicer, slice);
        slicer->phase = TALLYING;
        break;
    case TALLYING:
        slicer->failed = !tally_spots(slicer, slice);
        slicer->phase = DESCRIBING;
        break;
    default:
        describe_some_uses(slicer, slice);
        slicer->phase = slicer->done < slicer->weights.count ? DESCRIBING : FINISHED;
    }
    bool failed = slicer->failed || slicer->lens->failed;
    if (!failed && slicer->phase != FINISHED)
        return true;
    if (failed)
        slice_unref(slice);
    *finished = failed ? NULL : slice;
    slicer->slice = NULL;
    return false;
}

static struct slice *finish(struct slicer *slicer)
{
    struct slice *slice = NULL;
    while (slicer_step(slicer, &slice))
        continue;
    return slice;
}

struct slice *slice_new(struct slicer *slicer, struct lens *lens, const struct segment *segment,
                        struct range range)
{
    return slicer_begin(slicer, lens, segment, range) ? finish(slicer) : NULL;
}

struct slice *slice_of_digest(struct slicer *slicer, struct lens *lens, const struct digest *digest)
{
    slicer->weights.count = 0;
    for (size_t i = 0; i < digest->weights.count; i++)
        if (!array_push(&slicer->weights, digest->weights.items[i]))
            return NULL;
    return begin(slicer, lens, digest->nodes.items, (struct slice){ 0 }) ? finish(slicer) : NULL;
}

void slice_unref(struct slice *slice)
{
    if (--slice->references)
        return;
    free(slice->weight_before);
    array_release(&slice->spots);
    free(slice->uses);
    free(slice);
}

static int compare_with_spot(const void *key, const void *entry)
{
    uint32_t label = *(const uint32_t *)key, other = ((const struct slice_spot *)entry)->label;
    return (label > other) - (label < other);
}

const struct slice_spot *slice_spot(const struct slice *slice, uint32_t label)
{
    if (!slice->spots.count)
        return NULL;
    return bsearch(&label, slice->spots.items, slice->spots.count, sizeof(struct slice_spot),
                   compare_with_spot);
}
