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

/* Stacks of twice the mean weight or more stay exact. The others are taken in groups of that much weight, and
 * one of each group, chosen by weight, stands for it. So at most half remain. */
static void halve(struct weights *weights, uint64_t *random)
{
    int64_t sum = 0;
    for (size_t i = 0; i < weights->count; i++)
        sum += weights->items[i].weight;
    int64_t enough = MAX(2 * (sum / (int64_t)weights->count), 2), gathered = 0;
    size_t kept = 0;
    struct weighted chosen = { 0 };
    for (size_t i = 0; i < weights->count; i++) {
        struct weighted item = weights->items[i];
        if (item.weight >= enough) {
            weights->items[kept++] = item;
            continue;
        }
        gathered += item.weight;
        if ((int64_t)random_below(random, gathered) < item.weight)
            chosen = item;
        chosen.weight = gathered;
        if (gathered >= enough) {
            weights->items[kept++] = chosen;
            gathered = 0;
        }
    }
    if (gathered)
        weights->items[kept++] = chosen;
    weights->count = kept;
}

static bool thin(struct digest *digest)
{
    digest_finish(digest);
    struct digest old = *digest;
    halve(&old.weights, &old.random);
    *digest = (struct digest){ .random = old.random, .thinned = true };
    struct source source = { old.nodes.items, calloc(old.nodes.count, sizeof *source.copies) };
    bool done = source.copies;
    for (size_t i = 0; done && i < old.weights.count; i++)
        done = add_weight(digest, source, old.weights.items[i]);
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
        if (done && (digest->nodes.count >= DIGEST_NODES || digest->weights.count >= DIGEST_STACKS)) {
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
    map_release(&digest->node_numbers);
    map_release(&digest->weight_numbers);
}

void digest_release(struct digest *digest)
{
    digest_finish(digest);
    array_release(&digest->nodes);
    array_release(&digest->weights);
}
