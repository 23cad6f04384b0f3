#include "analysis/digest.h"

#include "base/random.h"

#include <string.h>

/* Copies stacks out of one tree. */
struct source {
    const struct stack_node *nodes;
    uint32_t *copies; /* by its node: the digest's, or 0 */
};

static bool copy_stack(struct digest *digest, struct source source, uint32_t *stack)
{
    uint32_t missing[STACK_MAX_DEPTH], node = *stack;
    size_t count = 0;
    for (; node && !source.copies[node]; node = source.nodes[node].parent)
        missing[count++] = node;
    for (*stack = source.copies[node]; count--; source.copies[missing[count]] = *stack) {
        struct stack_node step = { *stack, source.nodes[missing[count]].frame };
        if ((*stack = map_get(&digest->node_numbers, map_pair(step.parent, step.frame))))
            continue;
        *stack = digest->nodes.count;
        if (!array_push(&digest->nodes, step) ||
            !map_put(&digest->node_numbers, map_pair(step.parent, step.frame), *stack))
            return false;
    }
    return true;
}

static bool add_weight(struct digest *digest, struct source source, struct weighted item)
{
    if ((!digest->nodes.count && !array_push(&digest->nodes, (struct stack_node){ 0 })) ||
        !copy_stack(digest, source, &item.stack))
        return false;
    uint64_t key = hash_word(map_pair(item.stack, item.thread)) +
                   hash_word(hash_word(map_pair(item.subject, item.state)));
    uint32_t number = map_get(&digest->weight_numbers, key);
    if (!number)
        return array_push(&digest->weights, item) &&
               map_put(&digest->weight_numbers, key, digest->weights.count);
    digest->weights.items[number - 1].weight += item.weight;
    digest->weights.items[number - 1].samples += item.samples;
    return true;
}

/* Pivotal sampling: two stacks that are lighter than `least` play for their joint weight, with odds that
 * leave each one's expected weight as it was, until every winner has `least`. Heavier stacks stay exact. */
static void merge_light(struct weights *weights, int64_t least, uint64_t *random)
{
    size_t kept = 0;
    struct weighted waiting = { 0 };
    for (size_t i = 0; i < weights->count; i++) {
        struct weighted item = weights->items[i];
        if (item.weight >= least) {
            weights->items[kept++] = item;
            continue;
        }
        int64_t sum = waiting.weight + item.weight, prize = MIN(sum, least), rest = sum - prize;
        bool item_wins = (int64_t)random_below(random, prize - rest) < item.weight - rest;
        struct weighted winner = item_wins ? item : waiting, loser = item_wins ? waiting : item;
        winner.weight = prize;
        loser.weight = rest;
        if (prize == least)
            weights->items[kept++] = winner;
        waiting = prize == least ? loser : winner;
    }
    if (waiting.weight)
        weights->items[kept++] = waiting;
    weights->count = kept;
}

static void release_maps(struct digest *digest)
{
    map_release(&digest->node_numbers);
    map_release(&digest->weight_numbers);
}

static bool is_over(const struct digest *digest, size_t percent)
{
    return digest->nodes.count * 100 >= DIGEST_NODES * percent ||
           digest->weights.count * 100 >= DIGEST_STACKS * percent;
}

/* The same test as after a rebuild, for much less. `used` has room for a flag by node. */
static bool would_be_over(const struct digest *digest, size_t percent, bool *used)
{
    struct digest rebuilt = { .weights.count = digest->weights.count };
    memset(used, 0, digest->nodes.count * sizeof *used);
    for (size_t i = 0; i < digest->weights.count; i++)
        for (uint32_t node = digest->weights.items[i].stack; node && !used[node];
             node = digest->nodes.items[node].parent) {
            used[node] = true;
            rebuilt.nodes.count++;
        }
    return is_over(&rebuilt, percent);
}

/* The threshold rises no further than it must, since the error grows with it. */
static bool thin(struct digest *digest)
{
    enum { FULL_AFTER_PERCENT = 60 };
    release_maps(digest);
    struct digest old = *digest;
    struct source source = { old.nodes.items, calloc(old.nodes.count, sizeof *source.copies) };
    bool *used = malloc(old.nodes.count * sizeof *used), done = used && source.copies;
    for (; done; old.least += old.least / 4 + 1) {
        merge_light(&old.weights, old.least, &old.random);
        if (!would_be_over(&old, FULL_AFTER_PERCENT, used))
            break;
    }
    *digest = (struct digest){ .least = old.least, .random = old.random, .thinned = true };
    for (size_t i = 0; done && i < old.weights.count; i++)
        done = add_weight(digest, source, old.weights.items[i]);
    free(used);
    free(source.copies);
    digest_release(&old);
    return done;
}

/* Filtering here, and not only later, keeps a narrow query exact. */
static bool passes(const struct lens *lens, const struct stack_node *nodes, uint32_t stack)
{
    if (!*lens->query.focus && !*lens->query.ignore)
        return true;
    unsigned marks = lens_root_marks(lens);
    for (; stack; stack = nodes[stack].parent)
        marks |= lens->marks.items[nodes[stack].frame];
    return marks_pass(marks);
}

bool digest_add(struct digest *digest, const struct lens *lens, const struct segment *segment,
                struct range range)
{
    struct weights weights = { 0 };
    struct source source = { segment->nodes.items, calloc(segment->nodes.count, sizeof *source.copies) };
    bool done = source.copies && weights_read(lens, segment, range, &weights);
    for (size_t i = 0; done && i < weights.count; i++) {
        if (passes(lens, source.nodes, weights.items[i].stack))
            done = add_weight(digest, source, weights.items[i]);
        if (done && is_over(digest, 100)) {
            done = thin(digest);
            memset(source.copies, 0, segment->nodes.count * sizeof *source.copies);
        }
    }
    digest->thinned |= segment->thinning && weights.count;
    array_release(&weights);
    free(source.copies);
    return done;
}

void digest_finish(struct digest *digest)
{
    release_maps(digest);
    /* Errors are told from the number of samples, and a thinned digest knows no more than one for each
     * `least`. */
    if (digest->least)
        merge_light(&digest->weights, digest->least, &digest->random);
    for (size_t i = 0; digest->least && i < digest->weights.count; i++) {
        struct weighted *item = &digest->weights.items[i];
        item->samples = MIN(item->samples, MAX(item->weight / digest->least, 1));
    }
}

void digest_release(struct digest *digest)
{
    release_maps(digest);
    array_release(&digest->nodes);
    array_release(&digest->weights);
}
