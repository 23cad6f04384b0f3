#include "analysis/threads.h"

static int compare_groups(const void *left, const void *right)
{
    const struct stack_group *a = left, *b = right;
    int order = DESCENDING(a->frozen > 0, b->frozen > 0);
    order = order ? order : DESCENDING(a->count, b->count);
    return order ? order : DESCENDING(b->threads[0], a->threads[0]);
}

/* All the rows' stacks lie in one segment, where equal stacks are one node. */
static uint64_t key_of(const struct thread_row *row)
{
    return map_pair(row->stack.node, row->state);
}

static bool count_groups(const struct thread_table *table, struct stack_groups *groups, struct map *numbers)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        if (!row->state)
            continue;
        uint32_t number = map_get(numbers, key_of(row));
        if (!number) {
            number = groups->groups.count + 1;
            if (!array_push(&groups->groups, (struct stack_group){ row->state, row->stack }) ||
                !map_put(numbers, key_of(row), number))
                return false;
        }
        groups->groups.items[number - 1].count++;
        groups->groups.items[number - 1].frozen += row->frozen_since != 0;
    }
    return true;
}

bool threads_group(const struct thread_table *table, struct stack_groups *groups)
{
    struct map numbers = { 0 };
    groups->groups.count = groups->threads.count = 0;
    bool ok = array_reserve(&groups->threads, table->rows.count) && count_groups(table, groups, &numbers);
    if (!ok)
        groups->groups.count = 0;
    for (size_t i = 0; i < groups->groups.count; i++) {
        struct stack_group *group = &groups->groups.items[i];
        group->threads = groups->threads.items + groups->threads.count;
        groups->threads.count += group->count;
        group->count = 0;
    }
    for (size_t i = 0; groups->groups.count && i < table->rows.count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        if (row->state) {
            struct stack_group *group = &groups->groups.items[map_get(&numbers, key_of(row)) - 1];
            groups->threads.items[group->threads - groups->threads.items + group->count++] = row->thread;
        }
    }
    if (groups->groups.count)
        qsort(groups->groups.items, groups->groups.count, sizeof(struct stack_group), compare_groups);
    map_release(&numbers);
    return ok;
}

void stack_groups_release(struct stack_groups *groups)
{
    array_release(&groups->groups);
    array_release(&groups->threads);
}
