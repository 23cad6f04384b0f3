/*
 * Lengauer and Tarjan's algorithm with path compression, and without recursion. The quicker-looking variant
 * that climbs the finished tree is quadratic on a long list whose values something else holds too.
 *
 * A "number" is an object's place in a depth-first walk from the root, whose own is 0. Arrays change jobs
 * between the phases, because their sum is the program's peak.
 */
#include "heap/loading.h"
#include "heap/objects.h"

/* From an object to one with a lower number. Entry 0 ends a list. */
struct back_edge {
    uint32_t from;
    uint32_t next;
};

struct search {
    struct loading *loading;
    uint32_t reached;
    uint32_t *objects;
    uint32_t *ancestor; /* the parent in the walk, until its path is compressed */
    uint32_t *semi;
    uint32_t *first_back;
    ARRAY(struct back_edge) back;
    union {
        uint32_t *numbers; /* by object, during the walk */
        uint32_t *least;   /* the number with the lowest semidominator on the way to the ancestor */
    };
    union {
        uint32_t *next_edge; /* during the walk */
        uint32_t *bucket;    /* until a number's turn its bucket's head, and then its link in another's */
        uint32_t *dominator; /* once it has left that bucket */
    };
};

static bool walk(struct search *search)
{
    const struct heap *heap = search->loading->heap;
    progress_begin(search->loading->progress, "Ordering the objects", heap->count);
    search->reached = 1;
    for (uint32_t at = 0;;) {
        if (search->next_edge[at] == heap->first_edge[search->objects[at] + 1]) {
            if (!at)
                return true;
            at = search->ancestor[at];
            continue;
        }
        uint32_t object = heap->edges.items[search->next_edge[at]++], to = search->numbers[object];
        if (object && !to) {
            to = search->numbers[object] = search->reached++;
            search->objects[to] = object;
            search->ancestor[to] = search->semi[to] = at;
            search->next_edge[to] = heap->first_edge[object];
            at = to;
            if (!progress_tick(search->loading->progress, to, search->loading->error))
                return false;
        } else if (to > at) {
            search->semi[to] = MIN(search->semi[to], at);
        } else if (to < at && search->semi[to]) {
            if (!array_push(&search->back, (struct back_edge){ at, search->first_back[to] }))
                return fail(search->loading->error, HEAP_NO_MEMORY);
            search->first_back[to] = search->back.count - 1;
        }
    }
}

/* Numbers above `turn` are linked to their ancestors. The way up reverses those links, to find the way down.
 */
static uint32_t least_above(struct search *search, uint32_t number, uint32_t turn)
{
    uint32_t *ancestor = search->ancestor, *least = search->least, below = 0;
    while (ancestor[number] > turn) {
        uint32_t above = ancestor[number];
        ancestor[number] = below;
        below = number;
        number = above;
    }
    while (below) {
        uint32_t next = ancestor[below];
        if (search->semi[least[number]] < search->semi[least[below]])
            least[below] = least[number];
        ancestor[below] = ancestor[number];
        number = below;
        below = next;
    }
    return least[number];
}

static void empty_bucket(struct search *search, uint32_t turn)
{
    for (uint32_t number = search->bucket[turn], next; number; number = next) {
        next = search->bucket[number];
        uint32_t least = least_above(search, number, turn);
        search->dominator[number] = search->semi[least] < turn ? least : turn;
    }
}

static bool solve(struct search *search)
{
    uint32_t *semi = search->semi;
    progress_begin(search->loading->progress, "Finding dominators", search->reached);
    for (uint32_t number = 0; number < search->reached; number++) {
        search->least[number] = number;
        search->bucket[number] = 0;
    }
    for (uint32_t turn = search->reached - 1; turn > 0; turn--) {
        empty_bucket(search, turn);
        for (uint32_t edge = search->first_back[turn]; edge; edge = search->back.items[edge].next) {
            uint32_t least = least_above(search, search->back.items[edge].from, turn);
            semi[turn] = MIN(semi[turn], semi[least]);
        }
        search->bucket[turn] = search->bucket[semi[turn]];
        search->bucket[semi[turn]] = turn;
        if (!progress_tick(search->loading->progress, search->reached - turn, search->loading->error))
            return false;
    }
    empty_bucket(search, 0);
    search->dominator[0] = 0;
    for (uint32_t number = 1; number < search->reached; number++)
        if (search->dominator[number] != semi[number])
            search->dominator[number] = search->dominator[search->dominator[number]];
    return true;
}

static bool add_shallow_sizes(struct loading *loading)
{
    struct heap *heap = loading->heap;
    progress_begin(loading->progress, "Adding up sizes", heap->count);
    for (uint32_t object = 1; object < heap->count; object++) {
        struct heap_totals *totals =
            heap_reaches(heap, object) ? &heap->types.items[heap->type[object]].totals : &heap->unreachable;
        totals->count++;
        totals->shallow += heap->retained[object] = object_shallow(heap, object);
        if (!loading_tick(loading, object))
            return false;
    }
    return loading_reach(loading, heap->count);
}

/* Backwards, because a dominator's number is lower than those of all that it dominates. */
static void build_tree(struct heap *heap, const struct search *search)
{
    for (uint32_t number = search->reached - 1; number > 0; number--) {
        uint32_t object = search->objects[number], above = search->objects[search->dominator[number]];
        heap->dominator[object] = above;
        heap->retained[above] += heap->retained[object];
        heap->next_sibling[object] = heap->first_child[above];
        heap->first_child[above] = object;
    }
    heap->reachable = (struct heap_totals){ search->reached - 1, heap->retained[0], heap->retained[0] };
}

/* An instance below another of its class adds nothing: that one's retained size has it already. */
static bool add_class_sizes(struct loading *loading)
{
    struct heap *heap = loading->heap;
    uint32_t *open = calloc(heap->types.count, sizeof *open);
    if (!open)
        return fail(loading->error, HEAP_NO_MEMORY);
    for (uint32_t object = heap->first_child[0]; object;) {
        if (!open[heap->type[object]]++)
            heap->types.items[heap->type[object]].totals.retained += heap->retained[object];
        uint32_t next = heap->first_child[object];
        for (; object && !next; object = heap->dominator[object]) {
            open[heap->type[object]]--;
            next = heap->next_sibling[object];
        }
        object = next;
    }
    free(open);
    return true;
}

bool dominators_find(struct loading *loading)
{
    struct heap *heap = loading->heap;
    struct search search = { loading };
    uint32_t **lasting[] = { &heap->dominator, &heap->first_child, &heap->next_sibling, &search.objects,
                             &search.dominator };
    uint32_t **passing[] = { &search.ancestor, &search.semi, &search.first_back, &search.numbers };
    bool found = array_push(&search.back, (struct back_edge){ 0 }) || fail(loading->error, HEAP_NO_MEMORY);
    /* A column takes no memory until it is written. */
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        found = found && (*lasting[i] = loading_column(loading, sizeof(uint32_t)));
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        found = found && (*passing[i] = loading_column(loading, sizeof(uint32_t)));
    found = found && walk(&search) && solve(&search);
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        free(*passing[i]);
    array_release(&search.back);

    found =
        found && (heap->retained = loading_column(loading, sizeof(int64_t))) && add_shallow_sizes(loading);
    if (found)
        build_tree(heap, &search);
    free(search.objects);
    free(search.dominator);
    return found && add_class_sizes(loading);
}

uint32_t heap_next_retained(const struct heap *heap, uint32_t top, uint32_t object)
{
    uint32_t next = heap->first_child[object];
    for (; !next && object != top; object = heap->dominator[object])
        next = heap->next_sibling[object];
    return next;
}
