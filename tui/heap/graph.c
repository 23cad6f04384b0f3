/*
 * The edges, and a shortest path to each object. A weak, soft or phantom reference is an edge only where
 * nothing strong leads to its target: so it never hides the true holder, and a soft cache still shows.
 */
#include "heap/loading.h"
#include "heap/objects.h"

struct weak_edge {
    uint32_t edge; /* holds 0 until it is switched on */
    uint32_t target;
};

struct graph {
    struct loading *loading;
    struct heap *heap;
    ARRAY(struct weak_edge) weak;
    uint32_t *queue;
    uint32_t visited, queued;
};

static bool add_edge(struct graph *graph, uint32_t target, bool weak)
{
    struct heap *heap = graph->heap;
    if (heap->edges.count == UINT32_MAX)
        return fail(graph->loading->error, "the dump is over the limit of 4 billion references");
    return ((!weak || array_push(&graph->weak, (struct weak_edge){ heap->edges.count, target })) &&
            array_push(&heap->edges, weak ? 0 : target)) ||
           fail(graph->loading->error, HEAP_NO_MEMORY);
}

static bool add_roots(struct graph *graph)
{
    struct heap *heap = graph->heap;
    for (size_t i = 0; i < heap->types.count; i++) {
        const struct heap_type *type = &heap->types.items[i];
        if (type->permanent && !array_push(&heap->roots, (struct heap_root){ type->id, ROOT_CLASS }))
            return fail(graph->loading->error, HEAP_NO_MEMORY);
    }
    for (size_t i = 0; i < heap->roots.count; i++) {
        struct heap_root *root = &heap->roots.items[i];
        if ((root->object = addresses_find(&heap->addresses, root->id)) &&
            !add_edge(graph, root->object, false))
            return false;
    }
    return true;
}

static bool add_edges(struct graph *graph)
{
    struct heap *heap = graph->heap;
    progress_begin(graph->loading->progress, "Following references", heap->count);
    for (uint32_t object = 1; object < heap->count; object++) {
        heap->first_edge[object] = heap->edges.count;
        if (!loading_tick(graph->loading, object))
            return false;
        if (heap->type[object] < VALUE_KINDS)
            continue;
        for (struct slots each = slots_of(heap, object); slots_next(&each);)
            if (each.slot.target && !add_edge(graph, each.slot.target, each.slot.weak))
                return false;
    }
    heap->first_edge[heap->count] = heap->edges.count;
    return loading_reach(graph->loading, heap->count);
}

static void reach(struct graph *graph, uint32_t object, uint32_t holder)
{
    if (heap_reaches(graph->heap, object))
        return;
    graph->heap->holder[object] = holder;
    graph->queue[graph->queued++] = object;
}

static bool spread(struct graph *graph)
{
    const struct heap *heap = graph->heap;
    for (; graph->visited < graph->queued; graph->visited++) {
        uint32_t object = graph->queue[graph->visited];
        for (uint32_t edge = heap->first_edge[object]; edge < heap->first_edge[object + 1]; edge++)
            reach(graph, heap->edges.items[edge], object);
        if (!progress_tick(graph->loading->progress, graph->visited, graph->loading->error))
            return false;
    }
    return true;
}

static bool spread_from(struct graph *graph, enum root_kind first, enum root_kind last)
{
    for (size_t i = 0; i < graph->heap->roots.count; i++) {
        const struct heap_root *root = &graph->heap->roots.items[i];
        if (root->kind >= first && root->kind <= last)
            reach(graph, root->object, 0);
    }
    return spread(graph);
}

static bool find_holders(struct graph *graph)
{
    struct heap *heap = graph->heap;
    progress_begin(graph->loading->progress, "Finding paths from the roots", heap->count);
    for (uint32_t object = 1; object < heap->count; object++)
        heap->holder[object] = HEAP_UNREACHED;
    /* A static field explains a leak better than a local variable that happens to hold the same object. */
    if (!spread_from(graph, ROOT_CLASS, ROOT_CLASS) || !spread_from(graph, ROOT_THREAD, ROOT_UNKNOWN))
        return false;
    for (size_t i = 0; i < graph->weak.count; i++) {
        struct weak_edge weak = graph->weak.items[i];
        if (!heap_reaches(heap, weak.target)) {
            heap->edges.items[weak.edge] = weak.target;
            graph->visited = 0;
        }
    }
    return spread(graph);
}

bool graph_build(struct loading *loading)
{
    struct heap *heap = loading->heap;
    struct graph graph = { loading, heap };
    bool built = (heap->first_edge = loading_column(loading, sizeof(uint32_t))) &&
                 (heap->holder = loading_column(loading, sizeof(uint32_t))) &&
                 (graph.queue = loading_column(loading, sizeof(uint32_t))) && add_roots(&graph) &&
                 add_edges(&graph) && find_holders(&graph);
    free(graph.queue);
    array_release(&graph.weak);
    return built;
}
