/* A tree node stands for nodes of the profile's slices, its members. Opening it groups, by label, the
 * members' children, or for callers their parents. So the cost follows what is looked at, not what was
 * recorded. */
#include "analysis/analyzer.h"

#include <string.h>

struct member {
    uint32_t part;
    uint32_t node;
    int64_t total_samples;
    int64_t self_samples;
    int64_t total;
    int64_t self;
};

struct members {
    struct member *items;
    size_t count;
    size_t capacity;
};

struct tree_branch {
    struct tree *tree;
    struct member *members;
    size_t member_count;
    struct tree_node *children; /* one block: the children, then their branches, then their members */
    size_t child_count;
};

struct tree {
    struct tree_node root;
    struct tree_branch root_branch;
    const struct profile_parts *parts;
    bool of_callers;
    bool failed;
};

static struct member member_at(const struct profile_parts *parts, uint32_t part, uint32_t node)
{
    const struct slice *slice = parts->all.items[part].slice;
    uint32_t end = slice->ends[node];
    return (struct member){ .part = part,
                            .node = node,
                            .total_samples = slice->samples_before[end] - slice->samples_before[node],
                            .self_samples = slice->samples_before[node + 1] - slice->samples_before[node],
                            .total = slice->weight_before[end] - slice->weight_before[node],
                            .self = slice->weight_before[node + 1] - slice->weight_before[node] };
}

static void sum_members(struct tree_node *node)
{
    const struct tree_branch *branch = node->branch;
    for (size_t i = 0; i < branch->member_count; i++) {
        const struct member *member = &branch->members[i];
        struct part part = branch->tree->parts->all.items[member->part];
        amount_add(&node->total, part.baseline, member->total, member->total_samples);
        amount_add(&node->self, part.baseline, member->self, member->self_samples);
        node->has_children = node->has_children ||
                             (branch->tree->of_callers ? part.slice->parents[member->node] != 0
                                                       : part.slice->ends[member->node] > member->node + 1);
    }
}

/* Takes over the members. */
static struct tree_node *plant(const struct profile *profile, const struct label *label,
                               struct members *members, bool complete)
{
    struct tree *tree = complete ? malloc(sizeof *tree) : NULL;
    if (!tree) {
        array_release(members);
        return NULL;
    }
    *tree = (struct tree){
        .root = { .label = label, .path = label ? label->id : 0, .branch = &tree->root_branch },
        .root_branch = { tree, members->items, members->count },
        .parts = profile->parts,
        .of_callers = label != NULL
    };
    sum_members(&tree->root);
    return &tree->root;
}

struct tree_node *tree_of_calls(const struct profile *profile)
{
    struct members members = { 0 };
    bool complete = true;
    for (size_t part = 0; complete && part < profile->parts->all.count; part++)
        complete = array_push(&members, member_at(profile->parts, part, 0));
    return plant(profile, NULL, &members, complete);
}

/* Under recursion, a sample belongs to the innermost occurrence on its stack, so that it counts once. */
static bool add_occurrences(const struct profile_parts *parts, uint32_t part, uint32_t label,
                            struct members *members)
{
    const struct slice *slice = parts->all.items[part].slice;
    size_t enclosing[STACK_MAX_DEPTH + 2], depth = 0;
    for (uint32_t node = 1; node < slice->count; node++) {
        if (slice->labels[node] != label)
            continue;
        struct member member = member_at(parts, part, node);
        while (depth && slice->ends[members->items[enclosing[depth - 1]].node] <= node)
            depth--;
        if (depth) {
            members->items[enclosing[depth - 1]].total -= member.total;
            members->items[enclosing[depth - 1]].total_samples -= member.total_samples;
        }
        enclosing[depth++] = members->count;
        if (!array_push(members, member))
            return false;
    }
    return true;
}

struct tree_node *tree_of_callers(const struct profile *profile, const struct label *label)
{
    const struct profile_parts *parts = profile->parts;
    struct members members = { 0 };
    bool complete = true;
    for (size_t part = 0; complete && part < parts->all.count; part++)
        if (slice_spot(parts->all.items[part].slice, label->id))
            complete = add_occurrences(parts, part, label->id, &members);
    size_t kept = 0;
    for (size_t i = 0; i < members.count; i++)
        if (members.items[i].total || members.items[i].total_samples)
            members.items[kept++] = members.items[i];
    members.count = kept;
    return plant(profile, label, &members, complete);
}

static bool list_next_members(const struct tree_branch *branch, struct members *next)
{
    const struct profile_parts *parts = branch->tree->parts;
    for (size_t i = 0; i < branch->member_count; i++) {
        struct member member = branch->members[i];
        const struct slice *slice = parts->all.items[member.part].slice;
        if (branch->tree->of_callers) {
            member.node = slice->parents[member.node];
            if (member.node && !array_push(next, member))
                return false;
            continue;
        }
        for (uint32_t child = member.node + 1; child < slice->ends[member.node]; child = slice->ends[child])
            if (!array_push(next, member_at(parts, member.part, child)))
                return false;
    }
    return true;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct tree_node *a = left, *b = right;
    int order = DESCENDING(a->total.weight, b->total.weight);
    order = order ? order : DESCENDING(a->total.baseline, b->total.baseline);
    return order ? order : strcmp(a->label->name, b->label->name);
}

struct group {
    uint32_t label;
    uint32_t size;
};

struct grouping {
    ARRAY(struct group) groups;
    ARRAY(uint32_t) group_of; /* by member */
};

static bool group_by_label(const struct profile_parts *parts, const struct members *members,
                           struct grouping *grouping)
{
    struct map numbers = { 0 };
    bool ok = array_reserve(&grouping->group_of, members->count);
    for (size_t i = 0; ok && i < members->count; i++) {
        uint32_t label = parts->all.items[members->items[i].part].slice->labels[members->items[i].node];
        uint32_t number = map_get(&numbers, label);
        if (!number) {
            number = grouping->groups.count + 1;
            ok = array_push(&grouping->groups, (struct group){ label, 0 }) &&
                 (members->count == 1 || map_put(&numbers, label, number));
        }
        if (ok) {
            grouping->group_of.items[i] = number - 1;
            grouping->groups.items[number - 1].size++;
        }
    }
    map_release(&numbers);
    return ok;
}

static bool make_children(struct tree_node *node, const struct members *next, const struct grouping *grouping)
{
    struct tree *tree = node->branch->tree;
    size_t count = grouping->groups.count;
    struct tree_node *children = malloc(count * (sizeof(struct tree_node) + sizeof(struct tree_branch)) +
                                        next->count * sizeof(struct member));
    if (!children)
        return false;
    struct tree_branch *branches = (struct tree_branch *)(children + count);
    struct member *room = (struct member *)(branches + count);
    for (size_t i = 0; i < count; i++) {
        struct group group = grouping->groups.items[i];
        branches[i] = (struct tree_branch){ .tree = tree, .members = room };
        room += group.size;
        children[i] = (struct tree_node){ .label = labels_get(tree->parts->analyzer->labels, group.label),
                                          .parent = node,
                                          .path = hash_word(hash_word(node->path + 1) + group.label),
                                          .depth = node->depth + 1,
                                          .branch = &branches[i] };
    }
    for (size_t i = 0; i < next->count; i++) {
        struct tree_branch *branch = &branches[grouping->group_of.items[i]];
        branch->members[branch->member_count++] = next->items[i];
    }
    for (size_t i = 0; i < count; i++)
        sum_members(&children[i]);
    qsort(children, count, sizeof *children, compare_nodes);
    node->branch->children = children;
    node->branch->child_count = count;
    return true;
}

struct tree_node *tree_children(struct tree_node *node, size_t *count)
{
    struct tree_branch *branch = node->branch;
    if (node->has_children && !branch->children) {
        struct members next = { 0 };
        struct grouping grouping = { 0 };
        if (!list_next_members(branch, &next) || !next.count ||
            !group_by_label(branch->tree->parts, &next, &grouping) || !make_children(node, &next, &grouping))
            branch->tree->failed = true;
        array_release(&next);
        array_release(&grouping.groups);
        array_release(&grouping.group_of);
    }
    *count = branch->child_count;
    return branch->children;
}

void tree_prune(struct tree_node *node)
{
    struct tree_branch *branch = node->branch;
    for (size_t i = 0; i < branch->child_count; i++)
        tree_prune(&branch->children[i]);
    free(branch->children);
    branch->children = NULL;
    branch->child_count = 0;
}

void tree_free(struct tree_node *root)
{
    if (!root)
        return;
    tree_prune(root);
    free(root->branch->members);
    free(root->branch->tree);
}

bool tree_failed(const struct tree_node *root)
{
    return root->branch->tree->failed;
}
