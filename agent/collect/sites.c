#include "collect/sites.h"

#include "analysis/libraries.h"

#include <string.h>

/* Shares of the budget. A compaction needs the stacks' share, and half of it again. */
enum { STACKS_FRACTION = 2, NAMES_FRACTION = 16, ORIGINS_FRACTION = 6 };
enum rank { RANK_OWN = 1, RANK_FRAMEWORK, RANK_JDK, RANK_BASIC, RANK_OTHER };

#define OTHER_CLASSES "(other classes)"

static bool begin_stacks(struct sites *sites)
{
    sites->stacks = writer_new(0, 0);
    return sites->stacks && array_push(&sites->all, (struct site){ 0 });
}

static void release_stacks(struct sites *sites)
{
    writer_free(sites->stacks);
    sites->stacks = NULL;
    array_release(&sites->all);
    map_release(&sites->ids);
    array_release(&sites->method_ranks);
    map_release(&sites->frames_in);
    map_release(&sites->frames_out);
}

bool sites_init(struct sites *sites, size_t budget)
{
    *sites = (struct sites){ .budget = budget };
    return begin_stacks(sites) && array_push(&sites->classes, (struct class_totals){ 0 }) &&
           array_push(&sites->origins, (struct origin){ 0 });
}

void sites_release(struct sites *sites)
{
    release_stacks(sites);
    strings_release(&sites->class_names);
    array_release(&sites->classes);
    strings_release(&sites->places);
    array_release(&sites->origins);
    map_release(&sites->origin_ids);
}

static size_t stack_bytes(const struct sites *sites)
{
    return (sites->stacks ? writer_bytes(sites->stacks) : 0) + array_bytes(&sites->all) +
           map_bytes(&sites->ids) + map_bytes(&sites->frames_in) + map_bytes(&sites->frames_out);
}

static size_t class_bytes(const struct sites *sites)
{
    return strings_bytes(&sites->class_names) + array_bytes(&sites->classes);
}

static size_t origin_bytes(const struct sites *sites)
{
    return strings_bytes(&sites->places) + array_bytes(&sites->origins) + map_bytes(&sites->origin_ids);
}

size_t sites_bytes(const struct sites *sites)
{
    return stack_bytes(sites) + class_bytes(sites) + origin_bytes(sites);
}

double sites_fullness(const struct sites *sites)
{
    return (double)stack_bytes(sites) * STACKS_FRACTION / (double)sites->budget;
}

uint32_t sites_class(struct sites *sites, const char *name)
{
    uint32_t id = strings_find(&sites->class_names, name, strlen(name));
    if (id || !array_reserve(&sites->classes, sites->classes.count + 1))
        return id;
    bool full = class_bytes(sites) > MAX(sites->budget / NAMES_FRACTION, 256 << 10);
    id = strings_intern_text(&sites->class_names, full ? OTHER_CLASSES : name);
    if (id == sites->classes.count)
        sites->classes.items[sites->classes.count++] = (struct class_totals){ 0 };
    return id;
}

static enum rank rank_of(struct sites *sites, uint32_t method)
{
    const struct symbols *symbols = writer_symbols(sites->stacks);
    while (sites->method_ranks.count <= method) {
        uint32_t next = (uint32_t)sites->method_ranks.count;
        enum label_kind kind = next ? method_label_kind(symbols, next) : LABEL_MARKER;
        bool basic = class_is_basic(strings_text(&symbols->strings, symbols->methods.items[next].owner));
        if (!array_push(&sites->method_ranks, kind == LABEL_APPLICATION ? RANK_OWN
                                              : kind == LABEL_LIBRARY   ? RANK_FRAMEWORK
                                              : kind != LABEL_JDK       ? RANK_OTHER
                                              : basic                   ? RANK_BASIC
                                                                        : RANK_JDK))
            return RANK_OTHER;
    }
    return sites->method_ranks.items[method];
}

/* The innermost frame of the best rank. */
static struct frame place_of(struct sites *sites, uint32_t stack)
{
    const struct stack_node *nodes = writer_nodes(sites->stacks);
    struct frame best = { 0 };
    unsigned best_rank = RANK_OTHER + 1;
    for (uint32_t node = stack; node && best_rank > RANK_OWN; node = nodes[node].parent) {
        struct frame frame = writer_symbols(sites->stacks)->frames.items[nodes[node].frame];
        unsigned rank = rank_of(sites, frame.method);
        if (rank < best_rank) {
            best = frame;
            best_rank = rank;
        }
    }
    return best;
}

static uint32_t origin_of(struct sites *sites, uint32_t stack, uint32_t class)
{
    struct frame place = place_of(sites, stack);
    struct buffer name = { 0 };
    method_append_name(&name, writer_symbols(sites->stacks), place.method, place.line);
    uint64_t key = hash_bytes(buffer_text(&name), name.length) + class;
    uint32_t id = map_get(&sites->origin_ids, key);
    if (!id && !name.failed && origin_bytes(sites) < sites->budget / ORIGINS_FRACTION) {
        struct origin origin = { class, strings_intern_text(&sites->places, buffer_text(&name)), INT64_MAX };
        if (array_push(&sites->origins, origin))
            map_put(&sites->origin_ids, key, id = (uint32_t)sites->origins.count - 1);
    }
    buffer_release(&name);
    return id;
}

static uint32_t add_site(struct sites *sites, struct site site)
{
    uint32_t id = (uint32_t)sites->all.count;
    return array_push(&sites->all, site) && map_put(&sites->ids, map_pair(site.stack, site.class), id) ? id
                                                                                                       : 0;
}

static void follow_segment(struct sites *sites, const struct writer *open)
{
    if (sites->segment == writer_header(open).id)
        return;
    sites->segment = writer_header(open).id;
    map_release(&sites->frames_in);
    map_release(&sites->frames_out);
    for (size_t i = 0; i < sites->all.count; i++)
        sites->all.items[i].copy = 0;
}

uint32_t sites_intern(struct sites *sites, const struct writer *open, uint32_t stack, uint32_t class)
{
    follow_segment(sites, open);
    uint32_t own =
        writer_copy_stack(sites->stacks, writer_symbols(open), writer_nodes(open), stack, &sites->frames_in);
    uint32_t id = map_get(&sites->ids, map_pair(own, class));
    if (!id && !writer_failed(sites->stacks))
        id = add_site(sites, (struct site){ own, class, origin_of(sites, own, class) });
    sites->all.items[id].copy = id ? stack : 0;
    return id;
}

uint32_t sites_open_stack(struct sites *sites, struct writer *open, uint32_t site)
{
    follow_segment(sites, open);
    struct site *entry = &sites->all.items[site];
    if (!entry->copy)
        entry->copy = writer_copy_stack(open, writer_symbols(sites->stacks), writer_nodes(sites->stacks),
                                        entry->stack, &sites->frames_out);
    return entry->copy;
}

void sites_compact(struct sites *sites, struct watch_list *lists, size_t count)
{
    struct sites fresh = { 0 };
    uint32_t *new_ids = calloc(sites->all.count, sizeof *new_ids);
    if (!new_ids || !begin_stacks(&fresh)) {
        release_stacks(&fresh);
        free(new_ids);
        return;
    }
    struct map frames = { 0 };
    for (struct watch_list *list = lists; list < lists + count; list++) {
        for (size_t i = 0; i < list->objects.count; i++) {
            uint32_t *id = &list->objects.items[i].site;
            if (!new_ids[*id]) {
                struct site site = sites->all.items[*id];
                site.stack = writer_copy_stack(fresh.stacks, writer_symbols(sites->stacks),
                                               writer_nodes(sites->stacks), site.stack, &frames);
                new_ids[*id] = add_site(&fresh, site);
            }
            *id = new_ids[*id];
        }
    }
    map_release(&frames);
    free(new_ids);
    release_stacks(sites);
    sites->stacks = fresh.stacks;
    sites->all = fresh.all;
    sites->ids = fresh.ids;
}
